"""What drummers played, and the plainer copies of it that a producer would draw."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import read_song
from stylebridge.engine.models.performance.drums.features import SIXTEENTH
from stylebridge.engine.models.performance.drums.kit import GENERAL_MIDI
from stylebridge.engine.models.performance.drums.styles import DRUMS
from stylebridge.engine.models.performance.features import snap
from stylebridge.engine.music.clip import Clip, Notes, time_order
from stylebridge.engine.training.corpus import MIDI_SUFFIXES
from stylebridge.engine.training.performance.pieces import excerpt, has_touch

_KIN = {"afrocuban": "latin", "gospel": "soul", "punk": "rock"}


class Groove(NamedTuple):
    clip: Clip  # with its notes in time order
    style: str  # such as drums-funk


def read_grooves(corpus: Path, split: str) -> list[Groove]:
    """Files are named as in the Groove MIDI Dataset: `..._GENRE_TEMPO_beat_4-4.mid`."""
    folder, grooves = corpus / DRUMS / split, []
    for path in sorted(p for p in folder.glob("*") if p.suffix.lower() in MIDI_SUFFIXES):
        clip = read_song(path).drums().clip
        genre = "".join(path.stem.split("_")[-4:-3]).partition("-")[0]
        if has_touch(clip):
            clip = replace(clip, notes=clip.notes[time_order(clip.notes)])
            grooves.append(Groove(clip, f"{DRUMS}-{_KIN.get(genre, genre)}"))
    if not grooves:
        raise StylebridgeError(
            "bad_file", f"{folder} has no drums whose velocities vary. Add played ones."
        )
    return grooves


def repitched(notes: Notes, changes: dict[int, int] = GENERAL_MIDI) -> Notes:
    pitches = np.arange(128)
    pitches[list(changes)] = list(changes.values())
    notes = notes.copy()
    notes["pitch"] = pitches[notes["pitch"]]
    return notes


def loops(clip: Clip, bars: int) -> Iterator[Clip]:
    """The groove cut into short clips, but for those with too little in them to score."""
    ticks = bars * clip.metres[0].bar_ticks
    number = snap(clip.notes["onset"], SIXTEENTH) * SIXTEENTH // ticks
    cuts = (excerpt(clip, clip.notes[number == n], n * ticks) for n in range(number.max() + 1))
    return (replace(cut, length=ticks, drums=True) for cut in cuts if has_touch(cut))
