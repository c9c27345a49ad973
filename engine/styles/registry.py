"""Finds the model that knows a style, whether it is shipped or learned."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.transfer import Arranger, main_texture
from stylebridge.engine.models.keyboard.accompany import Keyboard
from stylebridge.engine.models.melody.finder import MelodyFinder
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
from stylebridge.engine.styles.format1 import transfer as format1
from stylebridge.engine.styles.format1.decoder import Graphs
from stylebridge.engine.styles.format2.arranger import describe, with_learned
from stylebridge.engine.styles.format2.phrase_style import PhraseStyle
from stylebridge.engine.styles.learned import LearnedModels, resemblance

if TYPE_CHECKING:
    from stylebridge.engine.models.live_harmony.model import HarmonyModel

_Model = TypeVar("_Model")


class Registry:
    """Loads each model when it is first needed. Several threads may use it at once."""

    def __init__(self, weights: Path) -> None:
        self.weights = weights
        self._models: dict[object, Any] = {}
        self._learned = LearnedModels()

    @cached_property
    def finder(self) -> MelodyFinder:
        return MelodyFinder(self.weights)

    @cached_property
    def built_in_arranger(self) -> Arranger:
        return load_arranger(self.weights, self.finder, self._write_tune)

    @cached_property
    def keyboard(self) -> Keyboard:
        """It plays the learned styles' figures."""
        return Keyboard(self.weights)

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

    def transfer(self, clip: Clip, options: Options) -> Clip:
        shares, blend = parse_shares(options.style), self.blend(options.style)
        main = max(shares, key=shares.__getitem__)
        touch = self._learned_touch(main) or self.built_in_touch
        arranger, learned = self.built_in_arranger, {}
        for name in shares:
            own = self._phrase_style(name)
            if isinstance(own, Graphs):
                network = format1.Arranger(own, self.finder)
                if format1.needs_lead_sheet(options):
                    return network.transfer_by(arranger, clip, options, touch)
                return network.transfer(clip, options, touch)
            if own:
                learned[describe(name, own).name] = own
        if learned:
            arranger = with_learned(arranger, lambda: self.keyboard, learned, blend)
            played = main_texture(blend)[0].touch
            touch = (played in shares and self._learned_touch(played)) or self.built_in_touch
        return arranger.transfer(clip, blend, options, touch)

    def blend(self, text: str) -> dict[Style, float]:
        """Each style's share in a blend or a single name. One of format 1 has only its name."""
        blend: dict[Style, float] = {}
        shares = parse_shares(text)
        learned = {name: own for name in shares if (own := self._phrase_style(name))}
        for name, share in shares.items():
            if isinstance(own := learned.get(name), PhraseStyle):
                style = describe(name, own, name in store.names("dynamics"))
            elif own:
                style = Style(name)
            elif builtin.plain_name(name) in self._built_in("transfer"):
                style = builtin.STYLES[builtin.plain_name(name)]
            else:
                raise unknown_style(name, self.names("transfer"))
            blend[style] = blend.get(style, 0) + share
        for own in learned.values():
            if isinstance(own, Graphs):
                format1.check_blend(own, shares, learned)
        return blend

    def _write_tune(self, sheet: LeadSheet, shares: dict[str, float], options: Options) -> Notes:
        from stylebridge.engine.generate.generator import MusicGenerator  # most jobs do without

        return self.model(MusicGenerator).write_tune(sheet, shares, options)

    def touch(self, style: str) -> ClipTouch:
        if builtin.plays_drums(style):
            return self._drums
        if learned := self._learned_touch(style):
            return learned
        if store.find(style):
            raise StylebridgeError(
                "unknown_style",
                f"{style} has no touch, since too few of its files had played velocities. "
                f"Choose from {', '.join(self.names('dynamics'))}.",
            )
        if builtin.plain_name(style) not in self.built_in_touch.styles:
            raise unknown_touch(style, self.names("dynamics"))
        return self.built_in_touch

    def resemblance(self, clip: Clip) -> dict[str, float]:
        return resemblance(clip, self.finder)

    def _learned_touch(self, name: str) -> ClipTouch | None:
        stamp = store.find(name)
        return self._learned.touch(name, stamp) if stamp else None

    def _phrase_style(self, name: str) -> PhraseStyle | Graphs | None:
        """None if the user has no style of this name."""
        stamp = store.find(name)
        learned = self._learned.phrase_style(name, stamp) if stamp else None
        if stamp and not learned:
            raise StylebridgeError(
                "unknown_style",
                f"{name} is only a touch, since too few of its files had an accompaniment. "
                f"Choose from {', '.join(self.names('transfer'))}.",
            )
        return learned
