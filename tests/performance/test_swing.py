"""Swing moves straight eighths, once, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest

from stylebridge.engine.models.performance.swing import swing
from stylebridge.engine.music.clip import BEAT, Clip, Metre, ends, make_notes


def line(beats, length=0.5, **fields):
    onsets = np.rint(np.array(beats) * BEAT)
    notes = make_notes(onsets, round(length * BEAT), 60 + np.arange(len(onsets)) % 12)
    return Clip(notes, int(np.ceil((max(beats) + 0.01) / 4)) * 4 * BEAT, **fields)


def places(clip):
    return (clip.notes["onset"] / BEAT).round(2).tolist()


def test_straight_eighths_swing_and_stay_legato():
    swung = swing(line([0, 0.5, 1, 1.5]))
    assert places(swung) == [0, 0.67, 1, 1.67]
    assert ends(swung.notes).tolist() == [640, 960, 1600, 1920]


def test_fast_music_swings_less():
    assert places(swing(line([0, 0.5], tempo=280)))[1] == 0.65


@pytest.mark.parametrize(("amount", "place"), [(0, 0.5), (0.5, 0.58), (1, 0.67)])
def test_the_amount_sets_the_off_beat(amount, place):
    assert places(swing(line([0, 0.5]), amount)) == [0, place]


def test_sixteenths_triplets_and_dotted_rhythms_stay():
    rhythm = [0, 0.25, 0.5, 0.75, 1, 4 / 3, 5 / 3, 2, 2.75, 3, 3.5]
    assert places(swing(line(rhythm, 0.25))) == [*np.round(rhythm[:-1], 2), 3.67]


def test_an_eighth_against_triplets_swings_but_keeps_its_place_in_the_order():
    onsets = swing(line([0, 1 / 3, 0.5, 2 / 3])).notes["onset"].tolist()
    assert onsets[:2] == [0, 320]
    assert 620 < onsets[2] < onsets[3] == 640


def test_six_eight_does_not_swing():
    clip = line([0, 0.5, 1, 1.5, 2, 2.5], metres=(Metre(6, 8),))
    assert places(swing(clip)) == places(clip)


def test_a_number_raises_a_light_swing_and_never_adds_to_it():
    light = swing(line([0, 0.5, 1, 1.5]), 0.5)
    assert places(swing(light)) == places(swing(light, 0.3)) == places(light)
    assert places(swing(light, 1)) == [0, 0.67, 1, 1.67]


@pytest.mark.parametrize("seed", range(40))
def test_nothing_swings_twice_or_changes_order(seed):
    random = np.random.default_rng(seed)
    steps = random.choice([2, 2, 2, 3, 4], 40)
    beats = np.sort(random.integers(0, 16, 40) + random.integers(0, steps) / steps)
    clip = replace(line(beats), tempo=float(random.integers(60, 300)))
    once = swing(clip)
    assert (swing(once).notes == once.notes).all()
    assert (np.sign(np.diff(once.notes["onset"])) == np.sign(np.diff(clip.notes["onset"]))).all()
