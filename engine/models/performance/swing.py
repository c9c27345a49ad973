"""Swing: delays the off-beats of straight music, and leaves swung music alone."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints, Notes, ends
from stylebridge.engine.music.metre import find_beats

# Places within a pair of eighths, from 0 to 1.
STRAIGHT, TRIPLET = 1 / 2, 2 / 3
SWUNG_FROM = 0.57
_ON_BEAT = 0.12  # a played note may be this far from its beat
_OFF_BEATS = 0.42, 0.73  # later still is a dotted rhythm
_TOGETHER = 0.09  # notes this close are one off-beat, loosely played
_CLEARANCE = 0.01  # between a swung eighth and a note that stays after it
_VOICE_TICKS = 1 << 26  # voices are laid end to end, so that one time warp serves them all


def jazz_swing(tempo: float) -> float:
    """The amount that jazz players use at this tempo. They even their eighths out when fast."""
    return float(np.interp(tempo, (140, 260), (1.0, 0.9)))


def swing(clip: Clip, amount: float | None = None, sixteenths: bool = False) -> Clip:
    """The clip with its straight eighths swung: from 0, straight, to 1, a triplet's long and short.

    None is jazz's own amount, and leaves a clip that swings already as it is. A number raises such
    a clip's swing to that amount, and never adds to it. A voice stays even in a beat where it has
    sixteenths or triplets, and 6/8 does not swing. With `sixteenths`, it is their pairs that swing.
    """
    if amount == 0:
        return clip
    off_beats = _OffBeats(clip, BEAT // 2 if sixteenths else BEAT)
    share = jazz_swing(clip.tempo) if amount is None else amount
    wanted = STRAIGHT + share * (TRIPLET - STRAIGHT)
    if wanted <= off_beats.usual + _CLEARANCE or (amount is None and off_beats.usual >= SWUNG_FROM):
        return clip
    return replace(clip, notes=off_beats.moved_to(wanted))


def swung_notes(notes: Notes) -> Bools:
    """Which notes lie where a swung eighth does."""
    place = notes["onset"] % BEAT / BEAT
    return (place > STRAIGHT + _CLEARANCE) & (place <= _OFF_BEATS[1])


def runs_in_sixteenths(notes: Notes) -> bool:
    """Whether most of the beats that hold an onset have one on their second or last sixteenth."""
    beat, place = np.divmod(notes["onset"] + BEAT // 16, BEAT)
    between = (place % (BEAT // 2) >= BEAT // 4) & (place % (BEAT // 4) < BEAT // 8)
    return 2 * len(np.unique(beat[between])) > len(np.unique(beat))


class _OffBeats:
    """The onsets between beats, in cells: a cell is one voice during one pair of eighths."""

    def __init__(self, clip: Clip, span: int) -> None:
        self._notes, self._span = clip.notes, span
        beats = find_beats(clip)
        # A clip that ends within a beat has no room for that beat's swing.
        cut_short = (beats.onset < clip.length) & (beats.onset + BEAT > clip.length)
        starts = beats.onset[(beats.length == BEAT) & ~cut_short]
        starts = np.append(-_VOICE_TICKS, (starts[:, None] + np.arange(0, BEAT, span)))
        start = starts[starts.searchsorted(clip.notes["onset"], "right") - 1]
        place = (clip.notes["onset"] - start) / span
        inner = (place > _ON_BEAT) & (place < 1 - _ON_BEAT)
        self._shift = clip.notes["voice"].astype(np.int64) * _VOICE_TICKS
        self._cells, self._cell = np.unique((start + self._shift)[inner], return_inverse=True)
        self._place = place[inner]
        self._pair = np.unique(start[inner], return_inverse=True)[1]

        first, self._last = np.ones(len(self._cells)), np.zeros(len(self._cells))
        np.minimum.at(first, self._cell, self._place)
        np.maximum.at(self._last, self._cell, self._place)
        self._plain = (first >= _OFF_BEATS[0]) & (self._last <= _OFF_BEATS[1])
        self._plain &= self._last - first < _TOGETHER
        heard = np.sort((first + self._last)[self._plain]) / 2
        self.usual = float(heard[len(heard) // 2]) if len(heard) else STRAIGHT

    def moved_to(self, wanted: float) -> Notes:
        """The notes, with the usual off-beat at `wanted`. Their ends move with their neighbours."""
        eighth = np.abs(self._place - STRAIGHT) < _CLEARANCE
        against = self._against_triplets(eighth)
        # An off-beat that is late already, in a clip that is mostly straight, is not moved again.
        plain = self._plain & (self._last < self.usual + _TOGETHER)
        moves = plain[self._cell] | (against[self._cell] & eighth)
        before = np.where(against, STRAIGHT, self.usual)
        after = np.minimum(wanted, self._room(moves) - _CLEARANCE - (self._last - before) * plain)
        cells = (plain | against) & (after > before)
        if not cells.any():
            return self._notes
        outer = np.where(against[:, None], (1 / 3, TRIPLET), (_ON_BEAT, 1 - _ON_BEAT))
        knots = self._cells[:, None] + self._span * np.insert(outer, 1, before, axis=1)
        delays = np.outer(after - before, (0, self._span, 0))

        def warped(ticks: Ints) -> Floats:
            delay = np.interp(ticks + self._shift, knots[cells].ravel(), delays[cells].ravel())
            return ticks + np.rint(delay)

        notes = self._notes.copy()
        notes["onset"] = warped(notes["onset"])
        length = warped(ends(self._notes)) - notes["onset"]
        notes["length"] = np.maximum(length, notes["length"] > 0)
        return notes

    def _against_triplets(self, eighth: Bools) -> Bools:
        """The cells that hold a straight eighth, and otherwise only triplets."""
        triplet = np.abs(np.abs(self._place - STRAIGHT) - 1 / 6) < _CLEARANCE
        eighths, triplets, others = (
            np.bincount(self._cell[kind], minlength=len(self._cells))
            for kind in (eighth, triplet, ~eighth & ~triplet)
        )
        return (eighths > 0) & (triplets > 0) & (others == 0)

    def _room(self, moves: Bools) -> Floats:
        """For each cell, the place of the next onset that stays, in any voice."""
        first_moved, next_fixed = np.ones((2, len(self._pair)))
        np.minimum.at(first_moved, self._pair[moves], self._place[moves])
        later = ~moves & (self._place > first_moved[self._pair])
        np.minimum.at(next_fixed, self._pair[later], self._place[later])
        room = np.ones(len(self._cells))
        room[self._cell] = next_fixed[self._pair]
        return room
