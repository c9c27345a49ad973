"""One step on the way from one clip to another."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.generate.context import (
    encode_passages,
    find_harmony,
    find_passages,
    struck_bars,
)
from stylebridge.engine.generate.infill import Latent, infill
from stylebridge.engine.generate.leading_line import LeadingLine, with_tune_first
from stylebridge.engine.models.arranger.amount import within
from stylebridge.engine.models.arranger.tracks import one_key_at_a_time
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.tokens import BARS, on_sixteenths
from stylebridge.engine.music.clip import (
    BEAT,
    MAX_NOTES,
    Bools,
    Clip,
    Ints,
    Notes,
    check_size,
    ends,
    repeated,
    time_order,
)
from stylebridge.engine.music.events import Events
from stylebridge.engine.music.lines import legato
from stylebridge.engine.music.metre import MID_BAR, find_beats
from stylebridge.engine.music.pedal import sustained
from stylebridge.engine.music.register import folded
from stylebridge.engine.options import Options

_FADE = 1.6  # each clip keeps its weight to this power; half way, that leaves the VAE a third
_NOISE, _NOVELTY, _BETWEEN = 0.7, 0.8, (0.35, 0.65)


def morph(codec: Codec, finder: MelodyFinder, source: Clip, target: Clip, options: Options) -> Clip:
    """The target takes over from the end of the shorter clip backwards, so two keys seldom meet.

    Ahead of it goes a stretch of tune that is decoded from between the two clips' latents.
    """
    source, target, shorter = _side_by_side(*map(_without_pedal, (source, target)))
    beats = find_beats(source)
    one, other = (LeadingLine.find(clip, beats, finder, options) for clip in (source, target))
    sweep = min(max(shorter, BARS * source.metres[0].bar_ticks), source.length)
    plays, other_plays = (struck_bars(clip.notes, beats) for clip in (source, target))
    place = (beats.onset + beats.length / 2).clip(0, source.length - 0.5) % sweep
    # Bars in which both clips rest take up none of the way, so that no step is spent on them.
    heard = np.sort(place[plays | other_plays])
    from_end = 1 - (heard.searchsorted(place) + heard.searchsorted(place, "right")) / 2 / len(heard)
    targets, sources = options.amount**_FADE, (1 - options.amount) ** _FADE
    progress = (1 - sources - from_end) / max(1 - sources - targets, 1e-9)
    between = (progress > 0) & (progress < 1)
    half_bar = np.maximum.accumulate(np.arange(len(progress)) * (beats.stress <= MID_BAR))
    nearer = np.where(plays == other_plays, progress[half_bar] > 0.4, other_plays)
    taken = (progress >= 1) | between & nearer
    edges = np.append(
        beats.onset, max(beats.bar_lines[-1], *(ends(c.notes).max() for c in (source, target)))
    )

    line = legato(_spliced(one.line, other.line, edges, taken))
    if not len(line):  # each clip is silent where it has its turn
        lead = one if options.amount < 0.5 else other
        return _arranged(source, lead.played, np.concatenate([lead.doublings, lead.others]))
    backing = _spliced(one.backing, other.backing, edges, taken)
    passages, random = find_passages(beats), np.random.default_rng(options.seed)
    start, goal = (
        encode_passages(codec, on_sixteenths(lead.line), passages) for lead in (one, other)
    )
    # At its ends the latent would only copy a clip, which the notes around the stretch do better.
    way = np.interp(options.amount, (0, 1), _BETWEEN)
    content = start.content + way * (goal.content - start.content)
    category = start.styles + way * (goal.styles - start.styles)
    latent = Latent(content, category, _NOISE, options.temperature, _NOVELTY)
    harmony = find_harmony(source, beats, line, backing)
    line = infill(codec, line, between, passages, harmony, latent, random)
    line["pitch"] -= np.where(taken[beats.at(line["onset"] + BEAT // 10)], other.lift, one.lift)
    octaves = within(_spliced(one.doublings, other.doublings, edges, taken), edges, ~between)
    line["pitch"] = folded(line["pitch"], 0, 127)
    source = replace(source, remarks=(f"Tunes: {one.description}, then {other.description}.",))
    return _arranged(source, line, np.concatenate([backing, octaves]))


def _without_pedal(clip: Clip) -> Clip:
    """Notes are moved and repeated, so they take what the pedal did with them."""
    return replace(clip, notes=sustained(clip), events=Events())


def _arranged(source: Clip, line: Notes, others: Notes) -> Clip:
    clip = with_tune_first(source, line, others)
    notes = one_key_at_a_time(clip.notes)
    return replace(clip, notes=notes[time_order(notes)])


def _spliced(one: Notes, other: Notes, edges: Ints, taken: Bools) -> Notes:
    notes = np.concatenate([within(one, edges, ~taken), within(other, edges, taken)])
    return notes[time_order(notes)]


def _side_by_side(source: Clip, target: Clip) -> tuple[Clip, Clip, int]:
    """Both in the source's metre and as long as the longer, and the length that is repeated."""
    bar, other_bar = source.metres[0].bar_ticks, target.metres[0].bar_ticks
    notes = target.notes.copy()
    ticks = np.stack([notes["onset"], ends(notes)]) - target.pickup % other_bar
    if bar != other_bar:
        grid = min(BEAT // 4, bar)
        ticks = np.rint(ticks / other_bar * bar / grid) * grid
    ticks += source.pickup % bar
    bars = -(-(_extent(target) - target.pickup % other_bar) // other_bar)
    length = max(bars, 1) * bar + source.pickup % bar
    check_size(len(notes), length)
    # An upbeat for which the source has no room comes at the end, as in a loop.
    notes["onset"] = ticks[0] % length
    notes["length"] = np.minimum(np.maximum(ticks[1] - ticks[0], BEAT // 8), length)
    source = replace(source, length=_extent(source))
    target = replace(source, notes=notes, length=length, tracks=target.tracks)
    longer = max(source.length, length if length - source.length >= bar else 0)
    shorter = -(-min(source.length, length) // bar) * bar
    return _repeated(source, longer), _repeated(target, longer), shorter


def _extent(clip: Clip) -> int:
    return max(clip.length, int(clip.notes["onset"].max()) + 1)


def _repeated(clip: Clip, length: int) -> Clip:
    bar = clip.metres[0].bar_ticks
    period = -(-clip.length // bar) * bar
    rounds = -(-length // period)
    if rounds * len(clip.notes) > MAX_NOTES:
        raise StylebridgeError(
            "too_large",
            f"Repeated to the other's length, the shorter clip would have over {MAX_NOTES:,} "
            "notes. Shorten the longer one.",
        )
    check_size(len(clip.notes), length)
    notes = repeated(clip.notes, rounds, period)
    return replace(
        clip, notes=notes[notes["onset"] < max(length, notes["onset"].min() + 1)], length=length
    )
