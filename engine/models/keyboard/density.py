"""Thins or thickens a voiced figure to the number of notes that is wanted, alike in every bar."""

import numpy as np
from numpy.typing import NDArray

from stylebridge.engine.models.keyboard.figures import BARS, STEPS
from stylebridge.engine.models.keyboard.voicing import BASS_RANGE, MUD_BELOW, MUD_INTERVAL
from stylebridge.engine.music.clip import Bools, Floats, Ints

TOLERANCE = 0.07  # a figure this near to the wanted number of notes is left as it is
_LEGATO = 0.85  # of the time until it is struck again
COLUMNS = (
    *("onset", "length", "pitch", "slot"),
    "step",  # from the bar line
    "bar",  # from the start of the section
    "ceiling",
    "chord",  # a number that one chord's slots in one bar share
    "inner",  # 1 above the bass; 2 if the chord can also do without its pitch class
)
PLAYED = np.dtype([(name, np.int32) for name in COLUMNS])
Played = NDArray[np.void]


def with_count(notes: Played, wanted: float) -> Played:
    """A section's notes, in order of slot, onset and pitch."""
    least, most = wanted * (1 - TOLERANCE), wanted * (1 + TOLERANCE)
    if len(notes) > most:
        return _thinned(notes, len(notes) - most)
    for _ in range(3):
        if len(notes) < least - 1:
            notes = _thickened(notes, least - len(notes))
    return notes


def _thinned(notes: Played, excess: float) -> Played:
    """Doublings go first, then notes that are struck again, then fifths, each from the weakest
    steps on. A note that led into one that goes is held on instead."""
    strike, classes = _strikes(notes), notes["pitch"] % 12
    kinds = [
        ~_firsts(strike * 12 + classes),
        ~_firsts(notes["slot"] * 12 + classes),
        ~_firsts(notes["chord"] * 12 + classes) & (notes["inner"] > 0),
        notes["inner"] == 2,
    ]
    stress = _stress(notes["step"])
    order = np.select(kinds, [0, 10 + stress, 20 + stress, 30 + stress], np.inf)
    gone = _lowest(order + _tie_break(notes), excess)
    notes = notes.copy()
    last: dict[tuple[int, int], tuple[int, int]] = {}  # each pitch's latest note that stays
    rows = notes[["onset", "length", "pitch", "slot"]].tolist()
    for index, (onset, length, pitch, slot) in enumerate(rows):
        if not gone[index]:
            last[pitch, slot] = index, onset
        elif (pitch, slot) in last:
            before, start = last[pitch, slot]
            if notes["length"][before] >= _LEGATO * (onset - start):
                notes["length"][before] = onset + length - start
    return notes[~gone]


def _thickened(notes: Played, lack: float) -> Played:
    """Each strike can take one more note: the bass its octave, and the others the nearest of
    their slot's upper pitches, or else an octave. Chords on strong steps do so first."""
    strike = _strikes(notes)
    first = np.flatnonzero(np.diff(strike, prepend=-1))
    struck, in_slot = (np.zeros((len(first), 128), bool) for _ in range(2))
    slot = np.unique(notes["slot"], return_inverse=True)[1]
    struck[strike, notes["pitch"]] = in_slot[slot, notes["pitch"]] = True
    extra = notes[np.append(first[1:], len(notes)) - 1]
    pitches, own = np.arange(128), in_slot[slot[first]]
    bass, top = own.argmax(1)[:, None], extra["pitch"][:, None]
    upper = (own | np.roll(own, 12, 1) | np.roll(own, -12, 1)) & (pitches > bass + MUD_INTERVAL)
    upper &= (
        (pitches >= MUD_BELOW + MUD_INTERVAL) & ~np.roll(struck, 1, 1) & ~np.roll(struck, -1, 1)
    )
    octave = (np.abs(pitches - bass) == 12) & (pitches >= BASS_RANGE[0])
    free = np.where(top == bass, octave, upper) & ~struck & (pitches <= extra["ceiling"][:, None])
    distance = np.where(free, np.abs(pitches - top) + 12 * ~own, np.inf)
    extra["pitch"] = distance.argmin(1)
    order = _tie_break(extra) - _stress(extra["step"]) + 10 * (struck.sum(1) == 1)
    order = np.where(free.any(1), order, np.inf)
    notes = np.concatenate([notes, extra[_lowest(order, lack)]])
    return notes[np.lexsort((notes["pitch"], notes["onset"], notes["slot"]))]


def _strikes(notes: Played) -> Ints:
    """A number that the notes of a slot share when they are struck together."""
    return np.append(0, (np.diff(notes["onset"]) != 0) | (np.diff(notes["slot"]) != 0)).cumsum()


def _firsts(keys: Ints) -> Bools:
    firsts = np.zeros(len(keys), bool)
    firsts[np.unique(keys, return_index=True)[1]] = True
    return firsts


def _stress(step: Ints) -> Ints:
    return (step % 2 == 0) + 1 * (step % 6 == 0) + (step % STEPS == 0) + (step % (2 * STEPS) == 0)


def _tie_break(notes: Played) -> Floats:
    """Below 1. It depends only on the place in the section, so repeats are treated alike."""
    return 1 / (2 + notes["step"] * BARS + notes["bar"] % BARS)


def _lowest(order: Floats, count: float) -> Bools:
    """Those of the lowest finite order, as near to `count` as whole ties allow."""
    levels, sizes = np.unique(order[np.isfinite(order)], return_counts=True)
    taken = np.abs(np.append(0, sizes.cumsum()) - count).argmin()
    return order <= np.append(-np.inf, levels)[taken]
