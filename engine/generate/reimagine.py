"""The paper's transfer: a phrase's content, decoded with another style."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.generate.context import (
    encode_passages,
    find_harmony,
    find_passages,
    struck_bars,
)
from stylebridge.engine.generate.leading_line import LeadingLine
from stylebridge.engine.models.arranger.amount import mix, within
from stylebridge.engine.models.arranger.tracks import one_key_at_a_time
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.style import Style
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import PAPER_TEMPERATURE
from stylebridge.engine.models.vae.samplers import PhraseSampler
from stylebridge.engine.music.clip import (
    BEAT,
    Clip,
    Floats,
    Ints,
    Metre,
    Notes,
    Track,
    ends,
    time_order,
)
from stylebridge.engine.music.lines import chord_numbers, legato, sounding, top_line
from stylebridge.engine.music.metre import beat_lengths, find_beats
from stylebridge.engine.options import Options

_KEEP_KEY = 0.5  # as a share of what a tune is held to
_LOWEST_TENOR, _LOWEST_ALTO = 53, 61  # of a note that is struck alone


def reimagine(
    codec: Codec, finder: MelodyFinder, clip: Clip, category: Floats, style: Style, options: Options
) -> Clip:
    """Every note is the decoder's, but for the half bars that an amount below 1 leaves alone."""
    lead = LeadingLine.find(clip, find_beats(clip), finder, options)
    notes = np.concatenate([lead.line, lead.backing])
    if len(lead.backing):
        notes["pitch"][: len(lead.played)] -= lead.lift
    source = replace(clip, notes=notes[time_order(notes)])
    is_choir = style.texture == "voices"
    if is_choir and all(beat_lengths(metre)[0] == 3 * BEAT // 2 for metre in clip.metres):
        # No chorale is in 6/8, but a dotted beat at half speed is a bar of 3/4.
        slow = replace(_scaled(source, 2), metres=(Metre(3, 4),))
        written = _scaled(_decoded(codec, slow, category, options), 0.5).notes
    else:
        written = _decoded(codec, source, category, options).notes
    end = max(clip.length, int(clip.notes["onset"].max()) + 1)
    written = written[written["onset"] < end]
    written["length"] = (
        np.minimum(ends(written), max(end, ends(clip.notes).max())) - written["onset"]
    )
    if not len(written):
        raise StylebridgeError(
            "empty", "This clip is too short to reimagine. Make it a bar or longer."
        )
    written = written[time_order(written)]
    written["velocity"] = np.where(
        written["velocity"], written["velocity"], clip.notes["velocity"].mean()
    )
    tops = top_line(written)
    tune, backing = legato(written[tops]), np.delete(written, tops)
    tune["voice"], backing["voice"] = 0, _choir_voices(backing) if is_choir else 1
    notes = one_key_at_a_time(np.concatenate([tune, backing]))
    tracks = tuple(Track(*part) for part in style.parts)
    return replace(clip, notes=notes[time_order(notes)], tracks=tracks)


def _decoded(codec: Codec, clip: Clip, category: Floats, options: Options) -> Clip:
    notes, beats, random = clip.notes, find_beats(clip), np.random.default_rng(options.seed)
    passages = [passage for passage in find_passages(beats) if len(passage.of(notes))]
    harmony = find_harmony(clip, beats, notes, notes[:0])
    samplers = [
        PhraseSampler(at.metre, random, PAPER_TEMPERATURE, _KEEP_KEY * harmony.logit_bias(at.ticks))
        for at in passages
    ]
    if passages:
        codec.decode(encode_passages(codec, notes, passages).drawn(random), category, samplers)
    phrases = (sampler.notes(at.start) for sampler, at in zip(samplers, passages, strict=True))
    written = np.concatenate([notes[:0], *phrases])
    held = sounding(notes, beats.onset + beats.length // 2).any(1)
    edges = np.append(beats.onset, beats.bar_lines[-1])
    # Silent bars stay so.
    written = within(written[written["onset"] >= 0], edges, struck_bars(notes, beats) | held)
    if options.amount < 1:
        written = np.concatenate(mix(notes, written, beats, options.amount))
    return replace(clip, notes=written)


def _choir_voices(notes: Notes) -> Ints:
    """Of each chord the lowest note goes to the bass and the highest to the alto."""
    chord = chord_numbers(notes)
    lowest, highest = np.diff(chord, prepend=-1) != 0, np.diff(chord, append=-1) != 0
    alone = 3 - np.searchsorted([_LOWEST_TENOR, _LOWEST_ALTO], notes["pitch"])
    return np.where(lowest & highest, alone, 2 + lowest - highest)


def _scaled(clip: Clip, factor: float) -> Clip:
    notes = clip.notes.copy()
    notes["onset"], notes["length"] = notes["onset"] * factor, np.ceil(notes["length"] * factor)
    length, pickup = round(clip.length * factor), round(clip.pickup * factor)
    return replace(clip, notes=notes, length=length, pickup=pickup)
