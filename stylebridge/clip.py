"""The clip that a script holds: the engine's, with ways in and out."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from stylebridge.engine.midi.file import clip_file, parse_clip
from stylebridge.engine.music import clip as music
from stylebridge.engine.options import OPTIONS, Option
from stylebridge.engine.saving import write_whole

_RANGES = (
    *(("pitch", 0, 127), ("start", 0, music.MAX_BEATS), ("length", 0, music.MAX_BEATS)),
    *(("velocity", 1, 127), ("voice", 0, 1023)),
)


class Note(NamedTuple):
    """Times are in beats, which are quarter notes in every metre."""

    pitch: int
    start: float
    length: float
    velocity: int = 100
    voice: int = 0  # its place in the clip's `tracks`


class Clip(music.Clip):
    """Notes, with their tracks, controllers, tempo map and words. Jobs never change one."""

    @classmethod
    def of(cls, clip: music.Clip) -> Self:
        return cls(**{field.name: getattr(clip, field.name) for field in fields(clip)})

    @classmethod
    def from_notes(
        cls,
        notes: Iterable[Sequence[Any]],
        length: float | None = None,
        tempo: float = 120,
        metre: str = "4/4",
    ) -> Self:
        """From `Note`s, or tuples in their order. By default it ends where its last note does."""
        rows = np.array([Note(*note) for note in notes], np.float64).reshape(-1, 5)
        for column, (name, low, high) in zip(rows.T, _RANGES, strict=True):
            for extreme in (column.min(initial=low), column.max(initial=low)):
                Option(float, None, "", low, high, name=f"{name} of a note").read(extreme)
        pitch, start, held, velocity, voice = rows.T
        ticks = np.rint(start * music.BEAT), np.rint(held * music.BEAT)
        made = music.make_notes(*ticks, pitch, velocity, voice)
        end = music.ends(made).max(initial=0) if length is None else round(length * music.BEAT)
        clip = cls(made, int(end), OPTIONS["tempo"].read(tempo), (music.Metre.parse(metre),))
        clip.check()
        return clip

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """From the bytes of a MIDI file."""
        return cls.of(parse_clip(data))

    def to_notes(self) -> list[Note]:
        """In time order, and chords from the bottom up."""
        notes = self.notes[music.time_order(self.notes)].tolist()
        return [
            Note(pitch, onset / music.BEAT, length / music.BEAT, velocity, voice)
            for onset, length, pitch, velocity, voice in notes
        ]

    def to_bytes(self) -> bytes:
        """The bytes of a MIDI file."""
        return clip_file(self)

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write a MIDI file. Without `force`, one that has other contents is not replaced."""
        write_whole(Path(path), self.to_bytes(), force)

    @property
    def summary(self) -> str:
        """What was mended in its file, and what its job took for the tune and the key."""
        return " ".join((*self.repairs, *self.remarks))

    def __repr__(self) -> str:
        names = ", ".join(track.name or "unnamed" for track in self.tracks)
        size = f"{len(self.notes):,} notes, {self.length / music.BEAT:g} beats"
        return f"<Clip: {size}{f'; {names}' if names else ''}>"
