"""What the VAE is asked for, when it writes a tune in a style or a blend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import CONTENT
from stylebridge.engine.models.vae.samplers import Sampler
from stylebridge.engine.music.clip import BEAT, Floats
from stylebridge.engine.styles.builtin import STYLES

# The VAE's own styles, in the shares in which its encoder hears them in these manners' tunes.
_MIXTURES = {
    "hymn": {"bach": 0.75, "folk": 0.25},
}
_IN_EIGHTHS = ("hymn", "standards")  # sixteenths neither swing nor suit a congregation


@dataclass(frozen=True)
class TuneStyle:
    category: Floats
    grid: int  # ticks between the moments at which a note may start

    @classmethod
    def of(cls, codec: Codec, shares: Mapping[str, float]) -> "TuneStyle":
        """`shares` are by style name. A learned style counts as all of the VAE's own equally."""
        manners = {name: STYLES[name].harmony if name in STYLES else name for name in shares}
        category = sum(
            share
            * codec.category(
                {name: 1} if name in codec.styles else _MIXTURES.get(manners[name], {name: 1})
            )
            for name, share in shares.items()
        )
        in_eighths = manners[max(shares, key=shares.__getitem__)] in _IN_EIGHTHS
        return cls(np.asarray(category), BEAT // 2 if in_eighths else BEAT // 4)

    def decode(
        self,
        codec: Codec,
        samplers: Sequence[Sampler],
        keys: ArrayLike,
        random: np.random.Generator,
    ) -> None:
        content = random.standard_normal((len(samplers), CONTENT))
        codec.decode(content, self.category, samplers, noise=1.0, keys=keys)
