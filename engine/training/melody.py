"""Trains the melody finder on corpus pieces, remixed into the clips that users make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from stylebridge.engine.models.melody.features import (
    ACCOMPANIES,
    IS_BASS_LINE,
    SINGS,
    note_features,
)
from stylebridge.engine.models.melody.network import FinderNetwork, export_finder, load_finder
from stylebridge.engine.music.clip import BEAT, Floats, Notes, time_order
from stylebridge.engine.music.lines import chord_numbers, legato, split_parts, top_line
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.training.corpus import PHRASE_STYLES, read_split
from stylebridge.engine.training.loop import DEVICE, Run, Schedule, fit

_STEPS = 9_000
_BATCH = 24
_MIXES = {"all": 0.33, "undoubled": 0.38, "duet": 0.04, "tune": 0.08, "chords": 0.07, "bass": 0.1}


@dataclass(frozen=True)
class _Piece:
    """Each part's `voice` is what the finder should say of it."""

    beats: Beats
    melody: Notes
    accompaniment: Notes
    doublings: Notes
    bass: Notes
    has_second_tune: bool  # the accompaniment's top could pass for a melody, as an alto's does


def train_finder(run: Run, styles: Sequence[str] = PHRASE_STYLES) -> None:
    torch.manual_seed(run.seed)
    network = load_finder(run.start_from) if run.start_from else FinderNetwork()
    train, valid = (
        [_pieces(run, style, split) for style in styles] for split in ("train", "valid")
    )
    exams = [_batch(valid, np.random.default_rng(seed)) for seed in range(40)]
    fit(
        network,
        lambda random: _loss(network, _batch(train, random)),
        lambda model: {"loss": float(np.mean([_loss(model, exam).item() for exam in exams]))},
        Schedule(run.steps or _STEPS, rate=1.2e-3, check_every=1000),
        run.out / "melody.checkpoint",
        run.seed,
    )
    export_finder(network, run.out)


def _loss(network: nn.Module, batch: tuple[Tensor, Tensor]) -> Tensor:
    features, labels = (tensor.to(DEVICE) for tensor in batch)
    return nn.functional.nll_loss(network(features).flatten(0, 1), labels.flatten())


def _pieces(run: Run, style: str, split: str) -> list[_Piece]:
    pieces = []
    for song in read_split(run.corpus, style, split):
        melody, accompaniment, doublings = split_parts(song.clip)
        in_parts = len(np.unique(accompaniment["voice"])) > 1
        lowest = np.diff(chord_numbers(accompaniment), prepend=-1) != 0
        bass = accompaniment[accompaniment["voice"] == accompaniment["voice"].max(initial=0)]
        bass = legato(bass if in_parts else accompaniment[lowest & (accompaniment["pitch"] < 53)])
        melody["voice"] = SINGS
        accompaniment["voice"] = doublings["voice"] = bass["voice"] = ACCOMPANIES
        beats = find_beats(song.clip)
        pieces.append(_Piece(beats, melody, accompaniment, doublings, bass, in_parts))
    return pieces


def _batch(styles: list[list[_Piece]], random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Excerpts that all have one number of notes, so that none needs padding."""
    count = int(2 ** random.uniform(3.3, 7.6))
    shares = np.array([sum(len(piece.melody) for piece in style) for style in styles]) ** 0.6
    features: list[Floats] = []
    labels = []
    for style in random.choice(len(styles), _BATCH, p=shares / shares.sum()):
        piece = styles[style][random.integers(len(styles[style]))]
        notes = _excerpt(piece, count, random)
        if len(notes):
            count = min(count, len(notes)) if not features else count
            if len(notes) >= count:
                notes = notes[:count]
                features.append(note_features(notes, piece.beats, top_line(notes)))
                labels.append(notes["voice"])
    if not features:
        return _batch(styles, random)
    return torch.from_numpy(np.stack(features, 1)), torch.from_numpy(np.stack(labels, 1)).long()


def _excerpt(piece: _Piece, count: int, random: np.random.Generator) -> Notes:
    mix = random.choice(list(_MIXES), p=list(_MIXES.values()))
    if mix == "chords" and piece.has_second_tune:
        mix = "all"
    parts = {
        "all": (piece.melody, piece.accompaniment, piece.doublings),
        "undoubled": (piece.melody, piece.accompaniment),
        "duet": (piece.melody, piece.bass),
        "tune": (piece.melody,),
        "chords": (piece.accompaniment,),
        "bass": (piece.bass,),
    }[mix]
    if not len(parts[0]):
        return parts[0]
    # Start at a bar where the leading part plays, early enough to fill the excerpt.
    lead = parts[0]["onset"][random.integers(max(len(parts[0]) - count // len(parts), 1))]
    start = piece.beats.bar_lines[piece.beats.bar[piece.beats.at(lead)]] - BEAT // 12
    notes = np.concatenate(
        [part[np.searchsorted(part["onset"], start) :][:count] for part in parts]
    )
    backing = notes["voice"] == ACCOMPANIES
    if mix == "bass":
        notes["voice"] = IS_BASS_LINE
        notes["pitch"] -= 12 * (random.random() < 0.3)
    elif mix == "tune":
        notes["pitch"] += random.choice([-24, -12, 0, 12], p=[0.25, 0.35, 0.3, 0.1])
    elif backing.any() and np.median(notes["pitch"][backing]) < 50:
        # Users voice their chords higher than a folk book does, often among the tune's notes.
        notes["pitch"] += backing * random.choice([0, 12, 24], p=[0.3, 0.5, 0.2])
    notes["pitch"] += random.integers(-3, 4) if len(parts) == 1 else random.integers(-14, 9)
    notes["pitch"] = notes["pitch"].clip(0, 127)

    if random.random() < 0.5:
        notes["velocity"] = 100
    if (timing := random.random()) < 0.3:  # drawn on the grid
        notes["length"] = np.maximum(np.rint(notes["length"] / (BEAT // 4)), 1) * (BEAT // 4)
    elif timing < 0.5:  # played
        notes["onset"] += random.normal(0, random.uniform(5, 35), len(notes)).astype(np.int32)
        notes["length"] = notes["length"] * random.uniform(0.7, 1.1, len(notes))
        notes["velocity"] += random.normal(0, 7, len(notes)).astype(np.int32)
    return notes[time_order(notes)]
