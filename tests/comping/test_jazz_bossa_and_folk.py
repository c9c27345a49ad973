import numpy as np
import pytest
from charts import CHANGES, in_bar, play, sheet_of

from stylebridge.engine.evaluation import comping_measures as measures
from stylebridge.engine.models.comping.chart import Chart
from stylebridge.engine.models.comping.colour import with_sevenths
from stylebridge.engine.music.chord_symbols import chord_name
from stylebridge.engine.music.clip import BEAT
from stylebridge.engine.music.key import Key

every_seed = pytest.mark.parametrize("seed", range(4))


@every_seed
def test_the_jazz_bass_walks(seed):
    sheet = sheet_of(CHANGES, 16)
    notes = play(sheet, "jazz", seed=seed)
    assert measures.bass_on_beats(notes, sheet.beats).all()
    assert measures.bass_steps(notes).mean() > 0.4
    assert np.abs(np.diff(notes["pitch"][notes["voice"] == 2])).max() <= 12


@every_seed
def test_jazz_comping_has_guide_tones_and_varies_and_anticipates(seed):
    sheet = sheet_of(CHANGES, 16)
    notes = play(sheet, "jazz", seed=seed)
    assert all(measures.guide_tones(notes, sheet.chords))
    assert np.mean(measures.rhythm_repeats(notes, sheet.beats, 1)) < 0.3
    assert 0.1 < np.mean(measures.anticipations(notes, sheet.chords, sheet.beats)) < 0.7


@every_seed
@pytest.mark.parametrize("style", ["jazz", "bossa"])
def test_voicings_move_little_and_stay_under_the_tune(style, seed):
    notes = play(sheet_of(CHANGES, 16), style, seed=seed)
    chords = notes[notes["voice"] == 1]
    tops = [chords["pitch"][chords["onset"] == at].max() for at in np.unique(chords["onset"])]
    assert np.abs(np.diff(tops)).mean() < 1.6
    assert np.mean(np.array(tops) < 70) > 0.9


@every_seed
@pytest.mark.parametrize("style", ["jazz", "bossa"])
def test_no_minor_ninth_lies_under_a_long_note(style, seed):
    sheet = sheet_of("Cmaj7 G7 Dm9 A7", 4, [(0, 4, 72), (4, 4, 72), (8, 4, 77), (12, 4, 79)])
    assert not any(measures.minor_ninths(play(sheet, style, 1, seed), sheet.melody))


@pytest.mark.parametrize(
    ("key", "chords", "own", "played"),
    [
        ("C", "C A Dm G C Bb F#dim Bdim", True, "Cmaj7 A7 Dm7 G7 Cmaj7 Bbmaj7 F#dim7 Bm7b5"),
        ("C", "C6 Csus4 C/Bb G5 E7b9", True, "C6 C7sus4 C7/Bb G7 E7b9"),
        ("C", "C G C E Am", False, "Cmaj7 Dm7 G7 Cmaj7 Bm7b5 E7 Am7"),
        ("G mixolydian", "G F C G", False, "G7 Fmaj7 Cmaj7 G7"),
    ],
)
def test_jazz_reads_sevenths_into_triads(key, chords, own, played):
    sheet = sheet_of(chords, len(chords.split()), [], key=key, own_chords=own)
    spans = with_sevenths(Chart(sheet))
    assert " ".join(chord_name(span.chord, Key(0)) for span in spans) == played


@every_seed
def test_the_bossa_pattern_holds_across_changes_and_anticipates_them(seed):
    sheet = sheet_of(CHANGES, 16)
    notes = play(sheet, "bossa", seed=seed)
    assert all(measures.rhythm_repeats(notes, sheet.beats, 2)[1:])
    assert not any(measures.rhythm_repeats(notes, sheet.beats, 1))
    assert np.mean(measures.anticipations(notes, sheet.chords, sheet.beats)) >= 0.5
    early = notes["pitch"][(notes["onset"] == 3.5 * BEAT) & (notes["voice"] == 1)]
    assert {1, 7} <= set(early % 12)  # of A7


def test_the_bossa_bass_rocks_between_root_and_fifth():
    notes = play(sheet_of("C", 2), "bossa")
    bar = in_bar(notes[notes["voice"] == 2], 0)
    assert [(onset / BEAT, pitch % 12) for onset, pitch in bar] == [
        (0, 0),
        (1.5, 7),
        (2, 7),
        (3.5, 0),
    ]


@pytest.mark.parametrize(
    ("metre", "eighths", "basses"),
    [((4, 4), (2, 6), {0: 43, 4: 50}), ((6, 8), (2, 5), {0: 43, 3: 50}), ((3, 4), (2, 4), {0: 43})],
)
def test_a_dance_tune_gets_bass_and_chord(metre, eighths, basses):
    count = metre[0] * 8 // metre[1]
    tune = [(n / 2, 0.5, (67, 71, 74)[n % 3]) for n in range(2 * count)]
    notes = play(sheet_of("G", 2, tune, metre, "G"), "folk")
    expected = [*basses.items(), *((n, pitch) for n in eighths for pitch in (55, 59, 62))]
    assert in_bar(notes, 0, count * BEAT // 2) == sorted((n * BEAT // 2, p) for n, p in expected)


@every_seed
@pytest.mark.parametrize("metre", [(4, 4), (3, 4)])
def test_folk_repeats_itself_when_the_tune_does(metre, seed):
    sheet = sheet_of("G G C D7 G Em Am D7", 24, metre=metre, key="G")
    notes, ticks = play(sheet, "folk", seed=seed), metre[0] * BEAT
    assert all(in_bar(notes, bar, ticks) == in_bar(notes, bar + 8, ticks) for bar in range(8))


def test_folk_holds_a_figure_through_a_section_and_changes_it_for_the_next():
    tune = [(n / 2, 0.5, 72 + n % 3 * 2 + 5 * (n >= 64)) for n in range(128)]
    sheet = sheet_of("C F", 16, tune, phrase_ends=np.array([31 * BEAT]))
    notes = play(sheet, "folk", 0.38)
    rhythms = [[onset for onset, _ in in_bar(notes, bar)] for bar in range(16)]
    assert rhythms == [rhythms[0]] * 8 + [rhythms[8]] * 8
    assert rhythms[0] != rhythms[8]
