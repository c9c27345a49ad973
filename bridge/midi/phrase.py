"""A captured phrase: its notes as played, the clip that they mean, and its arrangement."""

from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from stylebridge.bridge.midi.state import Settings
from stylebridge.engine.music.clip import Metre

MAX_NOTES = 4000
Note = tuple[int, int, int, int, int]  # onset and length in ticks, pitch, velocity, voice


class Played(NamedTuple):
    onset: float
    end: float
    pitch: int
    velocity: int
    part: int


class Take(NamedTuple):
    """An arrangement, ready to play."""

    notes: list[Note]  # in time order
    heard: int = 0  # how many of the phrase's notes had been played
    request: object = None  # takes that share this differ only in the lengths that they were given


@dataclass(eq=False)
class Phrase:
    """With a clock its times are ticks of the song. Without, they are seconds."""

    origin: float
    length: int | None  # in ticks; None without a clock
    metre: Metre
    part: int
    notes: list[Played] = field(default_factory=list)  # timed from `origin`
    down: dict[tuple[int, int], int] = field(default_factory=dict)  # by key: its place in `notes`
    tempo: float = 120.0
    take: Take | None = None
    unsent: bool = True  # it has changed since it was last sent for arranging

    @property
    def end(self) -> float:
        return self.origin + (self.length or inf)

    @property
    def usable_take(self) -> Take | None:
        """Unless it lacks notes from before the last bar."""
        if self.take and self.length and self.take.heard < len(self.notes):
            lacking = self.notes[self.take.heard].onset
            return self.take if lacking >= self.length - self.metre.bar_ticks else None
        return self.take

    def strike(self, key: tuple[int, int], time: float, velocity: int, part: int) -> None:
        self.release(key, time)
        if len(self.notes) < MAX_NOTES:
            self.down[key], self.unsent = len(self.notes), True
            self.notes.append(Played(time - self.origin, inf, key[1], velocity, part))

    def release(self, key: tuple[int, int], time: float) -> None:
        if (place := self.down.pop(key, None)) is not None:
            self.notes[place] = self.notes[place]._replace(end=time - self.origin)
            self.unsent = True

    def request(self, settings: Settings) -> object:
        return len(self.notes), settings.capture, settings.seed, settings.key
