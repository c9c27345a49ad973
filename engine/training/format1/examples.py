"""Turns a training piece into lessons: its content, and the voicings to learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.midi.file import Song
from stylebridge.engine.music.clip import BEAT, Clip, Ints, Notes, ends, time_order
from stylebridge.engine.music.lines import legato, split_parts
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.register import folded, octaves_into
from stylebridge.engine.styles.format1.cadences import find_cadences, mark_cadences
from stylebridge.engine.styles.format1.features import Content, describe
from stylebridge.engine.styles.format1.grid import Grid, lay_grid
from stylebridge.engine.styles.format1.harmony import find_chords, find_keys
from stylebridge.engine.styles.format1.voicings import (
    IS_STRUCK,
    PITCH,
    SAFE_HIGH,
    SAFE_LOW,
    WIDTH,
    Setting,
    token,
)
from stylebridge.engine.training.format1.augmentation import ACCOMPANIMENT, FERMATA, MELODY

_HELD, _STRUCK = 1, 2  # what a piano roll's cell can hold


@dataclass(frozen=True)
class Example:
    content: Content
    voicings: Ints
    bar_before: Ints  # see Grid.a_bar_before
    starts: Ints  # frames at which an excerpt may begin


def corpus_piece(song: Song) -> Clip:
    melody, accompaniment, _ = split_parts(song.clip)
    return as_piece(song.clip, melody, accompaniment, song.markers("fermata"))


def as_piece(clip: Clip, melody: Notes, accompaniment: Notes, pauses: Sequence[int] = ()) -> Clip:
    """These parts as the voices MELODY, ACCOMPANIMENT and FERMATA (the melody at its `pauses`)."""
    melody, accompaniment = legato(melody), accompaniment.copy()
    melody["pitch"] += octaves_into(melody["pitch"], 60, 88)
    fermatas = melody[np.isin(melody["onset"], pauses)]
    for voice, part in enumerate((melody, accompaniment, fermatas)):
        part["voice"] = voice
    notes = np.concatenate([melody, accompaniment, fermatas])
    notes["pitch"] = folded(notes["pitch"], SAFE_LOW, SAFE_HIGH)
    return replace(clip, notes=notes, length=int(ends(notes).max()) - BEAT // 16)


def make_lesson(piece: Clip, setting: Setting, patience: float) -> Example:
    notes = piece.notes[time_order(piece.notes)]
    melody, accompaniment, fermatas = (
        notes[notes["voice"] == voice] for voice in (MELODY, ACCOMPANIMENT, FERMATA)
    )
    beats = find_beats(piece)
    grid = lay_grid(beats, notes["onset"])
    keys = find_keys(notes, beats)
    chords = find_chords(accompaniment, melody, beats, keys, patience)
    if setting is Setting.VOICES:
        grid = grid.in_eighths()
    content = describe(
        grid, melody[:0] if setting is Setting.TUNE else melody, keys, chords, setting
    )
    if setting is Setting.VOICES:
        voicings = _three_voices(grid, accompaniment)
    elif setting is Setting.TUNE:
        voicings = _listed(_roll(grid, _sung(melody)), 1)
    else:
        voicings = _listed(_under(_roll(grid, accompaniment), content["ceiling"]), WIDTH)

    if len(fermatas):
        cadences = np.searchsorted(melody["onset"], fermatas["onset"], "right") - 1
    else:
        cadences = find_cadences(grid, melody, grid.edges[-1])
    mark_cadences(content, grid, melody, cadences[cadences >= 0], ending=True)
    content["full"] = _full_bars(grid, voicings)[grid.bar]
    played = np.bincount(grid.bar, voicings.any(1)) > 0
    starts = np.flatnonzero(grid.opens_bar)[played]
    return Example(content, voicings.astype(np.int16), grid.a_bar_before(), starts)


def pace(voicings: Ints, setting: Setting) -> tuple[float, float]:
    """The share of frames (for voices, of notes) that are struck, and that change the bass."""
    struck = IS_STRUCK[voicings]
    if setting is Setting.VOICES:
        busy = struck.sum() / max(np.count_nonzero(voicings), 1)
    else:
        busy = struck.any(1).mean()
    bass = PITCH[voicings[struck.any(1), 0]] % 12
    return float(busy), np.count_nonzero(np.diff(bass)) / len(voicings)


def _sung(melody: Notes) -> Notes:
    """Short gaps closed: they are the keyboard player's, not the tune's."""
    melody = melody.copy()
    melody["length"] += BEAT // 4
    return legato(melody)


def _roll(grid: Grid, notes: Notes) -> Ints:
    """[frame, pitch]. A release between eighths waits a frame, unless a note starts there."""
    roll = np.zeros((len(grid) + 1, 128), np.int8)
    start = grid.frame_of(notes["onset"])
    stop = np.maximum(grid.nearest(ends(notes) + BEAT // 16), start + 1)
    stop += (np.append(grid.step, 0)[stop] % 2 == 1) & ~np.isin(stop, start)
    for first, last, pitch in zip(start, stop, notes["pitch"], strict=True):
        roll[first:last, pitch] = _HELD
    roll[start, notes["pitch"]] = _STRUCK
    return roll[:-1]


def _under(roll: Ints, ceiling: Ints) -> Ints:
    """The roll with whatever reaches the melody an octave lower, or else left out."""
    over = (np.arange(128) >= ceiling[:, None]) & (ceiling[:, None] > 0)
    for frame, pitch in np.argwhere(over & (roll == _STRUCK)):
        stop = frame + 1 + np.append(roll[frame + 1 : frame + 64, pitch] == _HELD, False).argmin()
        if not roll[frame:stop, pitch - 12].any():
            roll[frame:stop, pitch - 12] = roll[frame:stop, pitch]
    return np.where(over, 0, roll)


def _listed(roll: Ints, width: int) -> Ints:
    """Voicings of at most `width` notes. New notes displace held ones, and the bass stays."""
    voicings = np.zeros((len(roll), WIDTH), int)
    before: list[int] = []
    for frame, row in enumerate(roll):
        pitches = [p for p in np.flatnonzero(row).tolist() if row[p] == _STRUCK or p in before]
        if len(pitches) > width:
            bass = pitches[0] if width > 1 else None
            pitches = sorted(sorted(pitches, key=lambda p: (p == bass, row[p], p))[-width:])
        if pitches:
            voicings[frame, : len(pitches)] = token(np.array(pitches), row[pitches] == _HELD)
        before = pitches
    return voicings


def _three_voices(grid: Grid, notes: Notes) -> Ints:
    """Bass, tenor and alto. A keyboard part is reduced to them, as if the pedal held each bar."""
    voicings = np.zeros((len(grid), WIDTH), int)
    start = np.searchsorted(grid.edges, notes["onset"] - BEAT // 10)
    stop = np.searchsorted(grid.edges, ends(notes) - BEAT // 10)
    frames: list[list[int]] = [[] for _ in range(len(grid))]
    for first, last, pitch in zip(start, stop, notes["pitch"].tolist(), strict=True):
        for frame in range(first, min(last, len(grid))):
            frames[frame].append(pitch)
    struck = set(zip(start.tolist(), notes["pitch"].tolist(), strict=True))
    bar, before = grid.bar.tolist(), [0, 0, 0]
    for frame, pitches in enumerate(frames):
        near = [frame + step for step in (-1, 1, -2, 2, -3, 3) if 0 <= frame + step < len(grid)]
        pitches = list(pitches)
        for other in near:
            if 0 < len(pitches) < 3 and bar[other] == bar[frame]:
                pitches += sorted(set(frames[other]) - set(pitches))
        pitches.sort()
        pitches = pitches[:1] + pitches[-2:] if len(pitches) >= 3 else [0, 0, 0]
        if pitches[0]:
            held = [
                p == was and (frame, p) not in struck
                for p, was in zip(pitches, before, strict=True)
            ]
            voicings[frame, :3] = token(np.array(pitches), np.array(held))
        before = pitches
    return voicings


def _full_bars(grid: Grid, voicings: Ints) -> Ints:
    lines = grid.beats.bar_lines
    early = 2 * grid.edges[:-1] < (lines[:-1] + lines[1:])[grid.bar]
    frame, lane = np.nonzero(voicings * early[:, None])
    present = np.zeros((len(lines) - 1, 12), bool)
    present[grid.bar[frame], PITCH[voicings[frame, lane]] % 12] = True
    return present.sum(1) >= 3


def is_part_writing(pieces: list[Clip]) -> bool:
    """Whether nearly always exactly three notes sound under the melody, moving independently."""
    counts, together = [], []
    for piece in pieces:
        notes = piece.notes[piece.notes["voice"] == ACCOMPANIMENT]
        onsets, struck = np.unique(notes["onset"], return_counts=True)
        over = np.searchsorted(np.sort(ends(notes)), onsets, "right")
        counts.append(struck.cumsum() - over)
        together.append(struck == 3)
    return (np.concatenate(counts) == 3).mean() > 0.9 and np.concatenate(together).mean() < 0.7
