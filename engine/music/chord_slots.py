"""Cuts an accompaniment at the moments where a chord could change, and says what sounds between."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes, ends
from stylebridge.engine.music.lines import TOGETHER, chord_numbers
from stylebridge.engine.music.metre import DOWNBEAT, MID_BAR, Beats

OFF_BEAT = 4  # after the stresses of the beats
BASS_TOP = 52
_PASSING = 0.4  # the weight of a passing note


@dataclass(frozen=True)
class Slots:
    """The stretches between the moments at which a chord could change."""

    edges: Ints
    beat: Ints
    stress: Ints
    heard: Floats  # [slot, 12] from 0 to 1
    above_bass: Floats  # the same without the bass's own notes
    lowest: Ints  # the pitch of the bass, or -1 in a rest
    struck: Bools  # a chord is struck as the slot starts
    block: Bools  # a chord is struck whole, bass and all
    fresh: Bools  # a chord is struck that has a tone which the last one lacked
    early: Bools  # a chord is struck off the beat, ahead of a new bass note
    voicing: Ints  # equal for equal pitches above the bass


def find_slots(notes: Notes, beats: Beats) -> Slots:
    """`notes` are in time order."""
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
    stress = np.where(beats.onset[slot_beat] == edges[:-1], beats.stress[slot_beat], OFF_BEAT)

    # A note that just laps over an edge says nothing of the chord beyond it.
    last = np.searchsorted(edges, end) - 1
    lap = np.minimum(BEAT // 3, (end - onset) // 3)
    laps = (last > slot) & (end - edges[last] <= lap) & (end < edges[last + 1])
    end, last = np.where(laps, edges[last], end), last - laps

    step = keys_down[:, :-4] | keys_down[:, 1:-3] | keys_down[:, 3:-1] | keys_down[:, 4:]
    brief = np.diff(times, append=lines[-1] + BEAT)[strike] <= BEAT + TOGETHER
    accented = (onset == edges[slot]) & (stress[slot] == DOWNBEAT)
    alone = ((size < 2) | (keys_down[1:-1].sum(1) < 3))[strike]
    is_bass = (pitch == bottom[strike]) & (pitch <= BASS_TOP)
    passing = brief & ~accented & step[strike + 2, pitch] & (is_bass | alone & step[strike, pitch])
    # Where chords are struck, they tell the harmony, and the bass is free to walk.
    bar = beats.bar[beat[strike]]
    has_chords = np.bincount(bar, ~alone)[bar] > 0
    floor = np.full(bar[-1] + 1, 127)
    np.minimum.at(floor, bar, pitch)
    with_chord = np.abs(end - np.maximum.reduceat(end * ~is_bass, first)[strike]) < BEAT // 4
    # A bass player's note is no part of the chord that a keyboard or guitar strikes with it.
    part = np.unique(strike.astype(np.int64) << 32 | notes["voice"], return_inverse=True)[1]
    mates = np.bincount(part)[part]
    most = np.maximum.reduceat(mates, first)[strike]
    apart = (mates == 1) & (most > 2)
    with_chord |= most == 1  # voices in parts
    in_block = ~alone & with_chord & ~apart & (pitch == bottom[strike]) & (pitch <= floor[bar] + 9)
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
    fresh, tones = struck.copy(), above_bass[struck] > 0.3
    fresh[np.flatnonzero(struck)[1:]] = (tones[1:] & ~(heard[struck] > 0.3)[:-1]).any(1)
    next_bass = np.append(np.where(stress < OFF_BEAT, lowest, -1)[1:], -1)
    early = fresh & (stress == OFF_BEAT) & (next_bass >= 0) & (next_bass <= BASS_TOP)
    early &= ~block | np.roll(stress <= MID_BAR, -1)
    early &= (lowest - next_bass) % 12 != 0
    early &= ~(block & np.roll(block, -1)) & (np.diff(edges) <= BEAT * 3 // 5)
    return Slots(
        edges, slot_beat, stress, heard, above_bass, lowest, struck, block, fresh, early, voicing
    )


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
