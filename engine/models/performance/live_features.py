"""What the live model knows when a key goes down. Plain Python: it is quick on a cold cache."""

from array import array
from itertools import accumulate
from math import exp, log2

from stylebridge.engine.models.performance.scales import AROUND, DURATIONS, FADES, REACH, REGISTERS

CHORD_SECONDS = 0.035  # notes that start this close are heard as one chord
SILENCE_SECONDS = 6.0  # with no new note for this long, the playing starts afresh
_KEYS_KEPT = 16
_AVERAGE_NOTES = (12, 64, 512)  # about a bar, a phrase and the piece so far
_PHASES = 12  # of a quarter note

_PLAIN_VALUES = 18 + 4 * len(_AVERAGE_NOTES)
_WIDTHS = (*[AROUND] * 4, len(REGISTERS), *[len(DURATIONS)] * 4, _PHASES, 4, 12, _PLAIN_VALUES)
(
    _HELD,
    _JUST_STRUCK,
    _LATELY_STRUCK,
    _REGISTER,
    _GAP,
    _GAP_BEFORE,
    _LENGTH,
    _NEAREST_AGE,
    _PHASE,
    _BEAT,
    _SCALE,
    _PLAIN,
    _WIDTH,
) = accumulate(_WIDTHS)  # a row starts with the keys of the note's own chord
_CLOCK_COLUMNS = slice(_PHASE, _SCALE)
_BLANK = array("f", [0] * _WIDTH)


class LiveFeatures:
    """Follows one player's keys, and describes each new note by what came before it."""

    width, clock_columns = _WIDTH, _CLOCK_COLUMNS

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self._struck: dict[int, float] = {}  # by pitch, oldest first
        self._held: set[int] = set()
        self._chord: list[int] = []
        self._chord_before: list[int] = []
        self._chord_began = self._released = self._last_strike = float("-inf")
        self._gap = self._gap_before = 2.0
        self._length = 0.25
        self.notes_heard = 0
        self._averages = [[0.0] * 4 for _ in _AVERAGE_NOTES]
        self._scale = [0.0] * 12

    def release(self, pitch: int, seconds: float) -> None:
        if pitch in self._held:
            self._held.remove(pitch)
            self._length, self._released = max(seconds - self._struck[pitch], 0), seconds

    def describe(self, pitch: int, seconds: float, beat: float | None) -> "array[float]":
        """The model's input for this note, which then joins what is remembered."""
        self._advance(seconds)
        row = _BLANK[:]
        plain = self._keys_around(row, pitch, seconds)
        self._keep(pitch, seconds)

        _share(row, _REGISTER, len(REGISTERS), (pitch - REGISTERS[0]) / 6)
        gap = mark_duration(row, _GAP, self._gap)
        gap_before = mark_duration(row, _GAP_BEFORE, self._gap_before)
        length = mark_duration(row, _LENGTH, self._length)
        if beat is not None:
            step = round(beat * _PHASES)
            row[_PHASE + step % _PHASES] = row[_BEAT + (step + 1) // _PHASES % 4] = 1
        scale = self._scale[pitch % 12 :] + self._scale[: pitch % 12]
        weight = 6 / (sum(scale) + 6)
        row[_SCALE:_PLAIN] = array("f", [count * weight for count in scale])

        chord, before = self._chord, self._chord_before or [pitch]
        plain += [
            (pitch - 64) / 12,
            (max(chord) - pitch) / 12,
            (pitch - min(chord)) / 12,
            (pitch - max(before)) / 12,
            (pitch - min(before)) / 24,
            log2(len(before)),
            (gap - gap_before) / 2,
            (length - gap) / 2,
            exp(min(self._released - seconds, 0) * 12),
        ]
        base = [pitch / 8, -2.0, 0.5, -2.0]
        for average in reversed(self._averages):
            plain += [value - usual for value, usual in zip(average, base, strict=True)]
            base = self._averages[-1]
        row[_PLAIN:] = array("f", plain)
        return row

    def _advance(self, seconds: float) -> None:
        if abs(seconds - self._last_strike) > SILENCE_SECONDS:
            self._reset()
        self._last_strike = seconds
        if seconds - self._chord_began > CHORD_SECONDS or len(self._chord) == _KEYS_KEPT:
            self._gap_before, self._gap = self._gap, min(max(seconds - self._chord_began, 0), 4)
            self._chord_before, self._chord, self._chord_began = self._chord, [], seconds

    def _keep(self, pitch: int, seconds: float) -> None:
        self._struck.pop(pitch, None)
        self._struck[pitch] = seconds
        self._held.add(pitch)
        if len(self._struck) > _KEYS_KEPT:  # so a lost note-off is soon forgotten too
            oldest = next(iter(self._struck))
            del self._struck[oldest]
            self._held.discard(oldest)
        self._chord.append(pitch)

        self.notes_heard += 1
        self._scale[pitch % 12] += 1
        if self.notes_heard % 32 == 0:
            self._scale = [count * 0.8 for count in self._scale]
        height, gap = pitch / 8, log2(self._gap + 0.025)
        thickness, length = log2(len(self._chord)) * 2, log2(min(self._length, 4) + 0.025)
        for span, average in zip(_AVERAGE_NOTES, self._averages, strict=True):
            rate = 1 / min(self.notes_heard, span)
            average[0] += (height - average[0]) * rate
            average[1] += (gap - average[1]) * rate
            average[2] += (thickness - average[2]) * rate
            average[3] += (length - average[3]) * rate

    def _keys_around(self, row: "array[float]", pitch: int, seconds: float) -> list[float]:
        """Mark the recent keys by their interval from this one, and sum them up."""
        chord_above = chord_below = held_above = held_below = 0
        above = below = 0.0
        nearest, nearest_age, least, doubled = 0, 4.0, 99.0, False
        quick, slow = FADES
        for key, struck in self._struck.items():
            interval, age = key - pitch, abs(seconds - struck)
            in_reach, place = -REACH <= interval <= REACH, interval + REACH
            if struck >= self._chord_began:
                chord_above += interval > 0
                chord_below += interval < 0
                doubled |= interval % 12 == 0
                if in_reach:
                    row[place] = 1
                continue
            lately = exp(-slow * age)
            if interval > 0:
                above += lately
            elif interval < 0:
                below += lately
            if key in self._held:
                held_above += interval > 0
                held_below += interval < 0
                if in_reach:
                    row[_HELD + place] = 1
            if in_reach:
                row[_JUST_STRUCK + place], row[_LATELY_STRUCK + place] = exp(-quick * age), lately
                # The note that this one follows in its own voice is near in pitch and in time.
                if (distance := abs(interval) + 8 * age) < least:
                    nearest, nearest_age, least = interval, age, distance
        mark_duration(row, _NEAREST_AGE, nearest_age)
        counts = (chord_above, chord_below, held_above, held_below, above, below)
        return [*[log2(1 + count) for count in counts], nearest / 6, abs(nearest) / 6, doubled]


def _share(row: "array[float]", start: int, bands: int, place: float) -> None:
    """Share a value between the two bands nearest to it."""
    place = min(max(place, 0), bands - 1.001)
    band = int(place)
    row[start + band], row[start + band + 1] = band + 1 - place, place - band


def mark_duration(row: "array[float]", start: int, seconds: float) -> float:
    """Mark the bands of DURATIONS that begin at `start`, and return the time in octaves."""
    octaves = log2(min(seconds, 4) + 0.025)
    _share(row, start, len(DURATIONS), (octaves - DURATIONS[0]) * 2)
    return octaves
