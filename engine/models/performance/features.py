"""A clip as the whole-clip model reads it: one row of numbers for each note."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stylebridge.engine.models.performance.scales import AROUND, DURATIONS, FADES, REACH, REGISTERS
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Notes
from stylebridge.engine.music.metre import find_beats

STEPS = 12  # to a quarter note: sixteenths and triplets both fall on a step
STEP = BEAT // STEPS
_NEIGHBOURS = 48  # how many notes before and after a passage can bear on it
_KEYS = 128 + 2 * REACH  # a keyboard padded so that every pitch has a full reach
_REGISTER = np.exp(-(((np.arange(128)[:, None] - np.array(REGISTERS)) / 6) ** 2))
_DURATIONS = np.array(DURATIONS, np.float32)
_CHOICES = np.eye(19, dtype=np.float32)
_NEVER = 1 << 20  # steps
_SPANS = np.array([[1], [4], [16], [48]]) * STEPS  # a beat, a bar, a phrase and a section each way
_LENGTHS = (2, 3, 4, 6, 9, 16)  # steps
_ECHOES = np.array([-48, -24, -12, -6, 6, 12, 24, 48])


def snap(ticks: Ints, grid: int = STEP) -> Ints:
    """The number of the nearest grid line."""
    return (ticks.astype(np.int64) + grid // 2) // grid


def quantised(notes: Notes, grid: int = STEP) -> Notes:
    notes = notes.copy()
    notes["onset"] = snap(notes["onset"], grid) * grid
    notes["length"] = np.maximum(snap(notes["length"], grid), 1) * grid
    return notes


class ClipFeatures:
    """A clip's distinct notes on the grid, in time order with chords from the bottom up.

    Velocities, voices and the order of the clip's notes leave no trace in it.
    """

    def __init__(self, clip: Clip) -> None:
        notes = clip.notes
        length = np.maximum(snap(notes["length"]), 1)
        packed = snap(notes["onset"]) << 32 | notes["pitch"].astype(np.int64) << 24 | length
        packed, self.row_of_note = np.unique(packed, return_inverse=True)
        self.onset, self.pitch, self.length = packed >> 32, packed >> 24 & 127, packed & 0xFFFFFF
        self.step_seconds = 60 / clip.tempo / STEPS

        starts = np.ones(len(packed), bool)
        starts[1:] = self.onset[1:] > self.onset[:-1]
        self._chord = starts.cumsum() - 1
        self._bottom = starts.nonzero()[0]
        self._top = np.append(self._bottom[1:], len(packed)) - 1
        times = self.onset[self._bottom]
        gaps = np.concatenate([[_NEVER], times[1:] - times[:-1], [_NEVER]])
        self._steps = np.array([self.length, gaps[self._chord], gaps[self._chord + 1]]).T

        beats = find_beats(clip)
        beat = beats.at(self.onset * STEP + STEP)  # a note played just early belongs to the beat
        self._stress = beats.stress[beat]
        self._in_beat = self.onset + 1 - beats.onset[beat] // STEP
        self._in_bar = self.onset - beats.onset[beat - beats.place[beat]] // STEP
        self._form = np.hstack(
            [self._texture(), self._statistics(times), self._articulation(), self._repeats(gaps)],
            dtype=np.float32,
        )

    def __len__(self) -> int:
        return len(self.onset)

    def mean_by_row(self, values: Ints | Floats) -> Floats:
        """One value for each row, from one for each of the clip's notes."""
        return np.bincount(self.row_of_note, values) / np.bincount(self.row_of_note)

    def rows(self, start: int, stop: int, stretch: float = 1, transpose: int = 0) -> Floats:
        """The model's input for a run of notes. Training shifts their pitch and tempo."""
        part = slice(start, stop)
        seconds = np.float32(self.step_seconds * stretch)
        index, chord = np.arange(start, start + len(self.onset[part])), self._chord[part]
        pitch, steps = self.pitch[part], self._steps[part]
        top, bottom = self._top[chord], self._bottom[chord]
        heard = np.minimum(np.maximum(pitch + transpose, 0), 127)
        plain = np.array(
            [
                (heard - 64) / 12,
                (self.pitch[top] - pitch) / 24,
                (pitch - self.pitch[bottom]) / 24,
                np.log2(steps[:, 0] / np.minimum(steps[:, 2], 96)) / 3,
                np.log2(np.minimum(steps[:, 0], 192) / STEPS) / 2,
                np.full(len(pitch), np.log2(np.clip(seconds * 24, 0.3, 3))),
            ]
        )
        columns = [
            plain.T,
            _REGISTER[heard],
            _duration_bands(steps.astype(np.float32) * seconds),
            _one_hot(steps[:, 0] - 1, 13),
            _one_hot(top - index, 4),
            _one_hot(index - bottom, 4),
            _one_hot(self._in_beat[part], 19),
            _one_hot(self._stress[part], 4),
            _one_hot((self._in_bar[part] + 1) // 3 % 16, 16),
            *self._keys_around(start, start + len(pitch), seconds),
            self._form[part],
        ]
        return np.concatenate(columns, axis=1, dtype=np.float32)

    def _keys_around(self, start: int, stop: int, seconds: np.float32) -> list[Floats]:
        """For each key in reach of a note: how long it rings on, and its last and next strike."""
        near = slice(max(start - _NEIGHBOURS, 0), stop + _NEIGHBOURS)
        chord = self._chord[near] - self._chord[near.start] + 1
        onset = self.onset[near].astype(np.float32)
        where = chord, self.pitch[near] + REACH
        # One row for each chord, and an empty one at either end.
        last, release, following = tables = np.full((3, chord[-1] + 2, _KEYS), -_NEVER, np.float32)
        last[where], following[where] = onset, -onset
        np.maximum.at(release, where, onset + self.length[near].astype(np.float32))
        for table in (last, release, following[::-1]):
            np.maximum.accumulate(table, out=table)
        last_by, release_by, following_by = sliding_window_view(tables, AROUND, axis=2)

        own = slice(start - near.start, stop - near.start)
        row, pitch, now = chord[own], self.pitch[start:stop], onset[own, None]
        together = last_by[row, pitch] == now
        sounding = release_by[row, pitch] > now
        # Past a limit, a faded strike would be a subnormal number, which is slow to multiply.
        since = np.minimum((now - last_by[row - 1, pitch]) * seconds, 12)
        until = np.minimum((-following_by[row + 1, pitch] - now) * seconds, 12)
        ringing = release[row] > now
        above = (ringing & (np.arange(_KEYS) > pitch[:, None] + REACH)).sum(1)
        return [
            (together + sounding.astype(np.float32)) / 2,
            *(np.exp(-fade * away) for away in (since, until) for fade in FADES),
            _one_hot(above, 4),
            _one_hot(ringing.sum(1) - above - 1, 4),
        ]

    def _texture(self) -> Floats:
        """How the music near each note compares with the whole clip, and where in it that is."""
        onset, chord = self.onset, self._chord
        size = (self._top - self._bottom + 1)[chord]
        top, bottom = self.pitch[self._top][chord], self.pitch[self._bottom][chord]
        length = np.log2(self.length)
        traits = np.array([self.pitch / 8, top / 8, bottom / 8, length, np.log2(size)]).T
        traits -= traits.mean(0)
        sums = np.zeros((len(self) + 1, traits.shape[1]))
        traits.cumsum(0, out=sums[1:])

        first, last = onset[0], onset[-1] + 1
        early, late = np.maximum(onset - _SPANS, first), np.minimum(onset + _SPANS, last)
        low, high = onset.searchsorted(early), onset.searchsorted(late)
        local = (sums[high] - sums[low]) / (high - low)[..., None]
        density = np.log2((high - low) / (late - early) * (last - first) / len(self))
        growth = np.log2((high - self._top[chord] + 3) / (self._bottom[chord] - low + 4))
        # A short clip is a loop, not a piece with a beginning and an end.
        whole = min(max((last - first) / (96 * STEPS) - 0.5, 0), 1)
        through = (onset - first) / (last - first)
        place = [np.cos(np.pi * through * np.arange(6)[:, None])]
        place += [np.exp((first - onset) / _SPANS[1:]), np.exp((onset - last) / _SPANS[1:])]
        return np.vstack(
            [traits.T / 2, *local.transpose(2, 0, 1), density, growth / 2, whole * np.vstack(place)]
        ).T

    def _statistics(self, times: Ints) -> Floats:
        """The clip's scale and rhythm as seen from each note, which stand in for key and groove."""
        turns = (np.arange(12)[:, None] + np.arange(12)) % 12
        pitch_class, phase = self.pitch % 12, self.onset % STEPS
        scale = np.bincount(pitch_class, minlength=12)[turns] * (6 / len(self))
        groove = np.sqrt(np.bincount(phase, minlength=12)[turns] * (3 / len(self)))
        wanted = times[:, None] + _ECHOES
        echoes = times.take(times.searchsorted(wanted), mode="clip") == wanted
        rank = np.bincount(self.pitch).cumsum()[self.pitch, None] / len(self)
        return np.hstack(
            [scale[pitch_class] - 0.5, groove[phase], echoes[self._chord], rank * 2 - 1]
        )

    def _articulation(self) -> Floats:
        """How long the clip's notes are held, by register. It tells one player from another."""
        band, register = np.digitize(self.length, _LENGTHS), np.digitize(self.pitch, (55, 67))
        bands = len(_LENGTHS) + 1
        shares = np.bincount(register * bands + band, minlength=3 * bands) / len(self)
        tidy = [(self.length % 3 == 0).mean(), (self.onset % 3 == 0).mean()]
        own = np.bincount(self.length)[self.length, None] / len(self)
        clip = np.append(np.sqrt(shares) * 3 - 0.5, tidy)
        return np.hstack([np.broadcast_to(clip, (len(self), len(clip))), np.sqrt(own) * 2])

    def _repeats(self, gaps: Ints) -> Floats:
        """How often each figure of the top line comes, and which time this is: choruses grow."""
        tops = self.pitch[self._top]
        words = tops * 64 + np.minimum(gaps[1:], 63)
        figures = np.convolve(words, [1, 8191, 8191**2, 8191**3])[1 : len(words) + 1]
        order = figures.argsort(kind="stable")
        ranked = figures[order]
        first = ranked.searchsorted(figures)
        count = ranked.searchsorted(figures, "right") - first
        earlier = order.argsort() - first
        seen = np.array([np.log1p(earlier), np.log1p(count - 1 - earlier)]).T / 2
        sums = np.vstack([[0, 0], seen.cumsum(0)])
        index = np.arange(len(seen))
        low, high = np.maximum(index - 12, 0), np.minimum(index + 13, len(seen))
        return np.hstack([seen, (sums[high] - sums[low]) / (high - low)[:, None]])[self._chord]


def _duration_bands(seconds: Floats) -> Floats:
    """Each duration shared between the two bands nearest to it; one row for each note."""
    octaves = np.log2(np.minimum(seconds, 4) + 0.025)[..., None]
    return np.maximum(1 - 2 * np.abs(octaves - _DURATIONS), 0).reshape(len(seconds), -1)


def _one_hot(choice: Ints, choices: int) -> Floats:
    """The last choice stands for all that are larger."""
    return _CHOICES[np.minimum(choice, choices - 1), :choices]
