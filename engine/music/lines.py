"""Single lines within many notes: the top line, and the parts of a training piece."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints, Notes, ends, time_order

TOGETHER = BEAT // 10  # a played chord's notes, and legato overlaps, lie within this


def sounding(notes: Notes, ticks: Ints) -> Bools:
    """[tick, pitch]: what sounds at each of these ticks, which are in order."""
    steps = np.zeros((len(ticks) + 1, 128), np.int16)
    np.add.at(steps, (np.searchsorted(ticks, notes["onset"]), notes["pitch"]), np.int16(1))
    np.add.at(steps, (np.searchsorted(ticks, ends(notes)), notes["pitch"]), np.int16(-1))
    return steps[:-1].cumsum(0, np.int16) != 0


def highest(roll: Bools) -> Ints:
    """Each row's highest pitch, or -1."""
    return np.where(roll.any(1), 127 - roll[:, ::-1].argmax(1), -1)


def chord_numbers(notes: Notes) -> Ints:
    """For notes in time order: a number that notes struck together share."""
    numbers, number = [], -1
    until = -1
    for onset, length in zip(notes["onset"].tolist(), notes["length"].tolist(), strict=True):
        if onset > until:
            # In a fast run each note is over before the next begins, so it is no chord.
            number, until = number + 1, onset + min(TOGETHER, length // 2)
        numbers.append(number)
    return np.array(numbers, dtype=int)


def best_of_each(chord: Ints, score: Ints | Floats) -> Ints:
    """Given `chord_numbers`, the index of each chord's note with the highest score."""
    last = np.ones(len(chord), bool)
    last[:-1] = chord[1:] != chord[:-1]
    return np.lexsort((score, chord))[last]


def legato(line: Notes) -> Notes:
    """A line in time order, with each note cut off where the next begins."""
    line = line.copy()
    line["length"][:-1] = np.minimum(line["length"][:-1], np.diff(line["onset"]))
    return line


def top_line(notes: Notes, chord: Ints | None = None) -> Ints:
    """For notes in time order: the indices of those that nothing higher covers as they start.

    `chord` is their `chord_numbers`, if those are known already.
    """
    tops = best_of_each(chord_numbers(notes) if chord is None else chord, notes["pitch"])
    # A note that laps a little over the next one does not cover it.
    early = notes.copy()
    early["length"] -= np.minimum(notes["length"] // 3, BEAT // 3)
    return tops[highest(sounding(early, notes["onset"][tops])) <= notes["pitch"][tops]]


def bottom_line(notes: Notes) -> Ints:
    """For notes in time order: the indices of those with nothing beneath them as they start."""
    mirrored = notes.copy()
    mirrored["pitch"] = 127 - notes["pitch"]
    return top_line(mirrored)


def split_parts(clip: Clip) -> tuple[Notes, Notes, Notes]:
    """A training piece's melody, accompaniment and doublings, each in time order.

    The melody is the top of the first track, and the other tracks accompany it. Doublings are
    the first track's other notes and any track named BRIDGE. A lone track accompanies itself.
    """
    notes = clip.notes[time_order(clip.notes)]
    first = np.flatnonzero(notes["voice"] == 0)
    melody = np.zeros(len(notes), bool)
    melody[first[top_line(notes[first])]] = True
    bridges = [voice for voice, name in enumerate(clip.voice_names) if name.upper() == "BRIDGE"]
    second = np.isin(notes["voice"], [0, *bridges]) & ~melody & (len(first) < len(notes))
    return notes[melody], notes[~melody & ~second], notes[second]
