"""The jobs that make music, done in this process. The OSC `Client` does them remotely."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from stylebridge.bridge.osc.protocol import MAX_CLASSES, SHARE_PARTS
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.music.clip import BEAT, Clip, Ints, make_notes
from stylebridge.engine.options import Options, choose_model


class LocalEngine:
    def __init__(self, weights: Path) -> None:
        self._studio = Engine(weights)

    @cached_property
    def live_touch(self) -> LiveTouch:
        return LiveTouch(self._studio.weights)

    def styles(self, job: str) -> tuple[str, ...]:
        return self.live_touch.styles if job == "live" else self._studio.styles()[job]

    def transfer(self, clip: Clip, take: Options) -> Clip:
        return self._studio.transfer(clip, take)

    def make(self, job: str, clip: Clip, take: Options) -> Clip:
        return self._studio.make(job, clip, take)

    def classify(self, clip: Clip) -> dict[str, float]:
        """The likeliest styles, as many and as finely as OSC carries them."""
        shares = list(self._studio.generator.classify(clip).items())[:MAX_CLASSES]
        return {name: round(share * SHARE_PARTS) / SHARE_PARTS for name, share in shares}

    def dynamics(
        self, clip: Clip, style: str, amount: float = 1.0, live: bool = False, model: str = "auto"
    ) -> Ints:
        if not live:
            return self._studio.dynamics(clip, style, amount, model)
        if choose_model("dynamics", model) != "touch":
            raise StylebridgeError(
                "bad_value", f"{model} cannot play live. Leave out the model, or live."
            )
        return self.live_touch.velocities(clip, style, amount)

    def warm(self) -> None:
        """Load the everyday models and run each, so that the first request is as quick as any."""
        clip = Clip(make_notes(np.arange(4) * BEAT, BEAT, [64, 62, 62, 60]), 4 * BEAT)
        self.transfer(clip, Options(self.styles("transfer")[0]))
        for job in ("dynamics", "live"):
            styles = self.styles(job)
            for style in (styles[0], *{"drums"}.intersection(styles)):
                self.dynamics(clip, style, live=job == "live")
        with suppress(StylebridgeError):  # a folder of the user's own weights need not have a VAE
            self.make("vary", clip, Options(""))
