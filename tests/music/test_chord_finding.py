import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stylebridge.engine.music.chord_finding import read_chords
from stylebridge.engine.music.chord_symbols import chord_name
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.metre import find_beats

NO_NOTES = make_notes([], 0, 0)
AM, F, C, G = (57, 60, 64), (53, 57, 60), (55, 60, 64), (55, 59, 62)


def notes_of(rows):
    """From rows of onset and length in beats, and then pitches."""
    flat = [(onset * BEAT, length * BEAT, p) for onset, length, *pitches in rows for p in pitches]
    return make_notes(*np.round(flat).T) if flat else NO_NOTES


def heard(rows, length=16, tune=(), key="C", metre=(4, 4)):
    notes, key = notes_of(rows), Key.parse(key)
    beats = find_beats(Clip(notes, length * BEAT, metres=(Metre(*metre),)))
    spans = read_chords(notes, notes_of(tune), beats, np.full(len(beats.onset), key.number))
    return " ".join(f"{span.onset / BEAT:g}:{chord_name(span.chord, key)}" for span in spans)


def test_a_pushed_chord_changes_when_it_is_struck():
    rows = [(0, 1.5, 45, *AM), (1.5, 2.25, 41, *F), (3.75, 3.75, 48, *C), (7.5, 4.5, 43, *G)]
    assert heard(rows, 12) == "0:Am 1.5:F 3.75:C 7.5:G"


def test_the_tune_may_hold_the_top_of_a_pushed_chord():
    rows = [(0, 1.5, 48, 55, 60), (1.5, 2.5, 43, 55, 59)]
    assert heard(rows, 4, [(0, 1.5, 64), (1.5, 2.5, 62)]) == "0:C 1.5:G"


def test_a_chord_played_a_little_off_its_beat_is_on_it():
    rows = [(0.03, 4.1, 45, *AM), (3.94, 4.2, 41, *F), (8.05, 3.5, 43, *G)]
    assert heard(rows, 12) == "0:Am 4:F 8:G"


def test_each_bass_note_is_kept():
    rows = [(0, 2, 48, *C), (2, 2, 47, *C), (4, 2, 45, *AM), (6, 2, 43, *C)]
    rows += [(8, 2, 41, *F), (10, 2, 40, *C), (12, 4, 43, 65, 69, 72)]
    assert heard(rows) == "0:C 2:C/B 4:Am 6:C/G 8:F 10:C/E 12:F/G"


def test_sevenths_and_ninths_are_kept():
    rows = [(0, 4, 38, 53, 57, 60, 64), (4, 4, 43, 53, 56, 59), (8, 4, 36, 52, 59, 62)]
    assert heard([*rows, (12, 4, 47, 57, 62, 65)]) == "0:Dm9 4:G7b9 8:Cmaj9 12:Bm7b5"


def test_off_beat_stabs_fill_their_bars():
    chords = [(57, 60, 64, 67), (50, 53, 57, 60, 64), (53, 57, 60, 64), (52, 55, 59, 62)]
    rows = [(beat + 0.5, 0.2, *chords[beat // 4]) for beat in range(16)]
    assert heard(rows) == "0:Am7 4:Dm9 8:Fmaj7 12:Em7"


@pytest.mark.parametrize("pedal", [False, True])
def test_an_arpeggio_spells_its_chords(pedal):
    chords = [(45, 52, 57, 60), (41, 48, 53, 57), (48, 55, 59, 64), (43, 50, 53, 59)]
    rows = [(n / 2, 4.1 - n / 2 % 4 if pedal else 0.5, chords[n // 8][n % 4]) for n in range(32)]
    assert heard(rows) == "0:Am 4:F 8:Cmaj7 12:G7"


def test_a_chord_broken_within_one_beat_is_heard():
    pitches = [48, 55, 60, 64] * 3 + [43, 53, 59, 62]
    assert heard([(n / 4, 0.25, pitch) for n, pitch in enumerate(pitches)], 4) == "0:C 3:G7"


def test_off_beat_stabs_keep_their_inversions():
    rows = [(beat + 0.5, 0.2, (48, 52, 43)[beat // 4], *C) for beat in range(12)]
    assert heard(rows, 12) == "0:C 4:C/E 8:C/G"


def test_the_key_and_the_tune_complete_power_chords():
    rows = [(n / 2, 0.4, *np.array([0, 7, 12]) + (45, 41, 46, 40)[n // 8]) for n in range(32)]
    assert heard(rows, key="Am", tune=[(12, 4, 68)]) == "0:Am 4:F 8:Bb 12:E"


def test_a_bass_line_alone_implies_chords():
    rows = [(beat, 1, (48, 47, 45, 41)[beat // 4]) for beat in range(16)]
    assert heard(rows) == "0:C 4:G/B 8:Am 12:F"


def test_a_walking_bass_makes_no_chords_of_its_own():
    walk = [38, 40, 41, 42, 43, 45, 47, 49, 48, 47, 45, 43]
    chords = [(53, 57, 60), (53, 59, 62), (52, 55, 59)]
    rows = [(beat, 1, pitch) for beat, pitch in enumerate(walk)]
    rows += [(4 * bar + late, 0.6, *chords[bar]) for bar in range(3) for late in (0, 1.5)]
    assert heard(rows, 12) == "0:Dm7 4:G7 8:Cmaj7"


def test_rootless_chords_that_anticipate_the_bass_change_with_it():
    rows = [(beat, 1, p) for beat, p in enumerate([38, 40, 41, 42, 43, 41, 38, 37, 36, 38, 40, 43])]
    rows += [(0, 1.2, 53, 57, 60, 64), (1.5, 0.4, 53, 57, 60, 64), (3.5, 2, 53, 57, 59, 64)]
    rows += [(7.5, 1.2, 52, 55, 59, 62), (10, 0.4, 52, 55, 59, 62)]
    assert heard(rows, 12) == "0:Dm9 4:G13 8:Cmaj9"


def test_an_alternating_bass_is_one_chord():
    rows = [(0, 1, 48), (2, 1, 43), (4, 1, 43), (6, 1, 38)]
    rows += [(beat, 0.5, *(C if beat < 4 else G)) for beat in (1, 3, 5, 7)]
    assert heard(rows, 8) == "0:C 4:G"


def test_silent_bars_are_gaps():
    notes = notes_of([(4, 1, 48, *C), (15.5, 4.5, 41, *F)])
    beats = find_beats(Clip(notes, 24 * BEAT))
    spans = read_chords(notes, NO_NOTES, beats, np.zeros(24, int))
    assert [(span.onset / BEAT, span.end / BEAT) for span in spans] == [(4, 8), (15.5, 20)]


@given(
    st.lists(st.tuples(st.integers(0, 9000), st.integers(0, 5000), st.integers(0, 127))),
    st.sampled_from([(4, 4), (7, 8), (1, 16), (3, 2)]),
    st.sampled_from([0, 100, BEAT]),
)
@settings(max_examples=60, deadline=None)
def test_any_notes_give_spans_in_order(rows, metre, pickup):
    notes = make_notes(*np.array(rows, int).reshape(-1, 3).T)
    beats = find_beats(Clip(notes, 4000, metres=(Metre(*metre),), pickup=pickup))
    spans = read_chords(notes, NO_NOTES, beats, np.zeros(len(beats.onset), int))
    edges = [0, *(tick for span in spans for tick in span[:2]), beats.bar_lines[-1]]
    assert edges == sorted(edges)
    assert all(span.onset < span.end for span in spans)
    assert {span.chord.bass for span in spans} <= set(notes["pitch"] % 12)
