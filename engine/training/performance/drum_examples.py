"""Training passages: each groove as it was played, and as it might have been drawn."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.performance.drums.features import SIXTEENTH, Pattern
from stylebridge.engine.models.performance.drums.live_features import (
    CLOCK_COLUMNS,
    ROW_WIDTH,
    DrumListener,
)
from stylebridge.engine.music.clip import BEAT, Floats, Notes
from stylebridge.engine.training.performance.drum_augmentation import redrawn
from stylebridge.engine.training.performance.examples import Example, passage_start
from stylebridge.engine.training.performance.grooves import Groove
from stylebridge.engine.training.performance.pieces import excerpt, quantised

_TAKES = 24  # of each groove
_HEARD = 256  # hits in a take for the live model
_PACKING = 24


class Study:
    """A groove as the whole-clip model reads it."""

    def __init__(self, groove: Groove) -> None:
        self.clip, self.style = groove
        self._takes: dict[int, tuple[Notes, Pattern]] = {}

    def whole(self) -> Example:
        notes = quantised(self.clip.notes, SIXTEENTH)
        return self._lesson(notes, Pattern(replace(self.clip, notes=notes)), 0, len(notes), 1)

    def passage(self, count: int, random: Generator) -> Example:
        """Hits from within the groove, read with all of it in view."""
        notes, pattern = self._take(random)
        start = passage_start(len(pattern), count, random)
        return self._lesson(notes, pattern, start, count, _stretch(random))

    def loop(self, count: int, random: Generator) -> Example:
        """One, two or four bars as a clip of their own."""
        notes, _ = self._take(random)
        ticks = self.clip.metres[0].bar_ticks
        bar = (notes["onset"] + SIXTEENTH // 2) // ticks
        first, bars = random.choice(bar), random.choice([1, 2, 4] if count > 32 else [1, 1, 2])
        clip = excerpt(self.clip, notes[(bar >= first) & (bar < first + bars)], first * ticks)
        return self._lesson(clip.notes, Pattern(clip), 0, count, _stretch(random))

    def _take(self, random: Generator) -> tuple[Notes, Pattern]:
        take = int(random.integers(_TAKES))
        if take not in self._takes:
            notes = redrawn(self.clip.notes, np.random.default_rng([len(self.clip.notes), take]))
            self._takes[take] = notes, Pattern(replace(self.clip, notes=notes))
        return self._takes[take]

    def _lesson(
        self, notes: Notes, pattern: Pattern, start: int, count: int, stretch: float
    ) -> Example:
        played, part = self.clip.notes["velocity"], slice(start, start + count)
        loudness = (pattern.mean_by_row(notes["velocity"])[part] - played.mean()) / played.std()
        edge = pattern.mean_by_row(notes["voice"])[part] > 0.5
        return Example(pattern.rows(start, start + count, stretch), loudness, edge.astype(np.int64))


class Hearing:
    """A groove as it reaches a port, hit by hit. `taught` is each note's velocity to teach."""

    def __init__(self, groove: Groove, taught: Floats | None = None) -> None:
        self.clip, self.style = groove
        self._notes = self.clip.notes.copy()
        if taught is not None:
            self._notes["velocity"] = np.rint(taught)
        self._takes: dict[int, Example] = {}

    def whole(self) -> Example:
        """From a sequencer that sends no clock."""
        notes = quantised(self._notes[: 4 * _HEARD], SIXTEENTH)
        lesson = self._hear(notes, np.random.default_rng(0), 1)
        lesson.rows[:, CLOCK_COLUMNS] = 0
        return lesson

    def passage(self, count: int, random: Generator) -> Example:
        """Hits from within a take, with a clock or without."""
        takes = round(8 * max(len(self._notes) / _HEARD, 1) ** 0.6)
        take = self._take(int(random.integers(takes)))
        start = passage_start(len(take.rows), count, random)
        part = slice(start, start + count)
        rows = take.rows[part] / np.float32(_PACKING)
        rows[:, CLOCK_COLUMNS] *= random.random() < 0.4
        return Example(rows, take.loudness[part], take.voice[part])

    def _take(self, take: int) -> Example:
        """Listening costs more than learning does, so takes are kept, a byte to a value."""
        if take not in self._takes:
            random = np.random.default_rng([len(self._notes), take])
            start = passage_start(len(self._notes), _HEARD, random)
            notes = redrawn(self._notes[start : start + _HEARD], random, by_hand=0.25)
            lesson = self._hear(notes, random, _stretch(random))
            packed = np.clip(lesson.rows * _PACKING, -127, 127).round().astype("i1")
            self._takes[take] = lesson._replace(rows=packed)
        return self._takes[take]

    def _hear(self, notes: Notes, random: Generator, stretch: float) -> Example:
        notes = notes[np.argsort(notes["onset"] + random.random(len(notes)))]  # together, any order
        beats, listener, rows = notes["onset"] / BEAT, DrumListener(), bytearray()
        scale = 60 / self.clip.tempo * stretch
        for pitch, beat in zip(notes["pitch"].tolist(), beats.tolist(), strict=True):
            rows += listener.describe(pitch, beat * scale, beat)
        played = self.clip.notes["velocity"]
        loudness = (notes["velocity"] - played.mean()) / played.std()
        return Example(
            np.frombuffer(rows, np.float32).reshape(-1, ROW_WIDTH), loudness, notes["voice"]
        )


def _stretch(random: Generator) -> float:
    return float(np.exp(random.normal(0, 0.08)))
