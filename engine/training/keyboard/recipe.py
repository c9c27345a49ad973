"""`stylebridge train keyboard`."""

import logging
from dataclasses import asdict, replace

import numpy as np
import torch
from torch import nn

from stylebridge.engine.models.keyboard.accompany import MODEL
from stylebridge.engine.models.keyboard.figures import Feel
from stylebridge.engine.models.keyboard.network import VoicingNetwork
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.styles.builtin import STYLES
from stylebridge.engine.training.corpus import read_clips
from stylebridge.engine.training.export import export_graph
from stylebridge.engine.training.keyboard.choice import density_spread, fit_chooser
from stylebridge.engine.training.keyboard.extraction import Passage, codebook_of, find_passages
from stylebridge.engine.training.keyboard.pieces import Piece, corpus_parts, make_piece, rewritten
from stylebridge.engine.training.keyboard.selection import select_figures
from stylebridge.engine.training.keyboard.voicing import (
    Examples,
    count_tables,
    make_examples,
    voicing_loss,
)
from stylebridge.engine.training.loop import DEVICE, Run, Schedule, fit

KEYBOARD_STYLES = tuple(name for name, style in STYLES.items() if style.texture == "keyboard")
_STEPS, _BATCH, _CHECKED = 4000, 512, 20_000
_FIGURES = 2500  # of one style, in one metre and feel
_INPUTS = ("classes", "numbers", "marks", "bass", "below", "used")
_log = logging.getLogger(__name__)

Read = list[tuple[Piece, list[Passage]]]


def train_keyboard(run: Run) -> None:
    train, valid = (
        {style: read_pieces(run, style, split) for style in KEYBOARD_STYLES}
        for split in ("train", "valid")
    )
    train_voicing(run, train, valid)
    collect_figures(run, train)


def read_pieces(run: Run, style: str, split: str) -> Read:
    """A style that has few pieces in 4/4 or 6/8 also gets those that can be rewritten so."""
    clips = list(read_clips(run.corpus, style, split))
    metres = [clip.metres[0][:2] for clip in clips]
    others = filter(None, map(rewritten, clips))
    clips += [clip for clip in others if metres.count(clip.metres[0][:2]) < 20]
    return list(map(_read, clips))


def _read(clip: Clip) -> tuple[Piece, list[Passage]]:
    piece = make_piece(clip, *corpus_parts(clip))
    return piece, list(find_passages(piece))


def collect_figures(run: Run, train: dict[str, Read]) -> None:
    random = np.random.default_rng(run.seed)
    kept = {
        style: select_figures([passages for _, passages in pieces], style)
        for style, pieces in train.items()
    }
    chooser = fit_chooser(list(kept.values()), run.seed)
    arrays = asdict(chooser)
    arrays |= count_tables([each for pieces in kept.values() for own in pieces for each in own])
    for style, pieces in kept.items():
        metres: dict[tuple[int, Feel], list[Passage]] = {}
        for passage in {each.figure: each for own in pieces for each in own}.values():
            metres.setdefault(passage.figure[:2], []).append(passage)
        chosen = [
            own[index]
            for own in metres.values()
            for index in random.permutation(len(own))[:_FIGURES]
        ]
        codebook = replace(codebook_of(chosen), spread=density_spread(chooser, pieces))
        _log.info("%s: %d figures, spread %.2f", style, len(codebook), codebook.spread)
        arrays |= {f"{style}.{name}": part for name, part in asdict(codebook).items()}
    np.savez_compressed(run.out / f"{MODEL}.npz", **arrays)


def train_voicing(run: Run, train: dict[str, Read], valid: dict[str, Read]) -> None:
    random = np.random.default_rng(run.seed)
    examples, checks = (_examples(split, random) for split in (train, valid))
    torch.manual_seed(run.seed)
    network, checked = VoicingNetwork(), torch.randperm(len(checks[0]))[:_CHECKED]

    def loss(random: np.random.Generator) -> torch.Tensor:
        rows = torch.from_numpy(random.integers(len(examples[0]), size=_BATCH))
        return voicing_loss(network, examples, rows)

    def validate(model: nn.Module) -> dict[str, float]:
        assert isinstance(model, VoicingNetwork)
        return {"NLL": voicing_loss(model, checks, checked).item()}

    schedule = Schedule(run.steps or _STEPS, rate=4e-3, weight_decay=0.02, check_every=2000)
    fit(network, loss, validate, schedule, run.out / f"{MODEL}.checkpoint", run.seed)
    inputs = {name: part[:6].cpu() for name, part in zip(_INPUTS, examples, strict=False)}
    path, free = run.out / f"{MODEL}.onnx", {name: [0] for name in _INPUTS}
    export_graph(network, inputs, free, path, {"styles": list(train)}, quantise=False)


def _examples(styles: dict[str, Read], random: np.random.Generator) -> list[torch.Tensor]:
    found: list[Examples] = [
        examples
        for pieces in styles.values()
        for piece, passages in pieces
        if (examples := make_examples(piece.sheet, passages, random))
    ]
    return [torch.from_numpy(np.concatenate(part)).to(DEVICE) for part in zip(*found, strict=True)]
