"""Trains and exports the two touch models. Needs the `train` extra."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from stylebridge.engine.models.performance.clip import CLIP_MODEL, ClipTouch, spread_terms
from stylebridge.engine.models.performance.features import Score
from stylebridge.engine.models.performance.live import LIVE_MODEL
from stylebridge.engine.models.performance.live_features import ROW_WIDTH
from stylebridge.engine.models.performance.network import (
    ClipNetwork,
    LiveNetwork,
    Sizes,
    TouchNetwork,
)
from stylebridge.engine.models.performance.styles import STYLES
from stylebridge.engine.music.clip import Clip, Floats, make_notes
from stylebridge.engine.training.export import export_graph, save_weights
from stylebridge.engine.training.loop import DEVICE, Run, Schedule, fit
from stylebridge.engine.training.performance.examples import Example, Performance, Piece, stack
from stylebridge.engine.training.performance.pieces import has_touch, phrases, read_pieces, top_line

_SCORE_WIDTH = Score(Clip(make_notes([0], 1, 60), 1)).rows(0, 1).shape[1]
CLIP_SIZES = Sizes(_SCORE_WIDTH, width=192, hidden=128, layers=2, dropout=0.15)
LIVE_SIZES = Sizes(ROW_WIDTH, width=160, hidden=128, layers=2, dropout=0.1)
CLIP_SCHEDULE = Schedule(steps=12_000, rate=3e-3, weight_decay=0.2, check_every=1000)
LIVE_SCHEDULE = Schedule(steps=12_000, rate=3e-3, weight_decay=0.2, check_every=1000)
_BATCH = 32
_NAMING = 0.1
_Music = TypeVar("_Music", Piece, Performance)
_Network = TypeVar("_Network", bound=TouchNetwork)
_SAMPLED_PIECES = 60  # of each style, to measure its spread


def train_clip(run: Run, styles: Sequence[str] = STYLES) -> None:
    """Write the whole-clip model into `run.out`."""
    train, valid = (_read(run, styles, s, lambda clip, _: Piece(clip)) for s in ("train", "valid"))
    model = start_network(run, CLIP_MODEL, ClipNetwork, CLIP_SIZES, styles)

    loss = partial(clip_loss, model, train)
    fit_touch(run, CLIP_MODEL, CLIP_SCHEDULE, model, loss, _validation(styles, valid))
    save_network(run, CLIP_MODEL, model, styles)
    spreads = [clip_spread(model, style, pieces) for style, pieces in enumerate(train)]
    metadata = {"styles": list(styles), "spreads": spreads}
    export_graph(model, *clip_example(), run.out / f"{CLIP_MODEL}.onnx", metadata)


def clip_example() -> tuple[dict[str, Tensor], dict[str, list[int]]]:
    """Inputs on which to trace the whole-clip model, and their free axes."""
    return {"rows": torch.zeros(8, 1, _SCORE_WIDTH), "style": torch.tensor([0])}, {"rows": [0]}


def train_live(run: Run, styles: Sequence[str] = STYLES) -> None:
    """Write the live model into `run.out`. A whole-clip model that is there helps to teach it."""
    teacher = ClipTouch(run.out) if (run.out / f"{CLIP_MODEL}.onnx").exists() else None
    train = _read(run, styles, "train", partial(performance, teacher=teacher))
    valid = _read(run, styles, "valid", performance)
    model = start_network(run, LIVE_MODEL, LiveNetwork, LIVE_SIZES, styles)

    loss = partial(live_loss, model, train)
    fit_touch(run, LIVE_MODEL, LIVE_SCHEDULE, model, loss, _validation(styles, valid))
    save_network(run, LIVE_MODEL, model, styles)
    spreads = [live_spread(model, n, train[n], valid[n]) for n in range(len(styles))]
    write_live(model, styles, spreads, run.out / f"{LIVE_MODEL}.npz")


def clip_loss(
    model: nn.Module, train: list[list[Piece]], random: Generator, naming: float = _NAMING
) -> Tensor:
    """Of one batch from `train`, which has each style's pieces."""
    pieces, style = _draw(train, random, evenness=0.75)
    if random.random() < 0.2:
        count = int(random.choice([24, 48, 96]))
        return touch_loss(model, [piece.loop(count, random) for piece in pieces], style, 0, naming)
    return touch_loss(model, [piece.passage(128, random) for piece in pieces], style, 0.2, naming)


def live_loss(
    model: nn.Module, train: list[list[Performance]], random: Generator, naming: float = _NAMING
) -> Tensor:
    pieces, style = _draw(train, random, evenness=0)
    return touch_loss(model, [piece.passage(128, random) for piece in pieces], style, 0.3, naming)


def write_live(
    model: LiveNetwork, styles: Sequence[str], spreads: list[list[float]], path: Path
) -> None:
    arrays = {name: array.numpy() for name, array in model.export().items()}
    np.savez_compressed(path, allow_pickle=False, styles=styles, spreads=spreads, **arrays)


def _read(
    run: Run, styles: Sequence[str], split: str, prepare: Callable[[Clip, str], _Music]
) -> list[list[_Music]]:
    return [[prepare(clip, s) for clip in read_pieces(run.corpus, s, split)] for s in styles]


def performance(clip: Clip, style: str, teacher: ClipTouch | None = None) -> Performance:
    """Half of what is taught is the teacher's opinion, which is free of a player's accidents."""
    velocity = clip.notes["velocity"]
    loudness = (velocity - velocity.mean()) / velocity.std()
    if teacher and style in teacher.styles:
        score = Score(clip)
        opinion = teacher.loudness(score, teacher.styles.index(style))[score.row_of_note]
        loudness = (loudness + opinion - opinion.mean()) / 2
    return Performance(clip, loudness)


def start_network(
    run: Run, name: str, kind: type[_Network], sizes: Sizes, styles: Sequence[str]
) -> _Network:
    """A new network, or the one to fine-tune, where a new style starts as the mean of the old."""
    torch.manual_seed(run.seed)
    if run.start_from is None:
        return kind(sizes, len(styles))
    model, known = kind.load(run.start_from / f"{name}.safetensors")
    old = model.codebook.weight.detach()
    rows = [old[known.index(style)] if style in known else old.mean(0) for style in styles]
    model.codebook = nn.Embedding.from_pretrained(torch.stack(rows), freeze=False)
    return model


def _draw(
    train: list[list[_Music]], random: Generator, evenness: float
) -> tuple[list[_Music], list[int]]:
    """Short pieces come up less often, or they would be learnt by heart.

    At `evenness` 1 the styles get equal shares; at 0, shares by size. Even shares help the clip
    model's jazz, but cost the live model more in the other styles than they gain it.
    """
    pool = [(piece, style) for style, pieces in enumerate(train) for piece in pieces]
    sizes = [np.sqrt([len(piece.clip.notes) for piece in pieces]) for pieces in train]
    chances = np.concatenate([size / size.sum() ** evenness for size in sizes])
    drawn = random.choice(len(pool), _BATCH, p=chances / chances.sum())
    return [pool[index][0] for index in drawn], [pool[index][1] for index in drawn]


def touch_loss(
    model: nn.Module,
    lessons: list[Example],
    styles: list[int],
    level: float,
    naming: float = _NAMING,
) -> Tensor:
    """Squared error, with the weight `level` on each passage's mean, and `naming` on the tracks.

    How loud a whole passage is can be memorised more easily than it can be learnt.
    """
    rows, loudness, voice, real = (torch.from_numpy(part).to(DEVICE) for part in stack(lessons))
    output = model(rows, torch.tensor(styles, device=DEVICE)).float()
    error = output[..., 0] - loudness
    offset = (error * real).sum(0) / real.sum(0)
    misnamed = nn.functional.cross_entropy(output[..., 1:].movedim(2, 1), voice, reduction="none")
    return (
        ((error - offset) ** 2 + level * offset**2 + naming * misnamed) * real
    ).sum() / real.sum()


@torch.no_grad()
def predict(model: nn.Module, rows: Floats, style: int) -> Floats:
    device = next(model.parameters()).device
    output = model(torch.tensor(rows[:, None], device=device), torch.tensor([style]).to(device))
    return output[:, 0, 0].cpu().numpy()


def _validation(
    styles: Sequence[str], valid: list[list[_Music]]
) -> Callable[[nn.Module], dict[str, float]]:
    lessons = [[piece.whole() for piece in pieces] for pieces in valid]

    def mean_r(model: nn.Module, style: int) -> float:
        pairs = ((predict(model, rows, style), real) for rows, real, _ in lessons[style])
        return float(np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs]))

    return lambda model: {f"{name} r": mean_r(model, n) for n, name in enumerate(styles)}


def fit_touch(
    run: Run,
    name: str,
    schedule: Schedule,
    model: TouchNetwork,
    loss: Callable[[Generator], Tensor],
    validate: Callable[[nn.Module], dict[str, float]],
) -> None:
    rate = schedule.rate / 4 if run.start_from else schedule.rate
    schedule = replace(schedule, steps=run.steps or schedule.steps, rate=rate)
    fit(model, loss, validate, schedule, run.out / f"{name}.checkpoint", run.seed)


def _sample(pieces: list[_Music]) -> list[_Music]:
    return pieces[:: max(len(pieces) // _SAMPLED_PIECES, 1)]


def clip_spread(model: TouchNetwork, style: int, pieces: list[Piece]) -> list[float]:
    """The weights of `spread_terms`, fitted to pieces, phrases and bare melodies."""
    terms, spreads, weights = [], [], []
    for piece in _sample(pieces):
        cuts = list(phrases(piece.clip))[::8]
        for clip in filter(has_touch, [piece.clip, *cuts, *map(top_line, cuts)]):
            score = Score(clip)
            terms.append(spread_terms(predict(model, score.rows(0, len(score)), style)))
            spreads.append(clip.notes["velocity"].std())
            weights.append(4 if clip is piece.clip else 1)
    # A slight pull towards no slope keeps the fit sane for a style with few pieces.
    design, pull = np.array(terms), np.diag([0, 1.0, 1.0])
    weighted = design.T * weights
    fitted = np.linalg.solve(weighted @ design + pull, weighted @ np.log(spreads))
    # A fit to logs finds the geometric mean, which is too small.
    fitted[0] += np.log(np.dot(spreads, weights) / np.dot(np.exp(design @ fitted), weights))
    return fitted.tolist()


def live_spread(
    model: TouchNetwork, style: int, train: list[Performance], valid: list[Performance]
) -> list[float]:
    """The usual spread of the model's loudness on music new to it, and that of real velocities."""
    heard = [predict(model, piece.whole().rows, style).std() for piece in _sample(valid)]
    real = [piece.clip.notes["velocity"].std() for piece in train]
    return [float(np.mean(heard)), float(np.mean(real))]


def save_network(run: Run, name: str, model: TouchNetwork, styles: Sequence[str]) -> None:
    metadata = {"styles": list(styles), "sizes": asdict(model.sizes)}
    save_weights(model, run.out / f"{name}.safetensors", metadata)
