"""Examples, batches and the loss of the plan network."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from stylebridge.engine.models.arranger.plan.features import (
    PLAN_WIDTH,
    find_repeats,
    plan_features,
)
from stylebridge.engine.models.arranger.plan.network import PlanNetwork
from stylebridge.engine.models.arranger.plan.vocabulary import BASS, NO_CHORD, TONES, transposed
from stylebridge.engine.models.arranger.tune import (
    TUNE_WIDTH,
    BeatFeatures,
    phrase_features,
    shift_to_c,
    tune_features,
)
from stylebridge.engine.music.clip import Bools, Ints
from stylebridge.engine.music.key_finding import estimate_keys
from stylebridge.engine.training.arranger.pieces import Piece
from stylebridge.engine.training.loop import DEVICE

_LENGTHS = (16, 32, 48, 64)  # beats
_MISJUDGED = (0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 5, 7)  # a key is sometimes heard a fifth off
_NEAR_KEYS = (0, 0, 0, 7, 5, 7, 5, 2, 10, 9, 3)


@dataclass(frozen=True)
class PlanExample:
    piece: Piece
    tune: BeatFeatures
    no_tune: BeatFeatures
    phrases: Bools
    tune_keys: Ints  # as they are heard from the tune alone
    repeats: Ints
    match: Ints
    starts: Ints  # the beats at which an excerpt may start

    @classmethod
    def of(cls, piece: Piece) -> "PlanExample":
        melody, beats = piece.melody, piece.beats
        tune = tune_features(melody, beats)
        sung = np.bincount(beats.bar, tune.rows.any((1, 2)))[beats.bar] > 0
        return cls(
            piece,
            tune,
            tune_features(melody[:0], beats),
            phrase_features(melody, beats, piece.phrase_ends, ending=True),
            estimate_keys(melody, beats),
            *find_repeats(melody, beats),
            np.flatnonzero(sung & (beats.place == 0)),
        )


def plan_nll(
    network: PlanNetwork,
    datasets: list[list[PlanExample]],
    shares: list[float],
    beats: int,
    random: Generator,
    disguised: list[bool],
) -> Tensor:
    """The mean over a batch of about so many beats. Each row of the codebook has a dataset.

    A small one is soon learnt by heart unless `disguised`: transposed, with features left out.
    """
    length = int(random.choice(_LENGTHS))
    styles = random.choice(len(datasets), beats // length, p=np.divide(shares, sum(shares)))
    features = np.zeros((length, len(styles), PLAN_WIDTH), np.float32)
    symbols = np.full((3, length, len(styles)), NO_CHORD)
    for clip, style in enumerate(styles):
        example = datasets[style][random.integers(len(datasets[style]))]
        rows, chords = _excerpt(example, length, network.training and disguised[style], random)
        features[: len(rows), clip], symbols[:, : len(rows), clip] = rows, chords
    inputs, vectors = torch.from_numpy(features).to(DEVICE), network.codebook[styles]
    wanted, last, repeated = torch.from_numpy(symbols).to(DEVICE)
    log_probabilities = network.write(network.read(inputs, vectors), last, repeated, None)[0]
    return torch.nn.functional.nll_loss(
        log_probabilities.flatten(0, 1), wanted.flatten(), ignore_index=NO_CHORD
    )


def _excerpt(
    example: PlanExample, length: int, disguised: bool, random: Generator
) -> tuple[np.ndarray, Ints]:
    """Features, and each beat's chord, last chord and repeated chord, all moved towards C."""
    piece, starts = example.piece, example.starts
    # Openings and endings come as often as middles do.
    latest = min(np.searchsorted(starts, starts[-1] + 4 - length), len(starts) - 1)
    start = starts[np.clip(random.integers(-length // 8, latest + length // 8 + 1), 0, latest)]
    span = slice(start, start + length)
    chords, key_given = piece.chords[span], random.random() < 0.3
    keys = (piece.keys if key_given else example.tune_keys)[span]
    if not key_given:
        keys = keys // 12 * 12 + (keys + random.choice(_MISJUDGED)) % 12
    shift = shift_to_c(keys) + disguised * random.choice(_NEAR_KEYS)

    tones, bass = _fixed_notes(chords, random)
    has_tune = (bass < 0).any() or random.random() < 0.6
    repeats = np.where(has_tune & (random.random() < 0.9), example.repeats[span], -1)
    features = plan_features(
        (example.tune if has_tune else example.no_tune)[span],
        example.phrases[span] & has_tune,
        keys % 12,
        key_given,
        tones,
        bass,
        example.match[span] * (repeats >= 0),
    )
    last, repeated = np.append(NO_CHORD, chords[:-1]), np.append(piece.chords, NO_CHORD)[repeats]
    rows = features.transposed(shift)
    if disguised:
        rows[:, :TUNE_WIDTH] *= (random.random(TUNE_WIDTH) > 0.1) / 0.9
    return rows, transposed(np.stack([chords, last, repeated]), shift)


def _fixed_notes(chords: Ints, random: Generator) -> tuple[Bools, Ints]:
    """Now and then the bass, an inner voice, some bars or all the chords are given."""
    known, symbols = chords != NO_CHORD, chords % NO_CHORD
    kind, bars = random.random(), (random.random(len(chords)) < 0.5).repeat(8)[: len(chords)]
    tones, has_bass = np.zeros((len(chords), 12), bool), np.zeros(len(chords), bool)
    if kind < 0.08:
        has_bass = known
    elif kind < 0.16:
        tones, has_bass = TONES[symbols] & (known & bars)[:, None], known & bars
    elif kind < 0.19:
        tones = TONES[symbols] & known[:, None]
    elif kind < 0.23:
        for _ in range(random.integers(1, 3)):
            tones[
                np.arange(len(chords)), (TONES[symbols] * random.random(tones.shape)).argmax(1)
            ] = known
        has_bass = known & (random.random() < 0.3)
    return tones, np.where(has_bass, BASS[symbols], -1)
