"""Live harmony under the bare top lines of four-part pieces, against the composers' own."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from stylebridge.engine.models.live_harmony import HARMONY_STYLES
from stylebridge.engine.models.live_harmony.clip import lower_voices
from stylebridge.engine.models.live_harmony.harmoniser import Harmoniser
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.models.live_harmony.voicings import PAIRS, chord_of, triad_of
from stylebridge.engine.music.clip import Clip, Ints, Notes, ends
from stylebridge.engine.music.key_finding import estimate_keys, main_key
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.training.corpus import read_clips
from stylebridge.engine.training.live_harmony.passages import (
    first_chords,
    parts_of,
    sounding_pitches,
)

_TEMPO = 80.0
_CONDITIONS = {"clock and key": (True, True), "clock": (True, False), "neither": (False, False)}
Table = dict[str, dict[str, float]]


def evaluate(corpus: Path, split: str, weights: Path) -> Table:
    model, table = HarmonyModel(weights), {}
    for style in HARMONY_STYLES:
        clips = [clip for clip in read_clips(corpus, style, split) if len(parts_of(clip)) == 4]
        for name, (clocked, keyed) in _CONDITIONS.items():
            counts: Counter[str] = Counter()
            for clip in clips:
                beats, line = find_beats(clip), parts_of(clip)[0]
                key = main_key(estimate_keys(clip.notes, beats)) if keyed else None
                harmoniser = Harmoniser(model, style, key)
                lower = lower_voices(harmoniser, line, _TEMPO, beats if clocked else None)
                ours = [line, *(lower[lower["voice"] == voice] for voice in (1, 2, 3))]
                counts.update(count(ours, clip))
            table[f"{style}, {name}"] = figures(counts)
    return table


def figures(counts: Counter[str]) -> dict[str, float]:
    return {
        "same triad, by note": counts["same notes"] / counts["notes"],
        "by beat": counts["same beats"] / counts["beats"],
        "parallels": 100 * counts["parallels"] / counts["full beats"],
        "non-chords": 100 * counts["non-chords"] / counts["full beats"],
        "inversions": 100 * counts["inversions"] / counts["full beats"],
    }


def count(ours: list[Notes], real: Clip) -> dict[str, int]:
    """`ours` are four parts, of which the first is the top line of `real`."""
    beats, line, theirs = find_beats(real), ours[0], parts_of(real)
    beat_ends = beats.onset + beats.length
    spans = {
        "notes": (line["onset"], np.minimum(ends(line), beat_ends[beats.at(line["onset"])])),
        "beats": (beats.onset, beat_ends),
    }
    counts = {}
    for name, span in spans.items():
        mine, composers = (_triads(parts, *span) for parts in (ours, theirs))
        counts[name] = int((composers >= 0).sum())
        counts[f"same {name}"] = int(((composers >= 0) & (mine == composers)).sum())
    on_beats = list(_full(ours, beats.onset))
    chords = [chord_of(*row) for row in on_beats]
    pairs = zip(chords, on_beats, strict=True)
    changes = _full(ours, np.unique(np.concatenate([part["onset"] for part in ours])))
    return counts | {
        "full beats": len(on_beats),
        "non-chords": chords.count(-1),
        "inversions": sum(chord >= 0 and (row[3] - chord) % 12 > 0 for chord, row in pairs),
        "parallels": sum(_parallel(*pair) for pair in pairwise(changes)),
    }


def _triads(parts: list[Notes], starts: Ints, stops: Ints) -> Ints:
    chords = np.array(
        [found.chord if found else -1 for found in first_chords(parts, starts, stops)]
    )
    return np.where(chords >= 0, triad_of(chords), -1)


def _full(parts: list[Notes], ticks: Ints) -> Iterator[list[int]]:
    return filter(all, sounding_pitches(parts, ticks).tolist())


def _parallel(before: list[int], after: list[int]) -> bool:
    return any(
        before[upper] % 12 != after[upper] % 12
        and (before[upper] - before[lower]) % 12 == (after[upper] - after[lower]) % 12 in (0, 7)
        for upper, lower in PAIRS
    )
