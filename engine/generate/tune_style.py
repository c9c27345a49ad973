"""What the VAE is asked for, when it writes a tune in a style or a blend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import CONTENT
from stylebridge.engine.models.vae.samplers import Sampler
from stylebridge.engine.music.clip import BEAT, Floats, Notes
from stylebridge.engine.styles.builtin import STYLES


class _Manner(NamedTuple):
    """A kind of tune that the VAE never met, as measured on `train` tunes of that kind."""

    mixture: dict[str, float]  # the VAE's own styles, in the shares that its encoder hears
    density: float  # the median number of notes to a quarter note
    grid: int = BEAT // 4


# By `Style.harmony`. Sixteenths neither swing nor suit a congregation.
_MANNERS = {
    "hymn": _Manner({"bach": 0.49, "folk": 0.44, "pop": 0.05, "ragtime": 0.02}, 0.83, BEAT // 2),
    "romantic": _Manner({"bach": 0.16, "folk": 0.54, "pop": 0.13, "ragtime": 0.17}, 1.0),
    "quartet": _Manner({"bach": 0.1, "folk": 0.38, "pop": 0.22, "ragtime": 0.3}, 1.19),
    "standards": _Manner(
        {"bach": 0.23, "folk": 0.36, "pop": 0.34, "ragtime": 0.07}, 0.75, BEAT // 2
    ),
}
_DENSITY_COST = 4.0  # for each doubling or halving


@dataclass(frozen=True)
class TuneStyle:
    category: Floats
    grid: int = BEAT // 4  # ticks between the moments at which a note may start
    density: float | None = None

    @classmethod
    def of(cls, codec: Codec, shares: Mapping[str, float]) -> "TuneStyle":
        """`shares` are by style name. A learned style counts as all of the VAE's own equally."""
        borrowed = shares.keys() & STYLES.keys() - set(codec.styles)
        manners = {name: _MANNERS.get(STYLES[name].harmony) for name in borrowed}
        category = np.zeros(len(codec.styles))
        for name, share in shares.items():
            manner = manners.get(name)
            category += share * codec.category(manner.mixture if manner else {name: 1})
        main = manners.get(max(shares, key=shares.__getitem__))
        return cls(category, main.grid, main.density) if main else cls(category)

    def merit(self, tune: Notes, ticks: int) -> float:
        """Of a draft that is this long: the nearer to the style's density, the better."""
        if self.density is None:
            return 0.0
        return -_DENSITY_COST * abs(float(np.log2(len(tune) * BEAT / ticks / self.density)))

    def decode(
        self,
        codec: Codec,
        samplers: Sequence[Sampler],
        keys: ArrayLike,
        random: np.random.Generator,
    ) -> None:
        content = random.standard_normal((len(samplers), CONTENT))
        codec.decode(content, self.category, samplers, noise=1.0, keys=keys)
