"""Capture with the shipped arranger, on a clock that the tests move."""

import numpy as np
import pytest
from midi_rig import Rig, engine, is_strike, keyed, pulses

from stylebridge.bridge.midi.quantise import find_pace, on_the_grid
from stylebridge.engine.music.clip import BEAT

TUNE = [69, 69, 70, 72, 72, 70, 69, 67, 65, 65, 67, 69, 69, 67, 67, 65]
START, STOP, CONTINUE = [0xFA], [0xFC], [0xFB]


def struck(rig, start, stop, channel=None):
    """The time from `start`, and the pitch, of each note that began between two times."""
    return [
        (round(time - 100 - start, 4), message[1])
        for time, message in zip(rig.times, rig.out, strict=True)
        if is_strike(message)
        and start <= round(time - 100, 6) < stop
        and channel in (None, message[0] & 15)
    ]


def tune_at(step):
    return [(round(place * step, 4), pitch) for place, pitch in enumerate(TUNE)]


def captured(beats, *more, style="bach", **settings):
    rig = Rig(capture=style, channels=1, **settings)
    rig.perform([(0, START), *keyed(TUNE, 0.5), *more, *pulses(beats)])
    return rig


@pytest.mark.parametrize("style", engine().styles("transfer"))
def test_the_arrangement_plays_from_the_next_downbeat_round_and_round(style):
    rig = captured(48, style=style)
    assert struck(rig, 0, 8) == tune_at(0.5)
    assert [pitch for _, pitch in struck(rig, 8, 16, channel=0)] == TUNE
    assert struck(rig, 8, 16)[0][0] == 0
    assert len(struck(rig, 8, 16)) > len(TUNE) + 4
    assert struck(rig, 16, 23.9) == struck(rig, 8, 15.9)
    assert not rig.stream.fault


def test_listening_starts_at_the_first_notes_bar_and_loose_playing_comes_back_in_time():
    random, rig = np.random.default_rng(0), Rig(capture="bach", channels=1)
    line = [(when + random.uniform(-0.04, 0.04), m) for when, m in keyed(TUNE, 0.5, 4, gate=0.8)]
    rig.perform([(0, START), *line, *pulses(40)])
    assert struck(rig, 12, 20, channel=0) == tune_at(0.5)


def test_a_first_note_just_ahead_of_start_is_kept():
    rig = Rig(capture="bach", channels=1)
    rig.perform([*keyed(TUNE, 0.5), (0.01, START), *pulses(32, start=0.01)])
    assert struck(rig, 8.01, 16, channel=0) == tune_at(0.5)


def test_the_first_note_is_struck_though_the_player_still_holds_that_key():
    rig, line = Rig(capture="bach", channels=1), [*TUNE[:-1], TUNE[0]]
    rig.perform([(0, START), *keyed(line, 0.5, gate=1.05), *pulses(17), (8.5, STOP)])
    assert struck(rig, 8, 8.1, channel=0) == [(0, TUNE[0])]
    assert not rig.sounding()


def test_bars_and_metre_are_the_users():
    rig = Rig(capture="bach", channels=1, bars=2, metre="3/4")
    rig.perform([(0, START), *keyed(TUNE[:6], 0.5), *pulses(12)])
    assert struck(rig, 3, 6, channel=0) == tune_at(0.5)[:6]


def test_a_change_of_tempo_is_followed():
    rig = captured(16)
    rig.perform(pulses(16, tempo=80))
    assert struck(rig, 8, 20, channel=0) == tune_at(0.75)


def test_stop_releases_all_and_a_song_position_goes_on_from_there():
    rig = captured(18)
    assert rig.sounding()
    rig.send(STOP, gap=0)
    assert not rig.sounding()
    assert rig.send(*[[0xF8]] * 50, gap=0.5 / 24) == [[0xF8]] * 50
    start = round(rig.now - 100, 6)
    rig.perform([(0, [0xF2, 96, 0]), (0, CONTINUE), *pulses(8)])  # bar 7 is the loop's third
    assert [pitch for _, pitch in struck(rig, start, 99, channel=0)] == TUNE[8:]


def test_a_start_after_a_stop_listens_afresh():
    rig = captured(18)
    rig.send(STOP, gap=1)
    assert not any(map(is_strike, rig.send(START, *[[0xF8]] * 100, gap=0.02)))


def test_a_clock_that_falls_silent_leaves_nothing_sounding():
    rig = captured(16.5)
    rig.wait(0.6)
    assert not rig.sounding()


def test_new_notes_end_it_and_are_captured_in_turn():
    rig = captured(56, *keyed([pitch - 2 for pitch in TUNE], 0.5, 12))
    assert len(struck(rig, 12.001, 20)) == len(TUNE) - 1
    assert [pitch + 2 for _, pitch in struck(rig, 20, 28, channel=0)] == TUNE


def test_a_last_note_on_the_downbeat_is_no_new_phrase():
    rig = captured(48, *keyed([84], 1, 7.98))
    assert struck(rig, 16, 24, channel=0) == tune_at(0.5)


def test_a_daws_loop_is_accompanied_from_its_second_time_round():
    rig = Rig(capture="bach", channels=1)
    for turn in range(3):
        jump = [(0, STOP), (0, [0xF2, 0, 0]), (0, CONTINUE)] if turn else [(0, START)]
        rig.perform([*jump, *keyed(TUNE, 0.5), *pulses(16)])
    assert struck(rig, 8, 16, channel=3)[0][0] == 0
    assert struck(rig, 16, 24, channel=3) == struck(rig, 8, 16, channel=3)


@pytest.mark.parametrize("control", [[0xB0, 20, 127], [0xB0, 21, 127]])
def test_controllers_choose_the_style_and_another_take(control):
    rig = Rig(capture="bach", cc_capture=20, cc_take=21)
    rig.stream.controls.phrase_styles = ("bach", "pop")
    rig.perform([(0, START), *keyed(TUNE, 0.5), (15, control), *pulses(48)])
    assert struck(rig, 16, 23.9) != struck(rig, 8, 15.9)
    assert set(tune_at(0.5)) <= set(struck(rig, 16, 24))


def test_a_late_engine_misses_no_beat_and_its_arrangement_joins_at_a_bar_line():
    jobs = []
    rig = Rig(jobs=jobs, capture="bach", channels=1)
    rig.perform([(0, START), *keyed(TUNE, 0.5), *pulses(18)])
    for job in jobs:
        job()
    rig.perform(pulses(14, start=0.5 / 24))
    assert struck(rig, 8, 16, channel=0) == tune_at(0.5)
    assert struck(rig, 8, 16, channel=3)[0][0] == 2


def test_a_style_that_has_gone_is_reported_and_the_phrase_still_plays():
    rig = captured(32, style="gone")
    assert struck(rig, 8, 16) == tune_at(0.5)
    assert "gone" in rig.stream.fault


@pytest.mark.parametrize("change", [{"capture": "off"}, {"bypass": 1}])
def test_switching_it_off_releases_all(change):
    rig = captured(16.5)
    rig.stream.change(**change)
    assert not rig.sounding()
    assert not any(map(is_strike, rig.send(*[[0xF8]] * 100, gap=0.02)))


def test_with_no_clock_a_phrase_ends_at_a_silence_and_plays_once_at_its_own_pace():
    rig, slowing = Rig(capture="bach", channels=1), np.linspace(0.55, 0.65, len(TUNE))
    for pitch, step in zip(TUNE, slowing, strict=True):
        rig.send([0x90, pitch, 80], gap=step)
        rig.send([0x80, pitch, 0], gap=0)
    played, end = struck(rig, 0, 99), slowing.sum()
    assert rig.wait(1.4) == []
    rig.wait(60)
    again = np.array(struck(rig, end, 99, channel=0))
    np.testing.assert_allclose(again - [again[0, 0], 0], played, atol=0.001)
    assert struck(rig, end, 99, channel=3)
    assert not rig.sounding()
    rig.stream.change(seed=1)
    rig.wait(60)
    assert len(struck(rig, end, 999, channel=0)) == 2 * len(TUNE)


def test_each_beat_takes_the_plainest_grid_that_it_fits():
    beats = np.array([-0.05, 0.56, 1.02, 1.31, 1.69, 2, 2.27, 2.48, 2.78, 3, 3.125, 3.25])
    meant = [0, 1 / 2, 1, 4 / 3, 5 / 3, 2, 2.25, 2.5, 2.75, 3, 3.125, 3.25]
    np.testing.assert_allclose(on_the_grid(beats * BEAT) / BEAT, meant)


def test_the_beat_of_a_free_phrase_is_found():
    meant = np.array([0, 1, 1.5, 2, 3, 4, 5.5, 6, 7, 8])
    played = meant * 0.7 + np.random.default_rng(0).normal(0, 0.015, len(meant))
    _, ticks, pulse = find_pace(played)
    assert (ticks / BEAT).tolist() == meant.tolist()
    assert pulse == pytest.approx(0.7, rel=0.05)
