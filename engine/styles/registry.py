"""Finds the model that knows a style, whether it is shipped or learned."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.transfer import Arranger
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.melody.separation import find_parts
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.performance.drums.clip import DRUM_MODEL, DrumTouch
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.models.performance.styles import unknown_touch
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.clip import Clip, Notes
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.options import Options
from stylebridge.engine.styles import builtin, store
from stylebridge.engine.styles.arranger import load_arranger
from stylebridge.engine.styles.blend import parse_shares, unknown_style
from stylebridge.engine.styles.file import read_style
from stylebridge.engine.styles.format1 import transfer as format1
from stylebridge.engine.styles.format1.decoder import Graphs
from stylebridge.engine.styles.likeness import likeness, passages
from stylebridge.engine.styles.models import arranger_graphs, clip_touch

if TYPE_CHECKING:
    from stylebridge.engine.models.live_harmony.model import HarmonyModel

_Model = TypeVar("_Model")
_LOADED = 2  # learned styles in memory at once, at about 20 MB each


class Registry:
    """Loads each model when it is first needed. Several threads may use it at once.

    Learned models are kept by their file's stamp, so one that is replaced is loaded again.
    """

    def __init__(self, weights: Path) -> None:
        self.weights = weights
        self._models: dict[object, Any] = {}
        self._learned_arranger = lru_cache(_LOADED)(self._load_arranger)
        self._learned_touch = lru_cache(_LOADED)(_load_touch)

    @cached_property
    def finder(self) -> MelodyFinder:
        return MelodyFinder(self.weights)

    @cached_property
    def built_in_arranger(self) -> Arranger:
        return load_arranger(self.weights, self.finder, self._write_tune)

    @cached_property
    def _arranger(self) -> format1.Arranger:
        return format1.Arranger(Graphs.load(self.weights), self.finder)

    @cached_property
    def built_in_touch(self) -> ClipTouch:
        return ClipTouch(self.weights)

    @cached_property
    def _drums(self) -> DrumTouch:
        return DrumTouch(self.weights)

    @cached_property
    def live_touch(self) -> LiveTouch:
        return LiveTouch(self.weights, store)

    @cached_property
    def live_harmony(self) -> "HarmonyModel":
        from stylebridge.engine.models.live_harmony.model import HarmonyModel

        return HarmonyModel(self.weights)

    def model(self, kind: Callable[[Path, "Registry"], _Model]) -> _Model:
        """The one instance of a class that is built on the registry's models."""
        if kind not in self._models:
            self._models[kind] = kind(self.weights, self)
        return self._models[kind]

    def names(self, job: str) -> tuple[str, ...]:
        """The styles that a job takes: built-in ones, then the user's."""
        job, learned = "dynamics" if job == "perform" else job, store.stamps()
        built_in = (builtin.public_name(name, learned) for name in self._built_in(job))
        return (*built_in, *store.names(job))

    def one_for_each_model(self, job: str) -> list[str]:
        """Built-in styles that between them use all of a job's everyday models."""
        kinds = {}
        for name in reversed(self._built_in(job)):
            style = builtin.STYLES.get(name, Style(name))
            kinds[style.texture if job == "transfer" else style.drums] = builtin.PREFIX + name
        return list(kinds.values())

    def _built_in(self, job: str) -> tuple[str, ...]:
        if job == "transfer":
            return builtin.PHRASE_STYLES
        if job == "live":
            return self.live_touch.built_in
        # A user's own folder of weights need not have a drum model.
        has_drums = (self.weights / f"{DRUM_MODEL}.onnx").exists()
        return self.built_in_touch.styles + (self._drums.styles if has_drums else ())

    def shipped_phrase_styles(self) -> tuple[str, ...]:
        return self._arranger.styles

    def transfer(self, clip: Clip, options: Options) -> Clip:
        touch = self.touch_under(options.style)
        if any(map(store.find, parse_shares(options.style))):
            learned = self.arranger(options.style)
            if format1.needs_lead_sheet(options):
                return learned.transfer_by(self.built_in_arranger, clip, options, touch)
            return learned.transfer(clip, options, touch)
        return self.built_in_arranger.transfer(clip, self.blend(options.style), options, touch)

    def blend(self, text: str) -> dict[Style, float]:
        """Each style's share in a blend or a single name. A learned one has only its name."""
        blend: dict[Style, float] = {}
        for name, share in parse_shares(text).items():
            if store.find(name):
                self.arranger(text)
                style = Style(name)
            elif builtin.plain_name(name) in self._built_in("transfer"):
                style = builtin.STYLES[builtin.plain_name(name)]
            else:
                raise unknown_style(name, self.names("transfer"))
            blend[style] = blend.get(style, 0) + share
        return blend

    def _write_tune(self, sheet: LeadSheet, shares: dict[str, float], options: Options) -> Notes:
        from stylebridge.engine.generate.generator import MusicGenerator  # most jobs do without

        return self.model(MusicGenerator).write_tune(sheet, shares, options)

    def arranger(self, style: str) -> format1.Arranger:
        """`style` is a name or a blend."""
        names = parse_shares(style)
        learned = {name: stamp for name in names if (stamp := store.find(name))}
        if len(learned) > 1:
            raise StylebridgeError(
                "bad_value",
                f"{' and '.join(learned)} each have a model of their own, so they cannot be "
                "blended. Blend one of them with built-in styles, or learn one from both folders.",
            )
        own = [self._learned_arranger(name, stamp) for name, stamp in learned.items()]
        arranger = own[0] if own else self._arranger
        for name in map(builtin.plain_name, names.keys() - learned.keys()):
            if name in arranger.styles[len(own) :]:
                continue
            if name not in self._built_in("transfer"):
                raise unknown_style(name, self.names("transfer"))
            raise StylebridgeError(
                "bad_value",
                f"{arranger.styles[0]} was learned without {name}, so they cannot be blended. "
                f"Learn it again, or blend it with {', '.join(arranger.styles[1:])}.",
            )
        return arranger

    def touch(self, style: str) -> ClipTouch:
        if builtin.plays_drums(style):
            return self._drums
        stamp = store.find(style)
        if learned := stamp and self._learned_touch(style, stamp):
            return learned
        if stamp:
            raise StylebridgeError(
                "unknown_style",
                f"{style} has no touch, since too few of its files had played velocities. "
                f"Choose from {', '.join(self.names('dynamics'))}.",
            )
        if builtin.plain_name(style) not in self.built_in_touch.styles:
            raise unknown_touch(style, self.names("dynamics"))
        return self.built_in_touch

    def touch_under(self, style: str) -> ClipTouch:
        """The touch for an arrangement in `style`, which is a name or a blend."""
        shares = parse_shares(style)
        main = max(shares, key=shares.__getitem__)
        stamp = store.find(main)
        return (self._learned_touch(main, stamp) if stamp else None) or self.built_in_touch

    def resemblance(self, clip: Clip) -> dict[str, float]:
        """For each learned phrase style, from 0 to 1. Above a half, the clip's accompaniment is
        more like its files' than like any built-in style's."""
        textures = {}
        for name, stamp in store.stamps().items():
            with suppress(StylebridgeError):  # a damaged style must not hide the others
                if kept := read_style(stamp.path, ["textures"]).arrays.get("textures"):
                    textures[name] = kept
        if not textures:
            return {}
        clip.check()
        melody, accompaniment = find_parts(clip, self.finder)
        accompaniment["voice"], melody["voice"] = 1, 0
        cuts = passages(replace(clip, notes=np.concatenate([melody, accompaniment])), most=8)
        return {
            name: float(np.mean([likeness(cut, kept) for cut in cuts] or 0))
            for name, kept in textures.items()
        }

    def _load_arranger(self, name: str, stamp: store.Stamp) -> format1.Arranger:
        style = read_style(stamp.path, ["arranger"])
        if not style.arrays:
            raise StylebridgeError(
                "unknown_style",
                f"{name} is only a touch, since too few of its files had an accompaniment. "
                f"Choose from {', '.join(self.names('transfer'))}.",
            )
        return format1.Arranger(arranger_graphs(name, style), self.finder)


def _load_touch(name: str, stamp: store.Stamp) -> ClipTouch | None:
    style = read_style(stamp.path, ["touch"])
    return clip_touch(name, style) if style.arrays else None
