"""Who plays a file's events: each track's channels, its drums and its MPE zones."""

import re
from bisect import bisect

import numpy as np

from stylebridge.engine.midi.mpe import find_zones
from stylebridge.engine.music.clip import Ints, Track
from stylebridge.engine.music.events import (
    DEVICE_NAME,
    DRUM_CHANNEL,
    END_OF_TRACK,
    NONE,
    NOTE_OFF,
    NOTE_ON,
    PORT,
    PROGRAM,
    SYSEX,
    TRACK_NAME,
    Events,
    Table,
    as_text,
    in_time_order,
    is_kind,
    is_meta,
    is_strike,
)

# A clip exported from Live is on channel 1 whatever it plays, so only its name says "drums". Every
# word must fit, since "Steel Drums" and "Kick Bass" are pitched.
_DRUM = r"drum(s|kit|rack|set)?|kit|perc(ussion|s)?|kicks?|snares?|(hi)?hats?|claps?|toms|cymbals?"
_BESIDE = (
    r"acoustic|bass(?=[\W\d_]*drum)|beat|closed|core|crash|electronic|fills?|hi|loop|main|midi|"
    r"open|pattern|rack|ride|set|standard|track"
)


def track_names(events: Events) -> dict[int, str]:
    return {track: as_text(body) for _, body, track in reversed(events.metas(TRACK_NAME))}


def track_ports(events: Events) -> dict[int, int]:
    """A port is given by its number, or by the name of its device."""
    devices = events.metas(DEVICE_NAME)
    numbers = {name: n % 128 for n, name in enumerate(dict.fromkeys(d[1] for d in devices))}
    ports = {track: numbers[name] for _, name, track in reversed(devices)}
    return ports | {track: body[0] for _, body, track in reversed(events.metas(PORT)) if body}


def assign_voices(events: Events) -> tuple[Events, tuple[Track, ...]]:
    """Fills in each event's port and voice, and gives the voices' tracks."""
    table, names = events.table, track_names(events)
    ports = np.zeros(table["track"][-1] + 1, np.uint8)
    for number, port in track_ports(events).items():
        ports[number] = port
    table["port"] = ports[table["track"]]
    zones = find_zones(table, len(ports))
    played = table["status"] < SYSEX
    managers = zones[table["track"], table["status"] & 15]
    channels = np.where(managers == NONE, table["status"] & 15, managers)
    parts = np.where(played, table["track"].astype(np.int32) * 16 + channels, NONE)

    strikes = is_strike(table).nonzero()[0]
    firsts = np.unique(parts[strikes], return_index=True)[1]
    programs = _Programs(table, parts)
    tracks = []
    for first in np.sort(firsts).tolist():
        number, channel = divmod(int(parts[strikes[first]]), 16)
        members = [n for n in (zones[number] == channel).nonzero()[0].tolist() if n != channel]
        name = names.get(number, "")
        drums = _names_drums(name) or (channel == DRUM_CHANNEL and not members)
        track = Track(name, None, drums, channel, int(ports[number]), number, tuple(members))
        tracks.append(track._replace(program=programs.at(track, table["time"][strikes[first]])))
    tracks.sort(key=lambda track: track.drums)
    voices = np.full(len(ports) * 16 + 1, NONE)
    voices[[(t.number or 0) * 16 + (t.channel or 0) for t in tracks]] = np.arange(len(tracks))
    table["voice"] = voices[parts]
    return events, tuple(tracks)


class _Programs:
    def __init__(self, table: Table, parts: Ints) -> None:
        changes = in_time_order(table[is_kind(table, PROGRAM)])
        playing = set(np.unique(parts[is_strike(table)]).tolist())
        self._changes: dict[tuple[int | None, ...], list[tuple[float, int]]] = {}
        for time, number, port, channel, program in changes[
            ["time", "track", "port", "channel", "first"]
        ].tolist():
            owner = number if number * 16 + channel in playing else None
            self._changes.setdefault((owner, port, channel), []).append((time, program))

    def at(self, track: Track, time: float) -> int | None:
        """The program in force, or else the first to come."""
        place = (track.port, track.channel)
        changes = self._changes.get((track.number, *place)) or self._changes.get((None, *place))
        return changes[max(bisect(changes, (time, 128)) - 1, 0)][1] if changes else None


def pair_notes(table: Table) -> tuple[Ints, Ints]:
    """The index of each note's strike, and that of the event that ends it.

    Of overlapping notes on one key, the first struck is the first released. On a key that is not
    released often enough, a note ends at the key's next event, or else with its track.
    """
    found = is_kind(table, NOTE_ON, NOTE_OFF).nonzero()[0]
    events = table[found]
    track = events["track"].astype(np.int32)
    key = (track << 4 | events["status"] & 15) << 7 | events["first"]
    order = key.argsort(kind="stable")
    found, key, track, down = found[order], key[order], track[order], is_strike(events)[order]
    first = np.diff(key, prepend=-1) != 0
    last, group = np.roll(first, -1), first.cumsum() - 1

    # How many notes each key holds after each of its events. A release of none does not count.
    # The drop between keys makes one running minimum serve them all.
    step = np.where(down, 1, -1)
    count = (step - first * 2 * len(step)).cumsum()
    held = count - np.minimum.accumulate(np.minimum(count, count - step))
    ends_one = ~down & ~first & (np.roll(held, 1) > 0)
    balanced = (held[last] == 0)[group]

    releases = np.where(last, is_meta(table, END_OF_TRACK).nonzero()[0][track], np.roll(found, -1))
    releases[down & balanced] = found[ends_one & balanced]
    as_written = found[down].argsort()
    return found[down][as_written], releases[down][as_written]


def _names_drums(name: str) -> bool:
    words = re.sub(rf"(?<![^\W\d_])({_BESIDE})(?![^\W\d_])", " ", name[:200].lower())
    found = re.findall(r"[^\W\d_]+", words)
    return bool(found) and all(re.fullmatch(_DRUM, word) for word in found)
