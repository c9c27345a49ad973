"""Which figure suits a section: its metre, tempo, tune and chords, and the figure before."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.keyboard.features import DENSITY, OFF_BEATS, SIXTEENTHS, TOP
from stylebridge.engine.models.keyboard.figures import Codebook, Feel
from stylebridge.engine.music.clip import Floats, Ints

_DENSITY_RANGE = 3.0  # times as many notes at density 1 as at 0
_NEAR = 0.15  # in octaves of density: about a tenth more or fewer notes
_LEAST_CHOICE = 8  # figures, so that another seed has another take to give
_SQUEEZE = 7  # semitones by which a figure's top can be brought down to clear the tune


class Section(NamedTuple):
    context: Floats
    beats: int  # in its usual bar
    feel: Feel
    floor: float  # the tune keeps mostly above this pitch


class Choice(NamedTuple):
    codebook: Codebook
    number: int  # of the figure
    density: float  # the notes to a beat that it is to be played with


@dataclass(frozen=True)
class Chooser:
    """A figure's log probability falls with its weighted squared distances, which are trained."""

    context_weights: Floats  # from the section's context to the one that the figure had
    texture_weights: Floats  # from the texture before to the figure's

    def choose(
        self,
        styles: list[tuple[Codebook, float]],
        section: Section,
        before: Floats | None,
        density: float,
        random: np.random.Generator,
    ) -> Choice:
        """`styles` have shares that sum to 1. The density does not depend on `random`."""
        pools = [self._pool(codebook, section) for codebook, _ in styles]
        shares = np.array([share for _, share in styles])
        usual = [
            _usual_density(codebook.textures[pool, DENSITY], scores, float(codebook.spread))
            for (codebook, _), (pool, scores) in zip(styles, pools, strict=True)
        ]
        wanted = shares @ usual + (density - 0.5) * np.log2(_DENSITY_RANGE)

        drawn = min(int(shares.cumsum().searchsorted(random.random())), len(styles) - 1)
        codebook, (pool, scores) = styles[drawn][0], pools[drawn]
        tops = 12 * codebook.textures[pool, TOP]
        low = tops <= max(section.floor + _SQUEEZE, np.sort(tops)[len(tops) // 3])
        pool, scores = pool[low], scores[low]
        distance = np.abs(codebook.textures[pool, DENSITY] - wanted)
        near = distance <= max(_NEAR, np.sort(distance)[:_LEAST_CHOICE][-1])
        pool, scores = pool[near], scores[near]
        textures = codebook.textures[pool]
        if before is not None:
            scores -= (textures - before) ** 2 @ self.texture_weights
        # In a blend, a style plays those of its figures that are most like the others'.
        for (other, share), (theirs, _) in zip(styles, pools, strict=True):
            if other is not codebook:
                typical = other.textures[theirs].mean(0)
                scores -= share * (textures - typical) ** 2 @ self.texture_weights
        index = pool[(scores + random.gumbel(size=len(pool))).argmax()]
        return Choice(codebook, int(index), float(2**wanted))

    def _pool(self, codebook: Codebook, section: Section) -> tuple[Ints, Floats]:
        """The figures that best fit the metre and the feel, and their scores."""
        misfit = _metre_misfit(codebook.figures[:, 0], section.beats)
        misfit += _feel_misfit(codebook, section.feel)
        pool = np.flatnonzero(misfit == misfit.min())
        return pool, -((codebook.contexts[pool] - section.context) ** 2) @ self.context_weights


def _metre_misfit(beats: Ints, wanted: int) -> Ints:
    """0 where a figure fills the bar once or more, or is halved; 5 beats are 3+2, and 7 are 4+3."""
    group = wanted if wanted <= 4 else 3 if wanted % 3 == 0 or wanted == 5 else 4
    fits = (beats == wanted) | (beats == group) | ((group % 2 == 0) & ((beats == 2) | (beats == 4)))
    return np.where(fits, 0, np.where(beats > group, 2, 3))


def _feel_misfit(codebook: Codebook, wanted: Feel) -> Ints:
    """Eighths can be played long and short, but sixteenths cannot."""
    feel = codebook.figures[:, 1]
    if wanted is Feel.STRAIGHT:
        return 2 * (feel != Feel.STRAIGHT)
    fast = codebook.textures[:, SIXTEENTHS] > 0.05
    if wanted is Feel.SHUFFLE:
        return 2 * (fast | (feel == Feel.TRIPLETS))
    return (feel == Feel.STRAIGHT) * ((codebook.textures[:, OFF_BEATS] > 0) + 2 * fast)


def _usual_density(densities: Floats, scores: Floats, spread: float) -> float:
    """The median of the figures' densities by their probabilities, moved away from the plain
    median. By itself it would leave a verse nearly as full as a chorus."""
    order = densities.argsort()
    totals = np.exp(scores - scores.max())[order].cumsum()
    likely = densities[order[totals.searchsorted(totals[-1] / 2)]]
    least, middle, most = densities[order[len(order) * np.array([1, 5, 9]) // 10]]
    return float(min(max(middle + spread * (likely - middle), least), most))
