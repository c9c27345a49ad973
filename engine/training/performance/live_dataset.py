"""Examples for the live models: recordings as they reach a port, note by note."""

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.performance.heads import Head
from stylebridge.engine.models.performance.live import keystrokes
from stylebridge.engine.music.clip import BEAT, ends
from stylebridge.engine.training.performance.augmentation import passage_start
from stylebridge.engine.training.performance.clip_dataset import Example, variation, voice_labels
from stylebridge.engine.training.performance.instruments import Instrument
from stylebridge.engine.training.performance.recordings import Recording

_PACKING = 24
_WITH_CLOCK = 0.3


class LiveExamples:
    """The examples that one recording gives."""

    def __init__(self, recording: Recording, instrument: Instrument) -> None:
        self.recording, self.instrument = recording, instrument
        self._streams: dict[int, Example] = {}

    def whole(self) -> Example:
        """Its opening, from a sequencer that sends no clock."""
        opening = self.recording.select(slice(4 * self.instrument.stream))
        example = self._stream(opening.on_grid(self.instrument.grid), np.random.default_rng(0))
        example.rows[:, self.instrument.live_features.clock_columns] = 0
        return example

    def passage(self, count: int, random: Generator) -> Example:
        """Notes from within a stream, or the first after a silence; mostly without a clock."""
        lengths = max(len(self.recording.targets) / self.instrument.stream, 1)
        stream = self._kept(int(random.integers(round(self.instrument.streams * lengths**0.6))))
        start = passage_start(len(stream.rows), count, random)
        example = Example._make(column[start : start + count] for column in stream)
        rows = example.rows / np.float32(_PACKING)
        rows[:, self.instrument.live_features.clock_columns] *= random.random() < _WITH_CLOCK
        return example._replace(rows=rows)

    def _kept(self, number: int) -> Example:
        """Features cost more than training on them does, so they are kept, a byte to a value."""
        if number not in self._streams:
            instrument, notes = self.instrument, len(self.recording.targets)
            random = np.random.default_rng([notes, number])
            start = passage_start(notes, instrument.stream, random)
            part = self.recording.select(slice(start, start + instrument.stream))
            varied = instrument.live_variant(part, random)
            example = self._stream(varied, random, *variation(instrument, random))
            packed = np.rint(example.rows * _PACKING).clip(-127, 127).astype("i1")
            self._streams[number] = example._replace(rows=packed)
        return self._streams[number]

    def _stream(
        self, recording: Recording, random: Generator, stretch: float = 1, transpose: int = 0
    ) -> Example:
        notes = recording.clip.notes
        scale = 60 / recording.clip.tempo / BEAT * stretch
        late = random.random(len(notes)) * 1e-4  # the notes of a chord arrive in any order
        pitches = np.clip(notes["pitch"] + transpose, 0, 127).tolist()
        beats = (notes["onset"] / BEAT).tolist()
        features, rows, order = self.instrument.live_features(), bytearray(), []
        for index, seconds, down in keystrokes(notes["onset"] * scale + late, ends(notes) * scale):
            if down:
                rows += features.describe(pitches[index], seconds, beats[index])
                order.append(index)
            else:
                features.release(pitches[index], seconds)
        loudness = recording.targets[order, Head.LOUDNESS, None]
        return Example(
            np.frombuffer(rows, np.float32).reshape(len(order), -1),
            loudness,
            np.ones_like(loudness),
            voice_labels(notes["voice"][order]),
        )
