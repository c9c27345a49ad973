"""A clip and a job's options as the values and rows of a request, and back."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.packets import split
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import JOBS, Job
from stylebridge.engine.music.clip import BEAT, Clip, Metre, Notes, Track, ends, make_notes
from stylebridge.engine.music.events import RESET_CONTROLLERS, SUSTAIN, Text
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import Options, as_sent

Tables = dict[str, Any]  # by kind of chunk, the values of all its rows

# A row's values, as the note container names them.
_COLUMNS = ("pitch", "onset", "length", "velocity", "voice")
_SPANS = ("length", "pickup", "target_length", "target_pickup")
_WIDTHS = {kind: len(row) for kind, (_, row) in protocol.TABLES.items()}
NOTE_WIDTH = _WIDTHS["notes"]
_HEARD_CONTROLLERS = (SUSTAIN, RESET_CONTROLLERS)  # no job reads the others
_LONGEST_TEXT = 200


def note_rows(notes: Notes) -> list[int]:
    return np.column_stack([notes[column] for column in _COLUMNS]).ravel().tolist()


def note_rows_in_beats(notes: Notes) -> list[float]:
    return [
        value
        for pitch, onset, length, velocity, voice in notes[list(_COLUMNS)].tolist()
        for value in (pitch, onset / BEAT, length / BEAT, velocity, voice)
    ]


def read_notes(rows: ArrayLike) -> Notes:
    """A note that starts before 0 starts at 0, and keeps its end if that is later."""
    pitch, onset, length, velocity, voice = np.reshape(rows, (-1, NOTE_WIDTH)).T
    left = length + np.minimum(onset, 0)
    return make_notes(onset.clip(0), np.where(left > 0, left, length), pitch, velocity, voice)


def tempo_rows(clip: Clip) -> list[int]:
    ticks, tempos = clip.tempo_map
    return np.column_stack([ticks, np.rint(60e6 / tempos)]).astype(int).ravel().tolist()


def with_tempo_rows(clip: Clip, rows: ArrayLike) -> Clip:
    ticks, beats = np.reshape(rows, (-1, 2)).T
    return clip.with_tempo_map(ticks, 60e6 / beats) if len(ticks) else clip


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
    if len(tables.get("metres", ())) > protocol.MAX_METRES * _WIDTHS["metres"]:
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
        tracks[voice] = tracks.get(voice, unknown)._replace(
            number=_known(number), channel=_known(channel), drums=bool(is_kit)
        )
    return tuple(tracks.get(voice, unknown) for voice in range(max(tracks, default=-1) + 1))


def _with_events(clip: Clip, tables: Tables) -> Clip:
    if "controllers" in tables:
        clip = clip.with_controllers(tables["controllers"])
    if "tempos" in tables:
        clip = with_tempo_rows(clip, tables["tempos"])
    markers = [Text(onset, text, 0) for onset, text in _rows(tables, "markers")]
    words = list(map(Text._make, _rows(tables, "words")))
    return clip.with_texts(markers, words) if markers or words else clip


def _rows(tables: Tables, kind: str) -> list[Sequence[Any]]:
    values = tables.get(kind, [])
    return split(values if isinstance(values, list) else values.tolist(), _WIDTHS[kind])


def _known(number: int) -> int | None:
    return None if number < 0 else number


def write_request(
    clip: Clip, options: Options
) -> tuple[dict[str, Any], list[tuple[str, Sequence[Any]]]]:
    """The values of `open`, and each chunk with its kind."""
    values = {field.name: getattr(options, field.name) for field in protocol.JOB_OPTIONS}
    values = {
        name: int(value) if isinstance(value, bool) else value
        for name, value in values.items()
        if value not in ("", ())
    }
    values |= _frame(clip) | {
        "style": options.style,
        "tempo": as_sent(clip.tempo),
        "key": None if clip.key is None else str(clip.key),
        "loop": int(clip.loop),
        "drums": int(clip.drums),
    }
    chunks = list(_chunks(clip))
    if options.target:
        values |= {f"target_{name}": value for name, value in _frame(options.target).items()}
        values["target_from"] = len(chunks)
        chunks += _chunks(options.target)
    return values, chunks


def _frame(clip: Clip) -> dict[str, Any]:
    metre = f"{clip.metres[0].numerator}/{clip.metres[0].denominator}"
    return {"metre": metre, "length": int(clip.length), "pickup": int(clip.pickup)}


def _tables(clip: Clip) -> Tables:
    tracks = list(enumerate(clip.tracks))
    rows: dict[str, Sequence[Sequence[Any]]] = {
        "metres": clip.metres[1:],
        "tracks": [(voice, track.name, track.program) for voice, track in tracks],
        "channels": [(voice, track.number, track.channel, track.drums) for voice, track in tracks],
    }
    tables = {"notes": note_rows(clip.notes)}
    if len(clip.events.table):
        heard = clip.controllers
        heard = heard[
            np.isin(heard[:, 2], _HEARD_CONTROLLERS) & (heard[:, 0] <= protocol.MAX_TICKS)
        ]
        tables["controllers"] = heard.ravel().tolist()
        rows["markers"] = [marker[:2] for marker in clip.markers]
        rows["words"] = clip.words
        rows["tempos"] = split(tempo_rows(clip), 2)
        for kind in ("markers", "words", "tempos"):
            rows[kind] = [row for row in rows[kind] if row[0] <= protocol.MAX_TICKS]
    return tables | {kind: [_value(v) for row in rows[kind] for v in row] for kind in rows}


def _value(value: Any) -> int | str:
    if isinstance(value, str):
        return value[:_LONGEST_TEXT].replace("\0", " ")
    return -1 if value is None else int(value)


def _chunks(clip: Clip) -> Iterator[tuple[str, Sequence[Any]]]:
    for kind, values in _tables(clip).items():
        width = _WIDTHS[kind]
        for full in split(values, protocol.CHUNK_ROWS * width):
            has_text = str in map(type, full[:width])
            yield from (
                (kind, c) for c in (_within_text_limit(full, width) if has_text else [full])
            )


def _within_text_limit(chunk: Sequence[Any], width: int) -> Iterator[Sequence[Any]]:
    if sum(len(v.encode()) for v in chunk if isinstance(v, str)) <= protocol.CHUNK_TEXT_BYTES:
        yield chunk
    else:
        middle = len(chunk) // width // 2 * width
        yield from _within_text_limit(chunk[:middle], width)
        yield from _within_text_limit(chunk[middle:], width)
