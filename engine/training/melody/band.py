"""Makes up the parts that a band or a producer would put around a tune."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from stylebridge.engine.music.clip import BEAT, Ints, Notes, ends, make_notes, repeated, time_order
from stylebridge.engine.training.melody.pieces import Piece

_STEP = BEAT // 4
_Choice = TypeVar("_Choice")


def pick(random: np.random.Generator, *choices: _Choice) -> _Choice:
    return choices[random.integers(len(choices))]


class Band:
    """Each method writes one part for a span of a piece, in a figure and register of its own."""

    def __init__(self, piece: Piece, first: int, last: int, random: np.random.Generator) -> None:
        """`first` and `last` are bars."""
        self._piece, self._random = piece, random
        self._bar_lines = piece.beats.bar_lines[first : last + 2]
        self.start, self.stop = int(self._bar_lines[0]), int(self._bar_lines[-1])
        self.melody = self.within(piece.melody)
        self._push = pick(random, 0, 0, 0, BEAT // 2)

    def within(self, notes: Notes) -> Notes:
        first, last = notes["onset"].searchsorted([self.start - BEAT // 16, self.stop - BEAT // 16])
        return notes[first:last].copy()

    def any_of(self, parts: Sequence[Callable[[], Notes]]) -> Notes:
        notes = pick(self._random, *parts)()
        return notes[time_order(notes)]

    def loop_melody(self) -> None:
        """Make the tune a hook that comes round every two bars."""
        lines = self._bar_lines
        period = int(lines[min(2, len(lines) - 1)]) - self.start
        hook = self.melody[self.melody["onset"] < self.start + period]
        self.melody = self.within(repeated(hook, len(lines), period))

    def other_tune(self) -> Notes:
        """The tune from a few bars away."""
        notes = self._piece.melody.copy()
        notes["onset"] += pick(self._random, -10, -6, -2, 2, 6, 10) * BEAT
        notes["pitch"] += pick(self._random, -12, 0, 0, 12)
        return self.within(notes)

    def pad(self) -> Notes:
        onsets = self._changes()
        return self._chords(onsets, self._lengths(onsets, pick(self._random, 1, 1, 0.95, 0.5)))

    def comping(self) -> Notes:
        onsets = self._rhythm(self._random.uniform(0.2, 1))[0]
        return self._chords(onsets, self._lengths(onsets))

    def arpeggio(self) -> Notes:
        random = self._random
        step = pick(random, _STEP, _STEP, 2 * _STEP, 2 * _STEP, 2 * _STEP, BEAT // 3, BEAT)
        onsets = np.arange(self.start, self.stop, step)
        up = np.arange(random.integers(3, 7))
        shuffled = random.integers(0, len(up), pick(random, 4, 8, 8, 16))
        figure = pick(random, up, up[::-1], np.append(up, up[-2:0:-1]), shuffled, shuffled)
        if random.random() < 0.2:  # picked freely
            figure = random.integers(1, len(up), len(onsets)).cumsum() % len(up)
        elif random.random() < 0.7:
            figure = np.resize(figure, pick(random, 4, 8, 16))
        pitches = self._chord_tones(onsets, np.resize(figure, len(onsets)), random.integers(45, 80))
        return make_notes(onsets, step * pick(random, 0.5, 0.9, 1, 1, 1, 2, 3), pitches)

    def riff(self) -> Notes:
        """A figure of a bar or two that follows the chords, or stays put."""
        random = self._random
        onsets, place = self._rhythm(random.uniform(0.4, 0.95))
        moves = pick(random, [-2, -1, 0, 1, 2], [-4, -2, -1, 0, 0, 1, 2, 4], [0, 0, 0, 0, 1, -1])
        figure = random.choice(moves, place.max(initial=0) + 1).cumsum().clip(-5, 6)
        degrees = figure[place] + self._roots(onsets) * (random.random() < 0.6)
        pitches = self._piece.scale[degrees + 7 * random.integers(5, 8)]
        notes = make_notes(onsets, self._lengths(onsets), pitches)
        return (
            self._with_interval(notes, pick(random, -2, -3, 4)) if random.random() < 0.2 else notes
        )

    def held_line(self) -> Notes:
        """The strings' or a horn's long notes."""
        onsets = self._changes()
        degrees = self._random.integers(0, pick(self._random, 1, 2, 3), len(onsets))
        pitches = self._chord_tones(onsets, degrees, self._random.integers(52, 86))
        return make_notes(onsets, self._lengths(onsets, 1), pitches)

    def counter_line(self) -> Notes:
        """Moves by step in even notes, and never breathes."""
        random = self._random
        beats = np.arange(self.start, self.stop, pick(random, BEAT, BEAT, 2 * BEAT))
        onsets = beats[(random.random(len(beats)) < 0.5) | ((beats - self.start) % (2 * BEAT) == 0)]
        walk = random.choice([-2, -1, -1, 1, 1, 2], len(onsets)).cumsum()
        degrees = abs(walk % 14 - 7) + random.integers(35, 52)
        return make_notes(onsets, self._lengths(onsets, 1), self._piece.scale[degrees])

    def fills(self) -> Notes:
        """Scraps of the tune from elsewhere, where it rests or holds a note."""
        notes, sung = self.other_tune(), self._piece.melody["onset"]
        after = sung.searchsorted(notes["onset"]).clip(1, len(sung) - 1)
        room = np.minimum(notes["onset"] - sung[after - 1], 2 * (sung[after] - notes["onset"]))
        return notes[(room >= BEAT) & (sung[after] - sung[after - 1] < 10 * BEAT)]

    def bass(self) -> Notes:
        random = self._random
        if random.random() < 0.25:
            onsets = self._changes()
            place = np.zeros(len(onsets), int)
        else:
            onsets, place = self._rhythm(random.uniform(0.2, 1), downbeat=True)
        choices = pick(random, [0], [0, 0, 4, 7], [0, 0, 4, -3], [0, 1, 2, 4, 5, -1])
        figure = np.append(0, random.choice(choices, place.max(initial=0)))[place]
        if len(choices) > 4 and random.random() < 0.5:  # walking
            figure = random.choice(choices, len(place)) * (place > 0)
        scale = self._piece.scale
        floor = scale.searchsorted(random.integers(28, 44))
        degrees = floor + (self._roots(onsets) - floor) % 7 + figure
        return make_notes(onsets, self._lengths(onsets), scale[degrees])

    def harmony(self) -> Notes:
        """A second singer."""
        return self._moved(self.melody, pick(self._random, -2, -2, -2, 2, 2, -5, -3))

    def harmonised_melody(self) -> Notes:
        """What a track that plays the tune in thirds, sixths or octaves has beneath it."""
        under = self._moved(self.melody, pick(self._random, -2, -2, -5, -7, -7))
        return under[self._random.random(len(under)) < pick(self._random, 0.3, 1)]

    def _moved(self, notes: Notes, degrees: int) -> Notes:
        scale, notes = self._piece.scale, notes.copy()
        notes["pitch"] = scale.take(scale.searchsorted(notes["pitch"]) + degrees, mode="clip")
        return notes

    def _with_interval(self, notes: Notes, degrees: int) -> Notes:
        return np.concatenate([notes, self._moved(notes, degrees)])

    def _roots(self, onsets: Ints) -> Ints:
        return self._piece.roots[self._piece.beats.at(onsets + self._push)]

    def _changes(self) -> Ints:
        beats = self._piece.beats
        first, last = beats.onset.searchsorted([self.start, self.stop])
        new = np.diff(self._piece.roots[first:last], prepend=-1) != 0
        every_bar = (beats.place[first:last] == 0) & (self._random.random() < 0.6)
        onsets = beats.onset[first:last] - self._push * (beats.place[first:last] > 0)
        return onsets[new | every_bar]

    def _rhythm(self, density: float, downbeat: bool = False) -> tuple[Ints, Ints]:
        """Onsets that repeat every bar or two, and each one's place in its figure."""
        random = self._random
        step, bars = pick(random, _STEP, 2 * _STEP, 2 * _STEP, BEAT), pick(random, 1, 1, 2)
        offsets = np.arange(0, np.diff(self._bar_lines).max() * bars, step)
        struck = random.random(len(offsets)) < density
        if random.random() < 0.4:
            struck = np.resize(struck[: pick(random, 2, 4)], len(offsets))
        struck[0] |= downbeat or not struck.any()
        lines = self._bar_lines[:-1:bars]
        onsets = lines[:, None] + offsets[struck]
        kept = onsets < np.append(lines[1:], self.stop)[:, None]
        if bars == 1 and random.random() < 0.4:  # a player is not a loop
            kept[:, 1:] &= random.random(kept[:, 1:].shape) < 0.85
        return onsets[kept], kept.nonzero()[1]

    def _lengths(self, onsets: Ints, share: float | None = None) -> Ints:
        gaps = np.diff(onsets, append=self.stop)
        if share is None and self._random.random() < 0.35:
            return np.minimum(gaps, pick(self._random, _STEP // 2, _STEP, 2 * _STEP))
        return (gaps * (share or pick(self._random, 1, 1, 0.9, 0.7))).astype(int)

    def _chord_tones(self, onsets: Ints, places: Ints, floor: int | np.integer) -> Ints:
        """Counting each chord's notes upwards from `floor`, or from its root above that."""
        random, scale = self._random, self._piece.scale
        shape = pick(random, [0, 2, 4], [0, 2, 4], [0, 2, 4], [0, 2, 4, 6], [0, 4], [1, 2, 4, 6])
        lowest, roots = scale.searchsorted(floor), self._roots(onsets)[:, None]
        above = (roots - lowest) % 7 + np.array(shape)
        if random.random() < 0.6:
            above = np.sort(above % 7)
        octaves, tones = np.divmod(places, len(shape))
        return scale.take(lowest + above[np.arange(len(onsets)), tones] + 7 * octaves, mode="clip")

    def _chords(self, onsets: Ints, lengths: Ints) -> Notes:
        random = self._random
        size = pick(random, 2, 3, 3, 3, 4, 4, 5)
        places = np.tile(np.arange(size), len(onsets))
        onsets, lengths = onsets.repeat(size), lengths.repeat(size)
        pitches = self._chord_tones(onsets, places, random.integers(45, 74))
        if size > 3 and random.random() < 0.5:  # the left hand's root
            pitches[places == 0] = 36 + self._piece.scale[self._roots(onsets[places == 0])] % 12
        strum = places * pick(random, 0, 0, 0, 0, 15)
        return make_notes(onsets + strum, lengths, pitches)


def articulated(line: Notes, random: np.random.Generator) -> Notes:
    """A line as written, legato or staccato."""
    line, draw = line.copy(), random.random()
    gaps = np.diff(line["onset"], append=ends(line).max(initial=0))
    if draw < 0.25:
        joined = gaps - line["length"] < BEAT
        line["length"][joined] = gaps[joined] * pick(random, 1, 1, 0.9, 1.05)
    elif draw < 0.33:
        line["length"] = np.minimum(line["length"], pick(random, _STEP // 2, _STEP, 2 * _STEP))
    return line


def played(notes: Notes, random: np.random.Generator) -> Notes:
    """Off the grid, with uneven lengths and velocities."""
    notes = notes.copy()
    notes["onset"] += random.normal(0, random.uniform(5, 35), len(notes)).astype(np.int32)
    notes["length"] = notes["length"] * random.uniform(0.7, 1.1, len(notes))
    notes["velocity"] += random.normal(0, 7, len(notes)).astype(np.int32)
    return notes
