"""From a press of "to Bach" to a new clip, through the real engine."""

import random

import pytest
from simulated_live import A_MINOR, C_MAJOR, REGION, note, played, tune


def strikes(notes):
    """Pitch classes, since an arrangement may move the tune by octaves."""
    return {(each["pitch"] % 12, round(each["start_time"], 6)) for each in notes}


def sounding(spans):
    return {(pitch, start + step) for pitch, start, length in spans for step in range(length)}


def test_a_press_makes_a_named_selected_chorale_under_the_source(live, track, device):
    source = live.add_clip(track, scene=1, color=0xFF9900, groove=True)
    before = live.clip(source)
    status = device.press("Transfer")
    above, after, result, _ = live.slots(track)
    assert status == "Made Ode - Bach in Session View: track Piano, scene 3."
    assert (above, after) == (None, before)
    assert (result["name"], result["color"]) == ("Ode - Bach", 0xFF9900)
    assert result["groove"] == before["groove"]
    assert strikes(tune()) < strikes(result["notes"])
    assert len(result["notes"]) > 2 * len(tune())
    assert live.selection() == [result["id"]] * 2
    assert device.record()["liveApiObjects"] == 1
    assert len(device.sent("close")) == 1


@pytest.mark.parametrize(
    ("region", "metre", "start", "pickup"),
    [
        ((1, 0, 15, -1, 15), (3, 4), -1, 1),  # a pickup before the loop
        ((0, 3, 19, 3, 19), (4, 4), 3, 1),  # no loop, and a pickup within the first bar
        ((1, 35, 52.5, 38.5, 70), (7, 8), 35, 0),  # started inside a loop far from 1.1.1
        ((0, -24, -6, -24, -6), (6, 8), -24, 0),  # wholly before 1.1.1
    ],
)
def test_metre_loop_markers_and_pickup_are_kept(live, track, device, region, metre, start, pickup):
    properties = dict(zip(REGION, region, strict=True))
    properties |= {"signature_numerator": metre[0], "signature_denominator": metre[1]}
    live.add_clip(track, notes=tune(start), **properties)
    assert device.press("Transfer").endswith("scene 2.")
    result, request = live.slots(track)[1], device.last_request()
    assert properties.items() <= result.items()
    assert strikes(tune(start)) < strikes(result["notes"])
    assert (request["metre"], request["loop"]) == (f"{metre[0]}/{metre[1]}", region[0])
    assert (request["pickup"], request["length"]) == (pickup * 960, (region[2] - start) * 960)


def test_muted_and_unplayed_notes_do_not_shape_the_result(live, track, engine):
    unheard = [note(78, 1, mute=1), note(49, 4, 4, mute=1), note(80, 16), note(81, -1, 1.05)]
    for scene, notes in ((0, tune()), (2, tune() + unheard)):
        live.add_clip(track, scene, notes)
        live.add_device(track, engine.port).press("Transfer")
    assert played(live.slots(track)[1]) == played(live.slots(track)[3])


def test_a_note_played_just_before_the_loop_counts(live, track, device):
    live.add_clip(track, notes=[note(64, -0.02), *tune()[1:]])
    device.press("Transfer")
    rows = device.sent("notes")[0][2:]
    assert (64, 0, 941) in zip(rows[::5], rows[1::5], rows[2::5], strict=True)


@pytest.mark.parametrize(
    ("scale", "shift", "key"),
    [
        (C_MAJOR, 0, "C major"),
        (A_MINOR, 0, "A minor"),
        (A_MINOR | {"root_note": 2, "scale_intervals": [0, 2, 3, 5, 7, 9, 10]}, 0, "D dorian"),
        (A_MINOR | {"scale_intervals": [0, 2, 3, 5, 7, 8, 11]}, 0, "A minor"),  # harmonic
        (C_MAJOR | {"scale_mode": 0}, 0, None),
        (A_MINOR, 4, None),  # a tune in E
        (C_MAJOR, -2, None),  # Live's default scale, and a tune in B flat
        (C_MAJOR, 7, None),  # no sharps or flats, but it ends on A
        (C_MAJOR | {"scale_intervals": list(range(12))}, 0, None),
        ({}, 0, None),  # Live 11
    ],
)
def test_the_sets_scale_gives_the_key_when_it_is_on_and_fits(open_live, engine, scale, shift, key):
    live = open_live(scale=scale, tempo=93.5)
    track = live.addTrack("Piano")
    live.add_clip(track, notes=tune(shift=shift))
    device = live.add_device(track, engine.port)
    assert ("In the Set's scale." in device.press("Transfer")) == bool(key)
    assert (device.last_request().get("key"), device.last_request()["tempo"]) == (key, 93.5)


@pytest.mark.parametrize("place", ["arrangement", "take lane"])
def test_an_arrangement_clip_gives_a_session_clip(live, track, device, place):
    live.add_clip(track, name="Highlighted in Session View")
    live.add_clip(track, place, name="1984")
    assert device.press("Transfer") == "Made 1984 - Bach in Session View: track Piano, scene 2."


def test_the_result_goes_to_the_clips_track_not_the_devices(live, device):
    other = live.addTrack("Strings")
    live.add_clip(other, name="")
    assert "Strings - Bach in Session View: track Strings, scene 2" in device.press("Transfer")


def test_slots_fill_downwards_then_from_the_top_then_in_new_scenes(live, track, device):
    live.edit(live.slotId(track, 2), {"is_triggered": 1})
    live.add_clip(track, scene=1)
    statuses = [device.press(button) for button in ("Transfer", "Another Take", "Another Take")]
    assert [status[-2] for status in statuses] == ["4", "1", "5"]


def test_another_take_starts_from_the_source_with_a_new_seed(live, track, device):
    source = live.add_clip(track)
    device.press("Transfer")
    device.press("Another Take")
    live.remove(source)
    assert "Ode - Bach 3" in device.press("Another Take")
    uploads = [chunk[2:] for chunk in device.sent("notes")]
    assert uploads == uploads[:1] * 3
    assert len({tuple(played(clip)) for clip in live.slots(track)[1:]}) == 3


def test_another_take_follows_edits_and_the_panel(live, track, device):
    source = live.add_clip(track)
    device.press("Transfer")
    live.edit(source, {"loop_end": 8})
    device.operate("Transfer Style Menu", "Ragtime")
    device.operate("Transfer Amount", 50)
    device.operate("Clip Holds", "Melody")
    assert "Ode - Ragtime in" in device.press("Another Take")
    wanted = {"style": "ragtime", "amount": 0.5, "role": "melody", "length": 8 * 960}
    assert wanted.items() <= device.last_request().items()


def test_voices_in_unison_lose_no_strike_and_no_sound(live, track, scripted):
    scripted.arrangement = [
        *([60, 0, 960, 70, 0], [60, 0, 1920, 90, 1]),  # together
        *([64, 0, 3840, 80, 0], [64, 960, 480, 60, 1], [64, 1920, 480, 50, 2]),  # inside
        *([67, 320 * third, 320, 75, third % 2] for third in range(12)),  # touching triplets
    ]
    live.add_clip(track)
    assert live.add_device(track, scripted.port).press("Transfer").endswith("scene 2.")
    notes = live.slots(track)[1]["notes"]
    spans = [(n["pitch"], n["start_time"], round(n["duration"], 3), n["velocity"]) for n in notes]
    assert [span for span in spans if span[0] != 67] == [
        (60, 0, 2, 90),
        (64, 0, 1, 80),
        (64, 1, 1, 60),
        (64, 2, 2, 50),
    ]
    assert [span[1] for span in spans if span[0] == 67] == [third / 3 for third in range(12)]


def test_any_tangle_of_unisons_keeps_every_strike_and_all_its_sound(live, track, scripted):
    device, source, chance = (
        live.add_device(track, scripted.port),
        live.add_clip(track),
        random.Random(1),
    )
    for _ in range(20):
        thirds = [
            (chance.choice((60, 61)), chance.randrange(24), chance.randint(1, 6)) for _ in range(16)
        ]
        scripted.arrangement = [
            [pitch, 320 * start, 320 * span, 80, 0] for pitch, start, span in thirds
        ]
        live.select(source)
        device.press("Transfer")
        notes = live.clip(live.selection()[0])["notes"]
        kept = [(n["pitch"], round(3 * n["start_time"]), round(3 * n["duration"])) for n in notes]
        assert {each[:2] for each in kept} == {each[:2] for each in thirds}
        assert sounding(kept) == sounding(thirds)


@pytest.mark.parametrize(("button", "longest"), [("Transfer", None), ("Touch", 32_767)])
def test_a_clip_of_4096_notes(open_live, engine, button, longest):
    live = open_live()
    track = live.addTrack("Piano")
    chords = [(48, 60, 64, 67), (53, 60, 65, 69), (55, 62, 67, 71), (48, 64, 67, 72)]
    notes = [note(pitch, i / 2, 0.5) for i in range(1024) for pitch in chords[i // 4 % 4]]
    live.add_clip(track, notes=notes, beats=512)
    limit = {"longestAnswer": longest} if longest else {}
    device = live.add_device(track, engine.port, **limit)
    assert device.press(button).endswith("scene 2.")
    assert sum(len(chunk) - 2 for chunk in device.sent("notes")) == 4096 * 5
    result = live.slots(track)[1]["notes"]
    assert {each["start_time"] // 4 for each in result} == set(range(128))
    assert len({each["velocity"] for each in result[-100:]}) > 3
