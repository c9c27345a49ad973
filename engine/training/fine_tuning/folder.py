"""Reads a user's folder of MIDI files, and says what cannot be learned from and why."""

import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.melody.separation import find_parts
from stylebridge.engine.music.clip import BEAT, Clip, Notes, ends, time_order
from stylebridge.engine.music.tracks import pitched_part
from stylebridge.engine.training.corpus import MIDI_SUFFIXES
from stylebridge.engine.training.performance.pieces import has_touch

LEAST_FILES, MOST_FILES = 10, 200
_LEAST_FOR_A_PART = 5  # files with an accompaniment, or with real velocities
_ALL_NOTES, _ALL_BEATS = 240_000, 48_000  # shared among the files, so that time stays bounded
_LEAST_NOTES, _LEAST_LEVELS = 4, 4
_HELD_OUT = 1 / 6

Progress = Callable[[Sequence[Any], str], Iterable[Any]]  # shows a named stage, as tqdm does


@dataclass(frozen=True)
class Source:
    """One file. Its notes are in time order."""

    clip: Clip
    melody: Notes  # none, if it holds only chords
    accompaniment: Notes


@dataclass
class Material:
    role: str
    accompanied: list[Source] = field(default_factory=list)  # what a phrase style is learned from
    played: list[Source] = field(default_factory=list)  # and a touch
    usable: list[Source] = field(default_factory=list)  # for either
    remarks: list[str] = field(default_factory=list)

    @property
    def has_phrase_style(self) -> bool:
        return len(self.accompanied) >= _LEAST_FOR_A_PART

    @property
    def has_touch(self) -> bool:
        return len(self.played) >= _LEAST_FOR_A_PART

    def check(self) -> None:
        if len(self.usable) < LEAST_FILES:
            raise StylebridgeError(
                "empty",
                f"A style needs {LEAST_FILES} usable MIDI files, and this folder has "
                f"{len(self.usable)}. Add more.",
            )


def find_files(folder: Path) -> tuple[list[Path], list[str]]:
    """The MIDI files in and below the folder, and remarks on the rest but the hidden."""
    paths: list[Path] = []
    others: list[str] = []
    unread: list[OSError] = []
    for root, folders, names in os.walk(folder, onerror=unread.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(root, name) for name in sorted(names) if not name.startswith(".")):
            if path.suffix.lower() in MIDI_SUFFIXES and not (path.exists() and not path.is_file()):
                paths.append(path)
            else:
                others.append(path.name)
        if len(paths) > MOST_FILES:
            raise StylebridgeError(
                "too_large",
                f"{folder} holds over {MOST_FILES} MIDI files, which is the limit. "
                "Put the most typical ones in a folder of their own.",
            )
    remarks = [f"Skipped {error.filename}: {error.strerror}." for error in unread]
    if others:
        more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
        remarks.append(f"Skipped {', '.join(others[:3])}{more}: not named .mid, .midi or .kar.")
    return paths, remarks


def read_folder(folder: Path, finder: MelodyFinder, role: str, progress: Progress) -> Material:
    paths, remarks = find_files(folder)
    files = [(str(path.relative_to(folder)), partial(read_clip, path)) for path in paths]
    return read_files(files, finder, Material(role, remarks=remarks), progress)


def read_files(
    files: Sequence[tuple[str, Callable[[], Clip]]],
    finder: MelodyFinder,
    material: Material,
    progress: Progress,
) -> Material:
    """Adds to `material`. Each file is a name, and a function that reads it."""
    seen: dict[bytes, str] = {}
    remarks = material.remarks
    for name, read in progress(files, "Reading"):
        try:
            whole = pitched_part(read())
            whole.check()
        except StylebridgeError as error:
            remarks.append(f"Skipped {name}: {error}")
            continue
        clip = _opening(whole, len(files))
        notes = np.sort(clip.notes[["onset", "pitch", "length", "velocity"]])
        first = seen.setdefault(np.array(notes.tolist()).tobytes(), name)
        if first != name:
            remarks.append(f"Skipped {name}: It has the same notes as {first}.")
            continue
        source = Source(clip, *find_parts(clip, finder, material.role))
        flaw, played = _flaw(source), _is_played(clip)
        if flaw:
            remarks.append(f"Skipped {name}{' for the phrase style' * played}: {flaw}")
        material.accompanied += [source] * (not flaw)
        material.played += [source] * played
        material.usable += [source] * (played or not flaw)
    return material


def hold_out(sources: list[Source], seed: int) -> tuple[list[Source], list[Source]]:
    """Those to learn from, and those to judge by. Copies in other keys stay on one side."""
    families = [_family(source.clip.notes, seed) for source in sources]
    order = np.argsort(families, kind="stable")
    count = max(round(len(sources) * _HELD_OUT), 1)
    whole = int(np.searchsorted(np.sort(families), families[order[count - 1]], "right"))
    count = whole if 2 * whole <= len(sources) else count
    return [sources[n] for n in order[count:]], [sources[n] for n in order[:count]]


def _family(notes: Notes, seed: int) -> int:
    shape = np.append(notes["onset"], notes["pitch"] - notes["pitch"][0]).astype("<i4")
    return int(np.random.default_rng([seed, zlib.crc32(shape.tobytes())]).integers(1 << 62))


def _opening(clip: Clip, files: int) -> Clip:
    """The start of a file, as far as is one file's share. Its pedal is kept."""
    notes = clip.notes[time_order(clip.notes)]
    stop = int(notes["onset"][0]) + _ALL_BEATS // files * BEAT
    kept = notes[: _ALL_NOTES // files]
    kept = kept[kept["onset"] < stop]
    length = min(clip.length, int(ends(kept).max()), stop)
    metres = tuple(metre for metre in clip.metres if metre.onset < max(length, 1))
    return replace(clip, notes=kept, length=length, metres=metres)


def _flaw(source: Source) -> str | None:
    """Why the file gives no phrase style, if it does not."""
    if len(source.clip.notes) < _LEAST_NOTES:
        return "It has too few notes."
    if len(source.accompaniment) < max(_LEAST_NOTES, len(source.melody) // 10):
        return "It is a single line. If that is an arpeggio or a bass to learn, add --role chords."
    beats = np.unique(source.clip.notes["onset"]) / BEAT
    pulses = np.abs(np.exp(2j * np.pi * np.array([[1], [2], [3], [4], [6], [8]]) * beats).mean(1))
    if pulses.max() < 0.15:
        return "Its notes ignore its beat. Record to a click, or fit the tempo to the playing."
    return None


def _is_played(clip: Clip) -> bool:
    """Tracks that each have one velocity of their own are still flat."""
    velocity, voice = clip.notes["velocity"], clip.notes["voice"]
    levels = max(len(np.unique(velocity[voice == each])) for each in np.unique(voice))
    return levels >= _LEAST_LEVELS and has_touch(clip)
