import pytest
from midi_rig import PHRASE, Desk

NOTE, CHORD = [[0x90, 60, 80]], [[0x90, pitch, 80] for pitch in (48, 64, 67)]


def circle(desk, messages, lap, wire=lambda message: message):
    """Feed the output back in until nothing comes out, for at most three seconds."""
    for _ in range(round(3 / lap)):
        messages = [back for m in desk.send(*messages, gap=0) if (back := wire(m))]
        desk.now += lap
    return messages


def through_a_track(message):
    """A DAW's track drops SysEx and puts everything on one channel."""
    return None if message[0] >= 0xF0 else [message[0] & 0xF0 | 2, *message[1:]]


@pytest.mark.parametrize("lap", [0.002, 0.05])
@pytest.mark.parametrize("settings", [{}, {"bypass": 1}])
@pytest.mark.parametrize(
    "start", [NOTE, CHORD, [*NOTE, [0x80, 60, 0]], [[0x99, 36, 127]], [[0xB0, 1, 5]]]
)
def test_a_loop_is_stopped_and_reported(start, settings, lap):
    desk = Desk(**settings)
    assert circle(desk, start, lap) == []
    assert desk.stream.looped


@pytest.mark.parametrize("settings", [{}, {"bypass": 1}])
def test_a_loop_through_a_track_is_stopped_and_its_notes_released(settings):
    desk = Desk(**settings)
    assert circle(desk, CHORD, 0.03, through_a_track) == []
    assert all([0x82, pitch, 64] in desk.out for _, pitch, _ in CHORD)


def test_a_loop_of_clock_alone_is_stopped():
    desk, circling = Desk(), []
    for lap in range(400):
        circling = desk.send(*circling, *[[0xF8]] * (lap % 4 == 0), gap=0)
        desk.now += 0.005
    assert desk.stream.looped


def test_play_goes_on_once_the_loop_is_gone():
    desk = Desk()
    circle(desk, NOTE, 0.01)
    desk.now += 60
    assert desk.stream.looped
    assert len(desk.play(PHRASE)) == len(PHRASE)
    assert not desk.stream.looped


@pytest.mark.parametrize("settings", [{}, {"bypass": 1}])
@pytest.mark.parametrize("status", [0x90, 0x99])
def test_a_long_roll_on_one_key_is_no_loop(settings, status):
    desk = Desk(**settings)
    heard = desk.send(*[[status, 38, 100], [status, 38, 0]] * 200, gap=0.015)
    assert len(heard) == 400
    assert not desk.stream.looped
    if settings or status == 0x99:
        assert sum(abs(message[2] - 100) for message in heard[::2]) <= 1


def test_a_controller_that_repeats_itself_is_no_loop():
    desk = Desk()
    heard = desk.send(*[[0xB0, 11, 64]] * 500, gap=0.01)
    assert heard.count([0xB0, 11, 64]) == 500
    assert not desk.stream.looped
