"""From a clip to the events of its file. What the clip has not changed stays as it was read."""

from dataclasses import replace
from math import isclose

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi import mpe, timeline
from stylebridge.engine.midi.parts import struck_notes, track_names, track_ports
from stylebridge.engine.music import events as kinds
from stylebridge.engine.music.clip import (
    BEAT,
    MAX_BEATS,
    SLOWEST,
    Clip,
    Ints,
    Notes,
    Track,
    ends,
)
from stylebridge.engine.music.events import (
    NONE,
    Events,
    Table,
    is_kind,
    is_meta,
    is_strike,
    make_events,
)
from stylebridge.engine.music.tracks import placed

_RELEASE_VELOCITY = 64
_LATEST = 2 * MAX_BEATS * BEAT


def file_events(clip: Clip) -> Events:
    """In the file's order and its ticks, with an End of Track for each track."""
    clip = _with_timeline(_with_places(clip))
    events = _with_notes(clip, _with_labels(clip.events, clip.tracks))
    if events.division and (events.table["tick"] != NONE).all() and clip.length == events.length:
        return events
    return _in_order(_on_tracks(events, clip.tracks), clip.length)


def _with_places(clip: Clip) -> Clip:
    count = max(len(clip.tracks), int(clip.notes["voice"].max(initial=-1)) + 1)
    tracks, events = [clip.track(voice) for voice in range(count)], clip.events
    if len(clip.notes) and all(track.number is None for track in tracks):
        # The file that it came from had other tracks, so only the song's own events still apply.
        table = events.table
        table = table[is_meta(table, *kinds.SONG_EVENTS) | (table["tick"] == NONE)]
        table["track"], table["tick"] = 0, NONE
        events = replace(events, table=table)
    return replace(clip, tracks=placed(tracks, events.kit_channels), events=events)


def _with_timeline(clip: Clip) -> Clip:
    if clip.tempo < SLOWEST - 1e-6:
        raise StylebridgeError(
            "bad_value", f"A MIDI file cannot hold a tempo of {clip.tempo:g}. Use 4 or more."
        )
    is_new = not clip.events.division
    if is_new or not isclose(clip.tempo, clip.events.tempo, rel_tol=1e-6):
        clip = clip.with_tempo_map(*clip.tempo_map)
    if is_new or timeline.read_metres(clip.events)[0] != clip.metres:
        return replace(clip, events=timeline.with_metres(clip.events, clip.metres, clip.pickup))
    return clip


def _with_labels(events: Events, tracks: tuple[Track, ...]) -> Events:
    """Each track's name and port and each voice's program, where the events say otherwise."""
    firsts = {track.number or 0: track for track in reversed(tracks)}
    names, ports = track_names(events), track_ports(events)
    renamed = {n: t.name.encode() for n, t in firsts.items() if t.name != names.get(n, "")}
    routed = {n: bytes([t.port]) for n, t in firsts.items() if t.port != ports.get(n, 0)}
    for kind, bodies in ((kinds.TRACK_NAME, renamed), (kinds.PORT, routed)):
        if bodies:
            numbers, table = list(bodies), events.table
            events = events.without(is_meta(table, kind) & np.isin(table["track"], numbers))
            events = events.plus_metas(kind, [0] * len(numbers), list(bodies.values()), numbers)

    changes = events.table[is_kind(events.table, kinds.PROGRAM)]
    known = set(changes[["voice", "first"]].tolist())
    known |= set(changes[changes["voice"] == NONE][["port", "channel", "first"]].tolist())
    missing = {
        voice: track.program
        for voice, track in enumerate(tracks)
        if track.program is not None
        and known.isdisjoint([(voice, track.program), (track.port, track.channel, track.program)])
    }
    if not missing:
        return events
    voices, programs = list(missing), list(missing.values())
    old = is_kind(events.table, kinds.PROGRAM) & np.isin(events.table["voice"], voices)
    new = make_events([0] * len(voices), kinds.PROGRAM, first=programs, voice=voices, channel=NONE)
    return events.without(old).plus(new)


def _with_notes(clip: Clip, events: Events) -> Events:
    notes, table = clip.notes, events.table.copy()
    strikes = is_strike(table).nonzero()[0]
    struck = table[strikes]
    read = struck_notes(struck)
    match = _matches(notes, read)
    found = (match != NONE).nonzero()[0]
    table["second"][strikes[match[found]]] = notes["velocity"][found]
    same = np.zeros(len(notes), bool)
    same[found] = notes[["onset", "length"]][found] == read[["onset", "length"]][match[found]]
    if same.all() and len(notes) == len(read) and (table["tick"] != NONE).all():
        return replace(events, table=table)

    is_key = is_kind(table, kinds.NOTE_ON, kinds.NOTE_OFF)
    releases = table[is_key & ~is_strike(table) & (table["note"] != NONE)]
    numbers, channels = np.full((2, len(notes)), NONE)
    numbers[found], channels[found] = struck["note"][match[found]], struck["channel"][match[found]]
    same &= np.isin(numbers, releases["note"])  # a note that was never released gets a release
    softness = np.full(int(table["note"].max(initial=0)) + 2, _RELEASE_VELOCITY)
    offs = releases[is_kind(releases, kinds.NOTE_OFF)]
    softness[offs["note"]] = offs["second"]

    for voice, track in enumerate(clip.tracks):
        if track.zone and (fresh := (own := notes["voice"] == voice) & (match == NONE)).any():
            channels[own] = mpe.free_channels(notes[own], channels[own], track.zone)
            table = np.append(table, mpe.borrowed_expression(table, notes[fresh], channels[fresh]))
    shifts = np.zeros(len(softness), int)
    shifts[numbers[found]] = notes["onset"][found] - read["onset"][match[found]]
    stays = np.where(
        is_kind(table, kinds.NOTE_ON, kinds.NOTE_OFF),
        np.isin(table["note"], numbers[same]),
        np.isin(table["note"], np.append(numbers, NONE)) & (table["time"] <= _LATEST),
    )
    events = replace(events, table=mpe.moved_expression(table[stays], shifts))

    new = notes[~same]
    shared = {"first": new["pitch"], "voice": new["voice"], "channel": channels[~same]}
    shared["note"] = len(softness) + np.arange(len(new))
    return replace(events, length=NONE).plus(
        make_events(new["onset"], kinds.NOTE_ON, second=new["velocity"], **shared),
        make_events(ends(new), kinds.NOTE_OFF, second=softness[numbers[~same]], **shared),
    )


def _matches(notes: Notes, read: Notes) -> Ints:
    """For each note, the one that was read as it, or NONE.

    If the same keys are struck as often, they were only moved, and match in their order.
    """
    fields = ["length", "onset", "pitch", "voice"]
    orders = [np.lexsort([each[name] for name in fields]) for each in (notes, read)]
    match = np.full(len(notes), NONE)
    if np.array_equal(notes[fields[2:]][orders[0]], read[fields[2:]][orders[1]]):
        match[orders[0]] = orders[1]
    else:
        keys = [
            _unique_keys(each[order]) for each, order in zip((notes, read), orders, strict=True)
        ]
        _, here, there = np.intersect1d(keys[0], keys[1], True, return_indices=True)
        match[orders[0][here]] = orders[1][there]
    return match


def _unique_keys(notes: Notes) -> Ints:
    """Voice, pitch and onset in one number, and which repeat of those a sorted note is."""
    keys = (notes["voice"].astype(np.int64) << 7 | notes["pitch"]) << 25 | notes["onset"]
    return keys << 14 | np.minimum(np.arange(len(keys)) - keys.searchsorted(keys), (1 << 14) - 1)


def _on_tracks(events: Events, tracks: tuple[Track, ...]) -> Events:
    """Each voice's events in its track, and on its channel unless it plays MPE on several."""
    table = events.table[events.table["voice"] < len(tracks)]
    owned = (table["voice"] != NONE) & (table["status"] < kinds.SYSEX)
    places = np.array([(t.number, t.channel, len(t.zone)) for t in tracks], int).reshape(-1, 3)
    number, channel, members = places[table["voice"][owned]].T
    own = table["channel"][owned]
    table["track"][owned] = number
    table["status"][owned] = table["status"][owned] & 0xF0 | np.where(
        (members > 0) & (own != NONE), own, channel
    )
    return replace(events, table=table)


def _in_order(events: Events, length: int) -> Events:
    """As a file of type 1, at a resolution that has room for triplets."""
    own = events.division if events.division > 0 else BEAT
    division = own if own % 12 == 0 and own >= 96 else own * max(BEAT // own, 1)
    table = events.table[~is_meta(events.table, kinds.END_OF_TRACK)]
    table["tick"] = np.rint(table["time"] * division / BEAT)
    ranks = _ranks(table)

    tracks = np.arange(int(table["track"].max(initial=0)) + 1)
    last = np.full(len(tracks), round(length * division / BEAT))
    np.maximum.at(last, table["track"], table["tick"])
    table = table[np.lexsort((ranks, table["tick"]))]
    closing = make_events(last, kinds.META, first=kinds.END_OF_TRACK, tick=last, track=tracks)
    closing["body"] = len(events.bodies)
    table = np.append(table, closing)
    table = table[table["track"].argsort(kind="stable")]
    bodies = [*events.bodies, b""]
    return replace(events, table=table, bodies=bodies, division=division, file_type=1)


def _ranks(table: Table) -> Ints:
    """Within a tick: labels, releases, controllers, strikes, and releases of those."""
    struck = is_strike(table)
    released = is_kind(table, kinds.NOTE_ON, kinds.NOTE_OFF) & ~struck
    onsets = np.zeros(int(table["note"].max(initial=0)) + 1, np.int64)
    onsets[table["note"][struck]] = table["tick"][struck]
    at_once = released & (table["tick"] <= onsets[table["note"]])
    is_label = is_meta(table, kinds.TRACK_NAME, kinds.PORT, kinds.DEVICE_NAME)
    return np.select([is_label, at_once, released, struck], [0, 4, 1, 3], 2)
