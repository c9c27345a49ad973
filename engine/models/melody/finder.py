"""Tells what a clip holds: a melody with or without accompaniment, chords alone, or a bass line."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.melody import textures
from stylebridge.engine.models.melody.controls import SILENT_VELOCITY, control_notes
from stylebridge.engine.models.melody.note_features import BASS_LINE, MELODY, note_features
from stylebridge.engine.models.melody.part_features import bars_of
from stylebridge.engine.models.melody.selection import BY_NAME, join_voices, select
from stylebridge.engine.models.melody.track_hints import Named, is_bass, read_name
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Notes, time_order
from stylebridge.engine.music.lines import TOGETHER, best_of_each, chord_numbers, legato, top_line
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.music.pedal import sustained
from stylebridge.engine.music.tracks import find_voices, track_label

# The probability that a note needs to be in the tune. Where the tune is mostly on top, as a
# hymn's is, to lose one of its notes is worse than to keep another that is on top.
_LIKELY, _POSSIBLE, _MOSTLY_ON_TOP = 0.25, 0.03, 0.7
_NO_TUNE = 0.15  # with a smaller share of its top notes in the tune, a part is chords
_SURELY_BASS, _SURELY_TUNE = 43, 57  # a lone line's median pitch; between them the network decides
_LOW_LINE_ODDS = 4
_LOWEST_DOUBTFUL_TUNE = 50
_WINDOW, _MARGIN = 2048, 64  # notes that the network reads at once, and beyond on either side
_MOST_NAMED = 3


@dataclass(frozen=True)
class Parts:
    """As heard, each in time order: with the pedal, and without keyswitches and silent keys.

    `melody` and `bass` are single lines, and at most one has notes. An arpeggio is both
    `melody` and `accompaniment`.
    """

    melody: Notes
    accompaniment: Notes
    bass: Notes
    description: str  # what was taken for the tune, to follow "Tune: "


@dataclass(frozen=True)
class _Line:
    notes: Ints  # indices
    kind: str = ""  # to go before "of track 2"; nothing for a whole part
    octaves: bool = False  # it is the whole part, but for its own doubling


_ARPEGGIO, _IN_CHORDS = "the arpeggio", "the melody"
_ONLY_CHORDS = "none but the top line of the chords"


class MelodyFinder:
    def __init__(self, weights: Path) -> None:
        self._note_network = Graph(weights / "melody.onnx")
        self._part_network = Graph(weights / "melody-parts.onnx")

    def find(
        self, clip: Clip, beats: Beats, role: str = "auto", melody: str | None = None
    ) -> Parts:
        """`role` is one of options.ROLES, and `melody` is a track's name or number."""
        notes, heard = _audible(clip)
        asked = _asked_for(clip, notes, melody) if melody else None
        nothing = notes[:0]
        if role == "chords" or not len(notes):
            return Parts(nothing, heard, nothing, _ONLY_CHORDS)
        part = join_voices(clip, notes)
        alone = bool(part.min() == part.max())
        if role == "bass" or (
            role == "auto" and alone and asked is None and self._is_bass(clip, notes, beats)
        ):
            return _with_bass(clip, notes, heard, asked)

        if asked is not None:
            line, reason = self._line(notes, asked, beats, False, True), "as asked"
        elif alone:
            named = read_name(clip.track(int(part[0])).name) >= Named.LEAD
            everything = np.arange(len(notes))
            line, reason = self._line(notes, everything, beats, True, named or role == "melody"), ""
        else:
            line, reason = self._among_parts(clip, notes, part, beats, role == "melody")

        backing = np.ones(len(notes), bool)
        if line.kind != _ARPEGGIO or reason == BY_NAME:  # named apart from its accompaniment
            backing[line.notes] = False
        if alone and line.octaves and (asked is None or len(asked) == len(notes)):
            backing &= ~_in_octaves(notes, line.notes)
        if (loud := notes["velocity"] > SILENT_VELOCITY).any():
            backing &= loud  # a muted guide track can be the tune, but accompanies nothing
        if not len(line.notes):
            return Parts(nothing, heard[backing], nothing, _ONLY_CHORDS)
        description = _describe(clip, notes[line.notes], line.kind, reason)
        return Parts(legato(heard[line.notes]), heard[backing], nothing, description)

    def _among_parts(
        self, clip: Clip, notes: Notes, part: Ints, beats: Beats, has_tune: bool
    ) -> tuple[_Line, str]:
        selection = select(self._part_network, clip, notes, part, beats)
        sure = has_tune or bool(selection.reason) or selection.confidence > 0.5
        lines = {
            voice: self._line(notes, np.flatnonzero(part == voice), beats, False, sure)
            for voice in np.unique(selection.parts).tolist()
        }
        line, *others = lines.values()
        if others:
            by_voice = {voice: each.notes for voice, each in lines.items()}
            line = _Line(_joined(notes, by_voice, selection.parts, beats))
        low = notes["pitch"][line.notes] < _LOWEST_DOUBTFUL_TUNE
        if not sure and 2 * low.sum() > len(low):  # the bass, for want of anything else
            line = _Line(line.notes[:0])
        return line, selection.reason

    def _line(self, every: Notes, own: Ints, beats: Beats, alone: bool, has_tune: bool) -> _Line:
        """The tune of the part whose indices are `own`. It is `alone` if no other part plays."""
        notes = every[own]
        chord = chord_numbers(notes)
        if textures.is_arpeggio(notes, chord, beats):
            return _Line(own[best_of_each(chord, notes["pitch"])], _ARPEGGIO)
        if textures.is_one_line(notes, chord):
            return _Line(own[best_of_each(chord, notes["pitch"])], octaves=True)
        tops = top_line(notes, chord)
        blocks = textures.in_block_chords(chord, tops)
        top = _Line(own[tops], "the top line")
        if has_tune and (blocks or (not alone and textures.is_one_hand(notes))):
            return top
        if blocks:
            return top if textures.is_tuneful(notes[tops]) else _Line(own[:0])
        sung = self._probabilities(notes, beats)[:, MELODY]
        needed = np.full(len(notes), _LIKELY)
        if sung[tops].mean() > _MOSTLY_ON_TOP or (has_tune and not alone):
            needed[tops] = _POSSIBLE
        best = best_of_each(chord, sung - needed)
        best = best[sung[best] > needed[best]]
        if len(best) > _NO_TUNE * min(len(tops), len(beats.onset)):
            return _Line(own[best], _IN_CHORDS)
        return top if has_tune else _Line(own[:0])

    def _probabilities(self, notes: Notes, beats: Beats) -> Floats:
        """[note, 3], by windows so that the memory needed does not grow with the clip."""
        windows = []
        for start in range(0, len(notes), _WINDOW):
            first = max(start - _MARGIN, 0)
            inputs = note_features(notes[first : start + _WINDOW + _MARGIN], beats)
            found = self._note_network(*(each[:, None] for each in inputs))[0]
            windows.append(found[start - first :][:_WINDOW, 0])
        return np.exp(np.concatenate(windows))

    def _is_bass(self, clip: Clip, notes: Notes, beats: Beats) -> bool:
        """Whether a clip of one part is a bass line."""
        track, middle = clip.track(int(notes["voice"][0])), np.sort(notes["pitch"])[len(notes) // 2]
        if middle >= _SURELY_TUNE or read_name(track.name) >= Named.LEAD or len(clip.words):
            return False
        chord = chord_numbers(notes)
        if not textures.is_one_line(notes, chord):
            return False
        if middle <= _SURELY_BASS or is_bass(track):
            return True
        if middle >= 48 and textures.is_arpeggio(notes, chord, beats):
            return False
        mean = self._probabilities(notes, beats).mean(0)
        # It was trained on many low tunes; in a DAW a line this low is far oftener a bass.
        return bool(mean[BASS_LINE] * (_LOW_LINE_ODDS if middle < 53 else 1) > mean[MELODY])


def _audible(clip: Clip) -> tuple[Notes, Notes]:
    """The notes that are music, in time order: as the keys were held, and as the pedal was."""
    order = time_order(clip.notes)
    order = order[~control_notes(clip.notes)[order]]
    notes, heard = clip.notes[order], sustained(clip)[order]
    for each in (notes, heard):
        each["length"] = np.maximum(each["length"], BEAT // 32)
    return notes, heard


def _asked_for(clip: Clip, notes: Notes, track: str) -> Ints:
    voices = find_voices(clip, track)
    own = np.flatnonzero(np.isin(notes["voice"], voices))
    if not len(own):
        others = dict.fromkeys(
            track_label(clip, v) for v in np.unique(notes["voice"])[:24].tolist()
        )
        raise StylebridgeError(
            "bad_value",
            f"Track {track_label(clip, voices[0])} cannot be the tune: it is drums, empty or kept. "
            f"Choose from {', '.join(others)}.",
        )
    return own


def _with_bass(clip: Clip, notes: Notes, heard: Notes, asked: Ints | None) -> Parts:
    """The bass player's line, if there is one, or else the line beneath all the others."""
    basses = [v for v in np.unique(notes["voice"]).tolist() if is_bass(clip.track(v))]
    own = np.flatnonzero(np.isin(notes["voice"], basses) | (not basses)) if asked is None else asked
    chord = chord_numbers(notes[own])
    backing = np.ones(len(notes), bool)
    if textures.is_one_line(notes[own], chord) and np.ptp(notes["voice"][own]) == 0:
        line = best_of_each(chord, -notes["pitch"][own])
        backing[own[_in_octaves(notes[own], line)]] = False
    else:
        line = textures.bass_line(heard[own])
        backing[own[line]] = False
    bass = legato(heard[own[line]])
    return Parts(notes[:0], heard[backing], bass, f"none; {_describe(clip, bass, 'a bass line')}")


def _in_octaves(notes: Notes, line: Ints) -> Ints:
    """Which notes are a line's own or their octaves, given one of the line to each onset."""
    return (notes["pitch"] - notes["pitch"][line][chord_numbers(notes)]) % 12 == 0


def _joined(notes: Notes, lines: dict[int, Ints], parts: Ints, beats: Beats) -> Ints:
    """Each bar's part's line. A pickup, or a phrase's last notes, may cross into the bar of
    another part, up to where that one plays."""
    changes = np.flatnonzero(np.diff(parts, prepend=-1)).tolist()
    bars = {voice: bars_of(notes["onset"][line], beats) for voice, line in lines.items()}
    sections = []
    for first, last in zip(changes, [*changes[1:], len(parts)], strict=True):
        voice = int(parts[first])
        edges = bars[voice].searchsorted([first - 1, first, last, last + 1])
        sections.append(np.split(lines[voice][edges[0] : edges[3]], edges[1:3] - edges[0]))
    onset, found = notes["onset"], [sections[0][1]]
    for (_, old, tail), (pickup, new, _) in pairwise(sections):
        pickup = pickup[onset[pickup] > onset[old].max(initial=-BEAT) + TOGETHER]
        entry = onset[np.append(pickup, new)].min(initial=onset[-1] + BEAT)
        found += [tail[onset[tail] < entry - TOGETHER], pickup, new]
    line = np.unique(np.concatenate(found))
    return (
        line[best_of_each(chord_numbers(notes[line]), notes["pitch"][line])] if len(line) else line
    )


def _describe(clip: Clip, line: Notes, kind: str, reason: str = "") -> str:
    """Such as `the top line of track 2 (Piano), as asked`."""
    if len(clip.tracks) < 2 and not clip.track(0).name and not clip.notes["voice"].any():
        return f"{kind} of the clip" if kind else "the clip's one line"
    counts = np.bincount(line["voice"])
    voices = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_NAMED)]
    main, *others = dict.fromkeys(track_label(clip, voice) for voice in voices.tolist())
    text = f"{kind} of track {main}" if kind else f"track {main}"
    text += f", {reason}" if reason else ""
    return text + (f", and in places track {' or '.join(others)}" if others else "")
