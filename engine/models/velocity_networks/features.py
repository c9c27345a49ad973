"""A clip as the velocity networks read it: frames of 128 keys."""

from collections.abc import Callable

import numpy as np

from stylebridge.engine.models.performance.features import quantised, snap
from stylebridge.engine.music.clip import BEAT, Floats, Notes, ends

KEYS = 128
LOUDEST = 127  # a network's output of 1
FRAME = BEAT // 4
WINDOW = 128  # frames
_PASSAGE = 8 * WINDOW  # long clips are read in passages, so that memory stays small

# From a binary roll to velocities from 0 to 1, both [frames, clips, keys].
Network = Callable[[Floats], Floats]


class Roll:
    """`cells[frame, key]` is the velocity of the note that sounds there, or 0."""

    def __init__(self, notes: Notes) -> None:
        notes = quantised(notes)
        self.onset, self._pitch = snap(notes["onset"], FRAME), notes["pitch"]
        frames = int(self.onset.max()) + 1

        # Of notes that strike one key in one frame, the longest stands for all.
        order = np.lexsort((-notes["velocity"], -ends(notes), self.onset, self._pitch))
        onset, pitch = self.onset[order], self._pitch[order]
        first = (np.diff(onset, prepend=-1) != 0) | (np.diff(pitch, prepend=-1) != 0)
        notes, onset, pitch = notes[order][first], onset[first], pitch[first]
        # Only a gap can show that a key is struck again, so it is let go a frame before.
        latest = np.where(np.diff(pitch, append=-1) == 0, np.roll(onset, -1) - 1, frames)
        release = np.maximum(np.minimum(snap(ends(notes), FRAME), latest), onset + 1)

        self.cells = np.zeros((frames, KEYS), np.uint8)
        columns = (onset, release, pitch, notes["velocity"])
        for start, end, key, velocity in np.column_stack(columns).tolist():
            self.cells[start:end, key] = velocity

    def window(self, start: int, transpose: int) -> Floats:
        """`WINDOW` frames of velocities from 0 to 1, with silence after the end."""
        cells = self.cells[start : start + WINDOW]
        room = abs(transpose)
        padded = np.pad(cells, ((0, WINDOW - len(cells)), (room, room)))
        return padded[:, room - transpose :][:, :KEYS] / np.float32(LOUDEST)

    def played_by(self, network: Network) -> Floats:
        """The velocity that a network gives each note, in the frame where it is struck.

        The network is shown which keys are down, and never how hard they were struck.
        """
        velocities = np.empty(len(self.onset))
        passage = self.onset // _PASSAGE
        for number in np.unique(passage):
            inside = passage == number
            onset = self.onset[inside]
            start = max(onset.min() - WINDOW, 0)
            output = network((self.cells[start : onset.max() + 1, None] > 0).astype(np.float32))
            velocities[inside] = LOUDEST * output[onset - start, 0, self._pitch[inside]]
        return velocities
