"""What the note network sees: each note, and its relation to the notes nearest to it."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Floats, Ints, Notes, ends
from stylebridge.engine.music.lines import TOGETHER, chord_numbers, highest, sounding, top_line
from stylebridge.engine.music.metre import Beats

ACCOMPANIMENT, MELODY, BASS_LINE = range(3)  # what the network can say of a note
_HEIGHTS = 36  # semitones around the top line's middle that get an input each
NOTE_FEATURES = 42 + _HEIGHTS
_ONE_HOT = np.eye(_HEIGHTS, dtype=np.float32)
NEIGHBOURS = 10
_NEARBY = np.delete(np.arange(-24, 25), 24)  # the places in time order where they are sought
_WIDEST = 13  # semitones
# From one note's end to the next one's start: held through, lapping, legato, detached, a rest.
_GAPS = np.array([-BEAT // 2, -TOGETHER, TOGETHER, BEAT // 2, 3 * BEAT // 2])
_TIMINGS = 2 * (len(_GAPS) + 1) + 2
RELATIONS = (2 * _WIDEST + 1) * _TIMINGS + 1


def note_features(notes: Notes, beats: Beats) -> tuple[Floats, Ints, Ints]:
    """For notes in time order: [note, NOTE_FEATURES], and [note, NEIGHBOURS] twice, which are
    each note's neighbours and its relations to them."""
    return _own_features(notes, beats), *_neighbours(notes)


def _neighbours(notes: Notes) -> tuple[Ints, Ints]:
    """The nearest in time and pitch: those that could be in one line or one chord with it."""
    onset, pitch, end = notes["onset"], notes["pitch"], ends(notes)
    index = np.arange(len(notes))[:, None]
    places = index + _NEARBY
    other = places.clip(0, len(notes) - 1)
    distance = abs(onset[other] - onset[index]) + abs(pitch[other] - pitch[index]) * (BEAT // 4)
    distance[other != places] = 1 << 30
    nearest = np.argsort(distance, 1, kind="stable")[:, :NEIGHBOURS]
    other, places = other[index, nearest], places[index, nearest]

    later = onset[other] - onset[index]
    gap = np.where(later > 0, onset[other] - end[index], onset[index] - end[other])
    timing = np.where(
        abs(later) < TOGETHER,
        abs(end[other] - end[index]) < BEAT // 8,
        2 + 2 * _GAPS.searchsorted(gap) + (later > 0),
    )
    interval = (pitch[other] - pitch[index]).clip(-_WIDEST, _WIDEST) + _WIDEST
    return other, np.where(other == places, 1 + interval * _TIMINGS + timing, 0)


def _own_features(notes: Notes, beats: Beats) -> Floats:
    onset, pitch, index = notes["onset"], notes["pitch"], np.arange(len(notes))
    chord = chord_numbers(notes)
    tops = top_line(notes, chord)
    first = np.flatnonzero(np.diff(chord, prepend=-1))
    size = np.diff(first, append=len(notes))
    span = np.log2(np.maximum(notes["length"], BEAT // 16) / BEAT)
    gaps = np.log2(np.diff(onset[first], prepend=onset[0] - BEAT, append=onset[-1] + BEAT) / BEAT)

    roll = sounding(notes, onset[first + size - 1])
    roll[chord, pitch] = True
    up_to = roll.cumsum(1, dtype=np.int16)
    beneath, voices = up_to[chord, pitch] - 1, up_to[chord, -1]
    by_height = np.lexsort((pitch, chord))
    rank = np.empty_like(index)
    rank[by_height] = index
    lower, higher = by_height[np.maximum(rank - 1, 0)], by_height[np.minimum(rank + 1, index[-1])]
    has_lower, has_higher = (
        (chord[other] == chord) & (other != index) for other in (lower, higher)
    )

    middle = int(np.sort(pitch[tops])[[(len(tops) - 1) // 2, len(tops) // 2]].sum() // 2)
    before = tops[np.maximum(np.searchsorted(tops, first[chord]) - 1, 0)]
    after = tops[np.minimum(np.searchsorted(tops, (first + size)[chord]), len(tops) - 1)]
    is_top = np.zeros(len(notes))
    is_top[tops] = 1

    beat = beats.at(onset + BEAT // 12)
    offset = (onset + BEAT // 12 - beats.onset[beat]) // (BEAT // 4)
    loudness = notes["velocity"] - notes["velocity"].mean()
    # Figures come round again, where a tune goes on.
    places = (onset + BEAT // 12).astype(np.int64) // (BEAT // 6) * 128 + pitch
    known = np.sort(places)
    echoes = places + 6 * 128 * np.array([[-1, 1], [-2, 2], [-4, 4], [-8, 8]])[..., None]
    recurs = (known.take(known.searchsorted(echoes), mode="clip") == echoes).any(1)
    bar = beats.bar[beat] - beats.bar[beat[0]]
    in_bar = 12 * bar + pitch % 12
    columns = [
        *recurs,
        np.log2(np.bincount(in_bar)[in_bar]) / 2,
        np.log2(np.bincount(pitch)[pitch] / len(notes) * 12) / 2,
        (notes["length"] + 8) % (BEAT // 4) <= 16,
        np.tanh(4 * (span - gaps[1:][chord])),
        has_lower & (pitch == pitch[lower]) | has_higher & (pitch == pitch[higher]),
        beats.stress[beat] == 1,
        (pitch - 66) / 12,
        (pitch - middle) / 12,
        np.full(len(notes), (middle - 70) / 12),
        is_top,
        span,
        span - span[tops].mean(),
        span - gaps[1:][chord],
        gaps[:-1][chord],
        gaps[1:][chord],
        index == first[chord],
        np.log2(size)[chord],
        np.log2(voices),
        np.log2(1 + beneath),
        np.log2(voices - beneath),
        (highest(roll)[chord] - pitch) / 12,
        (pitch - roll.argmax(1)[chord]) / 24,
        has_lower,
        has_higher,
        has_lower * np.minimum(pitch - pitch[lower], 24) / 12,
        has_higher * np.minimum(pitch[higher] - pitch, 24) / 12,
        has_lower * np.tanh(3 * np.abs(span - span[lower])),
        has_higher * np.tanh(3 * np.abs(span - span[higher])),
        roll[chord, np.maximum(pitch - 12, 0)],
        roll[chord, np.minimum(pitch + 12, 127)],
        np.tanh((pitch - pitch[before]) / 6),
        np.tanh((pitch - pitch[after]) / 6),
        np.abs(pitch - pitch[before]) <= 2,
        np.abs(pitch - pitch[after]) <= 2,
        offset == 0,
        offset % 2,
        (offset == 0) & (beats.place[beat] == 0),
        loudness / 16,
    ]
    heights = _ONE_HOT[np.clip(pitch - middle + 22, 0, _HEIGHTS - 1)]
    return np.hstack([np.array(columns, dtype=np.float32).T, heights])
