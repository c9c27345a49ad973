"""A mixture of the styles that one format 1 network knows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from stylebridge.engine.music.clip import Floats
from stylebridge.engine.styles.format1.voicings import Setting


@dataclass(frozen=True)
class Blend:
    """A point among the codebook's styles, and the statistics of their training music."""

    weights: Floats  # one for each style; they sum to 1
    styles: dict[str, dict[str, Any]]

    def statistic(self, name: str) -> Floats:
        """Only learned styles have `rests` and `thin`."""
        return self.weights @ np.array([style.get(name, 0) for style in self.styles.values()])

    def density(self, setting: Setting) -> Floats:
        return self.statistic(f"{setting.name.lower()} pace")

    @property
    def main_style(self) -> str:
        return list(self.styles)[self.weights.argmax()]

    @cached_property
    def in_block_chords(self) -> bool:
        """Whether it strikes less often than every other beat or so, as a folk tune's chords do."""
        return bool(self.setting is Setting.KEYBOARD and self.density(Setting.KEYBOARD)[0] < 0.15)

    @cached_property
    def rests(self) -> bool:
        """Whether silence on the beat is part of it, as it is of off-beat chords and stabs."""
        return bool(self.statistic("rests") > 0.15)

    @cached_property
    def thin(self) -> bool:
        """Whether most of its bars open without a full chord, as over a riff or bare fifths."""
        return bool(self.statistic("thin") > 0.6)

    @cached_property
    def setting(self) -> Setting:
        return Setting.VOICES if self.statistic("voiced") > 0.499 else Setting.KEYBOARD
