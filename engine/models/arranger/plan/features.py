"""What the plan network is told besides the tune: phrases, key, fixed notes and repeats."""

import numpy as np

from stylebridge.engine.models.arranger.tune import (
    PHRASE_WIDTH,
    PITCH_CLASS,
    SLACK,
    TUNE_WIDTH,
    BeatFeatures,
    one_hot,
)
from stylebridge.engine.music.clip import BEAT, Bools, Ints, Notes
from stylebridge.engine.music.metre import Beats

PLAN_WIDTH = TUNE_WIDTH + 3 * 12 + PHRASE_WIDTH + 5
_LONGEST_MATCH = 3  # bars


def plan_features(
    tune: BeatFeatures,
    phrases: Bools,
    tonics: Ints,
    key_given: bool,
    fixed_tones: Bools,
    fixed_bass: Ints,
    match: Ints,
) -> BeatFeatures:
    """All by beat. `fixed_tones` [beat, 12] are known to be in the chord; a free bass is -1."""
    rows = np.stack([PITCH_CLASS[tonics], fixed_tones, PITCH_CLASS[fixed_bass]], 1)
    numbers = [tune.numbers, phrases, np.full(len(tonics), key_given), one_hot(match - 1, 4)]
    return BeatFeatures(np.concatenate([tune.rows, rows], 1), np.column_stack(numbers))


def find_repeats(melody: Notes, beats: Beats) -> tuple[Ints, Ints]:
    """For each beat: the same beat of an earlier bar with the same tune, or -1; and over how many
    bars, up to four, the two passages agree."""
    lines = beats.bar_lines
    bounds = np.searchsorted(melody["onset"] + SLACK, lines).tolist()
    bar = beats.bar[beats.at(melody["onset"] + SLACK)]
    places = np.rint((melody["onset"] - lines[bar]) * 4 / BEAT).astype(int)
    notes, counts = (128 * places + melody["pitch"]).tolist(), np.bincount(beats.bar).tolist()
    # A bar in which nothing is struck is known by the note before it.
    bars = [
        (count, *notes[min(start, stop - 1) : stop], start == stop)
        for count, start, stop in zip(counts, bounds, bounds[1:], strict=False)
    ]
    sources, matches = np.full(len(bars), -1), np.zeros(len(bars), int)
    seen: dict[tuple[int, ...], list[int]] = {}
    for now, content in enumerate(bars):
        earlier = seen.setdefault(content, [])
        if earlier:
            match, source = max((_agreement(bars, then, now), then) for then in earlier[-4:])
            if match > 1 or bounds[now + 1] - bounds[now] > 2:
                sources[now], matches[now] = source, min(match, _LONGEST_MATCH + 1)
        if len(content) > 2:
            earlier.append(now)
    first_beats = np.flatnonzero(beats.place == 0)
    source_beats = np.where(
        sources[beats.bar] >= 0, first_beats[sources[beats.bar]] + beats.place, -1
    )
    return source_beats, matches[beats.bar]


def _agreement(bars: list[tuple[int, ...]], then: int, now: int) -> int:
    length = 1
    for direction in (-1, 1):
        for step in range(direction, direction * (_LONGEST_MATCH + 1), direction):
            if then + step < 0 or now + step >= len(bars) or bars[then + step] != bars[now + step]:
                break
            length += 1
    return length
