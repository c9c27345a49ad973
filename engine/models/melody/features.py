"""What the melody finder sees of each note."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Floats, Ints, Notes
from stylebridge.engine.music.lines import chord_numbers, highest, sounding
from stylebridge.engine.music.metre import Beats

ACCOMPANIES, SINGS, IS_BASS_LINE = range(3)  # what the finder can say of a note
_HEIGHTS = 36  # semitones around the top line's middle that get an input each
FEATURES = 32 + _HEIGHTS
_ONE_HOT = np.eye(_HEIGHTS, dtype=np.float32)


def note_features(notes: Notes, beats: Beats, tops: Ints) -> Floats:
    """[note, FEATURES] for notes in time order, given their `top_line`."""
    onset, pitch, index = notes["onset"], notes["pitch"], np.arange(len(notes))
    chord = chord_numbers(notes)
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

    middle = int(np.median(pitch[tops]))
    before = tops[np.maximum(np.searchsorted(tops, first[chord]) - 1, 0)]
    after = tops[np.minimum(np.searchsorted(tops, (first + size)[chord]), len(tops) - 1)]
    is_top = np.zeros(len(notes))
    is_top[tops] = 1

    beat = beats.at(onset + BEAT // 12)
    offset = (onset + BEAT // 12 - beats.onset[beat]) // (BEAT // 4)
    loudness = notes["velocity"] - notes["velocity"].mean()
    columns = [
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
