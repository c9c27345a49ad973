from dataclasses import replace
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from charts import CHANGES, play, sheet_of

from stylebridge.engine.evaluation.comping_measures import bass_at_changes, mud, sevenths_kept
from stylebridge.engine.models.comping.accompaniment import COMPING_STYLES, accompany
from stylebridge.engine.music.chord_symbols import parse_chord
from stylebridge.engine.music.chords import Chord, ChordSpan
from stylebridge.engine.music.clip import BEAT, ends, make_notes

every_style = pytest.mark.parametrize("style", COMPING_STYLES)
METRES = [(4, 4), (3, 4), (2, 4), (6, 8), (9, 8), (5, 4), (7, 8), (3, 8), (3, 2), (1, 16)]


@every_style
@pytest.mark.parametrize("metre", METRES[:-1])
@pytest.mark.parametrize("density", [0, 0.5, 1])
def test_each_bass_note_and_seventh_is_kept_without_mud(style, metre, density):
    sheet = sheet_of(CHANGES + "| F/G | Bbmaj7/D | C/B | Ebm9", 12, metre=metre)
    notes = play(sheet, style, density)
    assert all(bass_at_changes(notes, sheet.chords))
    assert all(sevenths_kept(notes, sheet.chords))
    assert not any(mud(notes))


@every_style
@pytest.mark.parametrize("push", [1.5, 1.75, 3.5])
def test_a_pushed_chord_is_struck_with_its_bass(style, push):
    tick = int(push * BEAT)
    chords = [ChordSpan(0, tick, parse_chord("Am")), ChordSpan(tick, 8 * BEAT, parse_chord("F"))]
    notes = play(replace(sheet_of("C", 2, tune=[]), chords=chords), style)
    struck = notes["pitch"][notes["onset"] == tick]
    assert struck.min() % 12 == 5
    assert 9 in struck % 12
    assert (ends(notes[notes["onset"] < tick]) <= tick).all()


@every_style
@pytest.mark.parametrize("metre", [(4, 4), (3, 4), (6, 8), (2, 4)])
def test_density_rises_steadily_and_the_seed_leaves_it_alone(style, metre):
    sheet = sheet_of("C | Am | F | G7 | C | F G | C | G7", 16, metre=metre)
    takes = [[play(sheet, style, d, seed) for seed in range(3)] for d in np.linspace(0, 1, 5)]
    counts = [[len(notes) for notes in row] for row in takes]
    assert all(max(low) < min(high) for low, high in pairwise(counts))
    assert min(counts[-1]) >= 2 * max(counts[0])
    assert max(counts[2]) <= 1.15 * min(counts[2])
    assert len({notes.tobytes() for notes in takes[2]}) == 3


@every_style
def test_a_piece_closes_on_a_held_chord_and_a_loop_plays_on(style):
    sheet = sheet_of("C F G7 C", 4)
    closed, looped = (play(replace(sheet, ending=True, loop=loop), style) for loop in (False, True))
    last = closed[closed["onset"] == closed["onset"].max()]
    assert (last["onset"] == 12 * BEAT).all()
    assert (ends(last) == 16 * BEAT).all()
    assert len(last) >= 4
    assert looped["onset"].max() >= 15 * BEAT


@every_style
def test_nothing_sounds_in_a_pickup_or_without_a_chord(style):
    notes = play(sheet_of("C N.C. G7 C", 4, pickup=BEAT), style, 1)
    assert notes["onset"].min() == BEAT
    assert not ((ends(notes) > 5 * BEAT) & (notes["onset"] < 9 * BEAT)).any()


@every_style
def test_a_mode_gets_no_note_that_contradicts_it(style):
    sheet = sheet_of("Dm G Dm C Am Em F Dm", key="D dorian", own_chords=False)
    for seed in range(4):
        assert set(play(sheet, style, 1, seed)["pitch"] % 12) <= {0, 2, 4, 5, 7, 9, 11}


@every_style
def test_the_off_beats_follow_a_tune_that_swings(style):
    tune = [(beat + late, 0.3, 72) for beat in range(16) for late in (0, 2 / 3)]
    notes = play(sheet_of("C Am F C", 4, tune), style, 1)
    assert set(notes["onset"] % BEAT) == {0, 2 * BEAT // 3}


@every_style
def test_the_bass_stays_under_a_low_tune(style):
    tune = [(4 * bar, 4, pitch) for bar, pitch in enumerate((48, 45, 47, 48))]
    notes = play(sheet_of("C Dm G7 C", 4, tune), style)
    assert all(notes["pitch"][notes["onset"] == at * BEAT].min() < pitch for at, _, pitch in tune)


@every_style
def test_only_free_bars_are_written(style):
    sheet = sheet_of(CHANGES)
    before = play(sheet, style)
    free = np.tile(np.isin(sheet.beats.bar, (2, 3)), (3, 1))
    kept = before[~np.isin(before["onset"] // (4 * BEAT), (2, 3))]
    notes = play(replace(sheet, fixed=kept, free=free), style, seed=1)
    assert (notes["onset"].min(), ends(notes).max() <= 16 * BEAT) == (8 * BEAT, True)
    assert all(bass_at_changes(notes, sheet.chords[2:4]))


@every_style
def test_a_locked_bass_is_not_doubled(style):
    sheet = sheet_of("C F G7 C", 4)
    track = 1 if style == "folk" else 2
    bass = make_notes(np.arange(4) * 4 * BEAT, 4 * BEAT, [48, 41, 43, 48], 90, track)
    free = sheet.free.copy()
    free[2] = False
    notes = play(replace(sheet, fixed=bass, free=free), style)
    assert set(notes["voice"]) == {1}
    assert notes["pitch"].min() > 48


def test_a_blend_plays_one_styles_chords_over_the_others_bass():
    sheet = sheet_of(CHANGES)
    blend = accompany(sheet, {"bossa": 0.5, "jazz": 0.5})
    for track, style in ((1, "bossa"), (2, "jazz")):
        alone = play(sheet, style)
        assert blend[blend["voice"] == track].tolist() == alone[alone["voice"] == track].tolist()


def random_sheet(random):
    """Any chords at any moments, under any tune."""
    sheet = sheet_of("C", 3, [], random.choice(METRES), pickup=random.choice((0, 100, BEAT)))
    step = int(sheet.beats.bar_lines[-1]) // 48
    spans = []
    for start, stop in pairwise([*sorted(random.sample(range(48), random.randrange(12))), 48]):
        intervals = (0, *sorted(random.sample(range(1, 12), random.randrange(7))))
        chord = Chord(random.randrange(12), intervals, random.randrange(12))
        spans += [ChordSpan(start * step, stop * step, chord)] * (random.random() < 0.8)
    onsets = np.array(sorted(random.sample(range(48), random.randrange(12))), int) * step
    pitches = random.choices(range(128), k=len(onsets))
    flags = {name: random.random() < 0.5 for name in ("own_chords", "loop", "ending", "modal")}
    melody = make_notes(onsets, np.diff(onsets, append=48 * step), pitches)
    return replace(sheet, chords=spans, melody=melody, tempo=random.choice((50, 120)), **flags)


@pytest.mark.parametrize("seed", range(5))
def test_any_sheet_gives_playable_notes(seed):
    random = Random(seed)
    for _ in range(20):
        sheet, names = random_sheet(random), random.sample(COMPING_STYLES, random.randint(1, 3))
        notes = accompany(sheet, {name: random.random() for name in names}, random.random())
        assert (notes["length"] > 0).all()
        assert ((notes["pitch"] >= 24) & (notes["pitch"] <= 90)).all()
        for tick in (*notes["onset"], *ends(notes) - 1):
            assert any(onset <= tick < end for onset, end, _ in sheet.chords)
