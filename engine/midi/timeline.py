"""When a file's events happen, in the clip's ticks, and its tempo and metres."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, MAX_BARS, Floats, Metre
from stylebridge.engine.music.events import END_OF_TRACK, TIME_SIGNATURE, Events, is_meta


def event_times(events: Events) -> Floats:
    table = events.table
    ticks = table["tick"].astype(float)
    if events.file_type == 2:  # its tracks are patterns, played one after another
        lengths = ticks[is_meta(table, END_OF_TRACK)]
        ticks += (lengths.cumsum() - lengths)[table["track"]]
    if events.division > 0:
        return ticks * BEAT / events.division
    frames = -(events.division >> 8)
    ticks *= 1e6 / ((29.97 if frames == 29 else frames) * (events.division & 255))
    # Timed in seconds, so the beats are where its tempos would put them.
    in_microseconds = table.copy()
    in_microseconds["time"] = ticks
    starts, tempos = replace(events, table=in_microseconds).tempos()
    beats = np.append(0, (np.diff(starts) / tempos[:-1]).cumsum())
    which = starts.searchsorted(ticks, "right") - 1
    return (beats[which] + (ticks - starts[which]) / tempos[which]) * BEAT


def main_tempo(events: Events) -> float:
    """The median tempo, weighted by beats."""
    starts, tempos = events.tempos()
    ranked = tempos.argsort(kind="stable")
    spans = np.diff(np.minimum(starts, events.length), append=events.length)[ranked].cumsum()
    return float(np.clip(60e6 / tempos[ranked[spans.searchsorted(spans[-1] / 2)]], 1, 2000))


def read_metres(events: Events) -> tuple[tuple[Metre, ...], int]:
    """The metres and the pickup. Impossible time signatures, such as 0/4, are passed over."""
    found = {0: Metre()}
    for time, body, _ in events.metas(TIME_SIGNATURE):
        if len(body) >= 2 and body[0] and body[1] <= 6 and (onset := round(time)) <= events.length:
            found[onset] = Metre(body[0], 1 << body[1], onset)
            if len(found) > MAX_BARS:
                raise StylebridgeError("too_large", f"It has over {MAX_BARS:,} bars. Split it.")
    first, *later = found.values()
    # Notation programs write a pickup as one short bar, with a time signature of its own or not.
    is_short = later and later[0].onset <= min(first.bar_ticks, later[0].bar_ticks - 1)
    if is_short and (len(later) == 1 or later[1].onset - later[0].onset > later[0].bar_ticks):
        return (later[0]._replace(onset=0), *later[1:]), later[0].onset
    return (first, *later), 0


def with_metres(events: Events, metres: tuple[Metre, ...], pickup: int) -> Events:
    """These time signatures in place of the file's. A pickup becomes a short first bar."""
    if pickup := pickup % metres[0].bar_ticks:
        unit = next((d for d in (4, 8, 16, 32, 64) if pickup * d % (4 * BEAT) == 0), None)
        short = Metre(pickup * unit // (4 * BEAT), unit) if unit else metres[0]
        first = short if short.numerator <= 255 else metres[0]
        metres = (first, metres[0]._replace(onset=pickup), *metres[1:])
    bodies = [bytes([m.numerator, m.denominator.bit_length() - 1, 24, 8]) for m in metres]
    events = events.without(is_meta(events.table, TIME_SIGNATURE))
    return events.plus_metas(TIME_SIGNATURE, [metre.onset for metre in metres], bodies)
