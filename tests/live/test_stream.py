"""The live stream with the shipped model, on a clock that the tests move."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from midi_rig import PHRASE, Rig, is_strike

from stylebridge.bridge.bench.material import mixed_messages
from stylebridge.bridge.midi.clock import BeatClock
from stylebridge.engine.models.performance.live import Player

LOWER_ZONE = [[0xB0, 101, 0], [0xB0, 100, 6], [0xB0, 6, 15]]
DATA = st.integers(0, 127)
MESSAGES = st.one_of(
    st.tuples(st.integers(0x80, 0xEF), DATA, DATA),
    st.tuples(st.sampled_from([0x80, 0x90, 0x99, 0xB0]), st.integers(63, 66), DATA),
    st.sampled_from([(0xF8,), (0xFA,), (0xFB,), (0xFC,), (0xFE,), (0xF2, 4, 0), (0xF0, 1, 0xF7)]),
    st.lists(st.integers(0, 255), min_size=1, max_size=4).map(tuple),
)


def assert_only_velocities_differ(sent, heard):
    assert len(heard) == len(sent)
    for before, after in zip(sent, heard, strict=True):
        if is_strike(before):
            assert is_strike(after)
            assert after[:2] == list(before[:2])
        else:
            assert after == list(before)


@given(st.lists(MESSAGES, max_size=40), st.sampled_from([0, 0.001, 0.2, 30]))
def test_any_bytes_pass_in_order_and_only_velocities_change(messages, gap):
    rig = Rig()
    assert_only_velocities_differ(messages, rig.send(*messages, gap=gap))
    assert not rig.stream.fault


def test_a_dense_mixed_stream_is_never_taken_for_a_loop():
    messages = mixed_messages(np.random.default_rng(1), 10_000)
    assert_only_velocities_differ(messages, Rig().send(*messages, gap=0.001))


@given(st.lists(MESSAGES, max_size=12))
def test_closing_leaves_nothing_down(messages):
    rig = Rig()
    rig.send(*messages)
    rig.stream.close()
    rig.send([0x90, 60, 90])
    pedals = {(m[0], m[1]): m[2] for m in rig.out if m[0] >> 4 == 11 and m[1:-1] in ([64], [66])}
    assert not rig.sounding()
    assert not any(0 < depth < 128 for depth in pedals.values())


def test_a_fixed_velocity_comes_alive_in_each_style_differently():
    played = [Rig(style=style).play(PHRASE) for style in ("jazz", "classical", "pop")]
    assert all(len(set(velocities)) > 4 for velocities in played)
    assert len(set(map(tuple, played))) == 3


@pytest.mark.parametrize("settings", [{"bypass": 1}, {"amount": 0.0}])
def test_bypass_and_amount_0_change_nothing(settings):
    assert set(Rig(**settings).play(PHRASE)) == {80}


def test_channel_10_is_drums_unless_a_zone_holds_it():
    rig = Rig()
    assert set(rig.play(PHRASE, channels=[9])) == {80}
    rig.send(*LOWER_ZONE)
    assert set(rig.play(PHRASE, channels=[9])) != {80}
    rig.send([0xB0, 6, 0])
    assert set(rig.play(PHRASE, channels=[9])) == {80}


@pytest.mark.parametrize("manager", [0xB0, 0xBF])
def test_an_mpe_zone_is_one_player(manager):
    rig = Rig()
    rig.send([manager, 101, 0], [manager, 100, 6], [manager, 6, 14], gap=0)
    assert rig.play(PHRASE, channels=range(1, 15)) == Rig().play(PHRASE)


def test_a_new_zone_takes_channels_from_the_other_and_other_parameters_make_none():
    rig = Rig()
    rig.send(*LOWER_ZONE, [0xBF, 101, 0], [0xBF, 100, 6], [0xBF, 6, 4])
    rig.send([0xB0, 100, 0], [0xB0, 6, 2], [0xBF, 99, 1], [0xBF, 6, 9])
    assert (rig.stream.settings.lower_zone, rig.stream.settings.upper_zone) == (10, 4)


def test_parts_on_other_channels_do_not_disturb_a_player():
    rig, velocities = Rig(), []
    for pitch in PHRASE:
        rig.send([0x91, pitch - 19, 120], [0x81, pitch - 19, 0], gap=0)
        velocities += rig.play([pitch])
    assert velocities == Rig().play(PHRASE)


def test_assigned_controllers_change_settings_and_still_pass():
    rig = Rig(cc_style=20, cc_amount=21, cc_bypass=22)
    turns = [[0xB3, 20, 127], [0xB0, 21, 0], [0xB0, 22, 64], [0xB0, 23, 127]]
    assert rig.send(*turns) == turns
    settings = rig.stream.settings
    assert (settings.style, settings.amount, settings.bypass) == ("pop", 0, 1)


def test_the_panic_controller_releases_notes_and_pedal():
    rig = Rig(cc_panic=30)
    rig.send([0x92, 60, 90], [0xB2, 64, 127])
    assert rig.send([0xB0, 30, 127])[1:3] == [[0x82, 60, 64], [0xB2, 64, 0]]


def test_the_model_is_told_the_beat_while_a_clock_runs(monkeypatch):
    beats = []
    monkeypatch.setattr(Player, "strike", lambda *arguments: beats.append(arguments[-1]) or 64)
    rig = Rig()
    for before in ([[0xF8]] * 5, [[0xFA]] + [[0xF8]] * 36, [[0xFC]]):
        rig.send(*before, [0x90, 60, 80], gap=0.02)
    assert beats == [None, pytest.approx(1.5), None]


def test_the_clock_follows_a_song_position_and_is_dropped_when_it_falls_silent():
    clock = BeatClock()
    for pulse, message in enumerate([[0xF2, 0, 1], [0xFB], [0xF8], [0xF8]]):
        clock.hear(message, pulse * 0.02)
    assert clock.beat(0.07) == pytest.approx(32 + 1.5 / 24)
    assert clock.beat(5) is None


def test_notes_pass_unstyled_while_the_model_fails(monkeypatch):
    rig = Rig()
    with monkeypatch.context() as patch:
        patch.setattr(Player, "strike", lambda *_: 1 / 0)
        assert set(rig.play(PHRASE)) == {80}
        assert "model failed" in rig.stream.fault
    assert set(rig.play(PHRASE * 2)) != {80}
    assert not rig.stream.fault


def slow_down(monkeypatch, rig, seconds):
    def strike(*_):
        rig.now += seconds
        return 33

    monkeypatch.setattr(Player, "strike", strike)


def test_the_tail_of_a_burst_passes_unstyled(monkeypatch):
    rig = Rig()
    slow_down(monkeypatch, rig, 0.004)
    heard = rig.send(*([0x90, pitch, 80] for pitch in range(40, 46)), gap=0)
    assert [message[2] for message in heard] == [33, 33, 33, 80, 80, 80]
    rig.now += 0.1
    assert rig.play([60]) == [33]


def test_a_model_that_stays_slow_is_rested(monkeypatch):
    rig = Rig()
    slow_down(monkeypatch, rig, 0.05)
    assert rig.play(PHRASE[:6]) == [33, 33, 33, 80, 80, 80]
    assert "busy" in rig.stream.fault
