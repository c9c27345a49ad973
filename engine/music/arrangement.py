"""Joins new tracks with what their source keeps: its drums, chosen tracks, words and set-up."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from stylebridge.engine.music import events as kinds
from stylebridge.engine.music.clip import Clip, Track
from stylebridge.engine.music.events import NONE, Table, is_meta
from stylebridge.engine.music.kept_notes import keep_sounds
from stylebridge.engine.music.tracks import drum_voices, pitched_part, placed

PIANO, UPRIGHT_BASS, CHOIR = 0, 32, 52
_PROGRAMS = {
    **dict.fromkeys(("Soprano", "Alto", "Tenor", "Bass"), CHOIR),
    **{"Violin 1": 40, "Violin 2": 40, "Viola": 41, "Cello": 42, "Accordion": 21, "Guitar": 24},
}


def join_arrangement(source: Clip, arrangement: Clip, keep: Collection[int] = ()) -> Clip:
    """The arrangement's tracks, then the source's drums and the voices in `keep`, untouched."""
    count = max(len(arrangement.tracks), int(arrangement.notes["voice"].max(initial=0)) + 1)
    staying = sorted({*drum_voices(source), *keep})
    old = _moved_behind(source, staying, count)
    taken = {track.channel for track in old if not track.port} | source.events.kit_channels
    new = keep_sounds(
        pitched_part(source, keep),
        arrangement.notes,
        _with_programs([arrangement.track(voice) for voice in range(count)]),
        spare_channels=16 - len(taken | {kinds.DRUM_CHANNEL}) - count,
    )
    tracks = placed([*new.tracks, *old], source.events.kit_channels)
    voices = np.full(max(len(source.tracks), *staying, 0) + 2, NONE)  # the last is NONE's own
    voices[staying] = len(new.tracks) + np.arange(len(staying))

    notes = source.notes[np.isin(source.notes["voice"], staying)]
    notes["voice"] = voices[notes["voice"]]
    table = _staying_events(source, dict(zip(staying, tracks[len(new.tracks) :], strict=True)))
    table["voice"] = voices[table["voice"]]
    return replace(
        source,
        notes=np.concatenate([new.notes, notes]),
        length=arrangement.length,
        drums=False,
        tracks=tracks,
        events=replace(source.events, table=np.append(table, new.events), file_type=1),
        remarks=arrangement.remarks,
    )


def _with_programs(tracks: Sequence[Track]) -> list[Track]:
    """A track's name says what plays it, unless it has a program."""
    is_choir = any(track.name == "Tenor" for track in tracks)
    programs = _PROGRAMS | ({} if is_choir else {"Bass": UPRIGHT_BASS})
    return [
        Track(name, programs.get(name, PIANO) if program is None else program, number=number)
        for number, (name, program, *_) in enumerate(tracks)
    ]


def _moved_behind(source: Clip, staying: list[int], count: int) -> list[Track]:
    """These voices' tracks, numbered from `count`. Drums that leave a shared track get a name."""
    tracks = [source.track(voice) for voice in staying]
    places = [(track.number is None, track.number or 0) for track in tracks]
    numbers = {place: count + n for n, place in enumerate(sorted(set(places)))}
    pitched = {track.number for track in source.tracks if not track.drums}
    return [
        track._replace(
            number=None if track.number is None else numbers[place],
            name="Drums"
            if track.drums and (not track.name or track.number in pitched)
            else track.name,
        )
        for track, place in zip(tracks, places, strict=True)
    ]


def _staying_events(source: Clip, staying: dict[int, Track]) -> Table:
    """The song's events in the first track, and each staying voice's in its own."""
    table = source.events.table
    table = table[(table["time"] <= source.events.length + 1) | (table["tick"] == NONE)]
    targets = np.full(len(table), NONE)
    is_setup = np.isin(table["status"], (kinds.SYSEX, kinds.ESCAPE)) & (table["channel"] == NONE)
    is_label = is_meta(table, kinds.TRACK_NAME, kinds.INSTRUMENT_NAME, kinds.DEVICE_NAME)
    by_track, by_port = np.full(int(table["track"].max(initial=0)) + 1, NONE), np.full(256, NONE)
    voices = list(reversed(staying))
    for voice, rows in zip(voices, source.events_by_voice(table, voices), strict=True):
        track, was = staying[voice], source.track(voice).number
        targets[rows] = by_port[track.port] = track.number
        if was is not None and was < len(by_track):
            by_track[was] = track.number
    targets[is_label], targets[is_setup] = (
        by_track[table["track"][is_label]],
        by_port[table["port"][is_setup]],
    )
    targets[is_meta(table, *kinds.SONG_EVENTS) | (is_setup & (table["port"] == 0))] = 0
    table, targets = table[targets != NONE], targets[targets != NONE]
    table["track"], table["tick"] = targets, NONE
    return table[np.argsort(table["voice"] != NONE, kind="stable")]  # set-up before notes
