"""The user's notes that stay: a bass line, locked parts, other bars, or a share of them all."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.amount import rewritten_beats, within
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.clip import BEAT, NOTE, Bools, Ints, Notes, ends, time_order
from stylebridge.engine.music.harmony import spread
from stylebridge.engine.music.lines import best_of_each, chord_numbers, legato, sounding
from stylebridge.engine.music.register import folded, octaves_into
from stylebridge.engine.music.tracks import find_voices
from stylebridge.engine.options import Options

_BASS_RANGE = (28, 62)
_LOWEST_INNER = 52
_HIGHEST_BASS = 55  # a lone note above this, with none beneath, belongs to the chords


@dataclass(frozen=True)
class Kept:
    notes: Notes  # each note's voice is its track in the result
    free: Bools  # [track, beat] where new notes go
    bass: Notes  # a bass line that stays on a track which also gets new notes

    @property
    def rewritten(self) -> Bools:
        """The beats on which any track is free."""
        return self.free.sum(0) > 0


def find_kept(source: Source, style: Style, options: Options) -> Kept:
    beats, parts, last = source.beats, source.parts, len(style.parts) - 1
    free = np.ones((last + 1, len(beats.onset)), bool)
    free[0] = False
    notes = bass = parts.bass[:0]
    if options.bars or options.lock or options.amount < 1:
        own = _on_tracks(source, style)
        free &= _named_bars(source, options)
        if len(own):
            free &= rewritten_beats(beats, options.amount)
        locked = _locked_tracks(source, style, options)
        free[[track for track in locked if track is not None]] = False
        edges = np.append(beats.onset, beats.bar_lines[-1])
        if options.amount < 1:
            notes = np.concatenate(
                [within(own[own["voice"] == n], edges, ~row) for n, row in enumerate(free)]
            )
        else:
            notes = own[_heard_outside(own, edges, free)]
        if None in locked:
            bass = _lowest_line(own[~_heard_outside(own, edges, free)])
    if len(parts.bass):
        line = parts.bass.copy()
        line["pitch"] = folded(line["pitch"] + octaves_into(line["pitch"], *_BASS_RANGE), 24, 64)
        line["voice"], line["velocity"] = last, 0
        if last > 1:
            notes, free[last] = np.concatenate([notes[notes["voice"] != last], line]), False
        else:
            bass = line
    if last > 1 and len(notes):  # a line cannot start a note while it holds one
        edges = np.append(beats.onset, beats.bar_lines[-1])
        held = spread(notes, edges, notes["voice"], last + 1).T > SLACK
        lines = slice(1 if style.texture == "voices" else last, None)
        free[lines] &= ~held[lines]
    return Kept(notes[time_order(notes)], free, bass)


def is_arranged(source: Source, style: Style) -> bool:
    """Whether the clip has the style's own tracks with the tune in the first, as a result has."""
    notes, melody = source.clip.notes, source.parts.melody
    same_tracks = int(notes["voice"].max()) == len(style.parts) - 1
    if not (same_tracks and len(melody)) or melody["voice"].any():
        return False
    heights = [
        np.median(notes["pitch"][notes["voice"] == voice]) for voice in np.unique(notes["voice"])
    ]
    if len(style.parts) > 2 and heights[-1] > min(heights):
        return False
    lines = range(1, len(style.parts)) if style.texture == "voices" else ()
    return all(np.diff(np.sort(notes["onset"][notes["voice"] == line])).all() for line in lines)


def above_bass(written: Notes, bass: Notes, bar_lines: Ints) -> Notes:
    """The written notes that are clear of all that the bass plays in their bar."""
    floor = np.full(len(bar_lines) + 1, -1)
    np.maximum.at(floor, np.searchsorted(bar_lines, bass["onset"] + SLACK), bass["pitch"] + 2)
    floor = floor[np.searchsorted(bar_lines, written["onset"] + SLACK)]
    return written[written["pitch"] > np.where(floor < 0, 0, np.maximum(floor, 47))]


def _on_tracks(source: Source, style: Style) -> Notes:
    """The user's accompaniment, with each note on one of the result's tracks."""
    if is_arranged(source, style):
        return source.clip.notes[source.clip.notes["voice"] > 0]
    notes = source.parts.accompaniment.copy()
    notes = notes[~np.isin(notes, source.parts.melody)]
    if style.texture == "voices":
        return _in_three_lines(notes, source.parts.melody)
    is_bass = np.isin(notes, _lowest_line(notes))
    notes["voice"] = np.where(is_bass, len(style.parts) - 1, 1)
    return notes


def _lowest_line(notes: Notes) -> Notes:
    notes = notes[time_order(notes)]
    line = notes[best_of_each(chord_numbers(notes), -notes["pitch"])]
    lowest = sounding(notes, line["onset"] + np.minimum(line["length"] // 2, SLACK)).argmax(1)
    return line[(line["pitch"] <= lowest) & (line["pitch"] <= _HIGHEST_BASS)]


def _in_three_lines(notes: Notes, melody: Notes) -> Notes:
    """Each note goes to a voice that is not singing, in the order of pitch. Of a thicker chord
    the bass stays, and the two highest notes that double nothing."""
    lines: list[list[list[int]]] = [
        [],
        [],
        [],
    ]  # alto, tenor and bass: onset, length, pitch, velocity
    bounds = np.flatnonzero(np.diff(chord_numbers(notes), prepend=-1, append=-1)).tolist()
    tune = sounding(melody, notes["onset"] + SLACK).argmax(1).tolist()
    rows = [list(row[:4]) for row in notes.tolist()]
    for start, stop in pairwise(bounds):
        chord, now = sorted(rows[start:stop], key=lambda row: row[2]), rows[start][0] + SLACK
        holding = [line[-1][2] if line and sum(line[-1][:2]) > now else 0 for line in lines]
        placed = {}
        if chord[0][2] <= (holding[2] or (_HIGHEST_BASS if len(chord) < 3 else 127)):
            placed[2] = chord.pop(0)
        heard = {
            pitch % 12 for pitch in (tune[start], placed[2][2] if placed else holding[2]) if pitch
        }
        for row in chord:  # into the compass of the inner voices, under the tune
            row[2] = int(
                folded(np.array(row[2]), _LOWEST_INNER, max(tune[start] or 127, _LOWEST_INNER + 11))
            )
        chord.sort(key=lambda row: row[2])
        fresh = {row[2] % 12: row for row in chord}.values()
        upper = sorted(
            sorted(fresh, key=lambda row: (row[2] % 12 in heard, -row[2]))[:2],
            key=lambda row: -row[2],
        )
        if len(upper) == 1:
            placed[int(upper[0][2] < (holding[0] or max(holding[1], 60)))] = upper[0]
        else:
            placed |= dict(enumerate(upper))
        for line, row in placed.items():
            lines[line].append(row)
    return np.concatenate(
        [
            legato(np.array([(*row, voice) for row in line], NOTE))
            for voice, line in enumerate(lines, 1)
        ]
    )


def _heard_outside(notes: Notes, edges: Ints, free: Bools) -> Bools:
    """The notes that start on a beat that is not free, or are held well into one."""
    fixed = np.pad((~free).cumsum(1), ((0, 0), (1, 0)))
    start = notes["onset"] + SLACK
    first, last = (
        np.searchsorted(edges[1:-1], ticks, "right")
        for ticks in (start, np.maximum(ends(notes) - BEAT // 3, start))
    )
    return fixed[notes["voice"], last + 1] > fixed[notes["voice"], first]


def _named_bars(source: Source, options: Options) -> Bools:
    """By beat. Bar 1 is the first whole bar, and has the pickup with it."""
    beats = source.beats
    if not options.bars:
        return np.ones(len(beats.onset), bool)
    numbers = np.maximum(beats.bar + (beats.onset[0] >= 0), 1)
    if min(options.bar_numbers) > numbers[-1]:
        raise StylebridgeError(
            "bad_value",
            f"This clip has no bar {min(options.bar_numbers)}: it ends with bar {numbers[-1]}.",
        )
    return np.isin(numbers, list(options.bar_numbers))


def _locked_tracks(source: Source, style: Style, options: Options) -> set[int | None]:
    """None stands for the bass of a style in which that has no track of its own."""
    names: dict[str, int | None] = {"bass": len(style.parts) - 1 if len(style.parts) > 2 else None}
    for number, part in enumerate(style.parts):
        names |= dict.fromkeys(
            (part.name.lower(), part.name.lower().replace(" ", ""), str(number + 1)), number
        )
    names |= dict.fromkeys(("melody", "tune", "soprano"), 0)
    tracks = set[int | None]()
    for name in options.locked:
        if name in names:
            tracks.add(names[name])
        elif is_arranged(source, style) and any(
            name == track.name.lower() for track in source.clip.tracks
        ):
            tracks.update(find_voices(source.clip, name))
        else:
            listed = ", ".join(part.name.lower() for part in style.parts)
            raise StylebridgeError(
                "bad_value",
                f"{style.name} has no part {name[:40]!r} to lock. Choose from {listed}.",
            )
    if tracks - {0} and not (len(source.parts.accompaniment) or len(source.parts.bass)):
        raise StylebridgeError(
            "bad_value",
            "This clip has only a tune, so there is no part to lock. Give an earlier result.",
        )
    return tracks
