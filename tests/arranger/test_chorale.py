from dataclasses import replace

import numpy as np
import pytest
from tunes import example, line, repeated, transposed, voice

from stylebridge.engine.evaluation import measures
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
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
        assert (np.diff(pitches, axis=0) < 0).all()
        assert (pitches[1:].min(1) >= [53, 48, 38]).all()
        assert (pitches[1:].max(1) <= [74, 69, 62]).all()
        assert np.abs(np.diff(pitches[1:])).max() <= 12


def test_no_parallel_fifths_or_octaves(chorales):
    assert [measures.parallels(chorale) for chorale in chorales] == [0] * len(chorales)


def test_the_measure_does_find_parallels():
    fifths = make_notes([0, BEAT] * 2, BEAT, [67, 69, 48, 50], voice=[0, 0, 3, 3])
    assert measures.parallels(Clip(fifths, 4 * BEAT)) == 1


def test_inner_voices_move_between_the_beats(chorales):
    assert 0.15 <= np.mean([measures.inner_motion(chorale) for chorale in chorales]) <= 0.4
    assert 0.08 <= np.mean([measures.dissonance(chorale) for chorale in chorales]) <= 0.24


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
    assert np.abs(np.diff(parts(twice)[1:])).max() <= 12


def test_the_part_writing_holds_through_a_long_clip_that_changes_key(transfer):
    home = repeated(example("ode-to-joy"), 4)
    away = transposed(home, 4).notes
    away["onset"] += home.length
    clip = replace(home, notes=np.concatenate([home.notes, away]), length=2 * home.length)
    chorale = transfer(clip, "bach")
    assert measures.parallels(chorale) == 0
    assert np.abs(np.diff(parts(chorale)[1:])).max() <= 12


@pytest.mark.parametrize("seed", range(4))
def test_no_parallels_over_the_users_bass(transfer, seed):
    bass = line([48, 47, 45, 43, 41, 43, 45, 47, 48, 50, 52, 41, 43, 43, 48, 48])
    assert measures.parallels(transfer(bass, "bach", seed=seed, role="bass")) == 0
