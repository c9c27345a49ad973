"""Generate, Vary, Reimagine and Classify, through the real engine."""

import re

import pytest
from simulated_live import A_MINOR, C_MAJOR, REGION, played, tune

from stylebridge.engine.music.clip import BEAT, Clip, make_notes

D_DORIAN = {"scale_mode": 1, "root_note": 2, "scale_intervals": [0, 2, 3, 5, 7, 9, 10]}
E_BLUES = {"scale_mode": 1, "root_note": 4, "scale_intervals": [0, 3, 5, 6, 7, 10]}


def test_generate_needs_no_clip_and_takes_the_sets_metre_and_tempo(open_live, engine):
    live = open_live(metre=[6, 8], tempo=93.5)
    track = live.addTrack("Piano")
    device = live.add_device(track, engine.port)
    device.operate("Transfer Style Menu", "Folk")
    device.operate("Temperature", 1.25)
    assert device.press("Generate").startswith("Made Folk phrase in Session View: track Piano, s")
    phrase = live.slots(track)[0]
    assert [phrase[name] for name in REGION] == [1, 0, 12, 0, 12]
    assert (phrase["signature_numerator"], phrase["signature_denominator"]) == (6, 8)
    assert 0 <= phrase["notes"][0]["start_time"] < phrase["notes"][-1]["start_time"] < 12
    wanted = {"job": "generate", "style": "folk", "tempo": 93.5, "temperature": 1.25}
    assert wanted.items() <= device.last_request().items()
    assert live.selection() == [phrase["id"]] * 2


@pytest.mark.parametrize(
    ("scale", "choice", "words"),
    [
        (A_MINOR, "Set's key", "A minor, from the Set's scale"),
        (A_MINOR, "Eb major", "Eb major"),
        ({}, "F# minor", "F# minor"),
        (D_DORIAN, "Set's key", "D dorian, from the Set's scale"),
        (E_BLUES, "Set's key", "E minor, the nearest to the Set's scale"),
        (A_MINOR | {"scale_mode": 0}, "Set's key", "C major, since the Set has no scale on"),
        (C_MAJOR, "Set's key", "C major, from the Set's scale"),
    ],
)
def test_the_key_is_the_menus_or_else_the_sets(open_live, engine, scale, choice, words):
    live = open_live(scale=scale)
    device = live.add_device(live.addTrack("Piano"), engine.port)
    device.operate("Generate Key", choice)
    assert device.press("Generate").endswith(f" In {words}.")
    assert device.last_request()["key"] == words.partition(",")[0]


def test_generate_fills_the_selected_slot_or_the_next_empty_one(live, device):
    other = live.addTrack("Strings")
    live.select(live.slotId(other, 2))
    device.press("Generate")
    device.press("Generate")
    assert live.names(other) == [None, None, "Bach phrase", "Bach phrase 2"]


def test_generate_falls_back_on_the_devices_track_from_inside_a_rack(live, track, engine):
    device = live.add_device(live.addRack(track, False), engine.port)
    audio, drums = live.addTrack("Vocal"), live.addTrack("Kit")
    live.edit(audio, {"has_midi_input": 0})
    live.addRack(drums, True)
    for selected in (audio, drums):
        live.select(live.slotId(selected, 3))
        assert "track Piano" in device.press("Generate")
    live.addRack(track, True)
    assert "Use Generate on a track with a pitched instrument" in device.press("Generate")
    assert live.names(track) == ["Bach phrase", "Bach phrase 2", None, None]


def test_a_metre_that_the_engine_refuses(open_live, engine):
    live = open_live(metre=[15, 4])
    track = live.addTrack("Piano")
    assert "needs bars of" in live.add_device(track, engine.port).press("Generate")
    assert live.names(track) == [None] * 4


def test_a_reopened_set_gets_a_new_phrase(open_live, engine):
    phrases, saved = [], None
    for _ in range(2):
        live = open_live()
        track = live.addTrack("Piano")
        device = live.add_device(track, engine.port, saved)
        device.press("Generate")
        phrases.append(played(live.slots(track)[0]))
        saved = device.save()
    assert phrases[0] != phrases[1]


def test_vary_makes_a_take_as_near_as_its_amount(live, track, device):
    source = live.add_clip(track, notes=tune(3), looping=0, loop_start=3, start_marker=3, beats=19)
    before = live.clip(source)
    device.operate("Vary Amount", 0)
    assert device.press("Vary") == "Made Ode - Variation in Session View: track Piano, scene 2."
    device.operate("Vary Amount", 100)
    device.press("Another Take")
    after, same, far, _ = live.slots(track)
    assert after == before
    assert played(same) == played(before) != played(far)
    assert [far[name] for name in REGION] == [before[name] for name in REGION]


def test_reimagine_is_the_vaes_transfer(live, track, device):
    live.add_clip(track)
    device.operate("Transfer Amount", 90)
    assert device.press("Reimagine").startswith("Made Ode - Bach reimagined in")
    wanted = {"job": "transfer", "model": "vae", "style": "bach", "amount": 0.9}
    assert wanted.items() <= device.last_request().items()
    assert played(live.slots(track)[1]) != played(live.slots(track)[0])
    device.press("Transfer")
    assert "model" not in device.last_request()


@pytest.mark.parametrize("button", ["Generate", "Vary", "Reimagine"])
def test_another_take_repeats_the_last_job_with_the_next_seed(live, track, device, button):
    source = live.add_clip(track)
    device.press("Transfer")
    live.select(source)
    for each in (button, "Classify", "Touch", "Another Take"):
        device.press(each)
    _, first, _, _, second = device.requests()
    assert second == first | {"seed": first["seed"] + 1}
    assert live.names(track)[4] == f"{live.names(track)[2]} 2"


def test_classify_gives_the_engines_shares_and_changes_nothing(live, track, device, client):
    live.add_clip(track)
    before = live.slots(track)
    status = device.press("Classify")
    rows = [(n["start_time"] * BEAT, n["duration"] * BEAT, n["pitch"], 100) for n in tune()]
    shares = client.run(
        "classify", Clip(make_notes(*zip(*rows, strict=True)), 16 * BEAT, loop=True)
    )
    assert status.startswith(f"Ode is most like {next(iter(shares)).capitalize()} (")
    for name, percent in re.findall(r"(\w+) \((\d+) %\)", status):
        assert int(percent) == pytest.approx(100 * shares[name.lower()], abs=0.51)
    assert live.slots(track) == before


def test_several_devices_generate_different_phrases_at_once(live, engine):
    tracks = [live.addTrack(f"Track {number}") for number in range(2)]
    devices = [live.add_device(track, engine.port) for track in tracks]
    for track, device in zip(tracks, devices, strict=True):
        live.selectTrack(track)
        device.press_and_hold("Generate")
    live.add_clip(tracks[0], name="New")
    assert "track Track 1, scene 1." in devices[1].release()
    assert "track Track 0, scene 2." in devices[0].release()
    assert played(live.slots(tracks[0])[1]) != played(live.slots(tracks[1])[0])
