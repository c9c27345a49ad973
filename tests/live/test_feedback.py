import numpy as np
import pytest
from midi_rig import PHRASE, Rig, is_strike, touch

NOTE, CHORD = [[0x90, 60, 80]], [[0x90, pitch, 80] for pitch in (48, 64, 67)]
WAYS = [{}, {"bypass": 1}, {"harmony": "bach"}, {"harmony": "hymn", "channels": 1, "amount": 0}]


def circle(rig, messages, lap, wire=lambda message: message):
    """Feed the output back in until nothing comes out, for at most three seconds."""
    for _ in range(round(3 / lap)):
        heard = rig.send(*messages, gap=0) + rig.wait(lap)
        messages = [back for message in heard if (back := wire(message))]
    return messages


def through_a_track(message):
    """A DAW's track drops SysEx and puts everything on one channel."""
    return None if message[0] >= 0xF0 else [message[0] & 0xF0 | 2, *message[1:]]


@pytest.mark.parametrize("lap", [0.002, 0.05])
@pytest.mark.parametrize("settings", WAYS)
@pytest.mark.parametrize(
    "start", [NOTE, CHORD, [*NOTE, [0x80, 60, 0]], [[0x99, 36, 127]], [[0xB0, 1, 5]]]
)
def test_a_loop_is_stopped_and_reported(start, settings, lap):
    rig = Rig(**settings)
    assert circle(rig, start, lap) == []
    assert rig.stream.looped


@pytest.mark.parametrize("settings", WAYS)
def test_a_loop_through_a_track_is_stopped_and_its_notes_released(settings):
    rig = Rig(**settings)
    assert circle(rig, CHORD, 0.03, through_a_track) == []
    assert rig.stream.looped
    assert not any({(m[0] & 15, m[1]): is_strike(m) for m in rig.out if m[0] < 0xA0}.values())


def test_a_loop_of_clock_alone_is_stopped():
    rig, circling = Rig(), []
    for lap in range(400):
        circling = rig.send(*circling, *[[0xF8]] * (lap % 4 == 0), gap=0)
        rig.now += 0.005
    assert rig.stream.looped


def test_play_goes_on_once_the_loop_is_gone():
    rig = Rig()
    circle(rig, NOTE, 0.01)
    rig.now += 60
    assert rig.stream.looped
    assert len(rig.play(PHRASE)) == len(PHRASE)
    assert not rig.stream.looped


@pytest.mark.parametrize("settings", [{}, {"bypass": 1}])
@pytest.mark.parametrize("status", [0x90, 0x99])
def test_a_long_roll_on_one_key_is_no_loop(settings, status):
    rig = Rig(**settings)
    heard = rig.send(*[[status, 38, 100], [status, 38, 0]] * 200, gap=0.015)
    assert len(heard) == 400
    assert not rig.stream.looped
    if settings or status == 0x99:
        assert sum(abs(message[2] - 100) for message in heard[::2]) <= 1


def test_a_controller_that_repeats_itself_is_no_loop():
    rig = Rig()
    heard = rig.send(*[[0xB0, 11, 64]] * 500, gap=0.01)
    assert heard.count([0xB0, 11, 64]) == 500
    assert not rig.stream.looped


def figures():
    """Pitches and velocities, as players and arpeggiators send them."""
    for first, last in ((127, 1), (100, 30), (1, 127)):
        for count in (32, 64, 127):
            yield [38] * count, np.linspace(first, last, count).round().astype(int).tolist()
    yield [60, 64, 67, 72] * 24, list(range(120, 24, -1))
    yield [72, 60] * 24, [100, 99] * 24


@pytest.mark.parametrize("settings", [*({"style": s} for s in touch().built_in), *WAYS[1:]])
def test_no_roll_ramp_or_arpeggio_is_a_loop(settings):
    rig = Rig(**settings)
    for gap in (60 / 128 / 8, 0.025):
        for pitches, velocities in figures():
            for pitch, velocity in zip(pitches, velocities, strict=True):
                heard = rig.send([0x90, pitch, velocity], [0x80, pitch, 0], gap=gap / 2)
                assert pitch in [message[1] for message in heard if is_strike(message)]
            assert not rig.stream.looped
            rig.wait(1)
