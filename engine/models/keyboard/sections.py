"""Where a pianist would change figure, and where they would return to an earlier one."""

from collections.abc import Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from stylebridge.engine.models.keyboard.figures import BARS, STEPS
from stylebridge.engine.models.keyboard.grid import Grid
from stylebridge.engine.music.clip import BEAT
from stylebridge.engine.music.lead_sheet import LeadSheet

_SECTION_BARS = 8  # or twice as many, if they are short
_EARLY = BEAT // 10  # a played note this far ahead of a bar line belongs after it
_LEAST_NOTES = 3  # by which a bar of the tune is known again


class Place(NamedTuple):
    section: int  # numbered in order of appearance. A section that returns keeps its number
    bar: int  # counted from its start


def find_sections(sheet: LeadSheet, grid: Grid) -> list[Place]:
    """The place of every bar."""
    lines, onsets = sheet.beats.bar_lines, sheet.melody["onset"]
    sizes = np.diff(grid.bar_steps).tolist()
    tunes = _tunes(sheet)
    phrase_starts = set(lines.searchsorted(sheet.phrase_ends + _EARLY, "right").tolist())
    # An upbeat or an introduction leads into the first section.
    middles = (lines[:-1] + lines[1:]) // 2
    entry = int(middles.searchsorted(onsets[0], "right")) if len(onsets) else 0
    entry = max(entry, int(lines[0] < 0))

    places = [Place(0, bar - entry) for bar in range(min(entry + 1, len(sizes)))]
    openings: dict[Hashable, int] = {}
    start, section, count = entry, 0, 1
    for bar in range(entry + 1, len(sizes)):
        age, size = bar - start, sizes[min(start + 1, bar - 1)]
        if age <= 2 and len(tunes[bar - 1]) >= _LEAST_NOTES:
            openings.setdefault((age - 1, tunes[bar - 1]), section)
        known = [openings[key] for key in enumerate(tunes[bar : bar + 2]) if key in openings]
        usual = _SECTION_BARS * (1 + (size <= 2 * STEPS))
        due = age >= usual and (bar in phrase_starts or age % BARS == 0)
        new_metre = sizes[bar] != size and sizes[bar : bar + 3] == [sizes[bar]] * 3
        if known and age >= BARS:
            start, section = bar, known[0]
        elif (due and bar + BARS <= len(sizes)) or new_metre:
            start, section, count = bar, count, count + 1
        places.append(Place(section, bar - start))
    return _with_repeats(places, list(zip(tunes, _chords(sheet), sizes, strict=True)))


def _with_repeats(places: list[Place], bars: list[Hashable]) -> list[Place]:
    """Four bars or more that came before, tune and chords alike, are played as they were then."""
    seen: dict[Hashable, int] = {}
    earlier = None
    for bar in range(len(bars)):
        first = seen.setdefault(tuple(bars[bar : bar + BARS]), bar)
        if earlier is not None and bars[earlier + 1] == bars[bar]:
            earlier += 1
        else:
            earlier = first if first + BARS <= bar else None
        if earlier is not None:
            places[bar] = places[earlier]
    return places


def _tunes(sheet: LeadSheet) -> list[tuple[tuple[int, int], ...]]:
    """Each bar's notes, as the nearest sixteenth and the pitch."""
    lines, onsets = sheet.beats.bar_lines, sheet.melody["onset"] + _EARLY
    sixteenths = (onsets - lines[lines.searchsorted(onsets, "right") - 1]) // (BEAT // 4)
    notes = list(zip(sixteenths.tolist(), sheet.melody["pitch"].tolist(), strict=True))
    return [tuple(notes[a:b]) for a, b in pairwise(onsets.searchsorted(lines).tolist())]


def _chords(sheet: LeadSheet) -> list[Hashable]:
    """Each bar's chords, with where in it they start."""
    lines = sheet.beats.bar_lines
    firsts = np.searchsorted([span.end for span in sheet.chords], lines[:-1], "right")
    stops = np.searchsorted([span.onset for span in sheet.chords], lines[1:])
    return [
        tuple((max(span.onset - line, 0), span.chord) for span in sheet.chords[first:stop])
        for line, first, stop in zip(lines.tolist(), firsts, stops, strict=False)
    ]
