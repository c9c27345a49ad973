"""A lead sheet as the steps on which voices move: its beats, and its chord changes between beats.

A step has four cells: sixteenths, or in a beat of three, two eighths and two sixteenths.
"""

from dataclasses import dataclass, fields, replace

import numpy as np

from stylebridge.engine.models.arranger.tune import (
    CLOSES,
    FINAL,
    PAUSES,
    PHRASE_WIDTH,
    SLACK,
    landing_beats,
    one_hot,
    phrase_features,
    pitches_at,
)
from stylebridge.engine.music.clip import BEAT, Bools, Ints, Notes
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.metre import Beats

SOPRANO, ALTO, TENOR, BASS = range(4)
VOICES, CELLS, REST = 4, 4, -1
PLACE_WIDTH = 6 + PHRASE_WIDTH
_EVEN, _IN_THREE = np.array([0, 3, 6, 9, 12]), np.array([0, 4, 8, 10, 12])  # twelfths of a beat
_MAJOR_SCALES = np.array(
    [np.isin((np.arange(12) - n) % 12, (0, 2, 4, 5, 7, 9, 11)) for n in range(12)]
)


@dataclass(frozen=True)
class Steps:
    edges: Ints  # [step, CELLS + 1] in ticks
    whole: Bools  # the step is exactly one beat, and so has room for ornament
    in_three: Bools
    bar: Ints
    beat: Ints  # within the bar, counted from 0
    beats_in_bar: Ints
    dotted: Bools
    closes: Bools  # a phrase ends, or may
    opens: Bools  # a phrase starts
    final: Bools  # the last note of the piece has come
    tones: Bools  # [step, 12] the chord's pitch classes
    root: Ints
    bass: Ints  # pitch class
    change: Bools  # a new chord starts
    scale: Bools  # [step, 12]
    shift: Ints  # the semitones that take the scale to C major
    place: Bools  # [step, PLACE_WIDTH] in the bar and in the phrase
    joined: Bools  # it follows the last step with no silence between
    given: Ints  # [step, CELLS, VOICES] the pitches of the tune and of fixed notes, or REST
    tune_before: Ints  # [step, CELLS] the tune's last pitch before each cell
    free: Bools  # [step, VOICES] to be written

    def __len__(self) -> int:
        return len(self.root)

    def __getitem__(self, steps: slice | Ints) -> "Steps":
        return replace(self, **{f.name: getattr(self, f.name)[steps] for f in fields(self)})


def find_steps(sheet: LeadSheet) -> Steps:
    beats, melody = sheet.beats, sheet.melody
    onsets, stops = np.array([span[:2] for span in sheet.chords]).T
    # A pushed chord is held over the beat that it anticipates, and the last chord up to it.
    changes = np.union1d(onsets, stops)
    after = np.searchsorted(changes, beats.onset).clip(1, len(changes) - 1)
    near = np.abs(changes[[after - 1, after]] - beats.onset).min(0) < 0.6 * BEAT
    phrases = phrase_features(melody, beats, sheet.phrase_ends, sheet.ending)
    # The chord under the last note is held.
    near[1:] |= phrases[:-1, FINAL] & (beats.onset[1:] > onsets[-1])
    ticks = np.union1d(beats.onset[~near], changes)
    start, stop = ticks[:-1], ticks[1:]
    span = np.searchsorted(onsets, start, "right") - 1
    inside = (span >= 0) & (start < stops[span])
    start, stop, span = start[inside], stop[inside], span[inside]

    beat = beats.at(start + np.minimum((stop - start) // 2, BEAT // 2))
    whole = (start == beats.onset[beat]) & (stop - start == beats.length[beat])
    in_three = _in_three(melody, beats)[beat]
    edges = (
        start[:, None]
        + (stop - start)[:, None] * np.where(in_three[:, None], _IN_THREE, _EVEN) // 12
    )
    slack = np.minimum(np.diff(edges) // 3, SLACK)
    lines = [melody, *(sheet.fixed[sheet.fixed["voice"] == v] for v in (ALTO, TENOR, BASS))]
    rings = (BEAT, *[BEAT // 4] * 3)  # a staccato note still stands for its beat
    chords = [each.chord for each in sheet.chords]
    tones = np.zeros((len(chords), 12), bool)
    for row, chord in zip(tones, chords, strict=True):
        row[[*chord.tones, chord.bass]] = True
    root, bass = np.array([(chord.root, chord.bass) for chord in chords])[span].T
    phrases = phrases[beat]
    return Steps(
        edges,
        whole & (stop - start >= BEAT),
        in_three,
        beats.bar[beat],
        beats.place[beat],
        np.bincount(beats.bar)[beats.bar[beat]],
        beats.length[beat] == 3 * BEAT // 2,
        phrases[:, CLOSES]
        | np.isin(
            beat, landing_beats(melody, beats)[np.isin(melody["onset"], sheet.possible_ends)]
        ),
        np.append(True, phrases[:-1, PAUSES]) & ~phrases[:, PAUSES],
        phrases[:, FINAL],
        tones[span],
        root,
        bass,
        start == onsets[span],
        sheet.scales[beat],
        -(sheet.scales @ _MAJOR_SCALES.T.astype(np.int8)).argmax(1)[beat] % 12,
        np.column_stack([one_hot(beats.stress[beat], 4), in_three, ~whole, phrases]),
        np.append(False, start[1:] == stop[:-1]),
        np.stack(
            [
                pitches_at(line, edges[:, :-1] + slack, ring)
                for line, ring in zip(lines, rings, strict=True)
            ],
            2,
        ),
        pitches_at(melody, edges[:, :-1] - slack, 4 * BEAT),
        sheet.free[:, beat].T,
    )


def _in_three(melody: Notes, beats: Beats) -> Bools:
    """Dotted beats, and those in which the tune has triplets; all of them if it swings."""
    beat = beats.at(melody["onset"] + SLACK)
    offset = melody["onset"] - beats.onset[beat]
    count = len(beats.onset)
    thirds = np.bincount(beat, np.abs(np.abs(offset - BEAT // 2) - BEAT // 6) < 45, count) > 0
    halves = np.bincount(beat, np.abs(offset - BEAT // 2) < 70, count) > 0
    swings = thirds.sum() > max(2 * halves.sum(), count // 8)
    return (beats.length == 3 * BEAT // 2) | (beats.length == BEAT) & ~halves & (thirds | swings)


def chord_tones(steps: Steps, cells: Ints) -> Ints:
    """[step, VOICES]: of each voice's `cells`, the first that is in the chord, strong ones first.
    Failing that, the first that sounds."""
    ordered = cells[:, [0, 2, 1, 3]]
    in_chord = steps.tones[np.arange(len(steps))[:, None, None], ordered % 12]
    best = ((ordered != REST) * (1 + in_chord)).argmax(1)
    return np.take_along_axis(ordered, best[:, None], 1)[:, 0]


def turned(rows: Bools, semitones: Ints) -> Bools:
    """Rows of pitch classes, each moved up by its own number of semitones."""
    return np.take_along_axis(rows, (np.arange(12) - semitones[:, None]) % 12, 1)
