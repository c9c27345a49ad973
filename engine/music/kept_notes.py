"""Finds the notes that an arrangement kept, and gives them their part's program and pedal.

They are found by comparing notes, so an arrangement that came over OSC is treated like any other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music import events as kinds
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Ints, Notes, Track, ends
from stylebridge.engine.music.events import (
    NONE,
    Table,
    in_time_order,
    is_control,
    is_kind,
    make_events,
)
from stylebridge.engine.music.pedal import pedal_spans

_TUNE_TRACKS = ("Melody", "Soprano", "")
_FIRST_VIOLIN = "Violin 1"  # a quartet's tune is a violin's, whoever played it
# One line is one instrument: it does not change its sound from bar to bar.
_LINES = ("Alto", "Tenor", "Bass", "Violin 2", "Viola", "Cello")
_SWUNG = BEAT // 5  # how far swing moves a note of the tune
_MOST_CANDIDATES, _MOST_SOLOISTS, _SHORTEST_SOLO = 32, 8, 6
_MOSTLY, _ALL = 0.7, 0.95
_NEARBY, _NO_CHANCE = 4 * BEAT, 0.3  # the share of a track's notes nearby that must match too
_SOUND = (kinds.BANK, kinds.BANK_FINE)
_PARAMETERS = (6, 38, 98, 99, 100, 101)  # they set the range of bends
_MODULATION, _BEND_CENTRE, _REPLAYED = 1, 64, 24


@dataclass(frozen=True)
class Sounds:
    """An arrangement with a voice more, in the same track, for kept notes of another instrument."""

    notes: Notes
    tracks: list[Track]
    events: Table


def keep_sounds(source: Clip, notes: Notes, tracks: Sequence[Track], spare_channels: int) -> Sounds:
    """`source` has the notes that the arrangement was made from."""
    notes, tracks, tables = notes.copy(), list(tracks), [make_events([], 0)]
    played = source.events.table
    played = in_time_order(played[is_kind(played, kinds.CONTROL, kinds.PROGRAM, kinds.BEND)])
    if not len(played) or not len(source.notes):
        return Sounds(notes, tracks, tables[0])
    origins, most = np.full(len(notes), NONE), len(tracks) + spare_channels
    for voice, track in enumerate(tracks.copy()):
        own = (notes["voice"] == voice).nonzero()[0]
        own = own[notes["onset"][own].argsort(kind="stable")]
        if not voice and track.name in _TUNE_TRACKS:
            origins[own] = _soloists(source.notes, notes[own])
            if (origins[own] != NONE).any():
                tables += _tune_events(source, played, notes[own], origins[own], track)
                tracks[0] = _playing_as(track, source.track(origins[own[0]]))
                continue
        # A track that the source has too, as an earlier result does, is the same player's.
        namesakes = [n for n, each in enumerate(source.tracks) if each.name == track.name != ""]
        theirs = source.notes[np.isin(source.notes["voice"], namesakes)]
        if track.name == _FIRST_VIOLIN and not len(theirs):
            continue
        origins[own] = _accompanists(theirs if len(theirs) else source.notes, notes[own])
        for rank, origin in enumerate(_by_frequency(origins[own])):
            kept, player = own[origins[own] == origin], source.track(origin)
            is_line = track.name in _LINES
            if not rank and (len(theirs) or len(kept) >= (0.5 if is_line else _ALL) * len(own)):
                tracks[voice], target = _playing_as(track, player), voice
            elif is_line:
                continue
            elif player.program not in (None, tracks[voice].program) and len(tracks) < most:
                notes["voice"][kept] = target = len(tracks)
                tracks.append(_playing_as(track, player))
            else:
                continue
            events = _on_one_channel(source, played, origin)
            tables.append(_given(events[~is_control(events, kinds.SUSTAIN)], target))
    return Sounds(notes, tracks, np.concatenate([*tables, *_pedals(source, notes, origins)]))


def _playing_as(track: Track, player: Track) -> Track:
    return track if player.program is None else track._replace(program=player.program)


def _by_frequency(origins: Ints) -> list[int]:
    voices, counts = np.unique(origins[origins != NONE], return_counts=True)
    found: list[int] = voices[np.argsort(-counts, kind="stable")][:16].tolist()
    return found


def _soloists(source: Notes, tune: Notes) -> Ints:
    """For each note of a tune in time order, the voice that had it; all NONE for a new tune."""
    keys = (source["pitch"] % 12).astype(np.int64) << 32 | source["onset"]
    source, keys = source[keys.argsort()], np.sort(keys)
    wanted = (tune["pitch"] % 12).astype(np.int64) << 32 | tune["onset"]
    first, after = keys.searchsorted(wanted - _SWUNG), keys.searchsorted(wanted + _SWUNG, "right")
    counts = np.minimum(after - first, _MOST_CANDIDATES)
    note = np.arange(len(tune)).repeat(counts)
    like = source[(first - counts.cumsum() + counts).repeat(counts) + np.arange(len(note))]
    weights = 1 + np.sum(
        [like[name] == tune[name][note] for name in ("pitch", "length", "velocity")], 0
    )

    origins = np.full(len(tune), NONE)
    for _ in range(_MOST_SOLOISTS):
        open_ = origins[note] == NONE
        if not open_.any():
            break
        voice = np.bincount(like["voice"][open_], weights[open_]).argmax()
        has = np.isin(np.arange(len(tune)), note[like["voice"] == voice]) & (origins == NONE)
        # Any part of chords has a note of the tune now and then.
        origins[_in_runs(has, min(_SHORTEST_SOLO, len(tune)))] = voice
        note, weights, like = (each[like["voice"] != voice] for each in (note, weights, like))
    found = (origins != NONE).nonzero()[0]
    if len(found) <= _MOSTLY * len(tune):
        return np.full(len(tune), NONE)
    return origins[found.take(found.searchsorted(np.arange(len(tune)), "right") - 1, mode="clip")]


def _in_runs(marked: Bools, least: int) -> Bools:
    run = np.cumsum(~marked)
    return marked & (np.bincount(run, marked)[run] >= least)


def _accompanists(source: Notes, notes: Notes) -> Ints:
    """For each of a track's notes in time order, the voice that sounded it as loudly, or NONE."""
    origins = np.full(len(notes), NONE)
    for octave in (12, 128):  # one that was moved by octaves, and better one that was not
        keys, wanted = (
            ((each["pitch"] % octave).astype(np.int64) << 7 | each["velocity"]) << 32
            | each["onset"]
            for each in (source, notes)
        )
        order = keys.argsort(kind="stable")
        last = order[keys[order].searchsorted(wanted, "right") - 1]
        is_same = (keys[last] >> 32 == wanted >> 32) & (keys[last] <= wanted)
        is_same &= notes["onset"] <= np.maximum(ends(source[last]) - 1, source["onset"][last])
        origins[is_same] = source["voice"][last[is_same]]
    so_far = np.append(0, np.cumsum(origins != NONE))
    first, after = (
        notes["onset"].searchsorted(notes["onset"] + way) for way in (-_NEARBY, _NEARBY)
    )
    matches = so_far[after] - so_far[first]
    return np.where(
        matches >= np.maximum(_NO_CHANCE * (after - first), min(2, len(notes))), origins, NONE
    )


def _on_one_channel(source: Clip, played: Table, voice: int) -> Table:
    """A voice's events, but for those of an MPE player's single notes."""
    events, track = played[source.reaches(played, voice)], source.track(voice)
    if track.zone:
        return events[(events["channel"] == track.channel) & ~is_control(events, *_PARAMETERS)]
    return events


def _given(events: Table, voice: int) -> Table:
    return make_events(
        events["time"],
        events["status"],
        first=events["first"],
        second=events["second"],
        voice=voice,
        channel=NONE,
    )


def _tune_events(
    source: Clip, played: Table, tune: Notes, origins: Ints, track: Track
) -> Iterator[Table]:
    """Each soloist's program and bends in turn. Not their volume: a guide melody is often muted."""
    entries = np.flatnonzero(np.diff(origins, prepend=NONE))
    starts = [0, *tune["onset"][entries[1:]].tolist(), np.inf]
    own = {}
    for voice in np.unique(origins).tolist():
        events = _on_one_channel(source, played, voice)
        wanted = is_control(events, *_SOUND, *_PARAMETERS, _MODULATION)
        own[voice] = events[wanted | is_kind(events, kinds.PROGRAM, kinds.BEND)]
    bends = any(is_kind(events, kinds.BEND).any() for events in own.values())
    for voice, start, stop in zip(origins[entries].tolist(), starts, starts[1:], strict=False):
        events = own[voice]
        first, after = events["time"].searchsorted([start, stop])
        if start:
            earlier = events[:first]
            program = _playing_as(track, source.track(voice)).program or 0
            setup = earlier[is_control(earlier, *_SOUND, *_PARAMETERS)][-_REPLAYED:]
            setup["time"] = start
            yield _given(setup, 0)
            yield _given(make_events(start, kinds.PROGRAM, first=program), 0)
            yield _given(make_events([start] * bends, kinds.BEND, second=_BEND_CENTRE), 0)
        yield _given(events[first:after], 0)


def _pedals(source: Clip, notes: Notes, origins: Ints) -> Iterator[Table]:
    """The presses that hold kept notes, each lifted where new notes of their voice begin."""
    for voice in np.unique(notes["voice"][origins != NONE]).tolist():
        own = notes["voice"] == voice
        new = np.append(np.sort(notes["onset"][own & (origins == NONE)]), np.iinfo(np.int32).max)
        presses = [np.empty((0, 2), int)]
        for origin in _by_frequency(origins[own]):
            kept, (down, up) = notes[own & (origins == origin)], pedal_spans(source, origin).T
            onsets = np.sort(kept["onset"])
            struck = onsets.searchsorted(up)
            holds = struck > np.sort(ends(kept)).searchsorted(down)
            lifted = np.minimum(up, new[new.searchsorted(onsets[struck - 1], "right")])
            presses.append(np.column_stack([down, lifted])[holds & (lifted > down)])
        spans = np.concatenate(presses)
        down, up = np.sort(spans, axis=0).T  # so that presses which overlap become one
        apart = np.append(down[1:] >= up[:-1], True)[: len(up)]
        ticks = np.column_stack([down[np.roll(apart, 1)], up[apart]]).ravel()
        values = np.resize([127, 0], len(ticks))
        yield make_events(
            ticks, kinds.CONTROL, first=kinds.SUSTAIN, second=values, voice=voice, channel=NONE
        )
