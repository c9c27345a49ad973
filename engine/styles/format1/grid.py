"""The frames on which the arranger places notes. They follow the clip's triplets and swing."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Ints
from stylebridge.engine.styles.format1.metre import Beats

SIXTEENTH = BEAT // 4


@dataclass(frozen=True)
class Grid:
    """Frames of a sixteenth note, or of a sixth of a beat that is played in triplets."""

    beats: Beats
    edges: Ints  # the start of every frame, then the end of the last
    beat: Ints  # the beat that each frame belongs to
    step: Ints  # its place in that beat, counted from 0

    def __len__(self) -> int:
        return len(self.beat)

    @property
    def bar(self) -> Ints:
        return self.beats.bar[self.beat]

    @property
    def opens_bar(self) -> Bools:
        return np.diff(self.bar, prepend=-1) > 0

    def nearest(self, ticks: Ints) -> Ints:
        """The index of the edge nearest to each tick."""
        return np.searchsorted((self.edges[:-1] + self.edges[1:]) // 2, ticks, "left")

    def frame_of(self, onsets: Ints) -> Ints:
        """The frame with which each onset is played: the nearest to start, early or late."""
        return np.minimum(self.nearest(onsets), len(self) - 1)

    def in_eighths(self) -> "Grid":
        kept = self.step % 2 == 0
        edges = self.edges[np.append(kept, True)]
        return Grid(self.beats, edges, self.beat[kept], self.step[kept] // 2)

    def a_bar_before(self) -> Ints:
        """The frame at the same place in the previous bar, or -1."""
        beats = self.beats
        bar_beats = np.bincount(beats.bar)
        earlier = np.maximum(self.beat - bar_beats[self.bar - 1], 0)
        frame = np.searchsorted(self.beat, earlier) + self.step
        frame = np.minimum(frame, len(self) - 1)
        return np.where((self.bar > 0) & (self.bar[frame] == self.bar - 1), frame, -1)


def lay_grid(beats: Beats, onsets: Ints) -> Grid:
    """Divide each beat as the notes that start at `onsets` do."""
    onsets = np.unique(onsets)
    counts = np.maximum(np.rint(beats.length / SIXTEENTH).astype(int), 1)
    counts[_in_triplets(beats, onsets)] = 6
    beat = np.repeat(np.arange(len(counts)), counts)
    step = np.arange(len(beat)) - (counts.cumsum() - counts)[beat]
    edges = np.append(
        beats.onset[beat] + beats.length[beat] * step // counts[beat], beats.bar_lines[-1]
    )
    grid = Grid(beats, edges, beat, step)

    # Swing delays the same steps of every beat. Follow it, or the parts would flam.
    frame = grid.frame_of(onsets)
    delay, straight = onsets - edges[frame], counts[beat] == 4
    if np.abs(delay).max(initial=0) > BEAT // 48:
        for place in (1, 2, 3):
            delays = np.sort(delay[straight[frame] & (step[frame] == place)])
            if len(delays) >= 4 and delays[len(delays) // 4] > BEAT // 48:
                edges[:-1][straight & (step == place)] += delays[len(delays) // 2]
    return grid


def _in_triplets(beats: Beats, onsets: Ints) -> Bools:
    beat = beats.at(onsets)
    offset = onsets - beats.onset[beat]
    from_third = np.minimum(np.abs(offset - BEAT // 3), np.abs(offset - 2 * BEAT // 3))
    from_quarter = np.abs(offset[:, None] - SIXTEENTH * np.arange(1, 4)).min(1)
    simple = beats.length == BEAT
    # One loosely played note can land near a triplet by chance; it takes two, or an exact one.
    triplet = np.bincount(beat, (from_third < 36) * 1.0 + (from_third < 3), len(simple)) * simple
    duple = np.bincount(beat, from_quarter < 40, len(simple)) * simple
    shuffle = (triplet > 0).sum() > max(2 * (duple > 0).sum(), len(simple) // 6)
    return simple & ((triplet >= duple) if shuffle else (triplet >= 2) & (triplet > duple))
