"""What a harmony teacher marks in four-part writing. docs/figures/transfer.md defines each mark.

Nothing here calls the arranger's own rules: a measure must be free to disagree with them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from stylebridge.engine.music.clip import Clip, ends
from stylebridge.engine.music.metre import find_beats

MAJOR, MINOR, DIMINISHED, DOMINANT = (0, 4, 7), (0, 3, 7), (0, 3, 6), (0, 4, 7, 10)
_SHAPES = (MAJOR, MINOR, DIMINISHED, DOMINANT, (0, 3, 7, 10), (0, 4, 7, 11), (0, 3, 6, 10))
# A chord may lack its perfect fifth.
_NAMES = {
    frozenset((root + step) % 12 for step in shape if step != left_out): (root, shape)
    for shape in _SHAPES
    for root in range(12)
    for left_out in (7, None)
}


@dataclass(frozen=True)
class Note:
    pitch: int
    onset: int
    reached_by: int  # semitones
    left_by: int  # when the voice next moves

    def decorates(self, tick: int) -> bool:
        """Whether it may be dissonant at this tick: a passing note, neighbour or suspension."""
        if self.onset < tick or self.reached_by == 0:
            return self.falls
        return abs(self.reached_by) <= 2 and abs(self.left_by) <= 2

    @property
    def falls(self) -> bool:
        return self.left_by in (-1, -2)


Sonority = tuple[Note, ...]  # from the top down


def sonorities(clip: Clip) -> dict[int, Sonority]:
    """What sounds at each beat and each onset, wherever all four voices do."""
    ticks = np.union1d(find_beats(clip).onset, clip.notes["onset"])
    columns = []
    for voice in range(4):
        line = np.sort(clip.notes[clip.notes["voice"] == voice], order=["onset", "pitch"])
        moves = [0, *np.diff(line["pitch"]).tolist()]
        notes = [
            Note(pitch, onset, moves[n], next(filter(None, moves[n + 1 : n + 5]), 0))
            for n, (onset, _, pitch, *_) in enumerate(line.tolist())
        ]
        latest = np.searchsorted(line["onset"], ticks, "right") - 1
        sounds = (latest >= 0) & (np.append(ends(line), 0)[latest] > ticks)
        columns.append([notes[n] if on else None for n, on in zip(latest, sounds, strict=True)])
    return {
        tick: tuple(filter(None, notes))
        for tick, *notes in zip(ticks.tolist(), *columns, strict=True)
        if all(notes)
    }


def name(sonority: Sonority) -> tuple[int, tuple[int, ...]] | None:
    """Its root and shape, if it is a triad or a seventh chord."""
    return _NAMES.get(frozenset(note.pitch % 12 for note in sonority))


def marks(clip: Clip, fermatas: Sequence[int], scale: Sequence[int]) -> dict[str, float]:
    """Counts for 100 beats, and shares of the phrase ends at `fermatas`."""
    heard, beats = sonorities(clip), find_beats(clip)
    on_beats = [tick for tick in beats.onset.tolist() if tick in heard]
    within: dict[int, list[int]] = {}
    for tick in heard:
        within.setdefault(int(beats.onset[beats.at(np.array(tick))]), []).append(tick)
    count = Counter[str]()
    for tick, now in heard.items():
        count["dissonances"] += _mishandled(now, tick)
        count["off-beat notes"] += sum(note.onset == tick for note in now[1:]) * (
            tick not in within
        )
    for was, now in pairwise(heard.values()):
        count["parallels"] += _in_parallel(was, now)
    chords = [
        next((heard[tick] for tick in within[beat] if name(heard[tick])), heard[beat])
        for beat in on_beats
    ]
    for (beat, was), (next_beat, now) in pairwise(zip(on_beats, chords, strict=True)):
        bass = [heard[tick][-1].pitch for tick in (*within[beat], next_beat)]
        count["bass wobble"] += bass[0] == bass[-1] and any(
            0 < abs(pitch - bass[0]) <= 2 for pitch in bass
        )
        first, second = name(was), name(now)
        if first and second and first[0] != second[0]:
            (root, shape), rise = first, (second[0] - first[0]) % 12
            sevenths = [note for note in was if (note.pitch - root) % 12 >= 10]
            count["unresolved sevenths"] += bool(sevenths) and not any(
                n.falls or n.decorates(n.onset) for n in sevenths
            )
            leading = {(MAJOR, 5): root + 4, (DOMINANT, 5): root + 4, (DIMINISHED, 1): root}.get(
                (shape, rise)
            )
            count["secondary dominants"] += leading is not None and leading % 12 not in scale
    found = {mark: 100 * count[mark] / max(len(on_beats), 1) for mark in sorted(count)}
    closes = [within[tick] for tick in fermatas if tick in within and tick in heard]
    if closes:
        found["weak ends"] = float(
            np.mean([not any(_is_at_rest(heard[t]) for t in ticks) for ticks in closes])
        )
        found["restless ends"] = float(
            np.mean(
                [len({tuple(n.pitch for n in heard[t]) for t in ticks}) > 1 for ticks in closes]
            )
        )
    return found


def _mishandled(sonority: Sonority, tick: int) -> bool:
    chord = name(sonority)
    is_seventh = chord is not None and len(chord[1]) == 4
    return any(
        (upper.pitch - lower.pitch) % 12 in (1, 2, 10, 11)
        and not any(note.decorates(tick) or (is_seventh and note.falls) for note in (upper, lower))
        for upper, lower in combinations(sonority, 2)
    )


def _in_parallel(was: Sonority, now: Sonority) -> bool:
    moves = [(new.pitch, new.pitch - old.pitch) for old, new in zip(was, now, strict=True)]
    return any(
        upper_move == lower_move != 0 and (upper - lower) % 12 in (0, 7)
        for (upper, upper_move), (lower, lower_move) in combinations(moves, 2)
    )


def _is_at_rest(sonority: Sonority) -> bool:
    return name(sonority) in [(sonority[-1].pitch % 12, shape) for shape in (MAJOR, MINOR)]
