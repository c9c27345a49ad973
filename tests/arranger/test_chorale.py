from dataclasses import replace

import numpy as np
import pytest
from tunes import example, line, repeated, transposed, voice

from stylebridge.engine.evaluation import measures
from stylebridge.engine.evaluation.part_writing import marks, name, sonorities
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.music.events import Text
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.lines import highest, sounding

NAMES = ("ode-to-joy", "amazing-grace", "greensleeves", "oh-susanna")


@pytest.fixture(scope="module")
def chorales(transfer):
    return [
        transfer(transposed(example(name), seed - 2), "bach", seed=seed)
        for name in NAMES
        for seed in range(5)
    ]


def parts(clip):
    """[voice, eighth]: the pitches wherever all four sing."""
    ticks = np.arange(0, clip.length, BEAT // 2)
    pitches = np.array([highest(sounding(voice(clip, number), ticks)) for number in range(4)])
    return pitches[:, (pitches > 0).all(0)]


def test_four_voices_keep_their_order_and_ranges(chorales):
    for chorale in chorales:
        assert chorale.voice_names == ("Soprano", "Alto", "Tenor", "Bass")
        pitches = parts(chorale)
        assert (np.diff(pitches, axis=0) <= 0).all()
        assert (pitches[1:].min(1) >= [52, 47, 36]).all()
        assert (pitches[1:].max(1) <= [74, 69, 62]).all()
        assert np.abs(np.diff(pitches[1:])).max() <= 16


def test_no_parallel_fifths_or_octaves(chorales):
    assert [measures.parallels(chorale) for chorale in chorales] == [0] * len(chorales)


def test_the_measure_does_find_parallels():
    fifths = make_notes([0, BEAT] * 2, BEAT, [67, 69, 48, 50], voice=[0, 0, 3, 3])
    assert measures.parallels(Clip(fifths, 4 * BEAT)) == 1


def test_inner_voices_move_between_the_beats(chorales):
    assert 0.15 <= np.mean([measures.inner_motion(chorale) for chorale in chorales]) <= 0.4
    assert 0.05 <= np.mean([measures.dissonance(chorale) for chorale in chorales]) <= 0.24


def test_there_are_suspensions(chorales):
    """A voice keeps its pitch as the bass moves to a fourth or ninth below it, then steps down."""
    count = 0
    for chorale in chorales:
        _, *inner, bass = parts(chorale)
        for pitches in inner:
            step, over_bass = np.diff(pitches), (pitches - bass)[1:-1] % 12
            prepared = (step[:-1] == 0) & (np.diff(bass)[:-1] != 0)
            count += (prepared & np.isin(over_bass, (2, 5, 10)) & np.isin(step[1:], (-1, -2))).sum()
    assert count >= len(chorales) / 2


@pytest.mark.parametrize("seed", range(4))
def test_a_tune_that_ends_at_home_gets_a_cadence_there(transfer, seed):
    pitches = parts(transfer(example("ode-to-joy"), "bach", seed=seed))
    assert set((pitches[:, -1] % 12).tolist()) <= {2, 6, 9}
    assert pitches[3, -1] % 12 == 2
    assert 9 in pitches[3, -8:-4] % 12


@pytest.mark.parametrize("seed", range(4))
def test_a_long_last_note_is_held_on_the_tonic_chord(transfer, seed):
    last_bar = parts(transfer(example("amazing-grace"), "bach", seed=seed))[:, -4:]
    assert set((last_bar % 12).ravel().tolist()) <= {7, 11, 2}


@pytest.mark.parametrize("seed", range(8))
def test_the_part_writing_holds_where_a_loop_wraps(transfer, seed):
    loop = replace(
        line([72, 74, 76, 72, 77, 76, 74, 72, 69, 71, 72, 76, 74, 72, 71, 74]), loop=True
    )
    twice = repeated(transfer(loop, "bach", seed=seed), 2)
    assert measures.parallels(twice) == 0
    assert np.abs(np.diff(parts(twice)[1:])).max() <= 16


def test_the_part_writing_holds_through_a_long_clip_that_changes_key(transfer):
    home = repeated(example("ode-to-joy"), 4)
    away = transposed(home, 4).notes
    away["onset"] += home.length
    clip = replace(home, notes=np.concatenate([home.notes, away]), length=2 * home.length)
    chorale = transfer(clip, "bach")
    assert measures.parallels(chorale) == 0
    assert np.abs(np.diff(parts(chorale)[1:])).max() <= 16


@pytest.mark.parametrize("seed", range(4))
def test_no_parallels_over_the_users_bass(transfer, seed):
    bass = line([48, 47, 45, 43, 41, 43, 45, 47, 48, 50, 52, 41, 43, 43, 48, 48])
    assert measures.parallels(transfer(bass, "bach", seed=seed, role="bass")) == 0


D_MAJOR = Key(2).scale


def test_a_teacher_finds_little_to_mark(transfer):
    tune, closes = example("ode-to-joy"), [14 * BEAT, 30 * BEAT]
    found = [marks(transfer(tune, "bach", seed=seed), closes, D_MAJOR) for seed in range(12)]
    mean = {mark: np.mean([each.get(mark, 0) for each in found]) for mark in found[0]}
    assert mean["dissonances"] < 4
    assert mean["unresolved sevenths"] < 2
    assert mean["bass wobble"] < 5
    assert mean["weak ends"] == mean["restless ends"] == 0


def test_the_teacher_marks_a_seventh_that_leaps_away():
    pitches = [74, 72, 65, 72, 59, 64, 43, 48]  # the alto's F goes up to C
    clip = Clip(make_notes([0, BEAT] * 4, BEAT, pitches, voice=np.repeat(range(4), 2)), 2 * BEAT)
    found = marks(clip, [BEAT], Key(0).scale)
    assert (found["unresolved sevenths"], found["dissonances"], found["weak ends"]) == (50, 50, 0)


@pytest.mark.parametrize("seed", range(6))
def test_the_voices_rest_on_a_root_position_triad_at_a_fermata(transfer, seed):
    marked = (5 * BEAT, 21 * BEAT)  # where nothing else suggests a pause
    tune = example("ode-to-joy").with_texts([Text(tick, "fermata", 0) for tick in marked])
    found = marks(transfer(tune, "bach", seed=seed), marked, D_MAJOR)
    assert found["weak ends"] == found["restless ends"] == 0


@pytest.mark.parametrize("seed", range(4))
def test_the_first_half_of_a_period_ends_on_the_dominant(transfer, seed):
    chorale = transfer(example("ode-to-joy"), "bach", seed=seed)
    assert name(sonorities(chorale)[14 * BEAT]) == (9, (0, 4, 7))


def test_a_hymn_is_plainer_than_bach(transfer):
    bach, hymn = (
        np.mean(
            [
                measures.inner_motion(transfer(example("ode-to-joy"), style, seed=seed))
                for seed in range(4)
            ]
        )
        for style in ("bach", "hymn")
    )
    assert hymn < bach / 2


@pytest.mark.parametrize("tune", NAMES)
@pytest.mark.parametrize("semitones", [-17, 0, 14])
def test_a_quartet_is_playable_and_its_parts_have_their_own_rhythms(transfer, tune, semitones):
    quartet = transfer(transposed(example(tune), semitones), "quartet", seed=abs(semitones))
    lines = [voice(quartet, number) for number in range(4)]
    for notes, low, high in zip(lines, (55, 55, 48, 36), (100, 88, 81, 69), strict=True):
        assert low <= notes["pitch"].min() <= notes["pitch"].max() <= high
        assert (np.diff(notes["onset"]) >= notes["length"][:-1]).all()
    assert len({tuple(notes["onset"]) for notes in lines}) >= 3
