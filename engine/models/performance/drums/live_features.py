"""What the live drum model knows when a pad is hit. Plain Python: it is quick on a cold cache."""

from array import array
from itertools import accumulate
from math import log2, sqrt

from stylebridge.engine.models.performance.drums.kit import FAMILIES, FAMILY_OF, SOUND_OF, SOUNDS
from stylebridge.engine.models.performance.live_features import (
    CHORD_SECONDS,
    SILENCE_SECONDS,
    mark_duration,
)
from stylebridge.engine.models.performance.scales import DURATIONS

_BANDS, _PHASES, _BAR = len(DURATIONS), 12, 16  # of a quarter note; sixteenths
_LANE_GAPS, _KIT_GAPS = 3, 2
_LONG = 4.0  # seconds
_AROUND = (0, -1, 1, -2, 2, -4, 4, 8)  # sixteenths
_PLAIN_VALUES = 9 + FAMILIES
(
    _FAMILY,
    _TOGETHER,
    _KIT,
    _AGES,
    _GAPS,
    _PHASE,
    _SIXTEENTH,
    _COUNTS,
    _PLAIN,
    _WIDTH,
) = accumulate(
    (
        *(SOUNDS, FAMILIES, SOUNDS, SOUNDS),  # a row starts with the hit's own sound
        *(FAMILIES * _BANDS, (_LANE_GAPS + _KIT_GAPS) * _BANDS),
        *(_PHASES, _BAR, len(_AROUND), _PLAIN_VALUES),
    )
)
_CLOCK_COLUMNS = slice(_PHASE, _PLAIN)
_BLANK = array("f", [0] * _WIDTH)


class _Lane:
    def __init__(self) -> None:
        self.struck = float("-inf")
        self.gaps = [_LONG] * _LANE_GAPS  # the latest first
        self.usual_gap = 0.0  # its usual gap, in log2 seconds
        self.hits = 0
        self.counts = [0.0] * _BAR  # how much of its playing falls on each sixteenth


class LiveDrumFeatures:
    """Follows one kit, and describes each new hit by what came before it."""

    width, clock_columns = _WIDTH, _CLOCK_COLUMNS

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.notes_heard = 0
        self._lanes: dict[int, _Lane] = {}
        self._families: dict[int, tuple[float, float]] = {}  # when last struck, and the gap before
        self._sounds: dict[int, float] = {}
        self._together: dict[int, int] = {}  # strokes by pitch, in the present instant
        self._began = self._last_strike = float("-inf")
        self._gaps = [_LONG] * _KIT_GAPS

    def release(self, pitch: int, seconds: float) -> None:
        """A drum's length means nothing."""

    def describe(self, pitch: int, seconds: float, beat: float | None) -> "array[float]":
        """The model's input for this hit, which then joins what is remembered."""
        self._advance(seconds)
        row, sound, family = _BLANK[:], SOUND_OF[pitch], FAMILY_OF[pitch]
        row[sound] = row[_FAMILY + family] = 2
        for other in self._together:
            row[_TOGETHER + SOUND_OF[other]] = 1
        strokes = self._together[pitch] = self._together.get(pitch, 0) + 1
        self._count(row, sound)

        lane = self._lanes.get(pitch) or self._lanes.setdefault(pitch, _Lane())
        if strokes == 1:
            lane.gaps = [abs(seconds - lane.struck), *lane.gaps[:-1]]
            lane.struck, lane.hits = seconds, lane.hits + 1
        own, before, earlier, kit, kit_before = (
            mark_duration(row, _GAPS + n * _BANDS, gap)
            for n, gap in enumerate(lane.gaps + self._gaps)
        )
        lane.usual_gap += (own - lane.usual_gap) / min(max(lane.hits - 1, 1), 12)
        if beat is not None:
            _mark_beat(row, lane, beat)
        plain = [own - before, own - earlier, own - lane.usual_gap, own - kit, kit - kit_before]
        plain = [change / 2 for change in plain]
        plain += [log2(min(strokes, 4)), strokes > 1, 1 / lane.hits, 4 / (self.notes_heard + 3)]
        row[_PLAIN:] = array("f", plain + self._mark_families(row, family, seconds))
        return row

    def _advance(self, seconds: float) -> None:
        if abs(seconds - self._last_strike) > SILENCE_SECONDS:
            self._reset()
        self._last_strike = seconds
        if abs(gap := seconds - self._began) > CHORD_SECONDS:
            self._together, self._began, self._gaps = {}, seconds, [abs(gap), *self._gaps[:-1]]

    def _count(self, row: "array[float]", sound: int) -> None:
        """Which sounds the last few hundred hits used. That tells one kit from another."""
        self.notes_heard += 1
        if self.notes_heard % 64 == 0:
            self._sounds = {heard: count * 0.8 for heard, count in self._sounds.items()}
        self._sounds[sound] = self._sounds.get(sound, 0) + 1
        weight = 6 / (sum(self._sounds.values()) + 4)
        for heard, count in self._sounds.items():
            row[_KIT + heard] = sqrt(count * weight)

    def _mark_families(self, row: "array[float]", own: int, seconds: float) -> list[float]:
        """How long each family has rested, and how near it is to being due again."""
        due = [0.0] * FAMILIES
        for family, (struck, gap) in self._families.items():
            if (age := abs(seconds - struck)) < CHORD_SECONDS:
                mark_duration(row, _AGES + family * _BANDS, gap)
            elif age < _LONG:
                mark_duration(row, _AGES + family * _BANDS, age)
                due[family] = max(1 - 4 * abs(age / gap - 1), 0)
        struck, _ = self._families.get(own, (float("-inf"), 0))
        if (age := abs(seconds - struck)) >= CHORD_SECONDS:
            self._families[own] = seconds, age
        return due


def _mark_beat(row: "array[float]", lane: _Lane, beat: float) -> None:
    sixteenth = round(beat * 4 - 0.01) % _BAR
    row[_PHASE + round(beat * _PHASES) % _PHASES] = row[_SIXTEENTH + sixteenth] = 1.5
    most = max(lane.counts) + 0.5
    for place, away in enumerate(_AROUND, _COUNTS):
        row[place] = 2 * lane.counts[(sixteenth + away) % _BAR] / most
    lane.counts[sixteenth] += 1
    if most > 8:
        lane.counts = [count * 0.7 for count in lane.counts]
