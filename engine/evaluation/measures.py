"""The measures of a transfer, as docs/figures/transfer.md defines them. Voice 0 is the tune.

Nothing here calls the arranger's own rules: a measure must be free to disagree with them.
"""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Ints, Notes
from stylebridge.engine.music.lines import highest, sounding
from stylebridge.engine.music.metre import find_beats

_NEAR = BEAT // 8


def _on_top(notes: Notes, among: Notes) -> Bools:
    ticks, at = np.unique(notes["onset"], return_inverse=True)
    return highest(sounding(among, ticks))[at] <= notes["pitch"]


def _matches(notes: Notes, others: Notes, same_pitch: Bools) -> Bools:
    return same_pitch & (np.abs(notes["onset"][:, None] - others["onset"]) <= _NEAR)


def melody_kept(melody: Notes, source: Clip, output: Clip) -> float:
    melody = melody[_on_top(melody, source.notes)]
    tops = output.notes[_on_top(output.notes, output.notes)]
    same = (melody["pitch"][:, None] - tops["pitch"]) % 12 == 0
    return _mean(_matches(melody, tops, same).any(1))


def harmony_kept(source: Clip, output: Clip) -> float:
    lines = find_beats(source).bar_lines
    before, after = (
        chroma(clip.notes[~_on_top(clip.notes, clip.notes)], lines) for clip in (source, output)
    )
    sizes = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return _mean(((before * after).sum(1) / np.maximum(sizes, 1))[before.any(1)])


def _voices_at(clip: Clip, ticks: Ints) -> Ints:
    """[voice, tick]: the pitch that each voice sounds, or -1."""
    notes = clip.notes
    return np.array(
        [highest(sounding(notes[notes["voice"] == voice], ticks)) for voice in range(4)]
    )


def parallels(clip: Clip) -> float:
    """Fifths and octaves a bar, between any two voices that move the same way."""
    count = 0
    for high, low in combinations(_voices_at(clip, np.unique(clip.notes["onset"])), 2):
        interval = np.where((high >= 0) & (low >= 0), np.abs(high - low) % 12, -1)
        same_way = np.diff(high) * np.diff(low) > 0
        count += (same_way & (np.diff(interval) == 0) & np.isin(interval[1:], (0, 7))).sum()
    return count / (find_beats(clip).bar[-1] + 1)


def dissonance(clip: Clip) -> float:
    roll = sounding(clip.notes, find_beats(clip).onset)
    roll = roll[roll.any(1)]
    over_bass = (np.arange(128) - roll.argmax(1)[:, None]) % 12
    return _mean((roll & np.isin(over_bass, (1, 2, 6, 10, 11))).any(1))


def inner_motion(clip: Clip) -> float:
    return _mean(~np.isin(_accompaniment(clip)["onset"], find_beats(clip).onset))


def bass_changes(clip: Clip) -> float:
    notes = _accompaniment(clip)
    lowest = sounding(notes, np.unique(notes["onset"])).argmax(1) % 12
    return np.count_nonzero(np.diff(lowest)) / (find_beats(clip).bar[-1] + 1)


def _opening_chords(clip: Clip) -> Bools:
    """[bar, 12]: the accompaniment's pitch classes in the first half of each bar."""
    lines = find_beats(clip).bar_lines
    halves = np.sort(np.concatenate([lines, (lines[:-1] + lines[1:]) // 2]))
    return chroma(_accompaniment(clip), halves)[::2] > BEAT // 32


def full_chords(clip: Clip) -> float:
    return _mean(_opening_chords(clip).sum(1) >= 3)


def tune_fits(clip: Clip) -> float:
    melody = clip.notes[clip.notes["voice"] == 0]
    pitch = highest(sounding(melody, find_beats(clip).bar_lines[:-1] + BEAT // 32))
    return _mean(_opening_chords(clip)[pitch >= 0, pitch[pitch >= 0] % 12])


def takes_differ(one: Clip, other: Clip) -> float:
    """The share of one take's accompaniment notes that the other lacks."""
    notes, others = _accompaniment(one), _accompaniment(other)
    return 1 - _mean(_matches(notes, others, notes["pitch"][:, None] == others["pitch"]).any(1))


def distance(notes: Notes, others: Notes) -> float:
    """The share of both sets' notes that the other set lacks, at that pitch and time."""
    same = _matches(notes, others, notes["pitch"][:, None] == others["pitch"])
    return 1 - _mean(np.append(same.any(0), same.any(1)))


def _accompaniment(clip: Clip) -> Notes:
    return clip.notes[clip.notes["voice"] > 0]


def _mean(values: ArrayLike) -> float:
    """NaN where there is nothing to measure."""
    return float(np.mean(np.asarray(values))) if np.size(values) else np.nan
