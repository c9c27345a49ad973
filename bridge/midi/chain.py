"""Live play is a chain of processors. Each takes an event and gives timed events."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Literal, NamedTuple

from stylebridge.bridge.midi.clock import BeatClock
from stylebridge.bridge.midi.messages import NOTE_OFF, NOTE_ON, Bytes
from stylebridge.bridge.midi.state import Settings

Source = Literal["notes", "voices", "playback"]  # played; added by harmony; by capture


class Event(NamedTuple):
    """With no message, it says that time has passed or the settings have changed."""

    seconds: float  # when it arrived, or when it was due
    message: Bytes = ()
    kind: int = 0  # as `kind_of` gives
    part: int = 0  # the channel that stands for its player
    source: Source = "notes"
    voice: int = 0  # of harmony's note-ons: 1 is the alto, and 3 the bass


def note_event(
    seconds: float, key: tuple[int, int], velocity: int, part: int, source: Source, voice: int = 0
) -> Event:
    """`key` is a channel and a pitch. Velocity 0 releases it."""
    kind = NOTE_ON if velocity else NOTE_OFF
    return Event(seconds, (kind | key[0], key[1], velocity or 64), kind, part, source, voice)


@dataclass
class Context:
    """What all processors share."""

    settings: Settings
    clock: Callable[[], float]
    beats: BeatClock = field(default_factory=BeatClock)
    backlog: float = 0.0  # seconds of work that no rest has yet made up for


class Processor(ABC):
    due = inf  # when it next needs an event, if no message comes

    @abstractmethod
    def process(self, event: Event) -> Iterable[Event]:
        """Each event has left the port before the next is asked for, so give the urgent first."""

    def settle(self) -> None:  # noqa: B027
        """Do what could wait until the whole chain had sent its events."""

    @abstractmethod
    def reset(self) -> None:
        """Everything that was sounding has been released."""

    @property
    def fault(self) -> str:
        """What has lately gone wrong, in a sentence."""
        return ""


def run_chain(processors: Sequence[Processor], event: Event, send: Callable[[Event], None]) -> None:
    if not processors:
        return send(event)
    for result in processors[0].process(event):
        run_chain(processors[1:], result, send)
