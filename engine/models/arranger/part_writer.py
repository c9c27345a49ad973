"""Three voices under a lead sheet's tune: first their chord tones, then the ornament between."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.random import Generator

from stylebridge.engine.models.arranger.counterpoint import RANGES
from stylebridge.engine.models.arranger.ornament.decoder import ORNAMENT_MODEL, ornament
from stylebridge.engine.models.arranger.ornament.grid import Grid
from stylebridge.engine.models.arranger.sampling import Styles, style_vector
from stylebridge.engine.models.arranger.steps import Steps, chord_tones, find_steps
from stylebridge.engine.models.arranger.voicing.decoder import VOICING_MODEL, voice
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Floats, Notes
from stylebridge.engine.music.lead_sheet import LeadSheet

_NEIGHBOURS = 0.06  # takes choose among the textures this near in density, as a share of all


class PartWriter:
    """Several threads may use one at once."""

    def __init__(
        self, voicing: Graph, ornament: Graph, voicing_styles: Styles, ornament_styles: Styles
    ) -> None:
        self._voicing, self._ornament = voicing, ornament
        self._voicing_styles, self._ornament_styles = voicing_styles, ornament_styles

    @classmethod
    def load(cls, weights: Path) -> "PartWriter":
        first, second = (
            Graph(weights / f"{name}.onnx") for name in (VOICING_MODEL, ORNAMENT_MODEL)
        )
        return cls(first, second, first.metadata["styles"], second.metadata["styles"])

    def accompany(
        self, sheet: LeadSheet, styles: Mapping[str, float], density: float, seed: int
    ) -> Notes:
        steps, ranges, random = (
            find_steps(sheet),
            RANGES[self._voicing_styles[max(styles, key=styles.__getitem__)]["ranges"]],
            np.random.default_rng([seed, 1]),
        )
        restart = None
        if sheet.loop and steps.edges[-1, -1] >= sheet.beats.bar_lines[-1]:
            restart = int(np.argmax(steps.edges[:, 0] >= 0))
        tones = chord_tones(steps, steps.given)
        vector = style_vector(self._voicing_styles, styles)
        voiced = voice(self._voicing, vector, steps, ranges, sheet.own_chords, restart, random)
        tones[:, 1:] = np.where(steps.free[:, 1:], voiced, tones[:, 1:])
        grid = Grid(steps, tones, restart)
        allowed = (
            steps.scale | steps.tones
            if sheet.modal or sheet.own_chords
            else np.ones_like(steps.scale)
        )
        vector, texture = (
            style_vector(self._ornament_styles, styles),
            self._texture(steps, styles, density, random),
        )
        ornament(self._ornament, vector, grid, texture, ranges, allowed, sheet.own_chords, random)
        return grid.notes()

    def _texture(
        self, steps: Steps, styles: Mapping[str, float], density: float, random: Generator
    ) -> Floats:
        """[step, lower voice, TEXTURE]: one of each style's own for every section."""
        blended = []
        for name in styles:
            style = self._ornament_styles[name]
            textures, section = np.array(style["textures"]), steps.place[:, 0].cumsum().clip(1) - 1
            section = section // style["section"]
            places = np.clip(density + _NEIGHBOURS * random.uniform(-1, 1, section[-1] + 1), 0, 1)
            blended.append(textures[np.rint(places * (len(textures) - 1)).astype(int)][section])
        return np.average(blended, 0, list(styles.values()))
