"""Takes the leading line out of a clip, so that it can be rewritten, and puts it back."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.models.arranger.tracks import one_key_at_a_time
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.music.clip import BEAT, Clip, Ints, Notes, time_order
from stylebridge.engine.music.lines import TOGETHER, legato, top_line
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.music.register import folded

_TUNES_LIE_AT = 70  # the VAE knows tunes about this pitch, so a bass line is lent to it higher
_MOST_TRACKS = 8


@dataclass(frozen=True)
class Lead:
    line: Notes  # the melody; failing that, the bass line or the top of the chords
    backing: Notes
    doublings: Notes  # of the line, in other octaves
    lift: int  # semitones by which `line` has been raised

    @classmethod
    def find(cls, clip: Clip, beats: Beats, finder: MelodyFinder, role: str) -> "Lead":
        notes = clip.notes.copy()
        notes["length"] = np.maximum(notes["length"], BEAT // 32)
        parts = finder.part(notes, beats, role)
        line, backing = np.concatenate([parts.melody, parts.bass]), parts.accompaniment
        if not len(line):
            tops = top_line(backing)
            line, backing = legato(backing[tops]), np.delete(backing, tops)
        spare = notes[~np.isin(places(notes), places(np.concatenate([line, backing])))]
        in_chord = np.isin(struck_by(line, spare), struck_by(line, backing))
        backing = np.concatenate([backing, spare[in_chord]])
        pitch = line["pitch"]
        octaves = round((_TUNES_LIE_AT - np.median(pitch)) / 12)
        lift = 12 * int(np.clip(octaves, -(pitch.min() // 12), (127 - pitch.max()) // 12))
        line["pitch"] += lift
        return cls(line, backing[time_order(backing)], spare[~in_chord], lift)

    def clip(self, source: Clip, line: Notes) -> Clip:
        """`line` in the first track. The other parts keep their tracks, if they are few."""
        line, backing = line.copy(), self.backing
        line["pitch"], line["voice"] = folded(line["pitch"] - self.lift, 0, 127), 0
        backing = np.concatenate([backing, *self._doubled(line)])
        voices, voice = np.unique(backing["voice"], return_inverse=True)
        backing["voice"] = 1 + voice * (len(voices) < _MOST_TRACKS)
        count = backing["voice"].max(initial=0)
        names = ["Accompaniment"] if count == 1 else [f"Part {n + 2}" for n in range(count)]
        notes = one_key_at_a_time(np.concatenate([line, backing]))
        return replace(source, notes=notes[time_order(notes)], voice_names=("Melody", *names))

    def _doubled(self, line: Notes) -> Iterator[Notes]:
        """A new line is in octaves wherever the old one was."""
        over = struck_by(self.line, self.doublings)
        intervals = self.doublings["pitch"] - (self.line["pitch"][over] - self.lift)
        for interval in np.unique(intervals):
            octaves = line[np.isin(struck_by(self.line, line), over[intervals == interval])]
            octaves["pitch"] = folded(octaves["pitch"] + interval, 0, 127)
            yield octaves


def places(notes: Notes) -> Ints:
    """A number that notes share if they have one onset and pitch."""
    return notes["onset"].astype(np.int64) * 128 + notes["pitch"]


def struck_by(line: Notes, notes: Notes) -> Ints:
    """For each note, the last of `line` to have been struck, or else its first."""
    lenience = np.minimum(TOGETHER, notes["length"] // 2)
    return np.maximum(line["onset"].searchsorted(notes["onset"] + lenience, "right") - 1, 0)
