"""Near or far takes on a clip's tune, over the clip's own accompaniment."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.generate.context import encode_passages, find_harmony, find_passages
from stylebridge.engine.generate.infill import Latent, infill
from stylebridge.engine.generate.leading_line import LeadingLine, with_tune_first
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.tokens import on_sixteenths
from stylebridge.engine.music.clip import Bools, Clip, Floats, Notes, time_order
from stylebridge.engine.music.key_finding import main_key
from stylebridge.engine.music.lines import TOGETHER
from stylebridge.engine.music.metre import DOWNBEAT, MID_BAR, Beats, find_beats
from stylebridge.engine.options import Options

_NOISE = (0.75, 0.97)  # at amounts 0 and 1
_NOVELTY = 3.0
_SKELETON = 0.3  # how much longer than a weak beat the middle of a bar holds out; a downbeat, twice


def vary(
    codec: Codec, finder: MelodyFinder, clip: Clip, options: Options, category: Floats | None = None
) -> Clip:
    """The amount is the share of the tune's beats that are rewritten, the weak ones first.

    The new notes are in the style that the VAE hears in the tune, unless `category` names one.
    """
    random, beats = np.random.default_rng(options.seed), find_beats(clip)
    lead, passages = LeadingLine.find(clip, beats, finder, options), find_passages(beats)
    line = lead.line
    encoding = encode_passages(codec, on_sixteenths(line), passages)
    noise = float(np.interp(options.amount, (0, 1), _NOISE))
    rewritten = _chosen(line, beats, options.amount, random)
    category = encoding.styles.mean(0) if category is None else category
    latent = Latent(encoding.drawn(random, noise), category, noise, options.temperature, _NOVELTY)
    harmony = find_harmony(clip, beats, lead.played, lead.backing)
    line, others = lead.put_back(infill(codec, line, rewritten, passages, harmony, latent, random))
    clip = replace(clip, remarks=(f"Tune: {lead.description}.", f"Key: {main_key(harmony.keys)}."))
    if not options.same_tracks:
        return with_tune_first(clip, line, others)
    notes = np.concatenate([line, others])
    return replace(clip, notes=notes[time_order(notes)])


def _chosen(line: Notes, beats: Beats, amount: float, random: np.random.Generator) -> Bools:
    """A larger amount takes every beat that a smaller one does, and those that its notes hold."""
    struck = np.unique(beats.at(line["onset"] + TOGETHER))
    stress = beats.stress[struck]
    turn = random.random(len(struck)) + _SKELETON * (2 * (stress == DOWNBEAT) + (stress == MID_BAR))
    ending = len(struck) > 4  # a tune still comes to rest where it did
    turn[-1] += 2 * ending
    chosen = turn.argsort().argsort() < np.ceil(amount * (len(struck) - ending))
    return np.append(False, chosen)[struck.searchsorted(np.arange(len(beats.bar)), "right")]
