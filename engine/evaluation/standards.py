"""The corpus's lead sheets, and their chords played in the ways that users play them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path
from random import Random

import numpy as np

from stylebridge.engine.music.chord_symbols import NO_CHORD, chord_name, parse_chord, parse_chords
from stylebridge.engine.music.chords import Chord, Progression
from stylebridge.engine.music.clip import BEAT, Clip, Track, make_notes
from stylebridge.engine.music.events import Events
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.training.corpus import read_clips

_KINDS = {  # MusicXML's names
    **{"major": "", "minor": "m", "augmented": "aug", "diminished": "dim", "dominant": "7"},
    **{"major-seventh": "maj7", "minor-seventh": "m7", "diminished-seventh": "dim7"},
    **{"augmented-seventh": "7#5", "half-diminished": "m7b5", "minor-major": "mMaj7"},
    **{"major-sixth": "6", "minor-sixth": "m6", "maj69": "6/9", "suspended-fourth": "sus4"},
    **{"dominant-ninth": "9", "major-ninth": "maj9", "minor-ninth": "m9", "dominant-13th": "13"},
}
_EIGHTH = BEAT // 2
Rows = list[tuple[int, int, int]]  # onset, length and pitch


def read_standards(corpus: Path, split: str) -> Iterator[tuple[Clip, str, Progression]]:
    """Each tune, and its chords by the beat: as `--chords` takes them, and as spans."""
    for clip in read_clips(corpus, "standards", split):
        beats = find_beats(clip)
        symbols = [NO_CHORD] * len(beats.onset)
        for marker in clip.markers:
            root, _, rest = marker.text.partition(":")
            kind, slash, bass = rest.partition("/")
            chord = parse_chord(root + _KINDS.get(kind, "?") + slash + bass)
            first = int(beats.onset.searchsorted(marker.onset - _EIGHTH))
            symbols[first:] = [chord_name(chord, Key(0)) if chord else NO_CHORD] * len(
                symbols[first:]
            )
        lines = [*np.flatnonzero(beats.place == 0).tolist(), len(symbols)][
            int(beats.onset[0] < 0) :
        ]
        chart = " | ".join(" ".join(symbols[start:stop]) for start, stop in pairwise(lines))
        yield replace(clip, events=Events()), chart, parse_chords(chart, beats)


def _upper(chord: Chord) -> list[int]:
    return sorted(53 + (tone - 53) % 12 for tone in chord.tones)


def _held(start: int, stop: int, chord: Chord, random: Random) -> Rows:
    """By hand: a little off the beat, and let go early or late."""
    return [
        (max(start + random.randint(-60, 40), 0), stop - start + random.randint(-200, 100), pitch)
        for pitch in (36 + chord.bass, *_upper(chord))
    ]


def _stabs(start: int, stop: int, chord: Chord, random: Random) -> Rows:
    pitches = 41 + (chord.bass - 41) % 12, *_upper(chord)
    return [(t, BEAT // 5, p) for t in range(start + _EIGHTH, stop, BEAT) for p in pitches]


def _arpeggio(start: int, stop: int, chord: Chord, random: Random) -> Rows:
    rising = [41 + (chord.bass - 41) % 12, *_upper(chord)]
    steps = zip(range(start, stop, BEAT // 4), cycle(rising + rising[-2:0:-1]))
    return [(tick, BEAT // 4, pitch) for tick, pitch in steps]


def _pedalled(start: int, stop: int, chord: Chord, random: Random) -> Rows:
    step = _EIGHTH if stop - start > 2 * BEAT else BEAT // 4
    steps = zip(range(start, stop, step), cycle([36 + chord.bass, *_upper(chord)]))
    return [(tick, stop - tick + 80, pitch) for tick, pitch in steps]


def _riff(start: int, stop: int, chord: Chord, random: Random) -> Rows:
    steps = zip(range(start, stop, _EIGHTH), cycle((0, 0, 12, 0, 7, 10, 12, 7)))
    bass = [(tick, 400, 28 + (chord.bass - 28) % 12 + step) for tick, step in steps]
    return bass + [(start, stop - start, pitch) for pitch in _upper(chord)]


def _walking(start: int, stop: int, chord: Chord, random: Random) -> Rows:
    """Chord tones on the strong beats, anything near on the weak ones, and Charleston chords."""
    rows, pitch = [], 36 + chord.bass
    for beat, tick in enumerate(range(start, stop, BEAT)):
        if beat:
            near = pitch + random.choice((-2, -1, 1, 2))
            pitch = near if beat % 2 else 36 + random.choice(chord.tones)
        rows.append((tick, BEAT, pitch))
        late = tick + _EIGHTH * (beat % 4 == 1)
        rows += [(late, 400, upper) for upper in _upper(chord) if beat % 4 < 2]
    return rows


PLAYING: dict[str, Callable[[int, int, Chord, Random], Rows]] = {
    "held chords": _held,
    "stabs": _stabs,
    "arpeggio": _arpeggio,
    "pedalled": _pedalled,
    "bass riff": _riff,
    "walking bass": _walking,
}


def with_backing(tune: Clip, chords: Progression, playing: str) -> Clip:
    """The tune, an octave up if it is low, over a track that plays the chords."""
    random, melody = Random(0), tune.notes.copy()
    melody["pitch"] += 12 * (np.median(melody["pitch"]) < 68)
    rows = [row for span in chords for row in PLAYING[playing](*span, random)]
    onset, length, pitch = np.array(rows).T
    backing = make_notes(onset, length, pitch, 80, 1)
    return replace(
        tune, notes=np.concatenate([melody, backing]), tracks=(Track("Lead"), Track("Keys"))
    )
