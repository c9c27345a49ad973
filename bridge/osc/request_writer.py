"""A clip and a job's options, as the values and chunks of a request."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.clips import (
    WIDTHS,
    Tables,
    note_rows,
    tempo_rows,
)
from stylebridge.bridge.osc.packets import split
from stylebridge.engine.jobs import Job
from stylebridge.engine.music.clip import Clip, Track
from stylebridge.engine.music.events import (
    BEND,
    PROGRAM,
    RESET_CONTROLLERS,
    SUSTAIN,
    is_kind,
)
from stylebridge.engine.options import Options, as_sent

_HEARD_CONTROLLERS = (SUSTAIN, RESET_CONTROLLERS)  # no job reads the others
_LONGEST_TEXT = 200


def write_request(
    job: Job, clip: Clip, options: Options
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
    tables = _tables(clip)
    if job.gives == "performance":  # only a job that moves notes must know of these
        tables["bends"] = _bend_rows(clip)
    chunks = list(_chunks(tables))
    if options.target:
        values |= {f"target_{name}": value for name, value in _frame(options.target).items()}
        values["target_from"] = len(chunks)
        chunks += _chunks(_tables(options.target))
    return values, chunks


def _frame(clip: Clip) -> dict[str, Any]:
    metre = f"{clip.metres[0].numerator}/{clip.metres[0].denominator}"
    return {"metre": metre, "length": int(clip.length), "pickup": int(clip.pickup)}


def _tables(clip: Clip) -> Tables:
    tracks = list(enumerate(clip.tracks))
    rows: dict[str, Sequence[Sequence[Any]]] = {
        "metres": clip.metres[1:],
        "tracks": [(voice, track.name, track.program) for voice, track in tracks],
        "channels": [
            (voice, track.number, _channel(track), track.drums) for voice, track in tracks
        ],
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


def _channel(track: Track) -> int | None:
    return None if track.channel is None else 16 * track.port + track.channel


def _bend_rows(clip: Clip) -> list[int]:
    table = clip.events.table
    table = table[is_kind(table, BEND, PROGRAM) & (table["time"] <= protocol.MAX_TICKS)]
    rows = []
    for voice in np.unique(clip.notes["voice"]).tolist() if len(table) else ():
        ticks = np.unique(np.rint(table["time"][clip.reaches(table, voice)])).astype(int)
        rows += [value for tick in ticks[ticks > 0].tolist() for value in (tick, voice)]
    return rows


def _value(value: Any) -> int | str:
    if isinstance(value, str):
        return value[:_LONGEST_TEXT].replace("\0", " ")
    return -1 if value is None else int(value)


def _chunks(tables: Tables) -> Iterator[tuple[str, Sequence[Any]]]:
    for kind, values in tables.items():
        width = WIDTHS[kind]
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
