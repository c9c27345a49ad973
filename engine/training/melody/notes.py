"""Examples for the note network: everything in one track, as a Live clip has it."""

import numpy as np
import torch
from torch import Tensor, nn

from stylebridge.engine.models.melody.note_features import (
    ACCOMPANIMENT,
    BASS_LINE,
    MELODY,
    note_features,
)
from stylebridge.engine.music.clip import BEAT, Floats, Ints, Notes, time_order
from stylebridge.engine.music.lines import bottom_line, legato
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.training.loop import DEVICE
from stylebridge.engine.training.melody.band import Band, articulated, pick, played
from stylebridge.engine.training.melody.pieces import Piece, Pieces

_BATCH_NOTES = 1_600
_UNKNOWN = -1  # a label that is not trained on
_MIXES = {
    "written": 0.48,
    "with second": 0.12,
    "band": 0.22,
    "right hand": 0.04,
    "chords": 0.06,
    "tune": 0.04,
    "bass": 0.04,
}
_MIX_SHARES = np.cumsum(list(_MIXES.values()))
_NOTES_A_BAR = {"chords": 5, "tune": 3, "bass": 2, "right hand": 6}  # at least, as a rule
_IN_PARTS = ("bach", "hymn", "quartet")


def note_loss(network: nn.Module, batch: list[Tensor]) -> Tensor:
    *inputs, labels = (tensor.to(DEVICE) for tensor in batch)
    return nn.functional.nll_loss(
        network(*inputs).flatten(0, 1), labels.flatten(), ignore_index=_UNKNOWN
    )


def note_batch(pieces: Pieces, random: np.random.Generator) -> list[Tensor]:
    """The network's inputs, then labels. Excerpts have one number of notes, so none is padded."""
    count = int(2 ** random.triangular(3.6, 6.6, 7.8))
    rows: list[tuple[Floats, Ints, Ints, Ints]] = []
    while len(rows) < min(_BATCH_NOTES // count, 32):
        notes, beats = _excerpt(pieces.draw(random), count, random)
        if len(notes) >= count:
            notes = notes[:count]
            rows.append((*note_features(notes, beats), notes["voice"].astype(np.int64)))
    return [torch.from_numpy(np.stack(column, 1)) for column in zip(*rows, strict=True)]


def _excerpt(piece: Piece, count: int, random: np.random.Generator) -> tuple[Notes, Beats]:
    """Notes in time order, each with its label for a voice."""
    mix, beats = list(_MIXES)[_MIX_SHARES[:-1].searchsorted(random.random())], piece.beats
    if piece.style == "standards" and mix in ("written", "with second", "right hand"):
        mix = "band"
    first = int(beats.bar[beats.at(pick(random, *piece.melody["onset"][::8]))])
    band = Band(piece, first, first + count // _NOTES_A_BAR.get(mix, 9), random)
    melody = _labelled(articulated(band.melody, random), MELODY)
    if mix == "tune":
        notes = melody
        notes["pitch"] += pick(random, -24, -24, -12, -12, -12, 0, 0, 12)
    elif mix == "bass":
        notes = _labelled(_bass(piece, band, random), BASS_LINE)
    elif mix == "chords":
        notes = _labelled(_chords(piece, band, random), ACCOMPANIMENT)
    elif mix == "band":
        notes = _with_band(piece, band, melody, random)
    else:
        notes = _as_written(piece, band, melody, mix, random)
    shift = random.integers(-3, 4) if mix in ("tune", "bass") else random.integers(-9, 7)
    notes["pitch"] = (notes["pitch"] + shift).clip(0, 127)

    if random.random() < 0.75:
        notes["velocity"] = 100
    if (timing := random.random()) < 0.25:  # drawn on the grid
        notes["length"] = np.maximum(np.rint(notes["length"] / (BEAT // 4)), 1) * (BEAT // 4)
    elif timing < 0.37:
        notes = played(notes, random)
    elif timing < 0.4:
        notes["length"] = np.minimum(notes["length"], pick(random, BEAT // 8, BEAT // 4))
    if piece.style != "pop" and random.random() < 0.15:  # in half time
        notes["onset"] += notes["onset"] - band.start
        notes["length"] *= 2
    notes["length"] = np.maximum(notes["length"], BEAT // 32)
    return _with_unisons(notes[time_order(notes)], keep=random.random() < 0.6), beats


def _as_written(
    piece: Piece, band: Band, melody: Notes, mix: str, random: np.random.Generator
) -> Notes:
    backing = _labelled(band.within(piece.accompaniment), ACCOMPANIMENT)
    second = band.within(piece.second)
    second = _labelled(second[(second["voice"] == 0) | (mix == "with second")], ACCOMPANIMENT)
    if piece.style == "folk":
        # Users voice their chords higher than a folk book does, often among the tune's notes.
        backing["pitch"] += pick(random, 0, 12, 12, 24)
    elif piece.style == "pop":
        melody["pitch"] += pick(random, 0, 0, 0, 0, 0, 0, 12)
    if mix == "right hand":
        backing = backing[backing["pitch"] >= random.integers(55, 64)]
    # While the first track rests, whether another has a tune is not known.
    for notes in [second] if piece.style in ("pop", "folk") else [second, backing]:
        sung = np.concatenate([[-9 * BEAT], melody["onset"], [band.stop + 9 * BEAT]])
        after = sung.searchsorted(notes["onset"])
        notes["voice"][(sung[after] - sung[after - 1] > 7 * BEAT) & (notes["pitch"] > 59)] = (
            _UNKNOWN
        )
    return np.concatenate([melody, backing, second])


def _with_band(piece: Piece, band: Band, melody: Notes, random: np.random.Generator) -> Notes:
    chordal = [band.pad, band.pad, band.comping, band.comping, band.arpeggio]
    others = [band.pad, band.arpeggio, band.riff, band.held_line, band.harmonised_melody]
    parts = [band.any_of(chordal)] if random.random() < 0.9 else []
    parts += [band.any_of(others) for _ in range(pick(random, 0, 0, 1, 1, 2))]
    if not parts or random.random() < 0.6:
        parts.append(band.bass())
    melody["pitch"] += pick(random, 0, 0, 0, 0, 12, -12) * (piece.style in ("pop", "standards"))
    for part in [melody, *parts]:
        part["velocity"] = random.integers(60, 100) + 15 * (part is melody)
    return np.concatenate([melody, _labelled(np.concatenate(parts), ACCOMPANIMENT)])


def _chords(piece: Piece, band: Band, random: np.random.Generator) -> Notes:
    if piece.style == "pop" and random.random() < 0.3:
        return band.within(piece.accompaniment)
    notes = band.any_of([band.pad, band.comping])
    return np.concatenate([notes, band.bass()]) if random.random() < 0.3 else notes


def _bass(piece: Piece, band: Band, random: np.random.Generator) -> Notes:
    notes = band.within(piece.accompaniment)
    if not len(notes) or random.random() < 0.5:
        notes = band.bass()
        notes["pitch"] += pick(random, 0, 12)
        return notes
    notes = legato(notes[bottom_line(notes)])
    return notes if piece.style in _IN_PARTS else notes[notes["pitch"] < 53]


def _labelled(notes: Notes, label: int) -> Notes:
    notes["voice"] = label
    return notes


def _with_unisons(notes: Notes, keep: bool) -> Notes:
    """A note in unison with the tune is the tune. A Live clip holds only one of the two."""
    place = notes["onset"].astype(np.int64) * 128 + notes["pitch"]
    notes["voice"][np.isin(place, place[notes["voice"] == MELODY])] = MELODY
    return notes if keep else notes[np.diff(place, append=-1) != 0]
