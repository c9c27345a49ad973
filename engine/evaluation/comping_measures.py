"""Measures of an accompaniment against its tune and chords. Each gives one value a case."""

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.engine.models.comping.chart import BASS, CHORDS, LONG
from stylebridge.engine.models.comping.colour import seventh_of, third_of
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import BEAT, Bools, Ints, Notes, ends, time_order
from stylebridge.engine.music.lines import TOGETHER, chord_numbers
from stylebridge.engine.music.metre import Beats

_A2 = 45
_PUSH = BEAT * 3 // 5  # a chord struck this far ahead of a change anticipates it


class Tally:
    """Gathers the cases of each measure, by table."""

    def __init__(self) -> None:
        self._cases: dict[str, dict[str, list[float]]] = {}

    def add(self, table: str, **measures: ArrayLike) -> None:
        for name, cases in measures.items():
            gathered = self._cases.setdefault(table, {}).setdefault(name.replace("_", " "), [])
            gathered += np.asarray(cases, float).tolist()

    def means(self) -> dict[str, dict[str, float]]:
        return {
            table: {name: float(np.mean(cases)) for name, cases in measures.items() if cases}
            for table, measures in self._cases.items()
        }


def _during(notes: Notes, start: int, stop: int) -> Ints:
    return notes["pitch"][(notes["onset"] < stop) & (ends(notes) > start)]


def bass_at_changes(notes: Notes, chords: Progression) -> list[bool]:
    """Whether the lowest note, as each chord arrives, is its bass."""
    # Swing delays a change that falls off the beat by up to a sixth of one.
    late = [span.onset + TOGETHER + BEAT // 6 * (span.onset % BEAT > 0) for span in chords]
    heard = (_during(notes, tick - TOGETHER // 2, tick) for tick in late)
    return [
        len(pitches) > 0 and pitches.min() % 12 == span.chord.bass
        for span, pitches in zip(chords, heard, strict=True)
    ]


def sevenths_kept(notes: Notes, chords: Progression) -> list[bool]:
    """Whether each chord's seventh sounds while it lasts."""
    return [
        (chord.root + seventh) % 12 in _during(notes, onset, end) % 12
        for onset, end, chord in chords
        if (seventh := seventh_of(chord)) in (10, 11) and seventh
    ]


def guide_tones(notes: Notes, chords: Progression) -> list[bool]:
    """Whether the chords' track has each chord's third and seventh. A sixth can stand for the
    seventh of a plain triad."""
    found, notes = [], notes[notes["voice"] == CHORDS]
    for onset, end, chord in chords:
        heard = set(((_during(notes, onset, end - TOGETHER) - chord.root) % 12).tolist())
        seventh = seventh_of(chord)
        found.append(
            third_of(chord) in heard and bool(heard & ({seventh} if seventh else {9, 10, 11}))
        )
    return found


def bass_on_beats(notes: Notes, beats: Beats) -> Bools:
    """From the bass's entry to the end of its last note: whether it strikes each beat."""
    bass = notes[notes["voice"] == BASS]
    ticks = beats.onset[(beats.onset >= bass["onset"].min()) & (beats.onset < ends(bass).max())]
    return np.isin(ticks, bass["onset"])


def bass_steps(notes: Notes) -> Bools:
    """Whether each move of the bass is by a tone or a semitone."""
    bass = notes[notes["voice"] == BASS]
    return np.isin(np.abs(np.diff(bass["pitch"][time_order(bass)])), (1, 2))


def minor_ninths(notes: Notes, melody: Notes) -> list[bool]:
    """For each note of a beat or more: whether anything lies a minor ninth under it."""
    return [
        bool(
            np.isin(
                pitch - _during(notes, onset + TOGETHER, onset + length - TOGETHER),
                (13, 25, 37, 49),
            ).any()
        )
        for onset, length, pitch, _, _ in melody[melody["length"] >= LONG].tolist()
    ]


def anticipations(notes: Notes, chords: Progression, beats: Beats) -> list[bool]:
    """For each change on a bar line: whether a chord is struck just before it and held over."""
    notes = notes[notes["voice"] == CHORDS]
    return [
        bool(
            (
                (notes["onset"] < onset) & (notes["onset"] > onset - _PUSH) & (ends(notes) > onset)
            ).any()
        )
        for onset, _, _ in chords[1:]
        if onset in beats.bar_lines
    ]


def _by_bar(notes: Notes, beats: Beats) -> list[list[tuple[int, int]]]:
    """Each bar's notes, as their place in eighths of a beat and their pitch."""
    notes, lines = notes[time_order(notes)], beats.bar_lines
    bars = np.split(notes, notes["onset"].searchsorted(lines[1:-1]))
    return [
        [(round(8 * (onset - line) / BEAT), pitch) for onset, _, pitch, _, _ in bar.tolist()]
        for bar, line in zip(bars, lines.tolist(), strict=False)
    ]


def rhythm_repeats(notes: Notes, beats: Beats, bars: int) -> list[bool]:
    """Whether each bar's chords are struck just as they were so many bars before."""
    rhythms = [{at for at, _ in bar} for bar in _by_bar(notes[notes["voice"] == CHORDS], beats)]
    return [now == then for then, now in zip(rhythms, rhythms[bars:], strict=False) if now and then]


def repeats_keep_notes(notes: Notes, melody: Notes, beats: Beats) -> list[bool]:
    """For each bar whose tune, of three notes or more, came before: whether its accompaniment is
    as it last was."""
    last: dict[object, object] = {}
    kept = []
    for tune, under in zip(_by_bar(melody, beats), _by_bar(notes, beats), strict=True):
        if len(tune) >= 3 and under:
            kept += [last[tuple(tune)] == under] if tuple(tune) in last else []
            last[tuple(tune)] = under
    return kept


def mud(notes: Notes) -> list[bool]:
    """For each struck chord: whether it has a third or less above a note under A2."""
    notes = notes[time_order(notes)]
    strikes = np.split(notes["pitch"], np.flatnonzero(np.diff(chord_numbers(notes))) + 1)
    chords = (np.unique(pitches) for pitches in strikes)
    return [bool(((np.diff(c) <= 4) & (c[:-1] < _A2)).any()) for c in chords if len(c) > 1]
