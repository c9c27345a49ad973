"""MPE: one player whose notes each have a channel, and so their own bend and pressure."""

from collections.abc import Sequence

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Ints, Notes, Track, ends
from stylebridge.engine.music.events import (
    BEND,
    CONTROL,
    NONE,
    PRESSURE,
    SYSEX,
    TIMBRE,
    Table,
    is_control,
    is_kind,
    is_strike,
    make_events,
)

_DATA_ENTRY, _RPN_LOW, _RPN_HIGH = 6, 100, 101
_PREPARED = BEAT // 8  # how long before its strike a note's expression may be set
_CENTRE = 64


def find_zones(events: Table, tracks: int) -> Ints:
    """By track and channel, the manager channel of its MPE zone, or NONE."""
    zones = np.full((tracks, 16), NONE, np.int8)
    zones[_plays_mpe(events, tracks)] = 0
    for manager in (0, 15):
        # The MPE Configuration Message: registered parameter 6, set to the number of members.
        controls = events[events["status"] == CONTROL | manager]
        said = controls["first"].astype(np.int32) << 7 | controls["second"]
        chosen = np.sort([np.roll(said, 1), np.roll(said, 2)], axis=0).T
        asked = (chosen == (_RPN_LOW << 7 | 6, _RPN_HIGH << 7)).all(1)
        sizes = controls[asked & (controls["first"] == _DATA_ENTRY) & (controls["second"] > 0)]
        entry, channel = (abs(np.arange(16) - manager) <= sizes["second"][:, None]).nonzero()
        zones[sizes["track"][entry], channel] = manager
    return zones


def _plays_mpe(events: Table, tracks: int) -> Bools:
    """A recording seldom has the configuration message. It shows in each note having a channel to
    itself, on which its bend, pressure or timbre is set just before it starts."""
    played = events[events["status"] < SYSEX]
    part = played["track"].astype(np.int32) << 4 | played["status"] & 15
    struck = is_strike(played)
    channels = np.bincount(np.unique(part[struck]) >> 4, minlength=tracks)
    if channels.max() < 3:
        return np.zeros(tracks, bool)
    played = played[part.argsort(kind="stable")]
    shapes, struck = _is_expression(played), is_strike(played)
    prepared = np.bincount(played["track"][struck & np.roll(shapes, 1)], minlength=tracks)
    return (channels >= 3) & (prepared > 0.9 * np.bincount(played["track"][struck], None, tracks))


def _is_expression(table: Table) -> Bools:
    return is_kind(table, BEND, PRESSURE) | is_control(table, TIMBRE)


def link_expression(table: Table, tracks: Sequence[Track]) -> None:
    """Gives each bend, pressure and timbre on a member channel the number of its note."""
    if not any(track.zone for track in tracks):
        return
    members = [16 * voice + channel for voice, t in enumerate(tracks) for channel in t.zone]
    lanes = 16 * table["voice"].astype(np.int64) + table["channel"]
    inside = np.isin(lanes, members) & (_is_expression(table) | is_strike(table))
    rows = inside.nonzero()[0][lanes[inside].argsort(kind="stable")]
    events, lanes = table[rows], lanes[rows]
    strikes = is_strike(events).nonzero()[0]
    after = strikes.searchsorted(np.arange(len(events)), "right")
    last, coming = strikes.take(after - 1, mode="clip"), strikes.take(after, mode="clip")
    has_last = (after > 0) & (lanes[last] == lanes)
    has_coming = (after < len(strikes)) & (lanes[coming] == lanes)
    time = events["time"]
    is_over = time >= time[last] + events["length"][last] - 1
    prepares = has_coming & (~has_last | (is_over & (time[coming] - time <= _PREPARED)))
    owner = np.where(prepares, events["note"][coming], events["note"][last])
    shaping = ~is_strike(events) & (prepares | has_last)
    table["note"][rows[shaping]] = owner[shaping]


def moved_expression(table: Table, shifts: Ints) -> Table:
    """Each note's expression, moved by as many ticks as `shifts` has at the note's number."""
    shift = np.where(_is_expression(table) & (table["note"] != NONE), shifts[table["note"]], 0)
    table = table.copy()
    table["time"] = np.maximum(table["time"] + shift, 0)
    table["tick"][shift != 0] = NONE
    return table


def free_channels(notes: Notes, channels: Ints, zone: Sequence[int]) -> Ints:
    """One player's channels, with a member that is free for each note that has NONE."""
    channels, released = channels.copy(), dict.fromkeys(zone, -1)
    order = notes["onset"].argsort(kind="stable")
    booked = {c: notes["onset"][order][channels[order] == c].tolist()[::-1] for c in zone}
    for note, onset, end in zip(
        order.tolist(), notes["onset"][order].tolist(), ends(notes)[order].tolist(), strict=True
    ):
        channel = int(channels[note])
        if channel == NONE:
            busy = {
                c: released[c] > onset or bool(booked[c] and booked[c][-1] < end + _PREPARED)
                for c in zone
            }
            channel = channels[note] = min((busy[c], released[c], c) for c in zone)[-1]
        elif channel in booked:
            booked[channel].pop()
        released[channel] = end
    return channels


def borrowed_expression(table: Table, notes: Notes, channels: Ints) -> Table:
    """For one player's new notes: no bend, and the pressure and timbre of the note played then."""
    voice = int(notes["voice"][0])
    own = table[(table["voice"] == voice) & (table["note"] != NONE)]
    strikes = np.sort(own[is_strike(own)], order="time")
    touches = own[_is_expression(own) & ~is_kind(own, BEND)]
    touches = touches[touches["note"].argsort(kind="stable")]
    tables = [make_events(notes["onset"], BEND, second=_CENTRE, voice=voice, channel=channels)]
    if len(strikes):
        models = strikes.take(
            strikes["time"].searchsorted(notes["onset"] + _PREPARED) - 1, mode="clip"
        )
        firsts, afters = (
            touches["note"].searchsorted(models["note"], side) for side in ("left", "right")
        )
        for note, channel, model, first, after in zip(
            notes, channels, models, firsts, afters, strict=True
        ):
            copy = touches[first:after]
            copy = copy[copy["time"] - model["time"] < note["length"]]
            copy["time"] = np.maximum(copy["time"] - model["time"], 0) + note["onset"]
            copy["tick"], copy["note"], copy["channel"] = NONE, NONE, channel
            tables.append(copy)
    return np.concatenate(tables)
