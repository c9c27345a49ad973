"""A job's result as the protocol's chunks, and back."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from stylebridge.bridge.osc import clips, protocol
from stylebridge.bridge.osc.packets import split
from stylebridge.engine.jobs import Engine, Job
from stylebridge.engine.music.clip import Clip, Track
from stylebridge.engine.music.events import SUSTAIN
from stylebridge.engine.music.pedal import with_pedal
from stylebridge.engine.options import Options
from stylebridge.engine.selection import Selection

Details = Sequence[tuple[str, Sequence[int]]]  # chunks, each with its kind
_MOST_NAMES, _NAME_BYTES = 32, 35  # so many fit a datagram


@dataclass(frozen=True)
class Result:
    chunks: Sequence[Sequence[Any]]
    notes: int
    length: int
    names: tuple[str, ...] = ()  # of voices, or of styles
    summary: str = ""
    details: Details = (("programs", ()),)


def do_job(engine: Engine, job: Job, clip: Clip, options: Options, short: bool) -> Result:
    """`short` gives the rows of a short request's reply, which are in beats."""
    selection = Selection(job, clip, options, whole=False)
    made = selection.put_back(engine.run_on_part(job.name, selection.part, selection.options))
    if job.gives == "shares":
        rows = [value for pair in made.items() for value in pair]
        parts = [round(share * protocol.SHARE_PARTS) for share in made.values()]
        return Result([rows if short else parts], len(clip.notes), clip.length, tuple(made))
    if job.gives == "report":
        pieces = split(json.dumps(made, separators=(",", ":")), protocol.CHUNK_TEXT_BYTES)
        return Result([[piece] for piece in pieces], len(clip.notes), clip.length)
    if job.gives == "velocities":
        chunks = split(made.notes["velocity"].tolist(), protocol.CHUNK_VELOCITIES)
        return Result(chunks, len(made.notes), made.length, summary=" ".join(made.remarks))
    values = (
        clips.note_rows_in_beats(made.notes) if short else array("i", clips.note_rows(made.notes))
    )
    chunks = split(values, protocol.CHUNK_ROWS * clips.NOTE_WIDTH)
    names = [track.name.encode()[:_NAME_BYTES] for track in made.tracks[:_MOST_NAMES]]
    return Result(
        chunks or ([[]] if short else []),  # a result without notes is still one reply
        len(made.notes),
        made.length,
        tuple(name.decode(errors="ignore") for name in names),
        " ".join(made.remarks),
        list(_details(job, clip, made)) or Result.details,
    )


def _details(job: Job, source: Clip, made: Clip) -> Iterator[tuple[str, Sequence[int]]]:
    tables = {}
    if job.gives == "arrangement":
        known = [(v, t.program) for v, t in enumerate(made.tracks) if t.program is not None]
        tables["programs"] = [value for row in known for value in row]
    if job.gives == "performance" and made.events is not source.events:
        tables["pedal"] = _changed_pedal(source, made)
        if (tempos := clips.tempo_rows(made)) != clips.tempo_rows(source):
            tables["tempos"] = tempos
    for kind, values in tables.items():
        # 240 values are whole rows of each kind.
        yield from ((kind, chunk) for chunk in split(array("i", values), protocol.CHUNK_VELOCITIES))


def _changed_pedal(source: Clip, made: Clip) -> list[int]:
    """A voice whose pedal has gone gets one row, with the value -1."""
    rows = []
    for voice in np.unique(made.notes["voice"]).tolist():
        old, new = (
            np.transpose(each.controller(SUSTAIN, voice)).tolist() for each in (source, made)
        )
        if old != new:
            rows += [value for tick, level in new or [(0, -1)] for value in (tick, voice, level)]
    return rows


def read_result(job: Job, part: Clip, result: Result) -> Any:
    """What the job gave in the engine's process. `part` is the clip that was sent."""
    values = [value for chunk in result.chunks for value in chunk]
    if job.gives == "shares":
        return {n: v / protocol.SHARE_PARTS for n, v in zip(result.names, values, strict=True)}
    if job.gives == "report":
        return json.loads("".join(values))
    if job.gives == "velocities":
        notes = part.notes.copy()
        notes["velocity"] = values
    else:
        notes = clips.read_notes(values)
    remarks = (result.summary,) if result.summary else ()
    made = replace(part, notes=notes, length=result.length, remarks=remarks)
    tables = defaultdict[str, list[int]](list)
    for kind, rows in result.details:
        tables[kind] += rows
    if job.gives in ("arrangement", "variation"):
        programs = dict(zip(tables["programs"][::2], tables["programs"][1::2], strict=True))
        tracks = (Track(name, programs.get(voice)) for voice, name in enumerate(result.names))
        return replace(made, tracks=tuple(tracks))
    if tables["pedal"]:
        pedal = np.insert(np.reshape(tables["pedal"], (-1, 3)), 2, SUSTAIN, axis=1)
        made = with_pedal(made, np.empty(0, int), np.unique(pedal[:, 1]).tolist())
        made = made.with_controllers(pedal[pedal[:, 3] >= 0])
    return clips.with_tempo_rows(made, tables["tempos"])
