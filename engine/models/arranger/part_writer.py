"""Three voices under a lead sheet's tune: first their chord tones, then the ornament between."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import RANGES
from stylebridge.engine.models.arranger.ornament.decoder import ORNAMENT_MODEL, ornament
from stylebridge.engine.models.arranger.ornament.grid import Grid
from stylebridge.engine.models.arranger.ornament.rules import Rules
from stylebridge.engine.models.arranger.ornament.texture import ANY, choose_texture
from stylebridge.engine.models.arranger.sampling import blended, style_vector
from stylebridge.engine.models.arranger.steps import Steps, chord_tones, find_steps
from stylebridge.engine.models.arranger.voicing.decoder import VOICING_MODEL, Voicer
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Bools, Notes
from stylebridge.engine.music.lead_sheet import LeadSheet

_OVER_OWN_CHORDS = 1.2  # with the chords given, takes can differ only by their voicing


class PartWriter:
    """Several threads may use one at once."""

    def __init__(self, voicing: Graph, ornament: Graph) -> None:
        self._voicing, self._ornament = voicing, ornament

    @classmethod
    def load(cls, weights: Path) -> "PartWriter":
        return cls(*(Graph(weights / f"{name}.onnx") for name in (VOICING_MODEL, ORNAMENT_MODEL)))

    def accompany(
        self, sheet: LeadSheet, shares: Mapping[str, float], density: float, seed: int
    ) -> Notes:
        # The tune is part of the seed, or every first take would have the same texture.
        random = np.random.default_rng([seed, int(np.abs(np.diff(sheet.melody["pitch"])).sum())])
        steps = find_steps(sheet)
        restart = None
        if sheet.loop and steps.edges[-1, -1] >= sheet.beats.bar_lines[-1]:
            restart = int(np.argmax(steps.bar >= (sheet.beats.onset[0] < 0)))  # after a pickup

        styles = self._voicing.metadata["styles"]
        temperature = float(blended(styles, shares, "temperature"))
        temperature *= _OVER_OWN_CHORDS if sheet.own_chords else 1
        ranges = RANGES[styles[max(shares, key=shares.__getitem__)]["ranges"]]
        voicer = Voicer(
            self._voicing, style_vector(styles, shares), temperature, ranges, sheet.own_chords
        )
        tones = chord_tones(steps, steps.given)
        tones[:, 1:] = np.where(
            steps.free[:, 1:], voicer.voice(steps, restart, random), tones[:, 1:]
        )

        styles, grid = self._ornament.metadata["styles"], Grid(steps, tones, restart)
        texture = choose_texture(steps, styles, shares, density, random)
        # Chromatic ornament is for chorales on the plan's own chords, in major or minor.
        diatonic = sheet.modal or sheet.own_chords or (texture.figure[:, 0] != ANY).any()
        allowed = steps.scale | (steps.tones if diatonic else _local_tones(steps))
        rules = Rules(ranges, allowed, sheet.own_chords, texture.figure)
        ornament(
            self._ornament, style_vector(styles, shares), grid, texture.statistics, rules, random
        )
        return grid.notes()


def _local_tones(steps: Steps) -> Bools:
    """[step, 12]: the tones of the chords nearby, and the whole tone below a major third, by which
    a line rises to a leading note."""
    tones, rows, third = steps.tones.copy(), np.arange(len(steps)), (steps.root + 4) % 12
    tones[rows, (third - 2) % 12] |= steps.tones[rows, third]
    padded = np.pad(tones, ((2, 2), (0, 0)))
    return np.logical_or.reduce([padded[shift : shift + len(tones)] for shift in range(5)])
