"""What a producer may expect of the shipped drum models, on clips and live alike."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from beats import BACKBEAT, CLAP, FUNK, HAT, KICK, RIDE, SNARE, at, draw
from hypothesis import given, settings
from hypothesis import strategies as st

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.drums.clip import DrumTouch
from stylebridge.engine.models.performance.drums.styles import STYLES
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.music.clip import BEAT, MAX_BEATS, Clip, Metre, make_notes
from stylebridge.weights import SHIPPED

CLIP, LIVE = DrumTouch(SHIPPED), LiveTouch(SHIPPED)
both_models = pytest.mark.parametrize("touch", [CLIP, LIVE], ids=["clip", "live"])


@pytest.mark.parametrize(
    ("play", "style"),
    [
        *((CLIP.velocities, style) for style in STYLES),
        *((partial(LIVE.velocities, clock=True), style) for style in STYLES),
        (LIVE.velocities, "drums"),  # by ear, some genres mistake this groove's backbeat
    ],
)
def test_a_flat_groove_gets_a_backbeat_and_ghost_notes(play, style):
    clip = draw(FUNK, bars=8)
    styled = play(clip, style)
    assert styled[at(clip, SNARE, 4, 12)].mean() > styled[at(clip, SNARE, 7, 9)].mean() + 20
    assert 12 < styled.std() < 35
    assert abs(styled.mean() - 80) < 4
    assert styled.min() >= 15


@both_models
def test_each_genre_plays_its_own_way(touch):
    assert len({tuple(touch.velocities(draw(FUNK), style)) for style in STYLES}) == len(STYLES)


def test_one_bar_is_enough():
    clip = draw(FUNK, bars=1)
    styled = CLIP.velocities(clip, "drums")
    assert styled[at(clip, SNARE, 4, 12)].min() > styled[at(clip, SNARE, 7, 9)].max() + 20


@pytest.mark.parametrize("pad", [HAT, 70, 100], ids=["hi-hat", "maracas", "unknown"])
@pytest.mark.parametrize("swing", [0, BEAT // 12])
def test_a_lone_lane_of_sixteenths_leans_on_the_eighths(pad, swing):
    clip = draw({pad: "x" * 16}, bars=2)
    clip.notes["onset"][1::2] += swing
    styled = CLIP.velocities(clip, "drums")
    assert styled[::2].mean() > styled[1::2].mean() + 8


@both_models
def test_in_a_plain_beat_the_kick_is_not_buried_and_a_crash_is_an_accent(touch):
    clip = draw(BACKBEAT)
    styled = touch.velocities(
        replace(clip, notes=np.append(clip.notes, make_notes([0], 1, 49, 80))), "drums"
    )
    assert styled[:-1][at(clip, KICK)].mean() > 55
    assert styled[-1] > 80


def test_a_clap_carries_the_backbeat():
    clip = draw({KICK: "xxxx", CLAP: ".x.x", HAT: "x" * 16})
    styled = CLIP.velocities(clip, "drums")
    assert styled[at(clip, CLAP)].min() > 95


def test_a_swung_ride_is_lighter_on_its_skip_notes():
    clip = draw({RIDE: "x..x.xx..x.x", 44: ".x.x"}, tempo=140)
    styled, skips = CLIP.velocities(clip, "drums-jazz"), clip.notes["onset"] % BEAT > 0
    assert styled[skips].mean() < styled[at(clip, RIDE) & ~skips].mean() - 5


def test_the_grace_note_of_a_flam_is_the_softer():
    clip = draw(BACKBEAT)
    graces = clip.notes[at(clip, SNARE, 12)].copy()
    graces["onset"] -= BEAT // 16
    styled = CLIP.velocities(replace(clip, notes=np.append(clip.notes, graces)), "drums")
    assert styled[-4:].mean() < styled[:-4][at(clip, SNARE, 12)].mean() - 10


@both_models
def test_drawn_accents_survive_though_a_drummer_would_not_play_them(touch):
    clip = draw(FUNK, bars=8)
    accented = at(clip, HAT, 3, 7, 11, 15)
    clip.notes["velocity"][accented] = 105
    styled = touch.velocities(clip, "drums")
    assert styled[accented].mean() > styled[at(clip, HAT) & ~accented].mean() + 12


@both_models
def test_lanes_at_levels_of_their_own_keep_their_order_and_still_come_alive(touch):
    clip = draw(FUNK, bars=8, velocity=55)
    clip.notes["velocity"][at(clip, KICK)] = 120
    styled = touch.velocities(clip, "drums")
    assert styled[at(clip, KICK)].mean() > styled[~at(clip, KICK)].mean() + 25
    assert styled[at(clip, HAT)].std() > 3


@both_models
@pytest.mark.parametrize("velocity", [10, 40, 100, 127])
def test_no_level_is_flattened_against_either_end(touch, velocity):
    styled = touch.velocities(draw(FUNK, bars=8, velocity=velocity), "drums")
    assert np.isin(styled, (1, 127)).mean() < 0.01
    assert abs(styled.mean() - min(velocity, 82)) < 8


@both_models
def test_the_amount_scales_the_change(touch):
    none, half, full = (touch.velocities(draw(FUNK), "drums", a) - 80 for a in (0, 0.5, 1))
    assert not none.any()
    assert np.abs(2 * half - full).mean() < 2


def test_order_and_length_of_notes_make_no_difference():
    clip = draw(FUNK)
    notes = clip.notes[::-1].copy()
    notes["length"] = np.arange(len(notes))
    backwards = CLIP.velocities(replace(clip, notes=notes, drums=False), "drums")
    assert backwards[::-1].tolist() == CLIP.velocities(clip, "drums").tolist()


def test_a_kit_spread_over_tracks_is_one_live_player():
    clip, spread = draw(FUNK), draw(FUNK)
    spread.notes["voice"] = spread.notes["pitch"] % 3
    assert LIVE.velocities(spread, "drums").tolist() == LIVE.velocities(clip, "drums").tolist()


@both_models
@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.integers(0, 9 * BEAT), st.integers(0, 127), st.integers(1, 127)),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from([Metre(), Metre(7, 8), Metre(1, 64), Metre(255, 1)]),
    st.sampled_from([1, 120, 2000]),
    st.integers(0, 5 * BEAT),
)
def test_any_clip_gets_velocities_in_range(touch, hits, metre, tempo, pickup):
    onset, pitch, velocity = np.array(hits).T
    clip = Clip(make_notes(onset, 0, pitch, velocity), 0, tempo, (metre,), pickup=pickup)
    with np.errstate(all="raise", under="ignore"):
        styled = touch.velocities(clip, "drums")
    assert len(styled) == len(hits)
    assert 1 <= styled.min() <= styled.max() <= 127


def test_the_longest_clip_is_played():
    end = MAX_BEATS * BEAT
    clip = Clip(make_notes([0, end], 1, [KICK, SNARE], 80), end)
    assert CLIP.velocities(clip, "drums").mean() == pytest.approx(80, abs=1)


@both_models
def test_an_unknown_genre_is_refused_with_the_known_ones(touch):
    with pytest.raises(StylebridgeError, match="drums-funk"):
        touch.velocities(draw(FUNK), "drums-polka")


def test_a_piano_style_points_a_drum_clip_to_the_drum_style():
    with pytest.raises(StylebridgeError, match="`drums`"):
        LIVE.velocities(draw(FUNK), "jazz")
