"""A passage as one row of numbers, which leave out tracks, velocities and tempo."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Metre, Notes, ends
from stylebridge.engine.music.metre import beat_lengths

_PULSES = 12  # to a quarter note
# Each pulse moves to the nearest sixteenth or triplet.
_SNAPPED = np.array([0, 0, 3, 3, 4, 6, 6, 6, 8, 9, 9, 12, 12])
_MOST_NOTES = 512
_STEPS = np.arange(12)
_SCALES = np.array([np.isin((_STEPS - tonic) % 12, (0, 2, 4, 5, 7, 9, 11)) for tonic in _STEPS])
_CHORDS = (
    *((0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 5, 7), (0, 7), (0, 4), (0, 3)),
    *(
        (0, 4, 7, 10),
        (0, 4, 10),
        (0, 3, 7, 10),
        (0, 4, 7, 11),
        (0, 3, 6, 10),
        (0, 3, 6, 9),
        (0, 2, 4, 7),
    ),
)
# By a set of pitch classes as 12 bits: its kind of chord, counted from 1, and its root.
_KINDS, _ROOTS = np.zeros((2, 1 << 12), int)
for _kind, _intervals in enumerate(_CHORDS, 1):
    _sets = (1 << (_STEPS[:, None] + _intervals) % 12).sum(1)
    _KINDS[_sets], _ROOTS[_sets] = _kind, _STEPS
_INTERVAL_EDGES = (1, 2, 3, 5, 6, 7, 8, 12, 13)
_GAP_EDGES = (3, 4, 5, 7, 10, 13, 19, 25, 37)  # in pulses


def passage_features(notes: Notes, length: int, metre: Metre) -> Floats:
    """`notes` are timed from a bar line, and there is at least one."""
    notes = notes[notes["onset"].argsort(kind="stable")[:_MOST_NOTES]]
    whole, part = np.divmod(np.rint(notes["onset"] * _PULSES / BEAT).astype(int), _PULSES)
    times, moment = np.unique(whole * _PULSES + _SNAPPED[part], return_inverse=True)
    # A note sounds at the later onsets that it outlasts clearly, so legato and gate do not matter.
    last = times.searchsorted(ends(notes) * _PULSES / BEAT - 1.5)
    struck, steps = np.zeros((len(times), 128), bool), np.zeros((len(times) + 1, 128), np.int16)
    struck[moment, notes["pitch"]] = True
    np.add.at(steps, (moment, notes["pitch"]), np.int16(1))
    np.add.at(steps, (np.maximum(last, moment + 1), notes["pitch"]), np.int16(-1))
    held = steps[:-1].cumsum(0, np.int16) > 0

    grid = _Grid(metre, max(length * _PULSES // BEAT, int(times[-1]) + 1))
    rows = np.arange(len(times))
    top, bottom = 127 - held[:, ::-1].argmax(1), held.argmax(1)
    inner = struck.copy()
    inner[rows, top] = inner[rows, bottom] = False
    degrees = np.bincount(notes["pitch"] % 12, minlength=12)
    tonic = int((_SCALES @ degrees + 0.01 * degrees).argmax())
    lines = [
        (struck[rows, top], top),
        (struck[rows, bottom] & (bottom < top), bottom),
        (inner.any(1), 127 - inner[:, ::-1].argmax(1)),
    ]
    columns = [
        *grid.metre(),
        *grid.rhythm(times),
        *_texture(struck, held, grid.places(times), grid.beats),
        *_harmony(held, top, bottom, grid.places(times), tonic),
        *(c for plays, pitch in lines for c in _line(times[plays], pitch[plays], tonic, grid)),
        [(lines[0][0] & lines[1][0]).mean(), (lines[0][0] & ~lines[1][0] & ~lines[2][0]).mean()],
    ]
    return np.concatenate(columns).astype(np.float32)


class _Grid:
    def __init__(self, metre: Metre, pulses: int) -> None:
        lengths = beat_lengths(metre)
        self._bar = max(metre.bar_ticks * _PULSES // BEAT, 1)
        self._beat, self._count = max(lengths[0] * _PULSES // BEAT, 1), len(lengths)
        self._pulses, self.beats = pulses, pulses / _PULSES

    def metre(self) -> list[ArrayLike]:
        return [np.arange(1, 6) == min(self._count, 5), [self._beat > _PULSES, np.log(self.beats)]]

    def places(self, times: Ints) -> Ints:
        """0 on a downbeat, 1 and 2 on beats, 3 on eighths, 4 and 5 on sixteenths, 6 in triplets."""
        beat, within = np.divmod(times % self._bar, self._beat)
        on_beat = np.where(beat == 0, 0, 1 + beat % 2)
        between = np.where(within % 6 == 0, 3, np.where(within % 3, 6, 4 + (within > 6)))
        return np.where(within == 0, on_beat, between)

    def rhythm(self, times: Ints) -> list[ArrayLike]:
        gaps, places = np.diff(times), self.places(times)
        pushes = (places[:-1] > 2) & (times[:-1] % self._beat + gaps > self._beat)
        struck = np.zeros(self._pulses + self._bar, bool)
        struck[times] = True
        again = [
            _mean(struck[times[times >= lag] - lag])
            for lag in (self._beat, self._bar, 2 * self._bar)
        ]
        return [
            [np.log1p(len(times) / self.beats), _mean(pushes), _mean(np.diff(gaps) == 0), *again],
            _shares(places, 7),
            _shares(np.digitize(gaps, _GAP_EDGES)[gaps > 2] - 1, len(_GAP_EDGES)),
        ]


def _texture(struck: Bools, held: Bools, places: Ints, beats: float) -> list[ArrayLike]:
    sizes, voices = struck.sum(1), held.sum(1)
    moment, pitch = held.nonzero()
    spacing = np.diff(pitch)[np.diff(moment) == 0]
    return [
        [np.log1p(sizes.sum() / beats), voices.std(), _mean((struck[1:] == struck[:-1]).all(1))],
        [
            _mean(sizes[(places >= low) & (places < high)]) / 3
            for low, high in pairwise((0, 1, 2, 3, 4, 7))
        ],
        [_mean((struck[2:] == struck[:-2]).all(1)), _mean((struck[1:] & held[:-1]).sum(1))],
        _shares(sizes - 1, 6),
        _shares(voices - 1, 7),
        _shares(np.digitize(spacing, _INTERVAL_EDGES), 10),
        _shares(np.digitize(pitch, (38, 46, 54, 62, 70, 78, 86)), 8),
    ]


def _harmony(held: Bools, top: Ints, bottom: Ints, places: Ints, tonic: int) -> list[ArrayLike]:
    classes = np.pad(held, ((0, 0), (0, 4))).reshape(len(held), -1, 12).any(1)
    sets = classes @ (1 << _STEPS)
    chords, on_beat = bottom < top, places <= 2
    above = np.where(np.arange(128) > bottom[:, None], held, False).argmax(1) - bottom
    below = top - 127 + np.where(np.arange(128) < top[:, None], held, False)[:, ::-1].argmax(1)
    known = on_beat & (_KINDS[sets] > 0)
    return [
        _shares(_KINDS[sets[on_beat]], len(_CHORDS) + 1),
        _shares(classes.sum(1) - 1, 6),
        _shares(np.digitize((bottom - _ROOTS[sets])[known] % 12, (1, 5, 9)), 4),
        _shares(np.diff(_ROOTS[sets[known]]) % 12, 12),
        *(_shares(np.digitize(gap[chords], _INTERVAL_EDGES), 10) for gap in (above, below)),
        _shares((top - bottom)[chords] // 8, 6),
        np.roll(classes.mean(0), -tonic),
    ]


def _line(times: Ints, pitches: Ints, tonic: int, grid: _Grid) -> list[ArrayLike]:
    moves = np.diff(pitches)
    turns, leaps = moves[1:] * moves[:-1], np.abs(moves) > 2
    return [
        *grid.rhythm(times),
        _shares(np.digitize(np.abs(moves), _INTERVAL_EDGES), 10),
        _shares((pitches - tonic) % 12, 12),
        [_mean(pitches) / 12, _mean(np.abs(pitches - _mean(pitches))) / 4, _mean(moves < 0)],
        [_mean(turns > 0), _mean(turns < 0), _mean(pitches[2:] == pitches[:-2])],
        [_mean(leaps[1:] & leaps[:-1]), _mean(~leaps[1:] & ~leaps[:-1] & (turns > 0))],
    ]


def _shares(values: Ints, count: int) -> Floats:
    """The root of each value's share, so that what is rare still shows."""
    return np.sqrt(
        np.bincount(np.minimum(values, count - 1), minlength=count) / max(len(values), 1)
    )


def _mean(values: Ints | Bools | Floats) -> float:
    return float(values.sum() / len(values)) if len(values) else 0.0
