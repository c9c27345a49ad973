"""Scores the drum models by what a user gets: final velocities, from flat clips on sixteenths."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation.dynamics import (
    Results,
    mean_r,
    mean_spread,
    play_flat,
    share_clipped,
)
from stylebridge.engine.models.performance.drums.clip import DrumTouch
from stylebridge.engine.models.performance.drums.features import SIXTEENTH
from stylebridge.engine.models.performance.drums.kit import FAMILY_OF, HAT
from stylebridge.engine.models.performance.drums.styles import DRUMS
from stylebridge.engine.models.performance.features import quantised
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.music.clip import Clip, Ints, Notes
from stylebridge.engine.training.performance.grooves import read_grooves, repitched
from stylebridge.engine.training.performance.pieces import has_touch, phrases

_OVER_NOTES = 60
_LOOPS = 8  # of each length from a groove, so that the long ones do not decide the figure
_Groove = tuple[Clip, str]  # and its genre's style


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    """A row for each measure. One column plays every groove as `drums`, the other as its own
    genre, where there is such a style."""
    touch, live = DrumTouch(weights), LiveTouch(weights, None)
    played = [
        (groove.clip, groove.style if groove.style in touch.styles else DRUMS)
        for groove in read_grooves(corpus, split)
        if len(groove.clip.notes) > _OVER_NOTES
    ]
    grooves = _changed(played, partial(quantised, grid=SIXTEENTH))
    general = _changed(grooves, repitched)
    hats = _changed(general, lambda notes: notes[np.take(FAMILY_OF, notes["pitch"]) == HAT])
    clocked = partial(live.velocities, clock=True)
    trials: dict[str, tuple[list[_Groove], Callable[[Clip, str], Ints]]] = {
        "Grooves": (grooves, touch.velocities),
        "General MIDI grooves": (general, touch.velocities),
        **{f"{n}-bar clips": (_loops(grooves, n), touch.velocities) for n in (4, 2, 1)},
        "General MIDI 1-bar clips": (_loops(general, 1), touch.velocities),
        "General MIDI hi-hat alone": (hats, touch.velocities),
        "Live": (grooves, live.velocities),
        "Live with a clock": (grooves, clocked),
        "Live General MIDI": (general, live.velocities),
        "Live General MIDI with a clock": (general, clocked),
    }
    table: dict[str, dict[str, float]] = {}
    for name, (clips, play) in trials.items():
        for column in (DRUMS, "own genre") if clips else ():
            results = _play(clips, play, column == DRUMS)
            table.setdefault(f"{name}, r", {})[column] = mean_r(results)
            table.setdefault(f"{name}, spread", {})[column] = mean_spread(results)
            if name in ("Grooves", "Live"):
                loud = share_clipped(_play(clips, play, column == DRUMS, 127))
                table.setdefault(f"{name} at flat 127, share clipped", {})[column] = loud
    return table


def _changed(grooves: list[_Groove], change: Callable[[Notes], Notes]) -> list[_Groove]:
    clips = ((replace(clip, notes=change(clip.notes)), style) for clip, style in grooves)
    return [(clip, style) for clip, style in clips if has_touch(clip)]


def _loops(grooves: list[_Groove], bars: int) -> list[_Groove]:
    cuts = ((list(phrases(clip, bars)), style) for clip, style in grooves)
    return [(cut, style) for own, style in cuts for cut in own[:: len(own) // _LOOPS + 1]]


def _play(
    grooves: list[_Groove], play: Callable[[Clip, str], Ints], plain: bool, velocity: int = 80
) -> Results:
    def result(clip: Clip, style: str) -> Results:
        return play_flat([clip], lambda flat: play(flat, DRUMS if plain else style), velocity)

    return [pair for groove in grooves for pair in result(*groove)]
