"""A drum clip as the whole-clip model reads it: one row of numbers for each hit."""

import numpy as np

from stylebridge.engine.models.performance.drums.kit import (
    FAMILIES,
    FAMILY_OF,
    SNARE,
    SOUND_OF,
    SOUNDS,
    TOM,
)
from stylebridge.engine.models.performance.features import STEP, STEPS, snap
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints
from stylebridge.engine.music.metre import find_beats

SIXTEENTH = BEAT // 4
_FINE = BEAT // 48  # parts a flam's two strokes, and keeps swing
_FLAM_SECONDS = 0.06
_NEAR = np.arange(-4, 5)  # sixteenths
_FAR = np.array([*range(-8, 9), -16, -12, 12, 16])
_BARS = np.array([-4, -3, -2, -1, 1, 2, 3, 4])
_GAPS = np.arange(-5, 2, 0.75, dtype=np.float32)  # log2 seconds
_SOUND, _FAMILY = np.array(SOUND_OF), np.array(FAMILY_OF)
_CHOICES = np.eye(SOUNDS, dtype=np.float32)


class DrumFeatures:
    """A clip's distinct hits in time order. Each pitch is a lane, and the last bar leads back to
    the first. Velocities, lengths and the order of the clip's notes leave no trace in it."""

    def __init__(self, clip: Clip) -> None:
        packed = snap(clip.notes["onset"], _FINE) << 7 | clip.notes["pitch"]
        packed, self.row_of_note, self.strokes = np.unique(
            packed, return_inverse=True, return_counts=True
        )
        self._onset, self.pitch = (packed >> 7) * _FINE, packed & 127
        self._sound, self._family = _SOUND[self.pitch], _FAMILY[self.pitch]
        self._lane = np.unique(self.pitch, return_inverse=True)[1]
        self._tick_seconds = 60 / clip.tempo / BEAT

        beats = find_beats(clip)
        beat = beats.at(self._onset + SIXTEENTH // 2)  # a hit just early belongs to the beat
        self._stress, self._bar = beats.stress[beat], beats.bar[beat]
        self._in_bar = self._onset - beats.onset[beat - beats.place[beat]]
        # Counted from the first bar line, which a pickup puts before the clip. Swung sixteenths
        # come as late as a triplet, so a tie goes to the earlier step.
        self._step = snap(self._onset - beats.onset[0] - 1, SIXTEENTH)
        self._period = min(max(clip.metres[0].bar_ticks // SIXTEENTH, 4), 32)
        self._bars = int(self._step[-1]) // self._period + 1
        self._steps = self._bars * self._period

        self._sounds, self._families, self._lanes = map(
            self._grid, (self._sound, self._family, self._lane), (SOUNDS, FAMILIES, None)
        )
        self._lane_rates, self._family_rates, sound_rates = (
            (grid.reshape(self._bars, self._period, -1) > 0).mean(0, dtype=np.float32)
            for grid in (self._lanes, self._families, self._sounds)
        )
        self._played = np.zeros((self._steps + 1, FAMILIES), np.int32)
        self._families.cumsum(0, out=self._played[1:])
        self._gaps = np.hstack([self._gaps_within(by) for by in (self._lane, self._family)])
        drawn = [(self._onset % grid == 0).mean() for grid in (SIXTEENTH, STEP)]
        length = np.log2(min(self._bars, 32)) / 3
        self._whole = np.array([*np.sqrt(sound_rates.mean(0) * 4), *drawn, length])

    def __len__(self) -> int:
        return len(self.pitch)

    def mean_by_row(self, values: Ints | Floats) -> Floats:
        """One value for each row, from one for each of the clip's notes."""
        return np.bincount(self.row_of_note, values) / self.strokes

    def flams(self) -> tuple[Ints, Ints]:
        """The rows of grace notes and of their main strokes: lone, close pairs on one drum."""
        close = min(_FLAM_SECONDS / self._tick_seconds, BEAT / 10)
        order = self._lane.argsort(kind="stable")
        before, after = self._gaps[order, :2].T
        lone = (before > 2 * close) & (np.roll(after, -1) > 2 * close)
        graces = (lone & (after <= close) & np.isin(self._family[order], (SNARE, TOM))).nonzero()[0]
        return order[graces], order[graces + 1]

    def rows(self, start: int, stop: int, stretch: float = 1, transpose: int = 0) -> Floats:
        """The model's input for a run of hits. Training stretches their time; drums have no key."""
        part = slice(start, stop)
        seconds = self._tick_seconds * stretch
        step, in_bar = self._step[part], self._in_bar[part]
        octaves = np.log2(np.clip(self._gaps[part] * seconds, 2 ** _GAPS[0], 2 ** _GAPS[-1]))
        plain = [
            np.log2(self.strokes[part]),
            self.strokes[part] > 1,
            (in_bar + SIXTEENTH // 2 - 1) % SIXTEENTH / (SIXTEENTH / 2) - 1,
            np.exp(-step / 8),
            np.exp((step - self._step[-1]) / 8),
            np.full(len(step), np.log2(np.clip(seconds * 2 * BEAT, 0.4, 2.5)) * 2),
        ]
        columns = [
            np.array(plain).T,
            _CHOICES[self._sound[part]] * 2,
            _CHOICES[self._family[part], :FAMILIES] * 2,
            _CHOICES[snap(in_bar) % STEPS, :STEPS],
            _CHOICES[step % 4, :4],
            _CHOICES[snap(in_bar - 1, SIXTEENTH) % 16, :16],
            _CHOICES[self._stress[part], :4],
            _CHOICES[self._bar[part] % 2, :2],
            np.maximum(1 - np.abs(octaves[..., None] - _GAPS) / 0.75, 0),
            np.broadcast_to(self._whole, (len(step), len(self._whole))),
            *self._around(step[:, None], self._lane[part, None], self._family[part, None]),
        ]
        return np.concatenate([c.reshape(len(step), -1) for c in columns], 1, dtype=np.float32)

    def _around(self, step: Ints, lane: Ints, family: Ints) -> list[Floats]:
        """What is played near each hit, and what the clip usually plays there: a backbeat comes in
        every bar, and a ghost note now and then."""
        far, turn = (step + _FAR) % self._steps, (step + np.arange(16)) % self._period
        echoes = self._lanes[(step + _BARS * self._period) % self._steps, lane] > 0
        spans = np.array([4, 16, 64])
        early, late = np.maximum(step - spans, 0), np.minimum(step + spans + 1, self._steps)
        density = (self._played[late] - self._played[early]) / (late - early)[..., None]
        grids = [
            self._sounds[step % self._steps],
            self._families[(step + _NEAR) % self._steps],
            self._lanes[far, lane],
            self._families[far, family],
        ]
        return [
            *(np.sqrt(grid, dtype=np.float32) for grid in grids),
            self._lane_rates[turn, lane] * 2,
            self._family_rates[turn, family] * 2,
            self._family_rates[turn[:, 0]] * 2,
            echoes[:, 2:6],
            echoes.mean(1) * 2,
            np.sqrt(density),
        ]

    def _grid(self, column: Ints, columns: int | None) -> Ints:
        """Strokes by sixteenth and column, up to a buzz of four."""
        grid = np.zeros((self._steps, columns or column.max() + 1), np.uint8)
        cells, cell = np.unique(self._step * grid.shape[1] + column, return_inverse=True)
        grid.flat[cells] = np.minimum(np.bincount(cell, self.strokes), 4)
        return grid

    def _gaps_within(self, group: Ints) -> Floats:
        """Ticks since the last hit of each hit's group, and until the next."""
        order = group.argsort(kind="stable")
        between = np.diff(self._onset[order] + (group[order].astype(np.int64) << 32))
        gaps = np.full((len(self), 2), 1 << 32, np.float32)
        gaps[order[1:], 0] = gaps[order[:-1], 1] = between
        return gaps
