"""The user's notes that stay: a bass line, locked parts, other bars, or a share of them all."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.amount import rewritten_beats, within
from stylebridge.engine.models.arranger.reduction import HIGHEST_BASS, reduced, shared_out
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tune import SLACK
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.chroma import spread
from stylebridge.engine.music.clip import BEAT, Bools, Ints, Notes, ends, time_order
from stylebridge.engine.music.lines import best_of_each, chord_numbers, sounding
from stylebridge.engine.music.register import folded, octaves_into
from stylebridge.engine.music.tracks import find_voices
from stylebridge.engine.options import Options

_BASS_RANGE = (28, 62)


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
        own = _on_tracks(source, style, whole=options.amount == 1)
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


def _on_tracks(source: Source, style: Style, whole: bool) -> Notes:
    """The user's accompaniment, with each note on one of the result's tracks. Unless it is to be
    `whole`, voices may leave notes out."""
    if is_arranged(source, style):
        return source.clip.notes[source.clip.notes["voice"] > 0]
    notes = source.parts.accompaniment.copy()
    notes = notes[~np.isin(notes, source.parts.melody)]
    if style.texture == "voices":
        return shared_out(notes) if whole else reduced(notes, source.parts.melody)
    is_bass = np.isin(notes, _lowest_line(notes))
    notes["voice"] = np.where(is_bass, len(style.parts) - 1, 1)
    return notes


def _lowest_line(notes: Notes) -> Notes:
    notes = notes[time_order(notes)]
    line = notes[best_of_each(chord_numbers(notes), -notes["pitch"])]
    lowest = sounding(notes, line["onset"] + np.minimum(line["length"] // 2, SLACK)).argmax(1)
    return line[(line["pitch"] <= lowest) & (line["pitch"] <= HIGHEST_BASS)]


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
