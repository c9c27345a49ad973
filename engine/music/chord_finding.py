"""The chords that a user's notes spell: first where they change, then what each one is."""

import numpy as np

from stylebridge.engine.music.chord_slots import BASS_TOP, OFF_BEAT, Slots, find_slots
from stylebridge.engine.music.chords import Chord, ChordSpan, Progression, merged
from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes, time_order
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.metre import DOWNBEAT, MID_BAR, Beats
from stylebridge.engine.music.viterbi import best_path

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
    (0, 2, 4, 7, 9): 0.95,
    (0, 2, 4, 7, 9, 10): 1.0,
    (0, 1, 4, 7, 10): 0.9,
    (0, 2, 7): 0.75,
    (0, 5, 7, 10): 0.7,
    (0, 4, 7, 9): 0.7,
    (0, 3, 7, 9): 0.8,
    (0, 2, 4, 7): 0.65,
    (0, 2, 3, 7): 0.8,
    (0, 3, 7, 11): 1.2,
    (0, 4, 8, 10): 0.9,
    (0, 3, 4, 7, 10): 1.0,
    (0, 4, 7, 9, 10): 0.9,
    (0, 1, 4, 8, 10): 1.1,
    (0, 2, 4, 8, 10): 1.2,
    (0, 3, 5, 7, 10): 0.95,
    (0, 3, 5, 6, 10): 1.1,
    (0, 2, 3, 7, 9): 1.1,
    (0, 2, 4, 7, 9, 11): 1.2,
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

_PLAIN = 16 * 12  # the chords that are enough to tell where the harmony changes
_FIT = np.where(_TONES > 0, 0.6 * np.log(4 / _SIZES), -1.8)[:_PLAIN].T
# By stress: where a new chord is struck, and where none is.
_CHANGE_COST = np.array([[0.25, 0.35, 0.5, 0.5, 0.6], [0.2, 0.75, 1.4, 2.0, 3.0]])
_SETTLED_BASS_COST = 1.2  # where the bass moves to a note and stays there
# What it costs to name a tone that nobody plays, by its interval: a fifth or third may be implied.
_UNHEARD = (
    _TONES * np.array([1.3, 2, 1.5, 0.5, 0.5, 1.5, 0.6, 0.15, 1.5, 1.5, 1.2, 1.4])[_ABOVE_ROOT]
)
_UNHEARD[np.arange(12), _STEPS] = 0.6  # a bass note may be the third of a major triad
_UNHEARD_ABOVE_ROOT = (_UNHEARD * (_ABOVE_ROOT > 0))[:_PLAIN].T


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
    slots = find_slots(notes[time_order(notes)], beats)
    lengths = np.diff(slots.edges) / BEAT
    tune = chroma(melody, slots.edges) / BEAT
    live = _has_harmony(slots, beats)
    starts, early = _changes(slots, tune, keys[slots.beat], live)

    above = slots.above_bass.copy()
    above[early + 1], above[early] = np.maximum(above[early + 1], above[early]), 0
    heard = np.add.reduceat(above * lengths[:, None], starts)
    heard /= np.maximum(heard.max(1, keepdims=True), 1e-9)
    heard = np.maximum(heard, 0.75 * heard + 0.17 * np.maximum.reduceat(above, starts))
    # The tune and the bass line's later notes add no tone, but say which are implied.
    hints = np.add.reduceat(tune + (slots.heard - slots.above_bass) * lengths[:, None], starts)
    basses = _basses(slots, starts)
    chords = _name(heard, hints, basses % 12, keys[slots.beat[starts]])
    edges = np.maximum(np.append(slots.edges[starts], slots.edges[-1]), 0).tolist()
    kept = np.flatnonzero(live[starts] & (basses >= 0)).tolist()
    return merged(
        [ChordSpan(edges[i], edges[i + 1], chords[i]) for i in kept if edges[i + 1] > edges[i]]
    )


def _has_harmony(slots: Slots, beats: Beats) -> Bools:
    """A chord holds to the end of its bar. After a silent bar it starts with its first note, or
    with the bar, if that note comes in the first two beats."""
    bar, sounds = beats.bar[slots.beat], slots.lowest >= 0
    filled = np.bincount(bar, sounds) > 0
    early = np.bincount(bar, sounds & (beats.place[slots.beat] < 2)) > 0
    entered = np.maximum.accumulate(np.where(sounds, bar, -1)) == bar
    live: Bools = entered | (filled & (early | np.append(False, filled[:-1])))[bar]
    return live


def _changes(slots: Slots, tune: Floats, keys: Ints, live: Bools) -> tuple[Ints, Ints]:
    """The slots at which the chord or its bass changes, and those that anticipate a change."""
    lengths = np.diff(slots.edges)[:, None] / BEAT
    sounds, bass = slots.lowest >= 0, slots.lowest % 12
    moved = np.diff(slots.lowest, prepend=-1) != 0
    # A chord broken within a beat, over a new bass note, is as clear as one that is struck.
    ringing = np.convolve(slots.struck, np.ones(4))[: len(bass)] > 0
    broken = moved & ~ringing & (slots.stress != OFF_BEAT) & (slots.lowest <= BASS_TOP)
    broken &= (slots.heard > 0.2).sum(1) > 2
    heard = np.where(broken[:, None], np.minimum(2 * slots.heard, 1), slots.heard)
    # However soon the next comes, a struck chord is heard.
    weight = np.where(slots.struck[:, None], np.maximum(lengths, 1.0), lengths)
    thin = slots.heard.sum(1, keepdims=True) < 2.5
    evidence = (heard * weight + (0.08 + 0.15 * thin) * tune * sounds[:, None]) @ _FIT
    evidence -= 0.12 * lengths * sounds[:, None] * _OUT_OF_KEY[:, :_PLAIN][keys]
    unheard = (slots.heard + tune < 0.2) @ _UNHEARD[:_PLAIN].T + _BASS_COST[:, :_PLAIN][bass]
    evidence -= 0.6 * (slots.block & (slots.fresh | (slots.stress == DOWNBEAT)))[:, None] * unheard
    evidence -= 0.08 * slots.struck[:, None] * ((slots.heard < 0.1) @ _UNHEARD_ABOVE_ROOT)
    cost = np.where(slots.fresh | broken | ~sounds, *_CHANGE_COST[:, slots.stress])
    settles = moved[:-1] & ~moved[1:] & (slots.stress[:-1] != OFF_BEAT)
    cost[:-1][settles] = np.minimum(cost[:-1][settles], _SETTLED_BASS_COST)
    # In a rest, or under a chord that anticipates it, the bass to come stands for the chord.
    speaks = np.where(sounds & ~slots.early, np.arange(len(bass)), len(bass) - 1)
    coming = bass[np.minimum.accumulate(speaks[::-1])[::-1]]
    entry = cost[:, None] + 0.5 * _RARITY[:_PLAIN] + 0.65 * _BASS_COST[:, :_PLAIN][coming]
    chord = best_path(evidence, entry)

    # A chord that follows a lone bass note on a strong beat started with that note.
    lone = moved & sounds & (slots.stress <= MID_BAR) & (slots.above_bass.max(1) < 0.1)
    walks_on = moved[1:] & (slots.lowest[1:] < slots.lowest[:-1] + 5)
    lone[:-1] &= ~walks_on | (slots.stress[:-1] == DOWNBEAT)
    late = np.flatnonzero(lone[:-1] & slots.struck[1:] & ~slots.block[1:])
    chord[late] = chord[late + 1]
    # Where the chords anticipate the bass, the change is the bass's.
    changed = np.diff(chord) != 0
    early = np.flatnonzero(slots.early[1:-1] & changed[:-1] & ~changed[1:]) + 1
    chord[early] = chord[early - 1]
    change = np.diff(np.where(live, chord, -1), prepend=-2) != 0
    change |= _bass_changes(slots, change, _TONES[chord, bass] > 0, chord % 12)
    return np.flatnonzero(change), early


def _bass_changes(slots: Slots, change: Bools, in_chord: Bools, root: Ints) -> Bools:
    """Where a new bass makes a new chord of the same tones: it is held, or the chord is voiced
    anew over it. A walking bass makes none, nor does one that rocks between root and fifth."""
    found = np.zeros(len(change), bool)
    lowest, edges, stress = slots.lowest.tolist(), slots.edges.tolist(), slots.stress.tolist()
    struck, block, voicing = (x.tolist() for x in (slots.struck, slots.block, slots.voicing))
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
            voiced = block[slot] and 0 != last_voicing != voicing[slot] and pitch <= bass + 5
            start = slot - (lowest[slot - 1] < 0 and stress[slot] == OFF_BEAT)  # a late stab's beat
            if fifth:
                found[start] |= held and struck[slot] and (voiced or stress[start] == DOWNBEAT)
            else:
                found[start] |= held and (
                    stress[start] <= MID_BAR or (struck[slot] and pitch < bass)
                )
                found[start] |= voiced and in_chord[slot] and stress[slot] != OFF_BEAT
            bass = pitch if found[start] else bass
        if struck[slot]:
            last_voicing = voicing[slot]
    return found


def _basses(slots: Slots, starts: Ints) -> Ints:
    """Each chord's first bass note. A bass that comes in late, under a chord, is waited for."""
    lowest, edges = slots.lowest.tolist(), slots.edges.tolist()
    basses = []
    for start, stop in zip(starts.tolist(), [*starts[1:].tolist(), len(lowest)], strict=True):
        while lowest[start] < 0 and start + 1 < stop:
            start += 1
        bass = lowest[start]
        for slot in range(start + 1, stop):
            if edges[slot] - edges[start] > BEAT:
                break
            if 0 <= lowest[slot] < bass - 5 and bass > BASS_TOP - 4:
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
