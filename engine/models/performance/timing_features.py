"""What the piano's timing heads read beside a clip's rows: exact rhythm, and each note's line."""

import numpy as np

from stylebridge.engine.models.performance.features import STEP, ClipFeatures
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints

TIMING_INPUTS = 68
_FAR = 1 << 30  # ticks
_SLACK = 12  # ticks by which a note may overlap the one that it leads to
_LEAPS = (-12, -5, -2, 0, 1, 3, 6, 13)  # semitones at which a kind of interval starts
_INTERVALS = np.eye(len(_LEAPS) + 1, dtype=np.float32)[np.digitize(np.arange(-127, 128), _LEAPS)]


class TimingFeatures(ClipFeatures):
    """Each row ends in TIMING_INPUTS more numbers, from ticks that are not rounded to a step."""

    def __init__(self, clip: Clip) -> None:
        super().__init__(clip)
        onset = self.mean_by_row(clip.notes["onset"]).astype(np.int64)
        length = np.maximum(self.mean_by_row(clip.notes["length"]).astype(np.int64), 1)
        pitch, end = self.pitch, onset + length
        times = np.concatenate([[-_FAR] * 2, np.unique(onset), [_FAR] * 2])
        time = times.searchsorted(onset)
        gaps = (times[1:] - times[:-1])[time + np.arange(-2, 2)[:, None]]

        # A note leads to the nearest pitch that starts as it ends, and follows one likewise.
        slack = np.minimum(length // 2, _SLACK)
        after = _nearest(onset, pitch, end - slack)
        before = _nearest(-end, pitch, -onset - slack)
        rests = np.array([onset[after] - end, onset - end[before]])
        by_key = np.lexsort((onset, pitch))
        again = np.full((2, len(onset)), _FAR)
        earlier, later = by_key[:-1], by_key[1:]
        apart = onset[later] - end[earlier] + _FAR * (pitch[later] > pitch[earlier])
        again[0, earlier] = again[1, later] = apart

        # Lengths and gaps are read both in seconds and against the note's own length.
        line = np.array([before[before], before, after, after[after]])
        ticks = np.concatenate([length[None], gaps, length[line], rests, again])
        self._seconds = (np.maximum(ticks, 0).T * (self.step_seconds / STEP)).astype(np.float32)
        octaves = np.log2(np.minimum(np.maximum(ticks[:9], 8), 8 * BEAT) / (BEAT / 2))
        leaps = pitch[line[1:3]] - pitch
        turn = onset % BEAT * (2 * np.pi / BEAT) * np.array([[1], [2], [4]])
        self._lines = np.concatenate(
            [
                octaves[:1] / 2,
                np.tanh(octaves[1:] - octaves[0]),
                np.tanh(2 * (octaves[2:5] - octaves[1:4])),
                np.tanh((pitch[line[::3]] - pitch[line[1:3]]) / 4),
                np.tanh(leaps / 12),
                ticks[9:] <= _SLACK,
                [onset / STEP - self.onset, np.tanh(length / STEP - self.length)],
                [
                    np.bincount(after, minlength=len(onset)) == 0,
                    np.bincount(before, minlength=len(onset)) == 0,
                ],
                np.log2([np.bincount(time)[time], np.bincount(after)[after]]) / 2,
                np.sin(turn),
                np.cos(turn),
                *_INTERVALS[leaps + 127].transpose(0, 2, 1),
            ],
            dtype=np.float32,
        ).T

    def rows(self, start: int, stop: int, stretch: float = 1, transpose: int = 0) -> Floats:
        seconds = self._seconds[start:stop] * np.float32(stretch)
        octaves = np.log2(np.minimum(seconds, 4) + 0.02) / 2 + 1
        brief = 1 / (1 + (seconds[:, :5] / 0.07) ** 2)
        columns = super().rows(start, stop, stretch, transpose), octaves, brief
        return np.concatenate([*columns, self._lines[start:stop]], axis=1, dtype=np.float32)


def _nearest(times: Ints, pitch: Ints, earliest: Ints) -> Ints:
    """For each note, the nearest in pitch at the first of `times` from `earliest`, or the last."""
    keys = times << 9 | pitch
    order = keys.argsort(kind="stable")
    keys = keys[order]
    wanted = keys.take(keys.searchsorted(earliest << 9), mode="clip") >> 9 << 9 | pitch
    above = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    below = np.maximum(above - 1, 0)
    is_above = np.abs(keys[above] - wanted) < np.abs(wanted - keys[below])
    return order[np.where(is_above, above, below)]
