"""Each job's options, for type checkers. Written by `python -m stylebridge.bridge.reference`."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from stylebridge.engine.jobs import Runner


class Transfer(TypedDict, total=False):
    engine: Runner
    amount: float
    seed: int
    density: float
    swing: float | None
    chords: str
    bars: str | int | Iterable[str | int]
    lock: str | int | Iterable[str | int]
    no_melody: bool
    new_melody: bool
    melody: str | int
    keep: str | int | Iterable[str | int]
    role: Literal["auto", "melody", "chords", "bass"]
    key: str
    pickup: float | None
    loop: bool
    live: bool
    model: Literal["auto", "arranger", "vae"]
    temperature: float


class Perform(TypedDict, total=False):
    engine: Runner
    amount: float
    swing: float | None
    rubato: bool
    pedal_as_lengths: bool
    keep: str | int | Iterable[str | int]
    pickup: float | None
    loop: bool


class Dynamics(TypedDict, total=False):
    engine: Runner
    amount: float
    keep: str | int | Iterable[str | int]
    live: bool
    model: Literal["auto", "touch", "g2", "cnn-lstm2"]


class Generate(TypedDict, total=False):
    engine: Runner
    seed: int
    density: float
    swing: float | None
    chords: str
    no_melody: bool
    key: str
    metre: str
    tempo: float | None
    loop: bool
    temperature: float


class Vary(TypedDict, total=False):
    engine: Runner
    amount: float
    seed: int
    temperature: float
    melody: str | int
    keep: str | int | Iterable[str | int]
    role: Literal["auto", "melody", "chords", "bass"]
    key: str
    pickup: float | None


class Morph(TypedDict, total=False):
    engine: Runner
    seed: int
    temperature: float
    keep: str | int | Iterable[str | int]


class Classify(TypedDict, total=False):
    engine: Runner


class Analyse(TypedDict, total=False):
    engine: Runner
    melody: str | int
    role: Literal["auto", "melody", "chords", "bass"]
    key: str
    pickup: float | None
