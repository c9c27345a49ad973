"""The sustain pedal: when it is down, and what that does to the notes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.engine.music.clip import Clip, Ints, Notes, Track, ends
from stylebridge.engine.music.events import (
    RESET_CONTROLLERS,
    SUSTAIN,
    Table,
    in_time_order,
    is_control,
)

_HAND = re.compile(r"\b(left|right|[lr]h?|h|hand|upper|lower|up|down|piano)\b|[\W\d_]")


def pedal_spans(clip: Clip, voice: int = 0) -> Ints:
    """[press, 2] the ticks at which a voice's pedal goes down and comes up."""
    return next(_spans(clip, _pedal_events(clip), [voice]))


def sustained(clip: Clip) -> Notes:
    """The notes in their order, each held until its pedal comes up or its key is struck again."""
    notes, events = clip.notes.copy(), _pedal_events(clip)
    if not events["second"].any():
        return notes
    order = np.lexsort((notes["onset"], notes["pitch"], notes["voice"]))
    voices, firsts = np.unique(notes["voice"][order], return_index=True)
    pedals = _spans(clip, events, voices.tolist())
    for voice, own, spans in zip(voices, np.split(order, firsts[1:]), pedals, strict=False):
        if clip.track(voice).drums or not len(spans):
            continue
        played = notes[own]
        release = ends(played)
        # A key let go just as the pedal goes down is not caught.
        press = spans[:, 0].searchsorted(release, "left") - 1
        held = np.where(press >= 0, spans[press, 1], 0)
        again = np.diff(played["pitch"]) == 0
        held[:-1] = np.where(again, np.minimum(held[:-1], played["onset"][1:]), held[:-1])
        notes["length"][own] = np.maximum(release, held) - played["onset"]
    return notes


def with_pedal(clip: Clip, spans: ArrayLike, voices: Iterable[int] | None = None) -> Clip:
    """These presses in place of the voices' own. By default, of every voice that has notes."""
    chosen = np.unique(clip.notes["voice"]).tolist() if voices is None else list(voices)
    table, ticks = clip.events.table, np.ravel(spans)
    pedals = is_control(table, SUSTAIN).nonzero()[0]
    old = np.zeros(len(table), bool)
    for found in clip.events_by_voice(table[pedals], chosen):
        old[pedals[found]] = True
    values = np.resize([127, 0], len(ticks))
    rows = np.broadcast_arrays(ticks, np.array(chosen, int)[:, None], SUSTAIN, values)
    return replace(clip, events=clip.events.without(old)).with_controllers(np.stack(rows, -1))


def _pedal_events(clip: Clip) -> Table:
    table = clip.events.table
    found = in_time_order(table[is_control(table, SUSTAIN, RESET_CONTROLLERS)])
    found["second"] = (found["first"] == SUSTAIN) & (found["second"] >= 64)
    return found


def _spans(clip: Clip, events: Table, voices: list[int]) -> Iterator[Ints]:
    """A piano's hands may be in two tracks on one channel, and its pedal in only one of them."""
    hands = defaultdict(list)
    for voice, track in enumerate(clip.tracks):
        hands[_instrument(track)].append(voice)
    pairs = [
        pair for (_, channel, _), pair in hands.items() if len(pair) == 2 and channel is not None
    ]
    other_hand = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
    borrowed = clip.events_by_voice(events, [other_hand.get(voice, voice) for voice in voices])
    for rows, others in zip(clip.events_by_voice(events, voices), borrowed, strict=True):
        own = events[rows if events["second"][rows].any() else others]
        ticks = np.rint(own["time"][np.diff(own["second"], prepend=0) != 0]).astype(int)
        if len(ticks) % 2:  # never lifted
            ticks = np.append(ticks, max(clip.length, ticks[-1]))
        yield ticks.reshape(-1, 2)


def _instrument(track: Track) -> tuple[int, int | None, str]:
    return track.port, track.channel, _HAND.sub("", track.name[:100].lower())
