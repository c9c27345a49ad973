"""Has the VAE rewrite some beats of a line, and joins them to the beats that stay."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.generate.context import Harmony, Passage
from stylebridge.engine.generate.swing import Swing
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.samplers import DRAWN, TuneSampler
from stylebridge.engine.models.vae.tokens import END, LONGEST, LOWEST, STEP, on_sixteenths
from stylebridge.engine.music.clip import Bools, Floats, Ints, Notes, ends, time_order
from stylebridge.engine.music.lines import TOGETHER, highest, legato, sounding

_REACH = 3  # semitones by which the new line may pass the old one's compass
_NARROWEST = 10
_AT_AN_ENTRY = 10  # how much more novelty counts on the first note of a stretch


@dataclass(frozen=True)
class Latent:
    """What the decoder is asked for, with a row for each passage."""

    content: Floats
    category: Floats
    noise: float
    temperature: float
    novelty: float = 0.0  # the cost of playing what the old line plays


def infill(
    codec: Codec,
    line: Notes,
    rewritten: Bools,
    passages: list[Passage],
    harmony: Harmony,
    latent: Latent,
    random: np.random.Generator,
) -> Notes:
    """`rewritten` marks beats. The line's rests stay, and new notes are as loud as the old."""
    beats = harmony.beats
    goes = rewritten[beats.at(line["onset"] + TOGETHER)]
    breathes = np.append(line["onset"][1:] - ends(line)[:-1] > 2 * TOGETHER, True)
    # A new stretch starts when the old one did, so that it leaves no hole.
    enters = goes & np.append(True, (~goes | breathes)[:-1])
    marked = line.copy()
    marked["voice"] = enters
    grid, fixed = on_sixteenths(line), on_sixteenths(marked[enters | ~goes])
    swing = Swing(line, beats)
    samplers = []
    for passage in passages:
        ticks, old, anchors = passage.ticks, passage.of(grid), passage.of(fixed)
        was = highest(sounding(old, ticks - passage.start))
        room = rewritten[beats.at(ticks)] & (was >= 0) & swing.allows(ticks)
        in_eighths = not (old["onset"] % (4 * STEP)).any()  # such a tune gets no sixteenths
        room &= np.arange(len(ticks)) % (4 if in_eighths else 2) == 0
        steps, entries = anchors["onset"] // STEP, anchors["voice"] > 0
        cost = latent.novelty * (was[:, None] % 12 == np.arange(12))
        cost[steps[entries]] *= _AT_AN_ENTRY
        pitches = np.where(entries, DRAWN, (anchors["pitch"] - LOWEST).clip(0, END - 1))
        rows = np.column_stack([steps, pitches, (anchors["length"] // STEP).clip(1, LONGEST)])
        logit_bias, compass = harmony.logit_bias(ticks) - cost, _compass(old["pitch"])
        samplers.append(
            TuneSampler(passage.metre, random, latent.temperature, logit_bias, room, compass, rows)
        )
    keys = [harmony.key_of(passage) for passage in passages]
    codec.decode(latent.content, latent.category, samplers, latent.noise, keys)
    new = np.concatenate(
        [sampler.notes(at.start) for sampler, at in zip(samplers, passages, strict=True)]
    )
    new["onset"] = swing.played(np.maximum(new["onset"], 0))

    old = np.maximum(line["onset"].searchsorted(new["onset"] + STEP, "right") - 1, 0)
    new["velocity"], new["voice"] = line["velocity"][old], line["voice"][old]
    # A new note rings until the next one, or until the old line drew breath.
    breaths = ends(line)[breathes][np.cumsum(breathes)[old] - breathes[old]]
    new["length"] = np.maximum(breaths - new["onset"], STEP)
    notes = np.concatenate([line[~goes], new])
    notes = legato(notes[time_order(notes)])
    return notes[notes["length"] > 0] if len(notes) else line.copy()


def _compass(pitches: Ints) -> tuple[int, int]:
    if not len(pitches):
        return 0, 127
    reach = max(_REACH, (_NARROWEST - np.ptp(pitches)) // 2)
    return pitches.min() - reach // 2, pitches.max() + reach
