"""A phrase's accompaniment as 34 numbers. Learned styles store them, so their meaning is fixed."""

import numpy as np

from stylebridge.engine.music.clip import BEAT, Clip, Floats


def texture(clip: Clip) -> Floats:
    """Density, rhythm, register and spacing: nothing of the tune, the key or the velocities."""
    notes = clip.notes[clip.notes["voice"] > 0]
    if len(notes) < 2:
        return np.zeros(34)
    onset = np.rint(notes["onset"] * 12 / BEAT)
    length = np.maximum(np.rint(notes["length"] * 12 / BEAT), 1)
    pitch, beats = notes["pitch"], clip.length / BEAT
    times, chord, sizes = np.unique(onset, return_inverse=True, return_counts=True)
    low, high = np.full(len(times), 127), np.zeros(len(times), int)
    np.minimum.at(low, chord, pitch)
    np.maximum.at(high, chord, pitch)
    ringing = ((onset <= times[:, None]) & (times[:, None] < onset + length)).sum(1)
    steps, gaps = np.abs(np.diff(low, append=low[-1])), np.diff(times, append=12 * beats)
    return np.array(
        [
            len(notes) / beats,
            len(times) / beats,
            length.sum() / 12 / beats,
            *np.histogram(sizes, [1, 2, 3, 4, 99])[0] / len(times),
            *np.histogram(length, [0, 5, 8, 16, 30, 9999])[0] / len(notes),
            *np.histogram(onset % 12, [0, 1, 6, 7, 12])[0] / len(notes),
            *np.histogram(steps, [0, 1, 3, 8, 13, 128])[0] / len(times),
            *(
                figure
                for values in (pitch, ringing, high - low, gaps, length)
                for figure in (values.mean(), values.std())
            ),
            pitch.min(),
            pitch.max(),
            np.ptp(pitch),
        ]
    )
