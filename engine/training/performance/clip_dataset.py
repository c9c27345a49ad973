"""Examples for the whole-clip models: passages, varied so that they are not learnt by heart."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.performance.heads import VOICES, Head
from stylebridge.engine.music.clip import Floats, Ints
from stylebridge.engine.training.performance.augmentation import passage_start
from stylebridge.engine.training.performance.instruments import Instrument
from stylebridge.engine.training.performance.recordings import Recording

UNKNOWN_VOICE = -100  # which torch's cross entropy passes over


class Example(NamedTuple):
    """One passage, with an entry in each array for each note."""

    rows: Floats
    targets: Floats  # (notes, heads); NaN where unknown
    weights: Floats  # the same shape; they multiply the errors
    voice: Ints


class _Variant:
    def __init__(self, recording: Recording, instrument: Instrument) -> None:
        self.recording, self.features = recording, instrument.features(recording.clip)
        by_row, voice = self.features.mean_by_row, recording.clip.notes["voice"]
        self._targets = np.array([by_row(head) for head in recording.targets.T], np.float32).T
        self._voice = voice_labels(np.rint(by_row(voice)))

    def example(self, start: int, count: int, stretch: float = 1, transpose: int = 0) -> Example:
        part = slice(start, start + count)
        rows = self.features.rows(start, start + count, stretch, transpose)
        targets = self._targets[part].copy()
        targets[:, Head.ONSET] *= stretch
        weights = np.broadcast_to(1 / self.recording.scales, targets.shape)
        return Example(rows, targets, weights, self._voice[part])


class ClipExamples:
    """The examples that one recording gives."""

    def __init__(self, recording: Recording, instrument: Instrument) -> None:
        self.recording, self.instrument = recording, instrument
        self._variants: dict[int, _Variant] = {}

    def whole(self) -> Example:
        """All of it, on the grid."""
        variant = _Variant(self.recording.on_grid(self.instrument.grid), self.instrument)
        return variant.example(0, len(variant.features))

    def passage(self, count: int, random: Generator) -> Example:
        """Notes from within the recording, read with all of it in view."""
        variant = self._variant(random)
        start = passage_start(len(variant.features), count, random)
        return variant.example(start, count, *variation(self.instrument, random))

    def loop(self, count: int, random: Generator) -> Example:
        """A few bars as a clip of their own."""
        loop = self.instrument.loop(self._variant(random).recording, count, random)
        return _Variant(loop, self.instrument).example(
            0, count, *variation(self.instrument, random)
        )

    def _variant(self, random: Generator) -> _Variant:
        number = int(random.integers(self.instrument.variants))
        if number not in self._variants:
            own = np.random.default_rng([len(self.recording.targets), number])
            varied = self.instrument.variant(self.recording, own)
            self._variants[number] = _Variant(varied, self.instrument)
        return self._variants[number]


def voice_labels(voices: Ints | Floats) -> Ints:
    """A recording on one track tells nothing of which notes are the tune."""
    labels = np.minimum(voices, VOICES - 1).astype(np.int64)
    return labels if labels.any() else labels + UNKNOWN_VOICE


def variation(instrument: Instrument, random: Generator) -> tuple[float, int]:
    """A factor on all durations, and a transposition."""
    stretch, reach = np.exp(random.normal(0, instrument.stretch)), instrument.transposition
    return float(stretch), int(random.integers(-reach, reach + 1))
