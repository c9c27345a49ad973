"""Four-part music as a line, with the composer's chord beneath each of its notes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stylebridge.engine.models.live_harmony.clip import positions
from stylebridge.engine.models.live_harmony.features import Harmony, Position
from stylebridge.engine.models.live_harmony.voicings import chord_of
from stylebridge.engine.music.clip import Clip, Ints, Notes, ends, time_order
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import estimate_keys, main_key
from stylebridge.engine.music.metre import Beats, find_beats

_PASSAGE_BEATS = 96
_FEWEST_NOTES = 12


@dataclass(frozen=True)
class Passage:
    key: Key
    pitches: list[int]
    times: list[float]  # in beats
    positions: list[Position]
    harmonies: list[Harmony | None]


def parts_of(clip: Clip) -> list[Notes]:
    """The voices from the highest down, each in time order. Of a double stop, the top note."""
    notes = clip.notes[time_order(clip.notes)]
    parts = [notes[notes["voice"] == voice] for voice in np.unique(notes["voice"])]
    parts = [part[np.append(np.diff(part["onset"]) > 0, True)] for part in parts]
    return sorted(parts, key=lambda part: -part["pitch"].mean())


def sounding_pitches(parts: list[Notes], ticks: Ints) -> Ints:
    """[tick, part], with 0 for a rest."""
    columns = []
    for part in parts:
        notes = part[np.searchsorted(part["onset"], ticks, "right") - 1]
        columns.append(notes["pitch"] * ((notes["onset"] <= ticks) & (ticks < ends(notes))))
    return np.stack(columns, 1)


def first_chords(parts: list[Notes], starts: Ints, stops: Ints) -> list[Harmony | None]:
    """In each span, the first four notes that spell a chord: a suspension gives its resolution."""
    ticks = np.unique(np.concatenate([starts, *(part["onset"] for part in parts)]))
    rows = sounding_pitches(parts, ticks).tolist()
    found: list[Harmony | None] = []
    for first, last in np.searchsorted(ticks, [starts, stops]).T.tolist():
        row = next((row for row in rows[first:last] if all(row) and chord_of(*row) >= 0), None)
        if row:
            alto, tenor, bass = sorted(row[1:], reverse=True)
        found.append(Harmony(chord_of(*row), (alto, tenor, bass), row[0]) if row else None)
    return found


def passages(clip: Clip) -> Iterator[Passage]:
    """A chorale is one passage, and a movement many."""
    parts = parts_of(clip)
    if len(parts) != 4:
        return
    beats, line = find_beats(clip), parts[0]
    keys, beat = estimate_keys(clip.notes, beats), beats.at(line["onset"])
    stops = np.minimum(ends(line), (beats.onset + beats.length)[beat])
    harmonies = first_chords(parts, line["onset"], stops)
    places, times = positions(beats, line["onset"], clip.tempo), _in_beats(beats, line["onset"])
    count = max(round(len(keys) / _PASSAGE_BEATS), 1)
    for start, stop in pairwise(np.linspace(0, len(keys), count + 1).astype(int)):
        span = slice(*np.searchsorted(beat, [start, stop]))
        if sum(map(bool, harmonies[span])) >= _FEWEST_NOTES:
            pitches = line["pitch"][span].tolist()
            key = main_key(keys[start:stop])
            yield Passage(key, pitches, times[span], places[span], harmonies[span])


def _in_beats(beats: Beats, ticks: Ints) -> list[float]:
    beat = beats.at(ticks)
    times: list[float] = (beat + (ticks - beats.onset[beat]) / beats.length[beat]).tolist()
    return times
