"""Near or far takes on a clip's tune, over the clip's own accompaniment."""

import numpy as np

from stylebridge.engine.generate.context import find_harmony, find_passages, hear
from stylebridge.engine.generate.infill import Idea, retune
from stylebridge.engine.generate.parts import Lead
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.tokens import on_sixteenths
from stylebridge.engine.music.clip import Bools, Clip, Floats, Notes
from stylebridge.engine.music.lines import TOGETHER
from stylebridge.engine.music.metre import DOWNBEAT, MID_BAR, Beats
from stylebridge.engine.options import Options

_HAZE = (0.75, 0.97)  # at amounts 0 and 1
_NOVELTY = 3.0
_SKELETON = 0.3  # how much longer than a weak beat the middle of a bar holds out; a downbeat, twice


def vary(
    codec: Codec,
    clip: Clip,
    beats: Beats,
    lead: Lead,
    take: Options,
    category: Floats | None = None,
) -> Clip:
    """The amount is the share of the tune's beats that are rewritten, the weak ones first.

    The new notes are in the style that the VAE hears in the tune, unless `category` names one.
    """
    random = np.random.default_rng(take.seed)
    passages = find_passages(clip, beats)
    heard = hear(codec, on_sixteenths(lead.line), passages)
    haze = float(np.interp(take.amount, (0, 1), _HAZE))
    rewritten = _chosen(lead.line, beats, take.amount, random)
    category = heard.styles.mean(0) if category is None else category
    idea = Idea(heard.drawn(random, haze), category, haze, take.temperature, _NOVELTY)
    harmony = find_harmony(clip, beats, lead.line, lead.backing)
    return lead.clip(clip, retune(codec, lead.line, rewritten, passages, harmony, idea, random))


def _chosen(line: Notes, beats: Beats, amount: float, random: np.random.Generator) -> Bools:
    """A larger amount takes every beat that a smaller one does, and those that its notes hold."""
    struck = np.unique(beats.at(line["onset"] + TOGETHER))
    stress = beats.stress[struck]
    turn = random.random(len(struck)) + _SKELETON * (2 * (stress == DOWNBEAT) + (stress == MID_BAR))
    ending = len(struck) > 4  # a tune still comes to rest where it did
    turn[-1] += 2 * ending
    chosen = turn.argsort().argsort() < np.ceil(amount * (len(struck) - ending))
    return np.append(False, chosen)[struck.searchsorted(np.arange(len(beats.bar)), "right")]
