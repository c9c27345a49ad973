"""Tells the tune from its accompaniment in a file whose tracks may mean anything."""

import numpy as np

from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.music.clip import Clip, Ints, Notes
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.pedal import with_pedal

_BESIDE_THE_TUNE = 2  # semitones, between the median pitches of two tracks


def find_parts(clip: Clip, finder: MelodyFinder, role: str = "auto") -> tuple[Notes, Notes]:
    """The melody and the accompaniment, in time order. A lone line has no accompaniment.

    Tracks that play second tunes or doublings are in neither, since a transfer writes none.
    Lengths are those of the keys, without the pedal.
    """
    parts = finder.find(with_pedal(clip, []), find_beats(clip), role)
    melody, backing = parts.melody, parts.accompaniment
    if len(melody):
        # An arpeggio does not accompany itself.
        backing = backing[~np.isin(_places(backing), _places(melody))]
        height = np.median(melody["pitch"]) - _BESIDE_THE_TUNE
        voices, pitches = backing["voice"], backing["pitch"]
        under = [v for v in np.unique(voices) if np.median(pitches[voices == v]) < height]
        if under:
            backing = backing[np.isin(voices, under)]
    return melody, backing


def _places(notes: Notes) -> Ints:
    return (
        notes["voice"].astype(np.int64) << 40
        | notes["onset"].astype(np.int64) << 7
        | notes["pitch"]
    )
