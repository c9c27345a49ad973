"""Tells the tune from its accompaniment in a file whose tracks may mean anything."""

import numpy as np

from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.music.clip import BEAT, Clip, Notes
from stylebridge.engine.music.metre import find_beats

_BESIDE_THE_TUNE = 2  # semitones, between the median pitches of two tracks


def find_parts(clip: Clip, finder: MelodyFinder, role: str = "auto") -> tuple[Notes, Notes]:
    """The melody and the accompaniment, in time order. A lone line has no accompaniment.

    Tracks that play second tunes or doublings are in neither, since a transfer writes none.
    """
    notes = clip.notes.copy()
    notes["length"] = np.maximum(notes["length"], BEAT // 32)
    parts = finder.part(notes, find_beats(clip), role)
    melody, backing = parts.melody, parts.accompaniment
    if len(melody):
        height = np.median(melody["pitch"]) - _BESIDE_THE_TUNE
        voices, pitches = backing["voice"], backing["pitch"]
        under = [v for v in np.unique(voices) if np.median(pitches[voices == v]) < height]
        if under:
            backing = backing[np.isin(voices, under)]
    return melody, backing
