"""What the engine and its live process tell each other, a line of JSON at a time."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.live_harmony import HARMONY_STYLES
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import MAX_SEED

if TYPE_CHECKING:
    from stylebridge.engine.music.clip import Metre

NO_CC = -1
OFF, AUTO = "off", "auto"
HARMONIES = (OFF, *HARMONY_STYLES)


@dataclass(frozen=True)
class Settings:
    """All that can change during play, and that must outlive a restart of the live process."""

    style: str = "jazz"
    amount: float = 1.0
    bypass: int = 0
    harmony: str = OFF
    key: str = AUTO
    split: int = 0  # keys below this one choose the chord
    channels: int = 0  # 1 gives each added voice a channel
    capture: str = OFF
    bars: int = 4
    metre: str = "4/4"
    seed: int = 0
    cc_style: int = NO_CC
    cc_bank: int = NO_CC
    cc_amount: int = NO_CC
    cc_bypass: int = NO_CC
    cc_panic: int = NO_CC
    cc_harmony: int = NO_CC
    cc_capture: int = NO_CC
    cc_take: int = NO_CC
    lower_zone: int = 0  # MPE member channels above channel 1
    upper_zone: int = 0  # and below channel 16

    @cached_property
    def given_key(self) -> Key | None:
        return None if self.key.lower() == AUTO else Key.parse(self.key)

    @cached_property
    def time_signature(self) -> "Metre":
        from stylebridge.engine.music.clip import Metre  # `--help` does without numpy

        return Metre.parse(self.metre)

    def check(self) -> None:
        """Refuse a key or metre that cannot be read. The protocol's table bounds the rest."""
        _, (numerator, denominator, _) = self.given_key, self.time_signature
        if not 1 <= numerator <= 32 or denominator not in (1, 2, 4, 8, 16):
            raise StylebridgeError(
                "bad_value",
                f"Live play cannot count {self.metre}. Use 1 to 32 over 1, 2, 4, 8 or 16.",
            )


def next_take(settings: Settings) -> int:
    return (settings.seed + 1) % (MAX_SEED + 1)


@dataclass(frozen=True)
class Wiring:
    """The ports that the user asked for, by part of their names. None makes a virtual port."""

    api: str | None = None
    input: str | None = None
    output: str | None = None


@dataclass(frozen=True)
class PortState:
    midi: str = "waiting"  # one of the protocol's MIDI_STATES
    sentence: str = "The MIDI ports are opening."
    input: str = ""
    output: str = ""


@dataclass(frozen=True)
class Timing:
    notes: int = 0
    median: float = 0.0  # milliseconds
    p99: float = 0.0


@dataclass(frozen=True)
class Report:
    ports: PortState = field(default_factory=PortState)
    timing: Timing = field(default_factory=Timing)
    notes: int = 0  # that have reached this live process
    obeyed: int = 0  # commands
