"""The chords that a user's notes spell: first where they change, then what each one is."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music.chords import Chord, ChordSpan, Progression, merged
from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes, ends, time_order
from stylebridge.engine.music.harmony import chroma
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.lines import TOGETHER, chord_numbers
from stylebridge.engine.music.metre import DOWNBEAT, MID_BAR, Beats

_STEPS = np.arange(12)
# Intervals over the root, and how much rarer than a plain triad the chord is.
_QUALITIES = {
    (0, 4, 7): 0.0,
    (0, 3, 7): 0.02,
    (0, 4, 7, 10): 0.2,
    (0, 3, 7, 10): 0.3,
    (0, 4, 7, 11): 0.35,
    (0, 3, 6): 0.6,
    (0, 3, 6, 10): 0.5,
    (0, 3, 6, 9): 0.6,
    (0, 5, 7): 0.7,
    (0, 4, 8): 0.9,
    (0, 2, 4, 7, 10): 0.6,
    (0, 2, 3, 7, 10): 0.6,
    (0, 2, 4, 7, 11): 0.6,
    (0, 2, 7): 0.75,
    (0, 5, 7, 10): 0.7,
    (0, 4, 7, 9): 0.7,
    (0, 3, 7, 9): 0.8,
    (0, 2, 4, 7): 0.65,
    (0, 2, 3, 7): 0.8,
    (0, 3, 7, 11): 1.2,
    (0, 2, 4, 7, 9): 0.95,
    (0, 4, 8, 10): 0.9,
    (0, 1, 4, 7, 10): 0.9,
    (0, 3, 4, 7, 10): 1.0,
    (0, 4, 7, 9, 10): 0.9,
}
_INTERVALS = list(_QUALITIES)
# A chord's number is quality * 12 + root.
_TONES = np.array(
    [np.isin((_STEPS - root) % 12, intervals) for intervals in _QUALITIES for root in _STEPS],
    np.float32,
)
_ROOTS = np.tile(_STEPS, len(_QUALITIES))
_ABOVE_ROOT = (_STEPS - _ROOTS[:, None]) % 12
_RARITY = np.repeat(list(_QUALITIES.values()), 12)
_SIZES = _TONES.sum(1, keepdims=True)
# [bass, chord]: root position costs nothing, an inversion a little, a foreign bass more.
_BASS_COST = np.where(_TONES > 0, np.where(_ABOVE_ROOT == 7, 0.8, 0.65), 1.3).T
_BASS_COST[_ROOTS, np.arange(len(_ROOTS))] = 0
_OUT_OF_KEY = ~KEY_SCALES @ _TONES.T

_PLAIN = 13 * 12  # the chords that are enough to tell where the harmony changes
_FIT = np.where(_TONES > 0, np.log(4 / _SIZES), -1.8)[:_PLAIN].T
_OFF_BEAT = 4  # after the stresses of the beats
_CHANGE_COST = np.array([0.25, 0.8, 2.2, 2.0, 3.0])  # by stress, where no chord is struck
_STRUCK_CHANGE_COST = np.array([0.25, 0.35, 0.5, 0.5, 0.6])
# What it costs to name a tone that nobody plays, by its interval: a fifth or third may be implied.
_UNHEARD = (
    _TONES * np.array([1.3, 2, 1.5, 0.5, 0.5, 1.5, 0.6, 0.15, 1.5, 1.5, 1.2, 1.4])[_ABOVE_ROOT]
)
_UNHEARD[np.arange(12), _STEPS] = 0.6  # a bass note may be the third of a major triad
_PASSING = 0.25  # the weight of a passing note
_BASS_TOP = 52


@dataclass(frozen=True)
class _Slots:
    """The stretches between the moments at which a chord could change."""

    edges: Ints
    beat: Ints
    stress: Ints
    heard: Floats  # [slot, 12] from 0 to 1
    above_bass: Floats  # the same without the bass's own notes
    lowest: Ints  # the pitch of the bass, or -1 in a rest
    struck: Bools  # a chord is struck as the slot starts
    block: Bools  # a chord is struck whole, bass and all
    voicing: Ints  # equal for equal pitches above the bass


def read_chords(
    accompaniment: Notes, melody: Notes, beats: Beats, keys: Ints, bass: Notes | None = None
) -> Progression:
    """The accompaniment's chords. The melody and the key only complete a bare fifth or bass note.

    `keys` are `Key.number`s by the beat. A bar in which nothing accompanies is a gap.
    """
    notes = accompaniment if bass is None else np.concatenate([accompaniment, bass])
    notes = notes[(notes["onset"] < beats.bar_lines[-1]) & (notes["length"] > 0)]
    if not len(notes):
        return []
    slots = _slots(notes[time_order(notes)], beats)
    lengths = np.diff(slots.edges) / BEAT
    tune = chroma(melody, slots.edges) / BEAT
    live = _has_harmony(slots, beats)
    starts = _changes(slots, tune, keys[slots.beat], live)

    heard = np.add.reduceat(slots.above_bass * lengths[:, None], starts)
    heard /= np.maximum(heard.max(1, keepdims=True), 1e-9)
    heard = np.maximum(heard, 0.75 * heard + 0.17 * np.maximum.reduceat(slots.above_bass, starts))
    # The tune and the bass line's later notes add no tone, but say which are implied.
    hints = np.add.reduceat(tune + (slots.heard - slots.above_bass) * lengths[:, None], starts)
    basses = _basses(slots, starts)
    chords = _name(heard, hints, basses % 12, keys[slots.beat[starts]])
    edges = np.maximum(np.append(slots.edges[starts], slots.edges[-1]), 0).tolist()
    kept = np.flatnonzero(live[starts] & (basses >= 0)).tolist()
    return merged(
        [ChordSpan(edges[i], edges[i + 1], chords[i]) for i in kept if edges[i + 1] > edges[i]]
    )


def _slots(notes: Notes, beats: Beats) -> _Slots:
    pitch, lines = notes["pitch"], np.append(beats.onset, beats.bar_lines[-1])
    strike = chord_numbers(notes)
    first = np.flatnonzero(np.diff(strike, prepend=-1))
    # A chord played a little early or late is on its beat.
    times = notes["onset"][first].astype(np.int64)
    beat = beats.at(times + TOGETHER)
    on_beat = times - beats.onset[beat] <= TOGETHER
    times = np.where(on_beat, beats.onset[beat], times)
    onset = times[strike]
    end = np.minimum(np.maximum(ends(notes), onset + BEAT // 8), lines[-1])

    keys_down = np.zeros((len(first) + 2, 132), bool)  # [strike + 1, pitch + 2]
    keys_down[strike + 1, pitch + 2] = True
    size = keys_down[1:-1, :].reshape(-1, 11, 12).any(1).sum(1)
    bottom = np.minimum.reduceat(pitch, first)
    # Off the beat, a chord may start where one is struck, or at the foot of a broken one.
    foot = np.diff(bottom, prepend=0) < -4
    foot[:-1] &= np.diff(bottom) > 2
    tied = np.maximum.reduceat(end, first) > lines[beat + 1] + BEAT // 3
    edges = np.union1d(lines, times[(size > 1) | foot | tied])
    slot = np.searchsorted(edges, onset, "right") - 1
    slot_beat = beats.at(edges[:-1])
    stress = np.where(beats.onset[slot_beat] == edges[:-1], beats.stress[slot_beat], _OFF_BEAT)

    # A note that just laps over an edge says nothing of the chord beyond it.
    last = np.searchsorted(edges, end) - 1
    lap = np.minimum(BEAT // 3, (end - onset) // 3)
    laps = (last > slot) & (end - edges[last] <= lap) & (end < edges[last + 1])
    end, last = np.where(laps, edges[last], end), last - laps

    step = keys_down[:, :-4] | keys_down[:, 1:-3] | keys_down[:, 3:-1] | keys_down[:, 4:]
    brief = np.diff(times, append=lines[-1] + BEAT)[strike] <= BEAT + TOGETHER
    accented = (onset == edges[slot]) & (stress[slot] == DOWNBEAT)
    alone = size[strike] < 3
    is_bass = (pitch == bottom[strike]) & (pitch <= _BASS_TOP)
    passing = brief & ~accented & step[strike + 2, pitch] & (is_bass | alone & step[strike, pitch])
    # Where chords are struck, they tell the harmony, and the bass is free to walk.
    bar = beats.bar[beat[strike]]
    has_chords = np.bincount(bar, ~alone)[bar] > 0
    floor = np.full(bar[-1] + 1, 127)
    np.minimum.at(floor, bar, pitch)
    with_chord = (end - np.maximum.reduceat(end * ~is_bass, first)[strike]) ** 2.0 < (
        BEAT // 4
    ) ** 2
    in_block = ~alone & with_chord & (pitch == bottom[strike]) & (pitch <= floor[bar] + 9)
    passing |= brief & has_chords & is_bass & ~in_block & ~accented
    weight = np.where(passing, _PASSING, 1.0)

    # Each slot's bass: its lowest note, of those that sound as its first note does.
    opens = np.full(len(edges), lines[-1])
    np.minimum.at(opens, slot, onset)
    counts = np.zeros((len(edges), 128), np.int16)
    np.add.at(counts, (slot + (onset > opens[slot] + BEAT // 8), pitch), np.int16(1))
    np.add.at(counts, (last + 1, pitch), np.int16(-1))
    roll = counts[:-1].cumsum(0, np.int16) > 0
    lowest = np.where(roll.any(1), roll.argmax(1), -1)

    is_bass &= pitch <= lowest[slot] + 4
    ticks = _ticks(edges, slot, last, onset, end, pitch % 12 + 12 * is_bass, weight)
    heard = np.maximum(ticks[:, :12], ticks[:, 12:])
    loudest = np.maximum(heard.max(1), 0)
    np.maximum.at(loudest, slot, end - onset)
    # A stab counts for as much as a held chord, and a doubled note for no more than a single one.
    full = np.clip(loudest, np.diff(edges) / 3, np.diff(edges))[:, None]
    struck = np.zeros(len(edges) - 1, bool)
    struck[slot[~alone & (onset == edges[slot])]] = True
    block = np.bincount(slot, in_block, len(struck)) > 0
    voicing = np.bincount(slot, (pitch > bottom[strike]) * pitch**2, len(struck)).astype(int)
    heard, above_bass = np.minimum(heard / full, 1), np.minimum(ticks[:, :12] / full, 1)
    return _Slots(edges, slot_beat, stress, heard, above_bass, lowest, struck, block, voicing)


def _ticks(
    edges: Ints, first: Ints, last: Ints, onset: Ints, end: Ints, column: Ints, weight: Floats
) -> Floats:
    """[slot, 24]: the weighted ticks for which the notes of each column sound."""
    cells = len(edges) * 24
    opened, closed = first * 24 + column, last * 24 + column
    count = np.bincount(opened, weight, cells) - np.bincount(closed + 24, weight, cells)
    short = np.bincount(opened, weight * (onset - edges[first]), cells)
    short += np.bincount(closed, weight * (edges[last + 1] - end), cells)
    whole = count.reshape(-1, 24)[:-1].cumsum(0) * np.diff(edges)[:, None]
    return whole - short.reshape(-1, 24)[:-1]


def _has_harmony(slots: _Slots, beats: Beats) -> Bools:
    """A chord holds to the end of its bar. After a silent bar it starts with its first note, or
    with the bar, if that note comes in the first two beats."""
    bar, sounds = beats.bar[slots.beat], slots.lowest >= 0
    filled = np.bincount(bar, sounds) > 0
    early = np.bincount(bar, sounds & (beats.place[slots.beat] < 2)) > 0
    entered = np.maximum.accumulate(np.where(sounds, bar, -1)) == bar
    live: Bools = entered | (filled & (early | np.append(False, filled[:-1])))[bar]
    return live


def _changes(slots: _Slots, tune: Floats, keys: Ints, live: Bools) -> Ints:
    """The slots at which the chord or its bass changes."""
    lengths = np.diff(slots.edges)[:, None] / BEAT
    sounds, bass = slots.lowest >= 0, slots.lowest % 12
    # However soon the next comes, a struck chord is heard.
    weight = np.where(slots.struck[:, None], np.maximum(lengths, 0.7), lengths)
    thin = slots.heard.sum(1, keepdims=True) < 2.5
    evidence = (slots.heard * weight + (0.08 + 0.2 * thin) * tune * sounds[:, None]) @ _FIT
    evidence -= 0.12 * lengths * sounds[:, None] * _OUT_OF_KEY[:, :_PLAIN][keys]
    unheard = (slots.heard + tune < 0.2) @ _UNHEARD[:_PLAIN].T + _BASS_COST[:, :_PLAIN][bass]
    evidence -= 0.4 * slots.block[:, None] * unheard
    cost = np.where(slots.struck | ~sounds, _STRUCK_CHANGE_COST[slots.stress], 0)
    cost = np.where(cost > 0, cost, _CHANGE_COST[slots.stress])
    moved = np.diff(slots.lowest, prepend=-1) != 0
    settles = moved[:-1] & ~moved[1:] & (slots.stress[:-1] != _OFF_BEAT)
    cost[:-1][settles] = np.minimum(cost[:-1][settles], _CHANGE_COST[MID_BAR])
    # In a rest, the bass to come stands for the chord.
    coming = np.minimum.accumulate(np.where(sounds, np.arange(len(bass)), len(bass) - 1)[::-1])[
        ::-1
    ]
    entry = cost[:, None] + 0.8 * _RARITY[:_PLAIN] + _BASS_COST[:, :_PLAIN][bass[coming]]
    chord = _best_path(evidence, entry)

    # A chord that follows a lone bass note on a strong beat started with that note.
    lone = moved & sounds & (slots.stress <= MID_BAR) & (slots.above_bass.max(1) < 0.1)
    late = np.flatnonzero(lone[:-1] & slots.struck[1:] & ~slots.block[1:])
    chord[late] = chord[late + 1]
    change = np.diff(np.where(live, chord, -1), prepend=-2) != 0
    return np.flatnonzero(
        change | _bass_changes(slots, change, _TONES[chord, bass] > 0, chord % 12)
    )


def _best_path(evidence: Floats, entry: Floats) -> Ints:
    """The likeliest chord in each slot, given the cost of starting each chord there."""
    totals = evidence - entry
    for slot in range(1, len(totals)):
        before = totals[slot - 1]
        changed = totals[slot] + before[before.argmax()]
        np.maximum(changed, before + evidence[slot], out=totals[slot])
    path = totals.argmax(1)
    for slot in range(len(totals) - 1, 0, -1):
        before, chord = totals[slot - 1], path[slot]
        if before[chord] >= before[path[slot - 1]] - entry[slot, chord]:
            path[slot - 1] = chord
    return path


def _bass_changes(slots: _Slots, change: Bools, in_chord: Bools, root: Ints) -> Bools:
    """Where a new bass makes a new chord of the same tones: it is held, or the chord is voiced
    anew over it. A walking bass makes none, nor does one that rocks between root and fifth."""
    found = np.zeros(len(change), bool)
    lowest, edges, stress = slots.lowest.tolist(), slots.edges.tolist(), slots.stress.tolist()
    struck, voicing = slots.struck.tolist(), slots.voicing.tolist()
    bass, last_voicing = -1, 0
    for slot, (pitch, changes) in enumerate(zip(lowest, change.tolist(), strict=True)):
        if changes or bass < 0:
            bass = pitch
        elif 0 <= pitch <= bass + 9 and (pitch - bass) % 12:
            until = slot + 1
            while until < min(slot + 8, len(lowest)) and not change[until]:
                if 0 <= lowest[until] < pitch + 5 and lowest[until] != pitch:
                    break
                until += 1
            held = edges[until] - edges[slot] >= 1.4 * BEAT and pitch != lowest[slot - 1]
            fifth = (pitch - root[slot]) % 12 == 7 and (bass - root[slot]) % 12 == 0
            voiced = struck[slot] and 0 != last_voicing != voicing[slot] and pitch <= bass + 5
            if fifth:
                found[slot] = held and struck[slot] and (voiced or stress[slot] == DOWNBEAT)
            else:
                found[slot] = held and (stress[slot] <= MID_BAR or (struck[slot] and pitch < bass))
                found[slot] |= voiced and in_chord[slot] and stress[slot] != _OFF_BEAT
            bass = pitch if found[slot] else bass
        if struck[slot]:
            last_voicing = voicing[slot]
    return found


def _basses(slots: _Slots, starts: Ints) -> Ints:
    """Each chord's first bass note. A bass that comes in late, under a chord, is waited for."""
    lowest, edges = slots.lowest.tolist(), slots.edges.tolist()
    basses = []
    for start, stop in zip(starts.tolist(), [*starts[1:].tolist(), len(lowest)], strict=True):
        while lowest[start] < 0 and start + 1 < stop:
            start += 1
        bass = lowest[start]
        # Under a pushed chord, the last chord's bass may still be sounding.
        stale = slots.stress[start] == _OFF_BEAT and bass == lowest[start - 1]
        for slot in range(start + 1, stop):
            if edges[slot] - edges[start] > BEAT:
                break
            if stale and slots.stress[slot] != _OFF_BEAT and 0 <= lowest[slot] <= _BASS_TOP:
                bass, stale = lowest[slot], False
            elif 0 <= lowest[slot] < bass - 5 and bass > _BASS_TOP - 4:
                bass = lowest[slot]
        basses.append(bass)
    return np.array(basses)


def _name(heard: Floats, hints: Floats, bass: Ints, keys: Ints) -> list[Chord]:
    """The chord that best accounts for each row of pitch-class weights, over its bass."""
    rows = np.arange(len(bass))
    sure = np.clip((heard - 0.1) / 0.3, 0, 1)
    present = sure.copy()
    present[rows, bass], sure[rows, bass] = 1, 0
    hints = hints * (1 - present)
    hints /= np.maximum(hints.sum(1, keepdims=True), 1)
    implied = (1 - present) * (1 - np.minimum(2.5 * hints, 0.8))
    cost = 1.5 * sure @ (1 - _TONES.T) + implied @ _UNHEARD.T + _RARITY + _BASS_COST[bass]
    cost += 0.9 * (implied * ~KEY_SCALES[keys]) @ _TONES.T
    # A seventh that only the bass has is written as a slash: C/B.
    cost += (
        0.5 * (_ABOVE_ROOT[:, bass].T > 9) * _TONES[:, bass].T * (heard[rows, bass] < 0.5)[:, None]
    )
    best = cost.argmin(1)
    added = (heard > 0.7) & (sure > 0) & (_TONES[best] == 0)
    chords = []
    for row, (number, low) in enumerate(zip(best.tolist(), bass.tolist(), strict=True)):
        root, intervals = number % 12, _INTERVALS[number // 12]
        if added[row].any():
            intervals = tuple(sorted({*intervals, *_ABOVE_ROOT[number, added[row]].tolist()}))
        chords.append(Chord(root, intervals, low))
    return chords
