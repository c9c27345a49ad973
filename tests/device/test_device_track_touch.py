"""Played notes pass through Max's own objects, whatever the engine does meanwhile."""

import random

import pytest

DELAY = 10
ANSWER = "/stylebridge/reply/velocity"
QUESTION = "/stylebridge/live/note"
SCALE = [60, 62, 64, 65, 67, 69, 71, 72, 71, 67, 64, 48]
# A release with its own velocity, MPE, running status, a clock inside a note, and SysEx.
MIXED = [0x91, 60, 100, 0xE1, 0, 70, 0xD1, 9, 0xB0, 64, 127, 0x81, 60, 33]
MIXED += [0x90, 62, 90, 64, 0xF8, 80, 62, 0, 64, 0, 0xF0, 0x7E, 60, 100, 0xF7]


@pytest.fixture
def device(device):
    device.operate("Track Touch", 1)
    return device


def velocities(device, pitches=SCALE):
    """Play each at 80, and return how it came out."""
    heard = []
    for pitch in pitches:
        device.play([0x90, pitch, 80])
        out = [byte for _, byte in device.advance(DELAY)]
        device.play([0x80, pitch, 64])
        out += [byte for _, byte in device.advance(DELAY)]
        heard.append(out.pop(2))
        assert out == [0x90, pitch, 0x80, pitch, 64]
    return heard


def last_id(device):
    return [message[1] for message in device.record()["sent"] if message[0] == QUESTION][-1]


def test_it_is_off_at_first_and_then_a_plain_cord(live, track, engine):
    device = live.add_device(track, engine.port)
    device.play(MIXED)
    assert device.advance(0) == [[0, byte] for byte in MIXED]
    assert (device.sent("live/note"), device.record()["latency"]) == ([], 0)


def test_the_engine_styles_the_notes_and_the_script_sees_none_of_them(device):
    velocities(device, [60])
    calls = device.record()["scriptCalls"]
    assert len(set(velocities(device))) > 3
    assert device.record()["scriptCalls"] == calls
    assert device.sent("live/note")[:2] == [[60, 80], [60, 0]]
    device.wait(2)
    assert device.shown()["live_light"]["value"] == 1


def test_every_byte_waits_as_long_and_only_struck_velocities_change(device):
    device.play(MIXED)
    assert device.advance(DELAY - 0.01) == []
    times, out = zip(*device.advance(1), strict=True)
    assert set(times) == {DELAY}
    struck = (2, 16, 19)
    assert [b for i, b in enumerate(out) if i not in struck] == [
        b for i, b in enumerate(MIXED) if i not in struck
    ]
    assert all(0 < out[index] < 128 for index in struck)
    assert device.sent("live/note") == [[60, 100], [60, 0], [62, 90], [64, 80], [62, 0], [64, 0]]


def test_the_delay_is_declared_to_live_in_samples(live, track, engine, device):
    assert device.record()["latency"] == 480
    device.operate("Track Touch Delay", 20)
    device.changeSampleRate(96000)
    assert device.record()["latency"] == 1920
    reopened = live.add_device(track, engine.port, saved=device.save())
    reopened.play([0xB0, 1, 2])
    assert (reopened.record()["latency"], reopened.advance(30)[0]) == (960, [20, 0xB0])
    device.operate("Track Touch", 0)
    assert device.record()["latency"] == 0


def test_a_late_engine_leaves_the_played_velocity_and_its_answers_reach_no_other_note(device):
    device.cable({"holding": QUESTION})
    assert velocities(device) == [80] * len(SCALE)
    device.wait(2)
    assert "did not answer within 10 ms" in device.text("live")
    late = last_id(device) - 1
    device.play([0x90, 60, 80])
    device.packet([ANSWER, late, 5])
    assert device.advance(DELAY)[-1][1] == 80
    device.cable({"holding": None})
    assert device.advance(DELAY) == []
    assert len(set(velocities(device))) > 3


def test_an_answer_is_dropped_once_its_slot_has_passed_to_another_note(device):
    device.cable({"cut": True})
    device.play([0x90, 60, 80] + [0x80, 60, 0] * 1023)
    device.advance(DELAY)
    device.play([0x90, 61, 80])
    device.packet([ANSWER, last_id(device) - 1024, 5])
    assert device.advance(DELAY)[-1][1] == 80


def test_an_engine_that_dies_under_a_held_note_and_comes_back(open_live, start_engine):
    engine, live = start_engine(), open_live()
    device = live.add_device(live.addTrack("Piano"), engine.port, saved={"Track Touch": 1})
    device.play([0x90, 40, 80])
    device.advance(DELAY)
    engine.kill()
    device.cable({"unattended": True})
    assert velocities(device) == [80] * len(SCALE)
    start_engine(port=engine.port)
    device.cable({"unattended": False})
    device.play([0x80, 40, 64])
    assert [byte for _, byte in device.advance(DELAY)] == [0x80, 40, 64]
    assert len(set(velocities(device))) > 3


def test_turning_the_device_off_leaves_no_note_waiting(device):
    device.play([0x90, 60, 80])
    device.enable(False)
    assert [byte for _, byte in device.advance(0)][:2] == [0x90, 60]
    device.enable(True)
    assert device.advance(DELAY) == []


@pytest.mark.parametrize("seed", range(2))
def test_nothing_is_lost_added_or_overtaken_whatever_happens(device, seed):
    """Random playing and switching, with answers that are early, late, repeated or nonsense."""
    chance, expected, out, note_id, on = random.Random(seed), [], [], 0, True
    device.cable({"cut": True})
    allowed = {}  # the velocities that a note may have, by its id
    for _ in range(600):
        match chance.choices(("play", "answer", "wait", "switch", "delay"), (9, 6, 4, 1, 1))[0]:
            case "play":
                status = chance.choice((0x80, 0x90, 0x90, 0xA0, 0xB0, 0xE0)) + chance.randrange(16)
                message = [status, chance.randrange(128), chance.choice((0, 1, 64, 127))]
                device.play(message)
                expected += [{byte} for byte in message]
                note_id += on and status < 0xA0
                if on and status >> 4 == 9 and message[2]:
                    allowed[note_id] = expected[-1]
            case "answer":
                answered, velocity = note_id - chance.randint(-1, 4), chance.randint(-20, 150)
                device.packet([ANSWER, answered, velocity])
                if 0 < velocity < 128:
                    allowed.get(answered, set()).add(velocity)
            case "wait":
                out += device.advance(chance.uniform(0, 8))
            case "switch":
                device.operate("Track Touch", int(on := not on))
            case "delay":
                device.operate("Track Touch Delay", chance.randint(2, 50))
    out += device.advance(50)
    assert all(byte in choices for (_, byte), choices in zip(out, expected, strict=True))
    assert any(byte not in (0, 1, 64, 127) for _, byte in out[2::3])
