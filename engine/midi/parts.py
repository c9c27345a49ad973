"""Who plays a file's events: each track's channels, its drums and its MPE zones."""

from bisect import bisect
from dataclasses import replace

import numpy as np

from stylebridge.engine.midi.drum_setup import DrumSetup
from stylebridge.engine.midi.drums import find_drums
from stylebridge.engine.midi.mpe import find_zones, link_expression
from stylebridge.engine.music.clip import Ints, Notes, Track, make_notes
from stylebridge.engine.music.events import (
    BANK,
    DEVICE_NAME,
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
    is_control,
    is_kind,
    is_meta,
    is_strike,
)


def track_names(events: Events) -> dict[int, str]:
    return {track: as_text(body) for _, body, track in reversed(events.metas(TRACK_NAME))}


def track_ports(events: Events) -> dict[int, int]:
    """A port is given by its number, or by the name of its device."""
    devices = events.metas(DEVICE_NAME)
    numbers = {name: n % 128 for n, name in enumerate(dict.fromkeys(d[1] for d in devices))}
    ports = {track: numbers[name] for _, name, track in reversed(devices)}
    return ports | {track: body[0] for _, body, track in reversed(events.metas(PORT)) if body}


def struck_notes(strikes: Table) -> Notes:
    columns = (strikes[name] for name in ("length", "first", "second", "voice"))
    return make_notes(np.rint(strikes["time"]), *columns)


def assign_voices(events: Events) -> tuple[Events, tuple[Track, ...]]:
    """Fills in each event's port and voice, and gives the voices' tracks, drums last."""
    table, names = events.table, track_names(events)
    ports = np.zeros(table["track"][-1] + 1, np.uint8)
    for number, port in track_ports(events).items():
        ports[number] = port
    table["port"] = ports[table["track"]]
    zones = find_zones(table, len(ports))
    managers = zones[table["track"], table["status"] & 15]
    channels = np.where(managers == NONE, table["status"] & 15, managers)
    parts = np.where(table["status"] < SYSEX, table["track"].astype(np.int32) * 16 + channels, NONE)

    strikes = is_strike(table).nonzero()[0]
    strikes = strikes[parts[strikes].argsort(kind="stable")]
    found, firsts = np.unique(parts[strikes], return_index=True)
    notes = np.split(struck_notes(table[strikes]), firsts[1:])[: len(found)]
    setup, playing = DrumSetup(events), set(found.tolist())
    programs = _Settings(table[is_kind(table, PROGRAM)], "first", playing)
    banks = _Settings(table[is_control(table, BANK)], "second", playing)
    tracks, said, hinted = [], [], []
    for part, time in zip(found.tolist(), table["time"][strikes[firsts]].tolist(), strict=True):
        number, channel = divmod(part, 16)
        port = int(ports[number])
        zone = tuple(
            n for n, manager in enumerate(zones[number].tolist()) if manager == channel != n
        )
        program, bank = (each.at(number, port, channel, time) for each in (programs, banks))
        tracks.append(Track(names.get(number, ""), program, False, channel, port, number, zone))
        said.append(setup.says(port, channel, bank))
        hinted.append(setup.hints(bank))
    guessed = find_drums(tracks, notes, hinted)
    drums = [guess if sure is None else sure for sure, guess in zip(said, guessed, strict=True)]

    order = np.lexsort((strikes[firsts], np.array(drums, bool)))
    voices = np.full(len(ports) * 16 + 1, NONE)
    voices[found[order]] = np.arange(len(order))
    table["voice"] = voices[parts]
    ordered = tuple(tracks[part]._replace(drums=drums[part]) for part in order.tolist())
    link_expression(table, ordered)
    return replace(events, kit_channels=setup.kit_channels), ordered


class _Settings:
    """Programs or banks: a part's own, or those that a set-up track sends to its channel."""

    def __init__(self, changes: Table, column: str, playing: set[int]) -> None:
        self._changes: dict[tuple[int | None, int, int], list[tuple[float, int]]] = {}
        rows = in_time_order(changes)[["time", "track", "port", "channel", column]].tolist()
        for time, number, port, channel, value in rows:
            owner = number if number * 16 + channel in playing else None
            self._changes.setdefault((owner, port, channel), []).append((time, value))

    def at(self, number: int, port: int, channel: int, time: float) -> int | None:
        """The one in force, or else the first to come."""
        found = self._changes.get((number, port, channel), self._changes.get((None, port, channel)))
        return found[max(bisect(found, (time, 128)) - 1, 0)][1] if found else None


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
