"""The built-in arranger, with learned styles' figures and chords put into it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from stylebridge.engine.models.arranger.plan.decoder import Planner, PlanRequest
from stylebridge.engine.models.arranger.plan.vocabulary import CHORDS, SYMBOLS, transposed
from stylebridge.engine.models.arranger.transfer import Arranger
from stylebridge.engine.models.keyboard.accompany import Keyboard
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.clip import Floats, Ints, Notes
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.styles.builtin import KEYBOARD, STYLES
from stylebridge.engine.styles.format2.phrase_style import PhraseStyle


def describe(name: str, learned: PhraseStyle, has_touch: bool = False) -> Style:
    """What a learned style can do. Its name here differs from every built-in style's."""
    base = STYLES[learned.voices or learned.harmony]
    style = base if learned.voices else Style(name, "keyboard", parts=KEYBOARD)
    return replace(
        style,
        name=f"your {name}" if name in STYLES else name,
        harmony=STYLES[learned.harmony].harmony,
        touch=name if has_touch else base.touch,
    )


def with_learned(
    arranger: Arranger,
    keyboard: Callable[[], Keyboard],
    learned: Mapping[str, PhraseStyle],
    blend: Mapping[Style, float],
) -> Arranger:
    """An arranger for one blend. `learned` are those of its styles that are, by `Style.name`."""

    def play(sheet: LeadSheet, shares: dict[str, float], density: float, seed: int) -> Notes:
        codebooks = {name: style.codebook for name, style in learned.items()}
        return keyboard().accompany(sheet, shares, density, seed, codebooks)

    def sing(sheet: LeadSheet, shares: dict[str, float], density: float, seed: int) -> Notes:
        built_in: dict[str, float] = {}
        usual = 0.0
        for name, share in shares.items():
            own = learned.get(name)
            singer = (own and own.voices) or name
            built_in[singer] = built_in.get(singer, 0) + share
            usual += share * (own.density if own else 0.5)
        density = float(np.interp(density, [0, 0.5, 1], [0, usual, 1]))
        return arranger.textures["voices"](sheet, built_in, density, seed)

    bias = np.zeros(SYMBOLS, np.float32)
    for style, share in blend.items():
        if own := learned.get(style.name):
            bias += share * np.array([own.chord_bias.get(chord, 0) for chord in CHORDS])
    return replace(
        arranger,
        planner=_BiasedPlanner(arranger.planner, bias),
        textures={**arranger.textures, "keyboard": play, "voices": sing},
    )


class _BiasedPlanner(Planner):
    def __init__(self, planner: Planner, bias: Floats) -> None:
        self._planner, self._bias, self.styles = planner, bias, planner.styles

    def plan(self, request: PlanRequest, shares: Mapping[str, float], seed: int) -> Ints:
        bias = self._bias[transposed(np.arange(SYMBOLS), request.shift[:, None])]
        return self._planner.plan(replace(request, cost=request.cost - bias), shares, seed)
