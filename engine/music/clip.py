"""The note container. All times are integer ticks, `BEAT` to a quarter note."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.key import Key

BEAT = 960  # divides into triplets, quintuplets and 256th notes
MAX_NOTES = 100_000
MAX_BEATS = 16_384  # 4,096 bars of 4/4
MAX_BARS = 16_384

NOTE = np.dtype([(name, np.int32) for name in ("onset", "length", "pitch", "velocity", "voice")])
Notes = NDArray[np.void]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def make_notes(
    onset: ArrayLike,
    length: ArrayLike,
    pitch: ArrayLike,
    velocity: ArrayLike = 100,
    voice: ArrayLike = 0,
) -> Notes:
    """Notes from columns; a single number stands for every note.

    >>> make_notes([0, BEAT], BEAT, [60, 62])["pitch"].tolist()
    [60, 62]
    """
    notes = np.empty(np.size(onset), NOTE)
    notes["onset"], notes["length"], notes["pitch"] = onset, length, pitch
    notes["velocity"], notes["voice"] = velocity, voice
    return notes


def ends(notes: Notes) -> Ints:
    return notes["onset"] + notes["length"]


def repeated(notes: Notes, rounds: int, period: int) -> Notes:
    again = np.tile(notes, rounds)
    again["onset"] += np.arange(rounds).repeat(len(notes)) * period
    return again


def time_order(notes: Notes) -> Ints:
    """The indices that sort notes by onset, and chords from the bottom up."""
    return np.lexsort((notes["length"], notes["pitch"], notes["onset"]))


class Metre(NamedTuple):
    """A time signature, and the tick from which it holds."""

    numerator: int = 4
    denominator: int = 4
    onset: int = 0

    @classmethod
    def parse(cls, text: str) -> "Metre":
        """`Clip.check` says whether its numbers make a metre."""
        match = re.fullmatch(r"(\d{1,4})/(\d{1,3})", text)
        if not match:
            raise StylebridgeError(
                "bad_value", f"{text[:40]!r} is not a metre. Write it like 3/4 or 7/8."
            )
        return cls(int(match[1]), int(match[2]))

    @property
    def bar_ticks(self) -> int:
        return self.numerator * 4 * BEAT // self.denominator


@dataclass(frozen=True)
class Clip:
    """Music from tick 0 to `length`. Notes may come in any order, and may ring past the end."""

    notes: Notes
    length: int
    tempo: float = 120.0  # quarter notes a minute
    metres: tuple[Metre, ...] = (Metre(),)  # in time order, the first at tick 0
    key: Key | None = None  # None: estimate it
    pickup: int = 0  # ticks before the first bar line
    loop: bool = False
    drums: bool = False
    voice_names: tuple[str, ...] = field(default=())  # by voice number, where known

    def metre_at(self, tick: int) -> Metre:
        """The time signature in force at a tick, as the first metre of a clip that starts there."""
        return [metre for metre in self.metres if metre.onset <= max(tick, 0)][-1]._replace(onset=0)

    def check(self, drums: bool = False) -> None:
        """Refuse a clip that the job cannot work on. `drums` says that it takes drums too."""
        notes = self.notes
        if self.drums and not drums:
            raise StylebridgeError(
                "drums",
                "This clip holds only drums. Choose one with pitched notes, or give it dynamics "
                "in the style `drums`.",
            )
        if len(notes) == 0:
            raise StylebridgeError("empty", "This clip has no notes. Choose one with some.")
        end = max(self.length, int(notes["onset"].max()))
        check_size(len(notes), end)
        _within("A note's pitch", notes["pitch"], 0, 127)
        _within("A note's velocity", notes["velocity"], 1, 127)
        _within("A note's start, in beats,", notes["onset"] / BEAT, 0, MAX_BEATS)
        _within("A note's length, in beats,", notes["length"] / BEAT, 0, MAX_BEATS)
        _within("The clip's length, in beats,", self.length / BEAT, 0, MAX_BEATS)
        _within("The pickup, in beats,", self.pickup / BEAT, 0, MAX_BEATS)
        _within("The tempo", self.tempo, 1, 2000)
        for numerator, denominator, _ in self.metres:
            if not 1 <= numerator <= 255 or denominator not in (1, 2, 4, 8, 16, 32, 64):
                raise StylebridgeError(
                    "bad_value",
                    f"{numerator}/{denominator} is not a metre. Use 1 to 255 over a power of two "
                    "up to 64, such as 3/4 or 7/8.",
                )
        starts = [min(metre.onset, end) for metre in self.metres]
        spans = zip(self.metres, starts, [*starts[1:], end], strict=True)
        if sum(-((start - stop) // metre.bar_ticks) for metre, start, stop in spans) > MAX_BARS:
            raise StylebridgeError("too_large", f"This clip has over {MAX_BARS:,} bars. Split it.")


def check_size(notes: int, ticks: float) -> None:
    """Refuse a clip past the limits, before anything is allocated for it."""
    if notes > MAX_NOTES:
        raise StylebridgeError(
            "too_large", f"This clip has {notes:,} notes; the limit is {MAX_NOTES:,}. Split it."
        )
    if ticks > MAX_BEATS * BEAT:
        raise StylebridgeError(
            "too_large",
            f"This clip is {ticks / BEAT:,.0f} beats long; the limit is {MAX_BEATS:,}. Split it.",
        )


def check_amount(amount: float) -> None:
    _within("The amount", amount, 0, 1)


def _within(what: str, values: ArrayLike, low: float, high: float) -> None:
    values = np.atleast_1d(values)
    outside = ~((values >= low) & (values <= high))  # true of NaN too
    if outside.any():
        raise StylebridgeError(
            "bad_value", f"{what} must be from {low:,} to {high:,}, not {values[outside][0]:g}."
        )
