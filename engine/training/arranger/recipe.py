"""Trains the arranger's four networks: phrase ends, the chord plan, voicing and ornament."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from stylebridge.engine.models.arranger.counterpoint import RANGES
from stylebridge.engine.models.arranger.ornament.network import OrnamentNetwork, OrnamentSizes
from stylebridge.engine.models.arranger.phrases.network import PhraseNetwork, PhraseSizes
from stylebridge.engine.models.arranger.plan.network import PlanNetwork, PlanSizes
from stylebridge.engine.models.arranger.plan.vocabulary import NO_CHORD
from stylebridge.engine.models.arranger.voicing.network import VoicingNetwork, VoicingSizes
from stylebridge.engine.training.arranger.augmentation import with_varied_tune
from stylebridge.engine.training.arranger.export import Network, export
from stylebridge.engine.training.arranger.phrases import PhraseExample, phrase_loss
from stylebridge.engine.training.arranger.pieces import Piece, make_piece
from stylebridge.engine.training.arranger.plan import PlanExample, plan_nll
from stylebridge.engine.training.arranger.textures import typical_figures, typical_textures
from stylebridge.engine.training.arranger.voices import (
    OrnamentExamples,
    Setting,
    ornament_nll,
    voicing_examples,
    voicing_nll,
)
from stylebridge.engine.training.corpus import read_clips
from stylebridge.engine.training.export import load_weights
from stylebridge.engine.training.loop import Run, Schedule, fit


class Share(NamedTuple):
    """A style's share of each network's batches, and how its voices are written if it has any."""

    phrases: float = 0.05
    plan: float = 0.1
    drafts: int = 6  # of each phrase's chords. More give a surer and plainer choice
    voices: float = 0
    temperature: float = 0.95  # at which voicings are drawn
    ranges: str = "choir"
    window: int = 64  # the beats over which a texture is measured
    section: int = 16  # the bars for which one is held
    boldness: float = 1  # the temperature of the drafts, whose choice favours common chords
    figures: bool = False  # it holds a rhythm too


SHARES = {
    "bach": Share(0.55, 0.19, 10, 0.52, boldness=1.15),
    "hymn": Share(0.13, 0.1, 8, 0.2, 0.85),
    "quartet": Share(0, 0.08, 4, 0.28, 0.55, "strings", 12, 4, figures=True),
    "folk": Share(0.1, 0.09),
    "pop": Share(0.08, 0.3),
    "ragtime": Share(0, 0.03),
    "romantic": Share(0.07, 0.12, 4, boldness=1.1),
    "standards": Share(0.07, 0.09),
}
SCHEDULES = {
    "phrases": Schedule(500, 5e-3, 0.1, 250, 50),
    "plan": Schedule(5500, 3e-3, 0.1, 500, 100),
    "plan-final": Schedule(800, 1.2e-3, 0.1, 200, 30),
    "voicing": Schedule(900, 5e-3, 0.1, 250, 50),
    "ornament": Schedule(4000, 4e-3, 0.1, 1000, 50),
}
# Phrases and voicing count clips, the plan beats, and ornament decisions.
BATCHES = {"phrases": 24, "plan": 1024, "plan-final": 1024, "voicing": 24, "ornament": 512}
_FEW_BEATS = 20_000  # a style with no more needs disguising, and more varied tunes
_VOICED_BEATS = 240  # of a long movement
_Network = TypeVar("_Network", PlanNetwork, VoicingNetwork, OrnamentNetwork)
Pieces = dict[str, list[Piece]]  # by style


def train_arranger(run: Run, styles: Sequence[str] = tuple(SHARES)) -> None:
    """`run.steps` are the plan network's; the others get theirs in proportion."""
    shares = {style: SHARES.get(style, Share()) for style in styles}
    train, valid = (
        {style: _read_pieces(run.corpus, style, split, shares[style]) for style in styles}
        for split in ("train", "valid")
    )
    train_plan(run, shares, train, valid)
    train_phrases(run, shares, train, valid)
    if voiced := {style: share for style, share in shares.items() if share.voices}:
        settings = [[settings_of(each[style]) for style in voiced] for each in (train, valid)]
        train_voicing(run, voiced, *settings)
        train_ornament(run, voiced, *settings)


def train_plan(run: Run, shares: dict[str, Share], train: Pieces, valid: Pieces) -> None:
    random = np.random.default_rng(run.seed)
    small = [sum(len(piece.chords) for piece in pieces) < _FEW_BEATS for pieces in train.values()]
    datasets = [
        plan_examples(pieces, few, random)
        for pieces, few in zip(train.values(), small, strict=True)
    ]
    exams = [list(map(PlanExample.of, pieces)) for pieces in valid.values()]
    network = _network(run, "plan", PlanNetwork, PlanSizes, list(shares))
    weights = {style: share.plan for style, share in shares.items()}
    _fit(run, "plan", network, partial(plan_nll, disguised=small), weights, datasets, exams)
    # Disguise teaches it to hedge on tonic and dominant, so it ends on the tunes as they are.
    weights = {
        name: weights[name] * (3 if few else 1) for name, few in zip(shares, small, strict=True)
    }
    plain = partial(plan_nll, disguised=[False] * len(small))
    _fit(run, "plan-final", network, plain, weights, datasets, exams)
    export(
        network,
        "plan",
        run.out,
        {
            style: {"drafts": share.drafts, "temperature": share.boldness}
            for style, share in shares.items()
        },
    )


def train_phrases(run: Run, shares: dict[str, Share], train: Pieces, valid: Pieces) -> None:
    datasets, exams = (
        [[PhraseExample.of(PlanExample.of(piece)) for piece in pieces] for pieces in split.values()]
        for split in (train, valid)
    )
    torch.manual_seed(run.seed)
    network = PhraseNetwork(PhraseSizes())
    if run.start_from:
        network.load_state_dict(load_weights(run.start_from / "phrases.safetensors")[0])
    weights = {style: share.phrases + 1e-6 for style, share in shares.items()}
    _fit(run, "phrases", network, phrase_loss, weights, datasets, exams)
    export(network, "phrases", run.out, {})


def train_voicing(run: Run, shares: dict[str, Share], *splits: list[list[Setting]]) -> None:
    datasets, exams = (
        [
            voicing_examples(each, RANGES[share.ranges])
            for each, share in zip(split, shares.values(), strict=True)
        ]
        for split in splits
    )
    network = _network(run, "voicing", VoicingNetwork, VoicingSizes, list(shares))
    weights = {style: share.voices for style, share in shares.items()}
    _fit(run, "voicing", network, voicing_nll, weights, datasets, exams)
    export(
        network,
        "voicing",
        run.out,
        {
            n: {"ranges": share.ranges, "temperature": share.temperature}
            for n, share in shares.items()
        },
    )


def train_ornament(run: Run, shares: dict[str, Share], *splits: list[list[Setting]]) -> None:
    datasets, exams = (
        [
            OrnamentExamples.of(each, share.window)
            for each, share in zip(split, shares.values(), strict=True)
        ]
        for split in splits
    )
    network = _network(run, "ornament", OrnamentNetwork, OrnamentSizes, list(shares))
    weights = {style: share.voices for style, share in shares.items()}
    _fit(run, "ornament", network, ornament_nll, weights, datasets, exams)
    styles = {
        style: {
            "section": share.section,
            "textures": typical_textures(settings, share.window),
            "figures": typical_figures(settings) if share.figures else {},
        }
        for (style, share), settings in zip(shares.items(), splits[0], strict=True)
    }
    export(network, "ornament", run.out, styles)


def plan_examples(pieces: list[Piece], few: bool, random: Generator) -> list[PlanExample]:
    """Of a style with few pieces a third have a varied tune, and of any other a seventh."""
    varied = [with_varied_tune(piece, random) for piece in (pieces * 2 if few else pieces[::6])]
    return list(map(PlanExample.of, pieces)) * (4 if few else 1) + list(map(PlanExample.of, varied))


def settings_of(pieces: list[Piece]) -> list[Setting]:
    """Of the pieces that are in four parts."""
    return [
        Setting.of(
            replace(
                piece,
                chords=np.where(
                    np.arange(len(piece.chords)) < _VOICED_BEATS, piece.chords, NO_CHORD
                ),
            )
        )
        for piece in pieces
        if set(piece.accompaniment["voice"].tolist()) == {1, 2, 3}
    ]


def load_network(
    folder: Path, name: str, kind: type[_Network], sizes: Callable[..., Any], styles: Sequence[str]
) -> _Network:
    """With a codebook row for each style. A new one starts amid those that the network knows."""
    state, metadata = load_weights(folder / f"{name}.safetensors")
    rows = dict(zip(metadata["styles"], state["codebook"], strict=True))
    codebook = torch.stack([rows.get(style, state["codebook"].mean(0)) for style in styles])
    network = kind(len(styles), sizes(**metadata["sizes"]))
    network.load_state_dict(state | {"codebook": codebook})
    return network


def _network(
    run: Run, name: str, kind: type[_Network], sizes: Callable[..., Any], styles: Sequence[str]
) -> _Network:
    torch.manual_seed(run.seed)
    return (
        load_network(run.start_from, name, kind, sizes, styles)
        if run.start_from
        else kind(len(styles), sizes())
    )


def _read_pieces(corpus: Path, style: str, split: str, share: Share) -> list[Piece]:
    pieces = (make_piece(clip, share.voices > 0) for clip in read_clips(corpus, style, split))
    return [piece for piece in pieces if piece]


def _fit(
    run: Run,
    name: str,
    network: Network,
    loss: Callable[..., Tensor],
    shares: dict[str, float],
    datasets: Sequence[object],
    exams: Sequence[object],
) -> None:
    def validate(model: nn.Module) -> dict[str, float]:
        alone = zip(shares, np.eye(len(shares)).tolist(), strict=True)
        size = 4 * BATCHES[name]
        return {
            style: loss(model, exams, row, size, np.random.default_rng(0)).item()
            for style, row in alone
        }

    schedule = SCHEDULES[name]
    if run.steps:
        schedule = replace(
            schedule, steps=-(-schedule.steps * run.steps // SCHEDULES["plan"].steps)
        )
    fit(
        network,
        lambda random: loss(network, datasets, list(shares.values()), BATCHES[name], random),
        validate,
        schedule,
        run.out / f"{name}.checkpoint",
        run.seed,
    )
