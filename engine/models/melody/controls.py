"""Notes that are no music: keyswitches, and keys that are pressed too softly to sound."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Notes

SILENT_VELOCITY = 1
_PIANO = (21, 108)
_APART = 17  # semitones from the music, at least
# Sample libraries put keyswitches side by side, past their instrument's range.
_PLAYED = (28, 95)  # from a bass's lowest string to the top of a flute


def control_notes(notes: Notes) -> Bools:
    """Which notes are keyswitches or silent keys. Never all of a voice's."""
    voices = notes["voice"].astype(np.int64)
    keys = np.sort(voices << 16 | notes["pitch"])
    gaps, pitch = keys[1:] - keys[:-1], notes["pitch"]
    doubtful = (notes["velocity"] <= SILENT_VELOCITY) | (pitch < _PIANO[0]) | (pitch > _PIANO[1])
    suspects = {*voices[doubtful].tolist(), *(keys[1:][(gaps >= _APART) & (gaps < 128)] >> 16)}
    found = np.zeros(len(notes), bool)
    for voice in suspects:
        own = np.flatnonzero(voices == voice)
        found[own] = _of_one_voice(notes[own], doubtful[own])
    return found


def _of_one_voice(part: Notes, found: Bools) -> Bools:
    pitch = part["pitch"]
    if found.all():
        return ~found
    used = np.unique(pitch[~found])
    gaps = np.flatnonzero(np.diff(used) >= _APART)
    if len(gaps):
        for outlying in (pitch <= used[gaps[0]], pitch >= used[gaps[-1] + 1]):
            if _are_keyswitches(part[outlying & ~found], part[~outlying & ~found]):
                found |= outlying
    return found


def _are_keyswitches(keys: Notes, music: Notes) -> bool:
    """Whether notes that lie far from the rest are no bass line or bell to them."""
    if not 0 < len(keys) <= len(music) or np.ptp(keys["pitch"]) >= 12:
        return False
    used = np.unique(keys["pitch"])
    unplayed = (used < _PLAYED[0]) | (used > _PLAYED[1])
    if unplayed.all():
        return True
    if 3 * len(keys) > len(music) or np.median(keys["length"]) > BEAT // 2:
        return False
    out_of_key = not np.isin(used % 12, music["pitch"] % 12).all()
    chromatic = out_of_key and np.ptp(used) < len(used) + 1 and 1 in np.diff(used)
    return bool(unplayed.any() or chromatic)
