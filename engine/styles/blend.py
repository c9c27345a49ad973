"""Style names, and blends of them such as `bach:0.7,pop:0.3`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.styles.builtin import plain_name
from stylebridge.engine.styles.format1.voicings import Setting


@dataclass(frozen=True)
class Blend:
    """A point among the codebook's styles, and the habits of the music that they were taught."""

    weights: Floats  # one for each style; they sum to 1
    styles: dict[str, dict[str, Any]]

    def habit(self, name: str) -> Floats:
        """Only learned styles have `rests` and `thin`."""
        return self.weights @ np.array([habits.get(name, 0) for habits in self.styles.values()])

    def pace(self, setting: Setting) -> Floats:
        return self.habit(f"{setting.name.lower()} pace")

    @property
    def main_style(self) -> str:
        return list(self.styles)[self.weights.argmax()]

    @cached_property
    def in_block_chords(self) -> bool:
        """Whether it strikes less often than every other beat or so, as a folk tune's chords do."""
        return bool(self.setting is Setting.KEYBOARD and self.pace(Setting.KEYBOARD)[0] < 0.15)

    @cached_property
    def rests(self) -> bool:
        """Whether silence on the beat is part of it, as it is of off-beat chords and stabs."""
        return bool(self.habit("rests") > 0.15)

    @cached_property
    def thin(self) -> bool:
        """Whether most of its bars open without a full chord, as over a riff or bare fifths."""
        return bool(self.habit("thin") > 0.6)

    @cached_property
    def setting(self) -> Setting:
        return Setting.VOICES if self.habit("voiced") > 0.499 else Setting.KEYBOARD


def blend_parts(text: str) -> list[tuple[str, str]]:
    """Each name in a blend, and its share as it is written."""
    parts = (part.lower().partition(":") for part in text.split(","))
    return [(name.strip(), number.strip() if colon else "1") for name, colon, number in parts]


def unknown_style(name: str, known: Iterable[str]) -> StylebridgeError:
    return StylebridgeError(
        "unknown_style",
        f"There is no transfer style {name[:40]!r}. Choose from {', '.join(known)}.",
    )


def parse_shares(text: str) -> dict[str, float]:
    """Each style's share, in the order written. They sum to 1."""
    shares: dict[str, float] = {}
    for name, number in blend_parts(text):
        try:
            share = float(number)
        except ValueError:
            share = math.nan
        if not 0 <= share <= 1e6:
            raise StylebridgeError(
                "bad_value",
                f"{number[:40]!r} is not a share for {name[:40]}. "
                "Write a blend like bach:0.7,pop:0.3.",
            )
        shares[name] = shares.get(name, 0) + share
    if not (total := sum(shares.values())):
        raise StylebridgeError("bad_value", "The blend's shares are all 0. Raise one of them.")
    return {name: share / total for name, share in shares.items()}


def parse_blend(text: str, styles: dict[str, dict[str, Any]]) -> Blend:
    shares = {plain_name(name): share for name, share in parse_shares(text).items()}
    for name in shares:
        if name not in styles:
            raise unknown_style(name, styles)
    return Blend(np.array([shares.get(name, 0) for name in styles], np.float32), styles)
