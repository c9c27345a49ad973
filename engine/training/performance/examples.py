"""Training batches: passages of played pieces, varied so that they are not learnt by heart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.performance.features import Score
from stylebridge.engine.models.performance.live import keystrokes
from stylebridge.engine.models.performance.live_features import CLOCK_COLUMNS, ROW_WIDTH, Listener
from stylebridge.engine.models.performance.network import VOICES
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, ends
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.training.performance.pieces import LEAST_NOTES, excerpt, quantised, top_line

_TAKES = 4  # of each piece for the live model; the first keeps the player's own timing
_PACKING = 24


class Example(NamedTuple):
    """One passage, with an entry in each array for each note."""

    rows: Floats
    loudness: Floats  # in standard deviations from its piece's mean velocity
    voice: Ints


class Piece:
    """A piece as the whole-clip model reads it."""

    def __init__(self, clip: Clip) -> None:
        self.clip, self.score = clip, Score(clip)
        self._bar_lines = find_beats(clip).bar_lines
        self._mean, self._spread = clip.notes["velocity"].mean(), clip.notes["velocity"].std()
        melody = top_line(clip).notes
        self._melody = melody if len(melody) >= LEAST_NOTES else clip.notes
        self._loudness, self._voice = self._answers(clip, self.score)

    def whole(self) -> Example:
        return Example(self.score.rows(0, len(self.score)), self._loudness, self._voice)

    def passage(self, count: int, random: Generator) -> Example:
        """Notes from within the piece, read with all of it in view."""
        start = passage_start(len(self.score), count, random)
        rows = self.score.rows(start, start + count, *_variation(random))
        return Example(rows, self._loudness[start:][:count], self._voice[start:][:count])

    def loop(self, count: int, random: Generator) -> Example:
        """A few bars as a clip of their own: sometimes a bare melody, or drawn on the grid."""
        notes = self._melody if random.random() < 0.2 else self.clip.notes
        start = passage_start(len(notes), count, random)
        bar = self._bar_lines.searchsorted(notes["onset"][start], "right") - 1
        notes = notes[notes["onset"].searchsorted(self._bar_lines[bar]) :][:count]
        if random.random() < 0.3:
            notes = quantised(notes, BEAT // 4)
        clip = excerpt(self.clip, notes, int(self._bar_lines[bar]))
        score = Score(clip)
        return Example(score.rows(0, count, *_variation(random)), *self._answers(clip, score))

    def _answers(self, clip: Clip, score: Score) -> tuple[Floats, Ints]:
        voice = np.empty(len(score), np.int64)
        voice[score.row_of_note] = np.minimum(clip.notes["voice"], VOICES - 1)
        return (score.mean_by_row(clip.notes["velocity"]) - self._mean) / self._spread, voice


class Performance:
    """A piece as it reaches a port, note by note. `loudness` is what to teach for each note."""

    def __init__(self, clip: Clip, loudness: Floats) -> None:
        self.clip, self._loudness = clip, loudness
        self._takes: dict[int, tuple[Ints, Floats, Ints]] = {}

    def whole(self) -> Example:
        """From a sequencer that sends no clock."""
        return _unclocked(self._play(slice(None), False, np.random.default_rng(0), 0, 1))

    def passage(self, count: int, random: Generator) -> Example:
        """Notes from within a take, or the first after a silence; mostly without a clock."""
        start = passage_start(len(self.clip.notes), count, random)
        part, take = slice(start, start + count), int(random.integers(_TAKES))
        if random.random() < 0.06:
            lesson = self._play(part, take == 0, random, *_variation(random))
        else:
            packed, loudness, voice = self._take(take)
            lesson = Example(packed[part] / np.float32(_PACKING), loudness[part], voice[part])
        return lesson if random.random() < 0.3 else _unclocked(lesson)

    def _take(self, take: int) -> tuple[Ints, Floats, Ints]:
        """Listening costs more than learning does, so a few takes are kept, a byte to a value."""
        if take not in self._takes:
            random = np.random.default_rng([len(self.clip.notes), take])
            lesson = self._play(slice(None), take == 0, random, *_variation(random))
            rows = np.rint(lesson.rows * _PACKING).clip(-127, 127).astype(np.int8)
            self._takes[take] = rows, lesson.loudness, lesson.voice
        return self._takes[take]

    def _play(
        self, part: slice, by_hand: bool, random: Generator, transpose: int, stretch: float
    ) -> Example:
        notes = self.clip.notes[part] if by_hand else quantised(self.clip.notes[part])
        scale = 60 / self.clip.tempo / BEAT * stretch
        # The notes of a chord arrive in any order.
        late = random.random(len(notes)) * (0.02 if by_hand else 1e-4)
        pitches = np.clip(notes["pitch"] + transpose, 0, 127).tolist()
        beats = (notes["onset"] / BEAT).tolist()
        listener, rows, order = Listener(), bytearray(), []
        for index, seconds, down in keystrokes(notes["onset"] * scale + late, ends(notes) * scale):
            if down:
                rows += listener.describe(pitches[index], seconds, beats[index])
                order.append(index)
            else:
                listener.release(pitches[index], seconds)
        return Example(
            np.frombuffer(rows, np.float32).reshape(-1, ROW_WIDTH),
            self._loudness[part][order],
            np.minimum(notes["voice"][order], VOICES - 1),
        )


def _unclocked(lesson: Example) -> Example:
    lesson.rows[:, CLOCK_COLUMNS] = 0
    return lesson


def stack(lessons: Sequence[Example]) -> tuple[Floats, Floats, Ints, Floats]:
    """Rows, loudness, voice and a mask of real notes, each (notes, lessons, ...), padded with 0."""
    shape = max(len(lesson.rows) for lesson in lessons), len(lessons)
    rows = np.zeros((*shape, lessons[0].rows.shape[1]), np.float32)
    loudness, real = np.zeros((2, *shape), np.float32)
    voice = np.zeros(shape, np.int64)
    for column, lesson in enumerate(lessons):
        at = slice(len(lesson.rows)), column
        (rows[at], loudness[at], voice[at]), real[at] = lesson, 1
    return rows, loudness, voice, real


def passage_start(notes: int, count: int, random: Generator) -> int:
    """Where a passage starts, so that openings and endings get their share."""
    return max(min(int(random.integers(notes)) - count // 2, notes - count), 0)


def _variation(random: Generator) -> tuple[int, float]:
    """A transposition, and a factor on all durations."""
    return int(random.integers(-4, 5)), float(np.exp(random.normal(0, 0.15)))
