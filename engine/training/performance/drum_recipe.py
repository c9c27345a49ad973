"""Trains and exports the two drum models. Needs the `train` extra."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.clip import spread_terms
from stylebridge.engine.models.performance.drums.clip import DRUM_MODEL, DrumTouch
from stylebridge.engine.models.performance.drums.features import SIXTEENTH, Pattern
from stylebridge.engine.models.performance.drums.live_features import ROW_WIDTH
from stylebridge.engine.models.performance.drums.styles import DRUMS, STYLES, is_drums
from stylebridge.engine.models.performance.live import LIVE_DRUM_MODEL
from stylebridge.engine.models.performance.network import (
    ClipNetwork,
    LiveNetwork,
    Sizes,
    TouchNetwork,
)
from stylebridge.engine.music.clip import Clip, make_notes
from stylebridge.engine.training.export import export_graph
from stylebridge.engine.training.loop import Run, Schedule
from stylebridge.engine.training.performance.drum_examples import Hearing, Study
from stylebridge.engine.training.performance.examples import Example
from stylebridge.engine.training.performance.grooves import Groove, read_grooves
from stylebridge.engine.training.performance.pieces import LEAST_NOTES, quantised
from stylebridge.engine.training.performance.recipe import (
    fit_touch,
    predict,
    save_network,
    start_network,
    touch_loss,
    write_live,
)

_PATTERN_WIDTH = Pattern(Clip(make_notes([0], 1, 36), 1)).rows(0, 1).shape[1]
CLIP_SIZES = Sizes(_PATTERN_WIDTH, width=160, hidden=96, layers=2, dropout=0.2)
LIVE_SIZES = Sizes(ROW_WIDTH, width=128, hidden=96, layers=2, dropout=0.1)
CLIP_SCHEDULE = Schedule(steps=6000, rate=3e-3, weight_decay=0.25, check_every=1000)
LIVE_SCHEDULE = Schedule(steps=6000, rate=3e-3, weight_decay=0.2, check_every=1000)
_BATCH, _HITS = 32, 64
_SAMPLES = 300  # to measure a style's spread
_Music = TypeVar("_Music", Study, Hearing)
_Styled = TypeVar("_Styled", Groove, Study, Hearing)


def train_drums(run: Run, styles: Sequence[str] = STYLES) -> None:
    """Write the whole-clip model into `run.out`, then the live one, which it helps to teach."""
    train, valid = (read_grooves(run.corpus, split) for split in ("train", "valid"))
    for style in styles:
        if not is_drums(style) or not _of_style(train, style):
            raise StylebridgeError(
                "unknown_style",
                f"There are no grooves for {style}. A drum style is {DRUMS} or {DRUMS}-GENRE, "
                "learnt from files named like NAME_GENRE_120_beat_4-4.mid.",
            )
    train_clip(run, styles, train, valid)
    train_live(run, styles, train, valid)


def train_clip(run: Run, styles: Sequence[str], train: list[Groove], valid: list[Groove]) -> None:
    model = start_network(run, DRUM_MODEL, ClipNetwork, CLIP_SIZES, styles)
    studies = [Study(groove) for groove in train]

    def lessons(drawn: list[Study], random: Generator) -> list[Example]:
        if random.random() < 0.2:
            count = int(random.choice([_HITS // 2, _HITS]))
            return [study.loop(count, random) for study in drawn]
        return [study.passage(_HITS, random) for study in drawn]

    loss = partial(_loss, model, styles, studies, lessons)
    fit_touch(run, DRUM_MODEL, CLIP_SCHEDULE, model, loss, _validation(list(map(Study, valid))))
    save_network(run, DRUM_MODEL, model, styles)
    spreads = [_clip_spread(model, n, _of_style(studies, style)) for n, style in enumerate(styles)]
    inputs = {"rows": torch.zeros(8, 1, _PATTERN_WIDTH), "style": torch.tensor([0])}
    metadata = {"styles": list(styles), "spreads": spreads}
    export_graph(model, inputs, {"rows": [0]}, run.out / f"{DRUM_MODEL}.onnx", metadata)


def train_live(run: Run, styles: Sequence[str], train: list[Groove], valid: list[Groove]) -> None:
    model = start_network(run, LIVE_DRUM_MODEL, LiveNetwork, LIVE_SIZES, styles)
    hearings = list(map(partial(_taught, DrumTouch(run.out)), train))

    def lessons(drawn: list[Hearing], random: Generator) -> list[Example]:
        return [hearing.passage(_HITS, random) for hearing in drawn]

    loss = partial(_loss, model, styles, hearings, lessons)
    validate = _validation(list(map(Hearing, valid)))
    fit_touch(run, LIVE_DRUM_MODEL, LIVE_SCHEDULE, model, loss, validate)
    save_network(run, LIVE_DRUM_MODEL, model, styles)
    spreads = [_live_spread(model, n, _of_style(hearings, style)) for n, style in enumerate(styles)]
    write_live(model, styles, spreads, run.out / f"{LIVE_DRUM_MODEL}.npz")


def _taught(teacher: DrumTouch, groove: Groove) -> Hearing:
    """Half of what is taught is the teacher's opinion, which is free of a drummer's accidents."""
    notes = quantised(groove.clip.notes, SIXTEENTH)
    pattern, played = Pattern(replace(groove.clip, notes=notes)), notes["velocity"]
    style = teacher.styles.index(groove.style) if groove.style in teacher.styles else 0
    opinion = teacher.loudness(pattern, style)[pattern.row_of_note]
    return Hearing(groove, (played + played.mean() + played.std() * (opinion - opinion.mean())) / 2)


def _of_style(grooves: list[_Styled], style: str) -> list[_Styled]:
    return [groove for groove in grooves if style in (DRUMS, groove.style)]


def _draw(grooves: list[_Music], count: int, random: Generator) -> list[_Music]:
    """A long groove repeats itself, so it counts for little more than a short one."""
    passages = np.array([len(groove.clip.notes) for groove in grooves]) / _HITS
    chances = np.minimum(passages, passages**0.3)
    return [grooves[n] for n in random.choice(len(grooves), count, p=chances / chances.sum())]


def _loss(
    model: nn.Module,
    styles: Sequence[str],
    grooves: list[_Music],
    lessons: Callable[[list[_Music], Generator], list[Example]],
    random: Generator,
) -> Tensor:
    """Each groove is taught under its genre or as plain drums, by turns."""
    drawn = _draw([g for g in grooves if {DRUMS, g.style} & {*styles}], _BATCH, random)
    names = [random.choice([s for s in styles if s in (DRUMS, groove.style)]) for groove in drawn]
    return touch_loss(model, lessons(drawn, random), list(map(styles.index, names)), 0.5)


def _validation(valid: list[_Music]) -> Callable[[nn.Module], dict[str, float]]:
    long = [groove for groove in valid if len(groove.clip.notes) > 60]
    lessons = [groove.whole() for groove in long or valid]

    def validate(model: nn.Module) -> dict[str, float]:
        pairs = ((predict(model, rows, 0), real) for rows, real, _ in lessons)
        return {"r": float(np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs]))}

    return validate


def _clip_spread(model: TouchNetwork, style: int, studies: list[Study]) -> list[float]:
    """The weights of `spread_terms`, fitted to redrawn loops and longer passages."""
    random, terms, spreads = np.random.default_rng(0), [], []
    for n, study in enumerate(_draw(studies, _SAMPLES, random)):
        rows, real, _ = study.loop(_HITS, random) if n % 2 else study.passage(8 * _HITS, random)
        if len(rows) >= LEAST_NOTES:
            terms.append(spread_terms(predict(model, rows, style)))
            spreads.append(real.std() * study.clip.notes["velocity"].std() + 1)
    design = np.array(terms)
    fitted = np.linalg.solve(design.T @ design + np.diag([0, 1, 1]), design.T @ np.log(spreads))
    fitted[0] += np.log(np.sum(spreads) / np.exp(design @ fitted).sum())  # not the geometric mean
    return fitted.tolist()


def _live_spread(model: TouchNetwork, style: int, hearings: list[Hearing]) -> list[float]:
    """The usual spread of the model's loudness, and that of real velocities."""
    random = np.random.default_rng(0)
    drawn = _draw(hearings, _SAMPLES // 3, random)
    heard = [predict(model, h.passage(4 * _HITS, random).rows, style).std() for h in drawn]
    return [float(np.mean(heard)), float(np.mean([h.clip.notes["velocity"].std() for h in drawn]))]
