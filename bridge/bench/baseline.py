"""The paper's VAE at the paper's size in eager torch, to be timed beside the engine.

Its weights are random, which changes no timing, so it is told how many notes to write.
"""

from collections.abc import Callable

import numpy as np

from stylebridge.engine.models.vae.design import PAPER_STYLES, PAPER_TEMPERATURE
from stylebridge.engine.models.vae.network import Vae
from stylebridge.engine.models.vae.samplers import Sampler
from stylebridge.engine.models.vae.stages import eager_codec
from stylebridge.engine.models.vae.tokens import END, to_tokens
from stylebridge.engine.music.clip import Clip, Floats


class _CountingSampler(Sampler):
    left: int

    def write(self, pitch: Floats, dt: Floats, duration: Floats) -> None:
        super().write(pitch[:END], dt, duration)
        self.left -= 1
        self.done = self.left <= 0


def paper_transfer() -> Callable[[Clip, int], object]:
    codec = eager_codec(Vae(list(PAPER_STYLES), "paper", "proposed"))

    def transfer(clip: Clip, notes: int) -> object:
        random, metre = np.random.default_rng(0), clip.metres[0]
        heard = codec.encode([to_tokens(clip.notes)], [metre])
        sampler = _CountingSampler(metre, random, PAPER_TEMPERATURE)
        sampler.left = notes
        codec.decode(heard.drawn(random), codec.category({"bach": 1}), [sampler])
        return sampler.notes()

    return transfer
