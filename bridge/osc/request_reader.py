"""The values and rows of a request, as a clip and a job's options."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.clips import WIDTHS, Tables, read_notes, with_tempo_rows
from stylebridge.bridge.osc.packets import split
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import JOBS, Job
from stylebridge.engine.music.clip import BEAT, Clip, Metre, Track, ends
from stylebridge.engine.music.events import (
    BEND,
    NONE,
    Text,
    make_events,
)
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import Options, as_sent

_SPANS = ("length", "pickup", "target_length", "target_pickup")


def job_of(request: dict[str, Any]) -> Job:
    return JOBS["dynamics" if request["job"] == "live" else request["job"]]


def in_ticks(request: dict[str, Any]) -> tuple[dict[str, Any], Tables, Tables]:
    """The values, notes and target's notes of a short request, which come in beats."""
    width = max(len(protocol.REQUESTS[request["job"]].row), 4)
    pitch, onset, length, velocity, *side = np.reshape(request["rows"], (-1, width)).T
    ticks = np.rint(onset * BEAT), np.rint(length * BEAT)
    rows = np.column_stack([pitch, *ticks, velocity, 0 * pitch]).astype(int)
    in_target = np.any(side, 0) & np.ones(len(rows), bool)
    spans = {name: round(request[name] * BEAT) for name in _SPANS if request.get(name) is not None}
    return request | spans, {"notes": rows[~in_target]}, {"notes": rows[in_target]}


def read_request(request: dict[str, Any], tables: Tables, target: Tables) -> tuple[Clip, Options]:
    values = {field.name: request[field.name] for field in protocol.JOB_OPTIONS}
    values["live"] |= request["job"] == "live"
    if len(target.get("notes", ())):
        frame = {
            "metre": request["target_metre"] or request["metre"],
            "length": request["target_length"],
            "pickup": request["target_pickup"] or 0,
        }
        values["target"] = _with_events(_bare_clip(request | frame, target), target)
    clip = _with_events(_bare_clip(request, tables), tables)
    return clip, Options(request.get("style", ""), **values)


def _bare_clip(request: dict[str, Any], tables: Tables) -> Clip:
    if len(tables.get("metres", ())) > protocol.MAX_METRES * WIDTHS["metres"]:
        raise StylebridgeError(
            "too_large", f"This clip has over {protocol.MAX_METRES:,} changes of metre. Split it."
        )
    changes = map(Metre._make, _rows(tables, "metres"))
    metres = {metre.onset: metre for metre in (Metre.parse(request["metre"]), *changes)}
    notes, length = read_notes(tables.get("notes", ())), request["length"]
    return Clip(
        notes,
        length=int(ends(notes).max(initial=0)) if length is None else length,
        tempo=as_sent(request["tempo"]),
        metres=tuple(metres[onset] for onset in sorted(metres)),
        key=None if request["key"] in ("auto", "") else Key.parse(request["key"]),
        pickup=request["pickup"],
        loop=bool(request["loop"]),
        drums=bool(request["drums"]),
        tracks=_tracks(tables, bool(request["drums"])),
    )


def _tracks(tables: Tables, drums: bool) -> tuple[Track, ...]:
    unknown, tracks = Track(drums=drums), dict[int, Track]()
    for voice, name, program in _rows(tables, "tracks"):
        tracks[voice] = unknown._replace(name=name, program=_known(program))
    for voice, number, channel, is_kit in _rows(tables, "channels"):
        track = tracks.get(voice, unknown)._replace(number=_known(number), drums=bool(is_kit))
        port, channel = divmod(channel, 16)
        tracks[voice] = track if port < 0 else track._replace(port=port, channel=channel)
    return tuple(tracks.get(voice, unknown) for voice in range(max(tracks, default=-1) + 1))


def _with_events(clip: Clip, tables: Tables) -> Clip:
    if "controllers" in tables:
        clip = clip.with_controllers(tables["controllers"])
    if "bends" in tables:
        ticks, voices = np.reshape(tables["bends"], (-1, 2)).T
        bends = make_events(ticks, BEND, voice=voices, channel=NONE)
        clip = replace(clip, events=clip.events.plus(bends))
    if "tempos" in tables:
        clip = with_tempo_rows(clip, tables["tempos"])
    markers = [Text(onset, text, 0) for onset, text in _rows(tables, "markers")]
    words = list(map(Text._make, _rows(tables, "words")))
    return clip.with_texts(markers, words) if markers or words else clip


def _rows(tables: Tables, kind: str) -> list[Sequence[Any]]:
    values = tables.get(kind, [])
    return split(values if isinstance(values, list) else values.tolist(), WIDTHS[kind])


def _known(number: int) -> int | None:
    return None if number < 0 else number
