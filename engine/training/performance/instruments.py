"""All that differs between training the piano's models and training the drums'."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from numpy.random import Generator

from stylebridge.engine.models.performance.clip import CLIP_MODEL, Features
from stylebridge.engine.models.performance.drums.clip import DRUM_MODEL
from stylebridge.engine.models.performance.drums.features import SIXTEENTH, DrumFeatures
from stylebridge.engine.models.performance.drums.live_features import LiveDrumFeatures
from stylebridge.engine.models.performance.features import STEP, ClipFeatures
from stylebridge.engine.models.performance.live import LIVE_DRUM_MODEL, LIVE_MODEL
from stylebridge.engine.models.performance.live_features import LiveFeatures
from stylebridge.engine.models.performance.network import Sizes
from stylebridge.engine.models.performance.timing_features import TIMING_INPUTS, TimingFeatures
from stylebridge.engine.music.clip import Clip, make_notes
from stylebridge.engine.training.loop import Schedule
from stylebridge.engine.training.performance import augmentation
from stylebridge.engine.training.performance.datasets import Dataset, drum_datasets, piano_datasets
from stylebridge.engine.training.performance.recordings import Recording


def _width(features: Callable[[Clip], Features]) -> int:
    return features(Clip(make_notes([0], 1, 60), 1)).rows(0, 1).shape[1]


@dataclass(frozen=True)
class Model:
    name: str  # of its files
    sizes: Sizes
    schedule: Schedule


@dataclass(frozen=True)
class Instrument:
    clip: Model
    live: Model
    read: Callable[[Path, Sequence[str], str], list[Dataset]]  # from a corpus, styles and a split
    features: Callable[[Clip], Features]
    timing_features: Callable[[Clip], Features]  # for a network with the timing heads
    live_features: type[LiveFeatures] | type[LiveDrumFeatures]
    grid: int  # ticks; users' clips are taken to be on it
    batch: int  # examples
    passage: int  # notes in an example
    variants: int  # of each recording
    variant: Callable[[Recording, Generator], Recording]
    loop: Callable[[Recording, int, Generator], Recording]
    loop_notes: tuple[int, ...]
    stream: int  # notes that the live features follow from a silence
    streams: int  # of a short recording
    live_variant: Callable[[Recording, Generator], Recording]
    transposition: int  # at most, in semitones
    stretch: float  # the standard deviation of the log of a factor on all durations
    level_weights: tuple[float, ...]  # by head: of the error in a passage's mean


PIANO = Instrument(
    Model(
        CLIP_MODEL,
        Sizes(
            _width(ClipFeatures),
            width=192,
            hidden=128,
            layers=2,
            dropout=0.15,
            timing_inputs=TIMING_INPUTS,
            timing_dropout=(0.26, 0.68),
        ),
        Schedule(steps=15_000, rate=3e-3, weight_decay=0.2, check_every=1000),
    ),
    Model(
        LIVE_MODEL,
        Sizes(LiveFeatures.width, width=160, hidden=128, layers=2, dropout=0.1),
        Schedule(steps=14_000, rate=3e-3, weight_decay=0.2, check_every=1000),
    ),
    piano_datasets,
    ClipFeatures,
    TimingFeatures,
    LiveFeatures,
    grid=STEP,
    batch=24,
    passage=128,
    variants=1,
    variant=augmentation.as_recorded,
    loop=augmentation.piano_loop,
    loop_notes=(24, 48, 96),
    stream=1024,
    streams=3,
    live_variant=augmentation.sequenced,
    transposition=4,
    stretch=0.15,
    level_weights=(0.3, 0.3, 0.5, 0.5),
)
KIT = Instrument(
    Model(
        DRUM_MODEL,
        Sizes(_width(DrumFeatures), width=160, hidden=96, layers=2, dropout=0.2),
        Schedule(steps=8000, rate=3e-3, weight_decay=0.25, check_every=1000),
    ),
    Model(
        LIVE_DRUM_MODEL,
        Sizes(LiveDrumFeatures.width, width=128, hidden=96, layers=2, dropout=0.1),
        Schedule(steps=6000, rate=3e-3, weight_decay=0.2, check_every=1000),
    ),
    drum_datasets,
    DrumFeatures,
    DrumFeatures,
    LiveDrumFeatures,
    grid=SIXTEENTH,
    batch=32,
    passage=64,
    variants=24,
    variant=augmentation.drawn_drums,
    loop=augmentation.drum_loop,
    loop_notes=(32, 64),
    stream=256,
    streams=8,
    live_variant=partial(augmentation.drawn_drums, by_hand=0.25),
    transposition=0,
    stretch=0.08,
    level_weights=(0.5, 0.7, 0, 0),
)
