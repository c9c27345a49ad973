"""Does a job, and lays its result out in the protocol's chunks."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stylebridge.bridge.jobs import LocalEngine
from stylebridge.bridge.osc import clips, protocol
from stylebridge.bridge.osc.packets import split
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import MAKERS, Options


@dataclass(frozen=True)
class Result:
    chunks: Sequence[Sequence[Any]]
    notes: int
    length: int
    names: tuple[str, ...] = ()  # of voices, or of styles


def do_job(engine: LocalEngine, job: str, clip: Clip, take: Options, short: bool) -> Result:
    """`short` gives the rows of a short request's reply, which are in beats."""
    rows = list[Any]()
    if job in MAKERS:
        clip = engine.make(job, clip, take)
        names, notes = clip.voice_names, clip.notes
        values = clips.note_rows_in_beats(notes) if short else array("i", clips.note_rows(notes))
        chunks = split(values, protocol.CHUNK_ROWS * clips.NOTE_WIDTH)
    elif job == "classify":
        shares = engine.classify(clip)
        for name, share in shares.items():
            rows += [name, share] if short else [round(share * protocol.SHARE_PARTS)]
        names, chunks = tuple(shares), [rows]
    else:
        played = engine.dynamics(clip, take.style, take.amount, job == "live", take.model)
        names, chunks = (), split(played.tolist(), protocol.CHUNK_VELOCITIES)
    # A result without notes is still one reply.
    return Result(chunks or ([[]] if short else []), len(clip.notes), clip.length, names)
