"""The paper's transfer: a phrase's content, decoded with another style."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.generate.context import find_harmony, find_passages, hear, struck_bars
from stylebridge.engine.generate.parts import Lead
from stylebridge.engine.models.arranger.amount import mix, within
from stylebridge.engine.models.arranger.tracks import assemble
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import PAPER_TEMPERATURE
from stylebridge.engine.models.vae.samplers import TastefulPen
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Metre, time_order
from stylebridge.engine.music.lines import legato, sounding, top_line
from stylebridge.engine.music.metre import beat_lengths, find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.format1.voicings import Setting

_KEEP_KEY = 0.5  # as a share of what a tune is held to


def reimagine(
    codec: Codec,
    finder: MelodyFinder,
    clip: Clip,
    category: Floats,
    setting: Setting,
    take: Options,
) -> Clip:
    """Every note is the decoder's, but for the half bars that an amount below 1 leaves alone."""
    if setting is Setting.VOICES and all(beat_lengths(m)[0] == 3 * BEAT // 2 for m in clip.metres):
        # No chorale is in 6/8, but a dotted beat at half speed is a bar of 3/4.
        slow = replace(_scaled(clip, 2), metres=(Metre(3, 4),))
        chorale = reimagine(codec, finder, slow, category, setting, take)
        return replace(clip, notes=_scaled(chorale, 0.5).notes, voice_names=chorale.voice_names)
    beats = find_beats(clip)
    lead = Lead.find(clip, beats, finder, take.role)
    random = np.random.default_rng(take.seed)
    notes = np.concatenate([lead.line, lead.backing])
    if len(lead.backing):
        notes["pitch"][: len(lead.line)] -= lead.lift
    notes = notes[time_order(notes)]
    passages = [passage for passage in find_passages(clip, beats) if len(passage.of(notes))]
    harmony = find_harmony(clip, beats, lead.line, lead.backing[:0])
    pens = [
        TastefulPen(at.metre, random, PAPER_TEMPERATURE, _KEEP_KEY * harmony.logit_bias(at.ticks))
        for at in passages
    ]
    if passages:
        codec.decode(hear(codec, notes, passages).drawn(random), category, pens)
    written = np.concatenate(
        [notes[:0], *(pen.notes(at.start) for pen, at in zip(pens, passages, strict=True))]
    )
    end = max(clip.length, notes["onset"][-1] + BEAT)
    written = written[(written["onset"] >= 0) & (written["onset"] < end)]
    held = sounding(notes, beats.onset + beats.length // 2).any(1)
    edges = np.append(beats.onset, beats.bar_lines[-1])
    written = within(written, edges, struck_bars(notes, beats) | held)  # silent bars stay so
    if take.amount < 1:
        written = np.concatenate(mix(notes, written, beats, take.amount))
    if not len(written):
        raise StylebridgeError(
            "empty", "This clip is too short to reimagine. Make it a bar or longer."
        )
    written = written[time_order(written)]
    tops, nothing = top_line(written), written[:0]
    return assemble(
        clip, setting, legato(written[tops]), nothing, np.delete(written, tops), nothing
    )


def _scaled(clip: Clip, factor: float) -> Clip:
    notes = clip.notes.copy()
    notes["onset"], notes["length"] = notes["onset"] * factor, np.ceil(notes["length"] * factor)
    length, pickup = round(clip.length * factor), round(clip.pickup * factor)
    return replace(clip, notes=notes, length=length, pickup=pickup)
