"""The further inputs of the piano's timing heads."""

from dataclasses import replace

import numpy as np
import pytest

from stylebridge.engine.models.performance.features import ClipFeatures
from stylebridge.engine.models.performance.timing_features import TIMING_INPUTS, TimingFeatures
from stylebridge.engine.music.clip import BEAT, Clip, make_notes


@pytest.mark.parametrize("count", [1, 2, 60])
def test_they_follow_the_clips_own_row_and_are_bounded_whatever_the_order_of_notes(count):
    random = np.random.default_rng(count)
    onsets, lengths = random.integers(0, 16 * BEAT, count), random.integers(0, 2 * BEAT, count)
    clip = Clip(make_notes(onsets, lengths, random.integers(0, 128, count)), 18 * BEAT)
    rows = TimingFeatures(clip).rows(0, count)
    np.testing.assert_array_equal(rows[:, :-TIMING_INPUTS], ClipFeatures(clip).rows(0, count))
    assert np.abs(rows[:, -TIMING_INPUTS:]).max() < 4
    backwards = TimingFeatures(replace(clip, notes=clip.notes[::-1]))
    np.testing.assert_array_equal(backwards.rows(0, count), rows)


def test_they_tell_lengths_apart_that_round_to_one_step():
    legato, detached = (
        TimingFeatures(Clip(make_notes([0, BEAT], length, [60, 62]), 2 * BEAT)).rows(0, 2)
        for length in (BEAT, BEAT - 15)
    )
    np.testing.assert_array_equal(legato[:, :-TIMING_INPUTS], detached[:, :-TIMING_INPUTS])
    assert np.abs(legato - detached).max() > 0.5
