"""What drummers played, by genre."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.drums.kit import GENERAL_MIDI
from stylebridge.engine.models.performance.drums.styles import DRUMS
from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.music.clip import Notes
from stylebridge.engine.music.tracks import drum_part
from stylebridge.engine.training.performance.pieces import has_touch, read_clips
from stylebridge.engine.training.performance.recordings import Recording

_NEAREST_GENRES = {"afrocuban": "latin", "gospel": "soul", "punk": "rock"}
_ONSET_SCALE = 0.6  # of ONSET_UNIT: about a drummer's usual distance from the grid


def read_grooves(corpus: Path, split: str) -> list[Recording]:
    """Each as it was played, with a style such as drums-funk.

    Files are named as in the Groove MIDI Dataset: `..._GENRE_TEMPO_beat_4-4.mid`.
    """
    grooves = []
    for path, whole in read_clips(corpus, DRUMS, split):
        genre = "".join(path.stem.split("_")[-4:-3]).partition("-")[0]
        if has_touch(clip := drum_part(whole)):
            style = f"{DRUMS}-{_NEAREST_GENRES.get(genre, genre)}"
            groove = Recording.of(clip, style, {Head.ONSET: np.zeros(len(clip.notes))})
            scales = np.where(np.arange(len(Head)) == Head.ONSET, _ONSET_SCALE, groove.scales)
            grooves.append(replace(groove, scales=scales))
    if not grooves:
        raise StylebridgeError(
            "bad_file",
            f"{corpus / DRUMS / split} has no drums whose velocities vary. Add played ones.",
        )
    return grooves


def repitched(notes: Notes, changes: dict[int, int] = GENERAL_MIDI) -> Notes:
    pitches = np.arange(128)
    pitches[list(changes)] = list(changes.values())
    notes = notes.copy()
    notes["pitch"] = pitches[notes["pitch"]]
    return notes
