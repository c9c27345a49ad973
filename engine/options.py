"""The table of options. The command line, Python and OSC all follow it.

To add one, give `Options` a field and name it in the jobs that take it (`jobs.py`).
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from stylebridge.engine.errors import StylebridgeError, check_length, check_number, must_be
from stylebridge.engine.music.key import Key

if TYPE_CHECKING:
    from stylebridge.engine.music.clip import Clip

ROLES = ("auto", "melody", "chords", "bass")
MODELS = {"transfer": ("arranger", "vae"), "dynamics": ("touch", "g2", "cnn-lstm2")}  # best first
MAX_SEED = (1 << 31) - 1
MAX_TAKES, MAX_STEPS = 10_000, 99
_MAX_BARS = 16_384


@dataclass(frozen=True)
class Option:
    """What an option means, and the values that it takes."""

    kind: type  # bool, int, float or str
    default: Any
    about: str
    low: float = 0
    high: float = 1  # of text, its length
    choices: tuple[str, ...] = ()
    metavar: str | None = None
    takes_numbers: bool = False  # text that may come as a number
    repeats: bool = False  # it holds a tuple of its kind
    of_clip: bool = False  # it describes the clip, and reaches a job as a field of the clip
    name: str = ""

    def read(self, value: Any) -> Any:
        """The value in its usual form, or an error that says what is allowed."""
        if value is None:
            return self.default
        if not self.repeats:
            return self._read_one(value)
        several = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(self._read_one, value if several else [value]))

    def _read_one(self, value: Any) -> Any:
        if self.kind is str:
            return self._read_text(value)
        if self.kind is bool and value in (False, True):
            return bool(value)
        if self.kind is bool:
            raise must_be(self.name, f"true or false, not {value!r:.40}")
        if not isinstance(value, Real):
            raise must_be(self.name, f"a number, not {value!r:.40}")
        check_number(self.name, float(value), self.low, self.high, whole=self.kind is int)
        return as_sent(float(value)) if self.kind is float else self.kind(value)

    def _read_text(self, value: Any) -> str:
        is_list = isinstance(value, list | range | set | frozenset) or type(value) is tuple
        text = ",".join(map(str, value)) if is_list else str(value)
        check_length(self.name, text, self.high)
        if self.choices and text not in self.choices:
            raise StylebridgeError(
                "bad_value",
                f"{text!r:.40} is not a {self.name}. Choose from {', '.join(self.choices)}.",
            )
        return text


def _option(kind: type, default: Any, about: str, **values: Any) -> Any:
    return field(default=default, metadata={"option": Option(kind, default, about, **values)})


def _text(about: str, metavar: str, high: int = 200, default: Any = "", **values: Any) -> Any:
    return _option(str, default, about, high=high, metavar=metavar, **values)


def _flag(about: str, **values: Any) -> Any:
    return _option(bool, False, about, **values)


# fmt: off
@dataclass(frozen=True)
class Options:
    """What a user asks of a job. Each value is checked as it is made."""

    style: str = _text("A name, or for a phrase style a blend: `bach:0.7,pop:0.3`", "STYLE")
    amount: float = _option(float, 1.0, "How much changes, from 0 (the input) to 1")
    seed: int = _option(int, 0, "Another seed gives another take", high=MAX_SEED)
    role: str = _option(
        str, "auto", "What the clip holds; a `melody` may be accompanied", high=20, choices=ROLES)
    model: str = _text(
        "`transfer`: `arranger`, or `vae`, which reimagines the tune; `dynamics`: `touch`, `g2` "
        "or `cnn-lstm2`", "MODEL", 20, "auto")
    temperature: float = _option(float, 1.0, "How bold a new or varied tune is, up to 2", high=2)
    target: "Clip | None" = None  # what `morph` leads to

    melody: str = _text("The tune's track, by name or number", "TRACK", takes_numbers=True)
    keep: tuple[str, ...] = _text(
        "A track to pass through untouched, by name or number; give it once for each", "TRACK",
        default=(), takes_numbers=True, repeats=True)
    chords: str = _text(
        "Chord symbols, one a bar or several between bar lines: `Bm F#m Em A`", "SYMBOLS", 8000)
    bars: str = _text("Rewrite only these bars: `3-4`, or `1,5-6`", "BARS", 1000,
                      takes_numbers=True)
    lock: str = _text("Keep these parts note for note, by name or number: `bass,alto`", "PARTS",
                      takes_numbers=True)
    density: float = _option(float, 0.5, "From sparse (0) to busy (1)")
    no_melody: bool = _flag("Leave the tune out of the result")
    new_melody: bool = _flag("Write a new top line over the clip's chords")
    swing: float | None = _option(float, None, "From straight (0) to 1; by default, the style's")
    rubato: bool = _flag("Write the beat's give and take as a tempo map")
    pedal_as_lengths: bool = _flag("Lengthen notes instead of writing the sustain pedal")
    same_tracks: bool = _flag("`vary` gives each note its voice in the clip, not the tune voice 0")
    live: bool = _flag("Use the live model, note by note")

    key: str = _text("Such as `Eb`, `F#m` or `D dorian`", "KEY", 40, "auto", of_clip=True)
    pickup: float | None = _option(
        float, None, "Quarter notes before the first bar line", high=_MAX_BARS, of_clip=True)
    loop: bool = _flag("The end leads back to the start", of_clip=True)
    metre: str = _text("Such as `3/4` or `7/8`", "METRE", 8, of_clip=True)
    tempo: float | None = _option(
        float, None, "Quarter notes a minute", low=1, high=2000, of_clip=True)
    # fmt: on

    def __post_init__(self) -> None:
        values = vars(self)
        values.update({name: option.read(values[name]) for name, option in OPTIONS.items()})
        values["style"] = self.style.strip().lower()
        _ = self.bar_numbers, self.given_key  # each refuses what it cannot read

    @property
    def given_key(self) -> Key | None:
        return None if self.key in ("auto", "") else Key.parse(self.key)

    @cached_property
    def bar_numbers(self) -> frozenset[int]:
        """The bars to rewrite, from 1, which is the first whole bar. Empty means all."""
        numbers = set[int]()
        for text in filter(None, map(str.strip, self.bars.split(","))):
            match = re.fullmatch(r"(\d{1,6})(?:\s*[-\u2013]\s*(\d{1,6}))?", text)
            first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
            if not 1 <= first <= last <= _MAX_BARS:
                raise StylebridgeError(
                    "bad_value", f"{text!r:.40} names no bars. Count from 1, like 3-4 or 1,5-6."
                )
            numbers.update(range(first, last + 1))
        return frozenset(numbers)

    @property
    def locked(self) -> tuple[str, ...]:
        """The parts that `lock` names, in lower case."""
        return tuple(filter(None, map(str.strip, self.lock.lower().split(","))))

    def takes(self, count: int) -> list["Options"]:
        """The same options with `count` seeds in a row."""
        count = Option(int, 1, "", 1, MAX_TAKES, name="number of takes").read(count)
        if self.seed + count - 1 > MAX_SEED:
            raise StylebridgeError(
                "bad_value", f"The last seed would pass {MAX_SEED:,}. Start from a lower one."
            )
        return [replace(self, seed=self.seed + number) for number in range(count)]

    def steps(self, count: int) -> list["Options"]:
        """The same options with `count` amounts, evenly spaced between 0 and 1."""
        count = Option(int, 1, "", 1, MAX_STEPS, name="number of steps").read(count)
        return [replace(self, amount=step / (count + 1)) for step in range(1, count + 1)]


OPTIONS: dict[str, Option] = {
    each.name: replace(each.metadata["option"], name=each.name)
    for each in fields(Options)
    if each.metadata
}


def as_sent(number: float) -> float:
    """The six digits that survive OSC's float32, so that a job gives one result by every route."""
    return float(f"{number:.6g}")


def choose_model(job: str, name: str) -> str:
    models = MODELS[job]
    if name not in ("auto", *models):
        raise StylebridgeError(
            "bad_value", f"{name[:40]!r} is not a model of {job}. Choose from {', '.join(models)}."
        )
    return models[0] if name == "auto" else name
