"""Writes the sustain pedal: down where a model would have it, and changed with the harmony."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.performance.timing import ticks_per_second
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Notes, ends
from stylebridge.engine.music.metre import MID_BAR, find_beats

_TOGETHER = 0.04  # seconds; notes that start this close are one chord
_CATCH = 0.06  # seconds after a chord: the dampers have stopped the last one
_LEAST_HOLD = 0.12  # seconds
DOWN_FROM = 0.35  # of the model's chance; it is then down about as long as a pianist's
_LIFT_FROM = 0.5
_REST = BEAT // 8  # a longer silence is written on purpose
_TUNE_FROM = 60
# Major and minor sevenths and ninths, half-diminished and diminished sevenths.
_CHORDS = ((0, 2, 4, 7, 11), (0, 2, 4, 7, 10), (0, 2, 3, 7, 10), (0, 3, 6, 10), (0, 3, 6, 9))
_MASKS = [sum(1 << (root + step) % 12 for step in chord) for chord in _CHORDS for root in range(12)]
_FITS = (np.arange(4096)[:, None] & ~np.array(_MASKS) == 0).any(1).tolist()


class _Strike(NamedTuple):
    """Notes that start together."""

    onset: int
    classes: int  # a bit for each pitch class
    size: int
    low: int
    high: int
    beat: int
    half_bar: int  # the last downbeat, or the beat in the middle of the bar
    bar: int
    down: float  # the model's chance that the pedal is down
    lifts: bool  # whether it would change here, or a rest has come before


@dataclass
class _Harmony:
    """What one press of the pedal holds."""

    first: _Strike
    classes: int
    high: int
    passing: int = 0  # a note of the tune from outside the chord

    def takes(self, strike: _Strike) -> bool:
        """Whether the strike belongs to the same chord, in which case it is added."""
        first, fresh = self.first, strike.classes & ~self.classes
        pushed = strike.onset - first.onset < BEAT and first.size > 2
        new_bass = strike.low % 12 != first.low % 12 and (
            strike.low < first.low or (strike.size > 1 and strike.low <= first.low + 7)
        )
        if strike.lifts or (not pushed and strike.bar != first.bar):
            return False
        if new_bass and (fresh or not pushed):
            return False
        if not fresh:
            return True
        complete = self.classes.bit_count() > 2
        climbs = strike.size == 1 and strike.low > self.high
        if _FITS[self.classes | fresh] and (climbs or not complete):
            self.classes, self.high = self.classes | fresh, max(self.high, strike.high)
            return True
        in_tune = fresh == 1 << strike.high % 12 and strike.high >= max(_TUNE_FROM, first.low + 12)
        if in_tune and strike.size < 3 and self.passing in (0, fresh):
            self.passing = fresh
            return True
        return False


@dataclass(frozen=True)
class Pedal:
    presses: Ints  # [press, 2] down and up
    releases: Ints  # for each note, where its key must come up for that pedalling to be clean

    @property
    def held(self) -> Ints:
        """Where each note stops sounding."""
        lifts = np.append(0, self.presses[:, 1])
        return np.maximum(self.releases, lifts[self.presses[:, 0].searchsorted(self.releases)])


def write_pedal(written: Clip, onsets: Ints, releases: Ints, down: Floats, lift: Floats) -> Pedal:
    """The notes are played from `onsets` to `releases`. For each, `down` and `lift` are the chances
    that the pedal holds it, and that it has just been changed."""
    second, written_ends = ticks_per_second(written), ends(written.notes)
    order = written.notes["onset"].argsort(kind="stable")
    firsts = _chord_starts(written.notes["onset"][order], min(_TOGETHER * second, BEAT / 10))
    sounds_until = np.maximum.accumulate(np.maximum.reduceat(written_ends[order], firsts))
    strikes = _strikes(written, order, firsts, sounds_until, down, lift)
    first, stop = np.array(_harmonies(strikes), int).reshape(-1, 2).T

    earliest = np.append(np.minimum.reduceat(onsets[order], firsts), max(written.length, 1))
    latest = np.maximum.reduceat(onsets[order], firsts)
    room = np.maximum((earliest[first + 1] - latest[first]) // 2, 1)
    press = latest[first] + np.minimum(round(_CATCH * second), room)
    follows = sounds_until[stop - 1] + _REST >= earliest[stop]
    up = np.where(follows, earliest[stop], sounds_until[stop - 1])
    worth = up - press >= _LEAST_HOLD * second
    first, stop, press, up = first[worth], stop[worth], press[worth], up[worth]
    if not len(press):
        return Pedal(np.empty((0, 2), int), releases)

    strike = np.empty(len(order), int)
    strike[order] = firsts.searchsorted(np.arange(len(order)), "right") - 1
    begins = written.notes["onset"][order[firsts[first]]]
    # A note that is written on into a press is still down for it to catch...
    last = begins.searchsorted(np.maximum(written_ends - _REST, written.notes["onset"] + 1)) - 1
    caught = (last >= 0) & (stop[last] > strike)
    releases = np.where(caught, np.maximum(releases, press[last] + 1), releases)
    # ...and one that is not has been let go.
    releases = np.minimum(releases, np.append(press, 1 << 40)[last + 1])
    return Pedal(np.stack([press, up], 1), releases)


def is_melody(notes: Notes) -> bool:
    """A single line that often moves by step, such as a tune or a bass. It has no chord to hold."""
    line = notes[notes["onset"].argsort(kind="stable")]
    overlaps = ends(line)[:-1] - line["onset"][1:] > line["length"][:-1] / 2
    steps = np.abs(np.diff(line["pitch"])) <= 2
    return bool(overlaps.sum() <= len(overlaps) / 10 and steps.sum() >= len(steps) / 4)


def under_own_pedal(presses: Ints, written: Ints, releases: Ints) -> Ints:
    """Releases that the user's pedal catches exactly where it caught the `written` ones."""
    edges = np.concatenate([[-1], presses.ravel(), [1 << 40]])
    place = edges.searchsorted(written)
    held = place % 2 == 0
    floor = np.where(held, edges[place - 1] + 1, 0)
    return np.clip(releases, floor, edges[np.minimum(place + held, len(edges) - 1)])


def _chord_starts(onsets: Ints, together: float) -> Ints:
    return (np.diff(onsets, prepend=-BEAT) > together).nonzero()[0]


def _strikes(
    clip: Clip, order: Ints, firsts: Ints, sounds_until: Ints, down: Floats, lift: Floats
) -> list[_Strike]:
    pitch, onset = clip.notes["pitch"][order], clip.notes["onset"][order[firsts]]
    size, beats = np.diff(firsts, append=len(order)), find_beats(clip)
    beat = beats.at(onset + BEAT // 12)
    silence = onset - np.append(0, sounds_until[:-1])
    rested = silence > np.maximum(_REST, np.diff(onset, prepend=0) / 4)
    columns = (
        onset,
        np.bitwise_or.reduceat(1 << pitch % 12, firsts),
        size,
        np.minimum.reduceat(pitch, firsts),
        np.maximum.reduceat(pitch, firsts),
        beat,
        (beats.stress <= MID_BAR).cumsum()[beat],
        beats.bar[beat],
        np.add.reduceat(down[order], firsts) / size,
        rested | (np.add.reduceat(lift[order], firsts) > size * _LIFT_FROM),
    )
    return list(map(_Strike, *(column.tolist() for column in columns)))


def _harmonies(strikes: list[_Strike]) -> list[tuple[int, int]]:
    """The runs of strikes that each take one press: the first, and the one after the last."""
    starts, at = [0], 1
    harmony = _Harmony(strikes[0], strikes[0].classes, strikes[0].high)
    while at < len(strikes):
        strike = strikes[at]
        if not harmony.takes(strike):
            if strike.size == 1 and not strike.lifts:
                at = _start_of_figure(strikes, at, harmony.first)
            starts.append(at)
            harmony = _Harmony(strikes[at], strikes[at].classes, strikes[at].high)
        at += 1
    runs = pairwise([*starts, len(strikes)])
    return [(a, b) for a, b in runs if sum(s.down for s in strikes[a:b]) > DOWN_FROM * (b - a)]


def _start_of_figure(strikes: list[_Strike], at: int, pressed: _Strike) -> int:
    """A broken chord can open with notes that it shares with the last one. It is taken to start on
    its beat, or in the middle of the bar if no more than two such notes came since."""
    strike, shared = strikes[at], 0
    if strike.beat == pressed.beat:
        return at
    while strikes[at - 1].beat == strike.beat:
        at -= 1
    start = at
    while strike.half_bar != pressed.half_bar and strikes[start - 1].half_bar == strike.half_bar:
        start -= 1
        shared |= strikes[start].classes
    return start if shared.bit_count() < 3 and _FITS[shared | strike.classes] else at
