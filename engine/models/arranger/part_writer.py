"""Three voices under a lead sheet's tune: first their chord tones, then the ornament between."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import RANGES
from stylebridge.engine.models.arranger.ornament.decoder import ORNAMENT_MODEL, ornament
from stylebridge.engine.models.arranger.ornament.grid import Grid
from stylebridge.engine.models.arranger.ornament.rules import Rules
from stylebridge.engine.models.arranger.ornament.texture import ANY, choose_texture
from stylebridge.engine.models.arranger.sampling import Styles, blended, style_vector
from stylebridge.engine.models.arranger.steps import chord_tones, find_steps
from stylebridge.engine.models.arranger.voicing.decoder import VOICING_MODEL, voice
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Notes
from stylebridge.engine.music.lead_sheet import LeadSheet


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
        voiced = voice(
            self._voicing,
            vector,
            float(blended(self._voicing_styles, styles, "temperature")),
            steps,
            ranges,
            sheet.own_chords,
            restart,
            random,
        )
        tones[:, 1:] = np.where(steps.free[:, 1:], voiced, tones[:, 1:])
        grid = Grid(steps, tones, restart)
        texture = choose_texture(steps, self._ornament_styles, styles, density, random)
        # Chromatic ornament is for chorales on the model's own chords, in major or minor.
        diatonic = sheet.modal or sheet.own_chords or (texture.figure[:, 0] != ANY).any()
        rules = Rules(
            ranges, steps.scale | steps.tones | (not diatonic), sheet.own_chords, texture.figure
        )
        ornament(
            self._ornament,
            style_vector(self._ornament_styles, styles),
            grid,
            texture,
            rules,
            random,
        )
        return grid.notes()
