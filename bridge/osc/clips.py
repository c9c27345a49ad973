"""Notes and tempo maps as the protocol's rows, and back."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.bridge.osc import protocol
from stylebridge.engine.music.clip import BEAT, Clip, Notes, make_notes

Tables = dict[str, Any]  # by kind of chunk, the values of all its rows

# A row's values, as the note container names them.
_COLUMNS = ("pitch", "onset", "length", "velocity", "voice")
WIDTHS = {kind: len(row) for kind, (_, row) in protocol.TABLES.items()}
NOTE_WIDTH = WIDTHS["notes"]


def note_rows(notes: Notes) -> list[int]:
    return np.column_stack([notes[column] for column in _COLUMNS]).ravel().tolist()


def note_rows_in_beats(notes: Notes) -> list[float]:
    return [
        value
        for pitch, onset, length, velocity, voice in notes[list(_COLUMNS)].tolist()
        for value in (pitch, onset / BEAT, length / BEAT, velocity, voice)
    ]


def read_notes(rows: ArrayLike) -> Notes:
    """A note that starts before 0 starts at 0, and keeps its end if that is later."""
    pitch, onset, length, velocity, voice = np.reshape(rows, (-1, NOTE_WIDTH)).T
    left = length + np.minimum(onset, 0)
    return make_notes(onset.clip(0), np.where(left > 0, left, length), pitch, velocity, voice)


def tempo_rows(clip: Clip) -> list[int]:
    ticks, tempos = clip.tempo_map
    return np.column_stack([ticks, np.rint(60e6 / tempos)]).astype(int).ravel().tolist()


def with_tempo_rows(clip: Clip, rows: ArrayLike) -> Clip:
    ticks, beats = np.reshape(rows, (-1, 2)).T
    return clip.with_tempo_map(ticks, 60e6 / beats) if len(ticks) else clip
