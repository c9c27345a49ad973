"""Builds the arranger from the shipped models. Each texture loads when a style first needs it."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path

from stylebridge.engine.models.arranger.phrases.finder import PhraseFinder
from stylebridge.engine.models.arranger.plan.decoder import Planner
from stylebridge.engine.models.arranger.transfer import Accompany, Arranger, WriteTune
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.style import Texture
from stylebridge.engine.music.clip import Notes
from stylebridge.engine.music.lead_sheet import LeadSheet


def _voices(weights: Path) -> Accompany:
    from stylebridge.engine.models.arranger.part_writer import PartWriter

    return PartWriter.load(weights).accompany


def _keyboard(weights: Path) -> Accompany:
    from stylebridge.engine.models.keyboard.accompany import Keyboard

    return Keyboard(weights).accompany


def _comping(_: Path) -> Accompany:
    from stylebridge.engine.models.comping.accompaniment import accompany

    return accompany


_LOADERS: dict[Texture, Callable[[Path], Accompany]] = {
    "voices": _voices,
    "keyboard": _keyboard,
    "comping": _comping,
}


def load_arranger(weights: Path, finder: MelodyFinder, write_tune: WriteTune) -> Arranger:
    loaded = cache(lambda texture: _LOADERS[texture](weights))

    def accompany(
        texture: Texture, sheet: LeadSheet, shares: dict[str, float], density: float, seed: int
    ) -> Notes:
        return loaded(texture)(sheet, shares, density, seed)

    textures: Mapping[Texture, Accompany] = {each: partial(accompany, each) for each in _LOADERS}
    return Arranger(finder, PhraseFinder(weights), Planner.load(weights), textures, write_tune)
