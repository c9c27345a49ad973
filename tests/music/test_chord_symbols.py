import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.chord_symbols import (
    chord_name,
    chords_by_bar,
    parse_chord,
    parse_chords,
)
from stylebridge.engine.music.chords import Chord, ChordSpan
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.metre import find_beats


def beats_of(count, metre=(4, 4), pickup=0):
    clip = Clip(make_notes([0], 1, 60), count * BEAT, metres=(Metre(*metre),), pickup=pickup * BEAT)
    return find_beats(clip)


def chart(text, *args, **kwargs):
    spans = parse_chords(text, beats_of(*args, **kwargs))
    return " ".join(f"{span.onset / BEAT:g}:{chord_name(span.chord, Key(0))}" for span in spans)


@pytest.mark.parametrize(
    ("symbols", "chord"),
    [
        ("F#m7b5 F♯ø F#-7(b5) f#min7-5", (6, (0, 3, 6, 10), 6)),
        ("Bbmaj7/D BbM7/D B♭Δ7/d Bbma7/D", (10, (0, 4, 7, 11), 2)),
        ("C-7 Cm7 Cmi7 CMIN7", (0, (0, 3, 7, 10), 0)),
        ("E♭Δ Eb^7 EbMaj7", (3, (0, 4, 7, 11), 3)),
        ("C Cmaj CM (C)", (0, (0, 4, 7), 0)),
        ("B°7 Bdim7 bo7", (11, (0, 3, 6, 9), 11)),
        ("G+7 G7#5 G7+ Gaug7", (7, (0, 4, 8, 10), 7)),
        ("Dsus Dsus4 D4", (2, (0, 5, 7), 2)),
        ("A7(b9,#11) A7b9#11 A7-9+11", (9, (0, 1, 4, 6, 7, 10), 9)),
        ("C6/9/E C69/E C6add9/E", (0, (0, 2, 4, 7, 9), 4)),
        ("Cm(maj7) CmMaj7 C-Δ CmM7", (0, (0, 3, 7, 11), 0)),
        ("Cmadd9 Cm(add9)", (0, (0, 2, 3, 7), 0)),
        ("Ab5", (8, (0, 7), 8)),
        ("A(b5)", (9, (0, 4, 6), 9)),
    ],
)
def test_symbols_are_read_as_people_type_them(symbols, chord):
    assert {parse_chord(symbol) for symbol in symbols.split()} == {chord}


@given(st.integers(0, 11), st.sets(st.integers(1, 11), min_size=1, max_size=5), st.integers(0, 11))
@settings(max_examples=100)
def test_a_chords_name_reads_back_as_that_chord(root, intervals, bass):
    assume(not any(twice <= intervals for twice in ({10, 11}, {1, 2}, {2, 3, 4})))
    chord = Chord(root, (0, *sorted(intervals)), bass)
    assert parse_chord(chord_name(chord, Key(bass))) == chord


@pytest.mark.parametrize(
    ("key", "names"),
    [("D", "F#m A/C# Bb G#dim7 F#7/A#"), ("Bbm", "Gb Ebm/Gb F7/A Db"), ("C", "Ab Bbm D#dim C/Bb")],
)
def test_names_are_spelt_for_the_key(key, names):
    assert " ".join(chord_name(parse_chord(n), Key.parse(key)) for n in names.split()) == names


@pytest.mark.parametrize(
    "text",
    [
        "Am F C G",
        " Am,F, C;G\r\n",
        "Am-F-C-G",
        "A- \u2013 F - C - G",
        "am -> f → c > g",
        "| Am | F | C | G |",
        "||Am|F\nC|G||",
        "“Am\u00a0F\tC G”",
    ],
)
def test_one_chord_a_bar_goes_round(text):
    assert chart(text, 20) == "0:Am 4:F 8:C 12:G 16:Am"


def test_a_bars_chords_share_its_beats():
    assert chart("Dm7 G7 | C F G | C / / A7 (b9) | %", 16) == (
        "0:Dm7 2:G7 4:C 6:F 7:G 8:C 11:A7b9 12:C 15:A7b9"
    )
    assert chart("C G | F", 6, (3, 4)) == "0:C 2:G 3:F"
    assert chart("C G | F", 6, (6, 8)) == "0:C 1.5:G 3:F"
    assert chart("Am . . F . . . . |", 4) == "0:Am 1.5:F"
    assert chart("|: C | G :| F", 20) == "0:C 4:G 8:C 12:G 16:F"


def test_no_chord_is_a_gap_and_a_pickup_has_none():
    spans = parse_chords("C N.C. G %", beats_of(17, pickup=1))
    assert [(span.onset // BEAT, span.end // BEAT) for span in spans] == [(1, 5), (9, 17)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("C H7 G Fxyz", "'H7', 'Fxyz'"),
        ("| |", "Cannot read"),
        ("% C", "start"),
        ("C " * 8, "8 bars"),
    ],
)
def test_what_cannot_be_read_is_named(text, message):
    with pytest.raises(StylebridgeError, match=message):
        parse_chords(text, beats_of(16))


def test_a_pushed_chord_is_listed_in_the_bar_it_leads_to():
    edges = [(0, 3.5, "C"), (3.5, 6, "F"), (6, 8, "G7")]
    spans = [ChordSpan(int(a * BEAT), int(b * BEAT), parse_chord(name)) for a, b, name in edges]
    assert chords_by_bar(spans, beats_of(12), np.zeros(12, int)) == ["C", "F G7", "N.C."]
