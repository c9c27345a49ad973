"""The keyboard styles, from lead sheets."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylebridge.engine.models.keyboard.accompany import Keyboard
from stylebridge.engine.music.chord_symbols import parse_chord
from stylebridge.engine.music.chords import ChordSpan
from stylebridge.engine.music.clip import BEAT, Clip, Metre, ends, make_notes
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.metre import find_beats
from stylebridge.weights import SHIPPED

KEYBOARD = Keyboard(SHIPPED)
COMMON_TIME, BAR = Metre(4, 4), 4 * BEAT
SCALE = np.isin(np.arange(12), [0, 2, 4, 5, 7, 9, 11])
TUNE = [76, 74, 72, 74, 76, 76, 79, 77, 77, 76, 74, 72, 74, 74, 79, 74]
SYMBOLS = ["C", "Am7", "Dm9", "G7", "F/A", "Cmaj7", "Bm7b5", "E7", "C/Bb", "Gsus4", "F#dim7"]
each_style = pytest.mark.parametrize("style", KEYBOARD.codebooks)


def lead_sheet(chords="C Am F G", changes=None, onsets=None, bars=4, metre=COMMON_TIME, **settings):
    """One chord a bar, under a tune in quarter notes, unless `changes` and `onsets` say more."""
    length = bars * metre.bar_ticks
    onsets = np.arange(0, length, BEAT) if onsets is None else np.array(onsets)
    melody = make_notes(onsets, np.diff(onsets, append=length), np.resize(TUNE, len(onsets)))
    beats = find_beats(Clip(melody, length, metres=(metre,)))
    edges = [*(changes or range(0, length, metre.bar_ticks)), length]
    names = np.resize(chords.split(), len(edges) - 1)
    spans = [
        ChordSpan(*edge, parse_chord(n)) for edge, n in zip(pairwise(edges), names, strict=True)
    ]
    count = len(beats.bar)
    sheet = LeadSheet(
        melody=melody,
        chords=spans,
        beats=beats,
        scales=np.tile(SCALE, (count, 1)),
        phrase_ends=onsets[-1:],
        tempo=100,
        loop=False,
        ending=False,
        own_chords=True,
        fixed=melody[:0],
        free=np.ones((2, count), bool),
    )
    return replace(sheet, **settings)


def play(sheet, style, density=0.5, seed=0):
    return KEYBOARD.accompany(sheet, {style: 1}, density, seed)


def between(notes, start, stop):
    notes = notes[(notes["onset"] >= start) & (notes["onset"] < stop)]
    notes["onset"] -= start
    return notes


@st.composite
def lead_sheets(draw):
    metres = [
        (4, 4),
        (3, 4),
        (2, 4),
        (6, 8),
        (3, 8),
        (12, 8),
        (5, 4),
        (7, 8),
        (2, 2),
        (1, 4),
        (13, 16),
    ]
    metre, bars = Metre(*draw(st.sampled_from(metres))), draw(st.integers(1, 9))
    eighths = range(BEAT // 2, bars * metre.bar_ticks - BEAT // 4, BEAT // 2)
    changes = [0, *sorted(draw(st.sets(st.sampled_from(eighths), max_size=2 * bars)))]
    chords = " ".join(draw(st.lists(st.sampled_from(SYMBOLS), min_size=1, max_size=5)))
    return lead_sheet(chords, changes, None, bars, metre, ending=draw(st.booleans()))


@each_style
@settings(max_examples=60)
@given(sheet=lead_sheets(), density=st.sampled_from([0, 0.5, 1]), seed=st.integers(0, 99))
def test_any_chords_in_any_metre_are_kept_and_playable(style, sheet, density, seed):
    notes = play(sheet, style, density, seed)
    assert notes["length"].min() > 0
    assert notes["pitch"].min() >= 24 and notes["pitch"].max() < max(TUNE) + 2
    for onset, end, chord in sheet.chords:
        own = between(notes, onset, end)
        assert ends(own).max() <= end - onset
        assert own["onset"][0] == 0 and own["pitch"][0] % 12 == chord.bass
        telling = {(chord.root + up) % 12 for up in chord.intervals if up in (2, 3, 4, 10, 11)}
        if len(chord.intervals) > 3:
            assert telling <= set(own["pitch"] % 12)
        assert set(own["pitch"] % 12) <= {chord.bass, *chord.tones, (chord.root + 2) % 12}
    close = (np.diff(notes["onset"]) == 0) & (np.diff(notes["pitch"]) <= 4)
    assert not (close & (notes["pitch"][:-1] < 45)).any()


@each_style
def test_a_phrase_that_returns_is_played_as_it_was(style):
    notes = play(lead_sheet(bars=12, own_chords=False), style)
    first, second, third = (between(notes, n * 4 * BAR, (n + 1) * 4 * BAR) for n in range(3))
    assert first[["onset", "pitch"]].tolist() == second[["onset", "pitch"]].tolist()
    assert len(third) > 0


@each_style
def test_density_sets_the_number_of_notes_and_the_seed_the_take(style):
    sheet = lead_sheet(bars=8)
    takes = [[play(sheet, style, step / 4, seed) for seed in range(4)] for step in range(5)]
    counts = np.array([list(map(len, row)) for row in takes])
    assert (np.diff(counts, axis=0) > 0).all()
    assert (counts[-1] >= 2 * counts[0]).all()
    assert counts[2].max() < 1.25 * counts[2].min()
    assert len({take.tobytes() for take in takes[2]}) > 2


def test_ragtime_strides():
    for seed in range(8):
        notes = play(lead_sheet(), "ragtime", seed=seed)
        lowest = notes["pitch"][np.unique(notes["onset"], return_index=True)[1]]
        assert np.mean(lowest[::2] < lowest[1::2]) > 0.8


@each_style
@pytest.mark.parametrize("late", [BEAT * 3 // 5, BEAT * 2 // 3])
def test_it_swings_with_the_tune(style, late):
    onsets = (np.arange(16)[:, None] * BEAT + [0, late]).ravel()
    for seed in range(4):
        notes = play(lead_sheet(onsets=onsets), style, 0.9, seed)
        assert np.mean(np.isin(notes["onset"] % BEAT, [0, late])) > 0.9


@each_style
def test_an_ending_is_one_held_chord(style):
    notes = play(lead_sheet("C F G C", onsets=np.arange(13) * BEAT, ending=True), style)
    last = between(notes, 3 * BAR, 4 * BAR)
    assert set(last[["onset", "length"]].tolist()) == {(0, BAR)}
    assert {0, 4} <= set(last["pitch"] % 12)


@each_style
def test_new_bars_stay_clear_of_kept_ones_and_continue_their_bass(style):
    sheet, leaps = lead_sheet(), []
    free = np.tile(np.arange(16) >= 8, (2, 1))
    for seed in range(10):
        kept = between(play(sheet, style, seed=seed), 0, 2 * BAR)
        new = play(replace(sheet, fixed=kept, free=free), style, seed=seed + 1)
        assert new["onset"].min() == 2 * BAR
        leaps.append(abs(new["pitch"][0] - between(kept, BAR, 2 * BAR)["pitch"][0]))
    assert np.mean(np.array(leaps) <= 12) >= 0.8


def test_a_blend_draws_on_each_of_its_styles():
    def has_stride(seed):
        notes = KEYBOARD.accompany(lead_sheet(), {"ragtime": 0.5, "pop": 0.5}, 0.5, seed)
        return notes["length"].max() <= BEAT

    assert 0 < np.mean(list(map(has_stride, range(12)))) < 1
