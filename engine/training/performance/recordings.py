"""Played music beside its written form: what the models read, and what they should say of it."""

from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.models.performance.features import quantised
from stylebridge.engine.models.performance.heads import ONSET_UNIT, TEMPO_UNIT, Head
from stylebridge.engine.models.performance.timing import FURTHEST_ONSET, LENGTH_RANGE
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints, Notes, ends, time_order
from stylebridge.engine.music.metre import find_beats

_LEAST_SPREAD = 0.3


@dataclass(frozen=True)
class Recording:
    """`clip` has the written notes, in time order, with the played velocities."""

    clip: Clip
    style: str
    targets: Floats  # (notes, heads); NaN where the recording does not tell
    scales: Floats  # (heads): an error counts as a share of this
    bar_lines: Ints

    @classmethod
    def of(cls, clip: Clip, style: str, known: dict[Head, Floats] | None = None) -> "Recording":
        """`known` has a value for each of the clip's notes. Loudness comes from the velocities."""
        velocity = clip.notes["velocity"]
        targets = np.full((len(velocity), len(Head)), np.nan, np.float32)
        targets[:, Head.LOUDNESS] = (velocity - velocity.mean()) / velocity.std()
        scales = np.ones(len(Head), np.float32)
        for head, values in (known or {}).items():
            targets[:, head], scales[head] = values, max(values.std(), _LEAST_SPREAD)
        recording = cls(clip, style, targets, scales, find_beats(clip).bar_lines)
        return recording.select(time_order(clip.notes))

    def bar_line(self, tick: int) -> int:
        """The start of the tick's bar."""
        return int(self.bar_lines[self.bar_lines.searchsorted(tick, "right") - 1])

    def from_bar_line(self, tick: int) -> "Recording":
        """Its notes as a clip of their own, which starts at this bar line."""
        notes = self.clip.notes.copy()
        notes["onset"] = np.maximum(notes["onset"] - tick, 0)
        clip = Clip(notes, int(ends(notes).max()), self.clip.tempo, (self.clip.metre_at(tick),))
        return replace(self, clip=clip, bar_lines=self.bar_lines - tick)

    def select(self, which: Ints | Bools | slice) -> "Recording":
        clip = replace(self.clip, notes=self.clip.notes[which])
        return replace(self, clip=clip, targets=self.targets[which])

    def rewritten(self, notes: Notes) -> "Recording":
        """The same playing, with its notes written in other places or on other pitches."""
        targets = self.targets.copy()
        moved = self.clip.notes["onset"] - notes["onset"]
        targets[:, Head.ONSET] += moved * 60 / self.clip.tempo / BEAT / ONSET_UNIT
        return replace(self, clip=replace(self.clip, notes=notes), targets=targets)

    def on_grid(self, grid: int) -> "Recording":
        return self.rewritten(quantised(self.clip.notes, grid))

    def without(self, *heads: Head) -> "Recording":
        targets = self.targets.copy()
        targets[:, heads] = np.nan
        return replace(self, targets=targets)


def timing_targets(written: Notes, played: Notes, tempo: float) -> dict[Head, Floats]:
    late = (played["onset"] - written["onset"]) * 60 / tempo / BEAT
    held = np.log2(np.maximum(played["length"], 1) / np.maximum(written["length"], 1))
    return {
        Head.ONSET: late.clip(-FURTHEST_ONSET, FURTHEST_ONSET) / ONSET_UNIT,
        Head.LENGTH: held.clip(*LENGTH_RANGE),
    }


def tempo_targets(onsets: Ints, starts: Ints, tempos: Floats, usual: float) -> dict[Head, Floats]:
    tempo = tempos[np.maximum(starts.searchsorted(onsets, "right") - 1, 0)]
    return {Head.TEMPO: np.log2(tempo / usual).clip(-1, 1) / TEMPO_UNIT}


def pedal_targets(chords: Ints, played: Ints, presses: Ints) -> dict[Head, Floats]:
    """Notes with the same number in `chords` are written together, and were struck at `played`.
    A pianist presses the pedal after a chord, so it is read late."""
    chord = np.unique(chords, return_inverse=True)[1]
    struck = np.sort(np.bincount(chord, played) / np.bincount(chord))
    read = struck + 0.75 * np.diff(struck, append=struck[-1] + BEAT)
    moves = presses.ravel().searchsorted(read, "right")
    lifted = np.diff(moves // 2, prepend=0) > 0
    return {Head.PEDAL: moves[chord] % 2.0, Head.LIFT: lifted[chord] * 1.0}
