"""Every job that the engine does, behind one object."""

from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from stylebridge.engine.models.velocity_networks.clip import RollTouch
from stylebridge.engine.music.clip import Clip, Ints
from stylebridge.engine.options import Options, choose_model
from stylebridge.engine.styles.registry import Registry
from stylebridge.weights import SHIPPED

if TYPE_CHECKING:
    from stylebridge.engine.generate.generator import MusicGenerator


class Engine:
    """Loads each model when it is first needed. Jobs may run on several threads at once."""

    def __init__(self, weights: Path = SHIPPED) -> None:
        self.weights = weights
        self.registry = Registry(weights)
        self._roll_touch = lru_cache(1)(partial(RollTouch, weights))  # seldom used, and large

    @cached_property
    def generator(self) -> "MusicGenerator":
        from stylebridge.engine.generate.generator import (
            MusicGenerator,  # most cold commands do without
        )

        return MusicGenerator(self.weights, self.registry)

    def styles(self) -> dict[str, tuple[str, ...]]:
        """The style names that each job takes."""
        known = self.registry
        return {"transfer": known.phrase_styles(), "dynamics": known.touch_styles()}

    def transfer(self, clip: Clip, take: Options) -> Clip:
        """The clip rearranged, with the melody as voice 0. At amount 0 it is `clip` itself."""
        if choose_model("transfer", take.model) == "vae":
            return self.generator.reimagine(clip, take)
        return self.registry.transfer(clip, take)

    def make(self, job: str, clip: Clip, take: Options) -> Clip:
        """`job` is one of engine.takes.MAKERS."""
        return getattr(self if job == "transfer" else self.generator, job)(clip, take)

    def dynamics(self, clip: Clip, style: str, amount: float = 1.0, model: str = "auto") -> Ints:
        """A new velocity for each note, in the clip's order."""
        model = choose_model("dynamics", model)
        touch = self.registry.touch(style) if model == "touch" else self._roll_touch(model)
        return touch.velocities(clip, style, amount)
