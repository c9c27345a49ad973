"""Each thing that can go wrong has its own status line, costs nothing, and the next press works."""

import pytest
from simulated_live import TIMEOUT_TICKS, note, tune

BUTTONS = ("Transfer", "Touch", "Vary")


@pytest.mark.parametrize(
    ("clip", "words"),
    [
        (None, "No clip is selected"),
        ({"is_midi_clip": 0, "notes": []}, "audio clip"),
        ({"notes": []}, "clip is empty"),
        ({"notes": tune(mute=1)}, "is muted"),
        ({"is_recording": 1}, "still recording"),
        ({"beats": 20_000}, "past the limit"),
    ],
)
def test_a_clip_that_cannot_be_used(live, track, device, clip, words):
    if clip:
        live.add_clip(track, **clip)
    before = live.slots(track)
    for button in (*BUTTONS, "Reimagine", "Morph", "Classify"):
        assert words in device.press(button)
    assert live.slots(track) == before
    live.add_clip(track, scene=1)
    assert device.press("Transfer").startswith("Made Ode - Bach in")


def test_notes_outside_the_markers_and_a_take_too_soon(live, track, device):
    live.add_clip(track, notes=[note(60, 40)])
    assert "between its markers" in device.press("Transfer")
    assert "no take yet" in device.press("Another Take")


def test_a_drum_rack_is_found_inside_other_racks(live, track, device):
    chain = live.addRack(track, False)
    live.add_clip(track)
    assert device.press("Transfer").startswith("Made")
    live.addRack(chain, True)
    assert "Drum Rack, and Bach needs pitched notes" in device.press("Transfer")
    assert live.names(track) == ["Ode", "Ode - Bach", None, None]


def test_a_frozen_track(live, track, device):
    live.add_clip(track)
    live.edit(track, {"is_frozen": 1})
    for button in (*BUTTONS, "Generate"):
        assert "frozen" in device.press(button)


def test_an_edition_of_live_that_allows_no_more_scenes(open_live, engine):
    live = open_live(scenes=1, maxScenes=1)
    track = live.addTrack("Piano")
    live.add_clip(track)
    device = live.add_device(track, engine.port)
    assert "cannot add a scene" in device.press("Transfer")
    assert device.readConsole() == ["call create_scene: cannot create a scene"]
    assert live.names(track) == ["Ode"]


@pytest.mark.parametrize("button", BUTTONS)
def test_a_live_that_takes_no_notes_is_left_as_it_was(live, track, engine, button):
    live.add_clip(track)
    device = live.add_device(track, engine.port, notesAs="neither")
    assert "would not take the notes" in device.press(button)
    assert device.readConsole()
    assert live.names(track) == ["Ode", None, None, None]


@pytest.mark.parametrize("button", BUTTONS)
class TestWhileTheRequestIsOut:
    @pytest.fixture(autouse=True)
    def _pressed(self, live, track, device, button):
        self.source = live.add_clip(track)
        device.press_and_hold(button)

    def test_the_slot_is_filled(self, live, track, device):
        live.add_clip(track, scene=1, name="New")
        assert device.release().endswith("scene 3.")
        assert live.names(track)[:2] == ["Ode", "New"]

    def test_the_source_moves_and_another_takes_its_place(self, live, track, device):
        live.move(self.source, track, 2)
        live.add_clip(track, name="New", notes=[note(30, 0)])
        assert "track Piano, scene 4." in device.release()
        assert len(live.slots(track)[3]["notes"]) > 1
        assert live.names(track)[:3] == ["New", None, "Ode"]

    def test_the_source_is_deleted(self, live, track, device, button):
        live.remove(self.source)
        assert ("the source is gone" in device.release()) == (button == "Touch")
        assert len(live.slots(track)[1]["notes"]) > 1

    def test_the_track_is_deleted(self, live, track, device):
        other = live.addTrack("Strings")
        live.remove(track)
        assert "track was deleted" in device.release()
        assert live.names(other) == [None] * 4


def test_no_engine_and_then_one(live, track, engine):
    live.add_clip(track)
    device = live.add_device(track, engine.port, cable={"cut": True})
    device.press("Transfer")
    device.wait(TIMEOUT_TICKS)
    assert device.text("status").startswith("No engine answered")
    assert device.text("engine") == "No engine. In a terminal: stylebridge serve"
    assert device.shown()["engine_light"]["value"] == 0
    device.cable({"cut": False})
    device.wait(4)
    assert device.text("engine").endswith("is ready.")
    assert device.shown()["engine_light"]["value"] == 1
    assert device.press("Transfer").startswith("Made Ode - Bach in")


def test_an_engine_that_goes_silent_mid_request(live, track, device):
    live.add_clip(track)
    device.press_and_hold("Transfer", at="fetch")
    device.cable({"cut": True, "holding": None})
    device.wait(TIMEOUT_TICKS + 2)
    assert "stopped before it finished" in device.text("status")
    assert device.text("engine").startswith("No engine")
    device.cable({"cut": False})
    assert device.press("Transfer").endswith("scene 2.")  # with no tick of the clock


def test_a_restart_mid_request(open_live, start_engine):
    engine, live = start_engine(), open_live()
    track = live.addTrack("Piano")
    live.add_clip(track)
    device = live.add_device(track, engine.port, saved={"Live Style": ["named", "pop"]})
    device.press_and_hold("Transfer")
    engine.kill()
    start_engine(port=engine.port)
    assert "restarted" in device.release()
    assert live.names(track) == ["Ode", None, None, None]
    device.wait(2)
    assert [sent[:2] for sent in device.sent("live/set")] == [["style", "pop"]] * 2
    assert device.press("Transfer").endswith("scene 2.")


@pytest.mark.parametrize(("version", "words"), [(2, "install-device"), (0, "Update Stylebridge")])
def test_an_engine_of_another_version(live, track, scripted, version, words):
    scripted.hello["protocol"] = version
    live.add_clip(track)
    device = live.add_device(track, scripted.port)
    assert device.text("engine") == "Engine 0.3.0 is another version."
    assert words in device.press("Transfer")
    assert {message[0] for message in device.record()["sent"]} == {"/stylebridge/hello"}
    scripted.hello["protocol"] = 1
    device.wait(2)
    assert device.text("engine") == "Engine 0.3.0 is ready."
    assert words not in device.text("status")


def test_an_engine_of_the_first_release(live, track, scripted):
    scripted.arrangement = [[60, 0, 960, 70, 0]]
    scripted.first_release = True
    device = live.add_device(track, scripted.port)
    live.add_clip(track, scene=1)
    device.press("Morph")
    live.add_clip(track)
    for button in ("Morph", "Generate", "Vary", "Reimagine", "Classify"):
        assert device.press(button).startswith("The engine is older than this device, and cannot")
    assert device.press("Transfer").endswith("scene 3.")
    live.addRack(track, True)
    assert device.press("Touch").startswith("The engine has no drum styles. Update")
    assert device.choice("dynamics_menu") == "Jazz"


def test_a_reply_port_that_is_taken(live, track, engine):
    device = live.add_device(track, engine.port, cable={"takenPorts": 1})
    assert not device.text("engine").endswith("is ready.")
    device.wait(TIMEOUT_TICKS + 2)
    assert device.text("engine").endswith("is ready.")


def test_lost_datagrams_change_nothing(live, track, engine):
    notes = [each for start in range(0, 128, 16) for each in tune(start)]
    results = []
    for scene, lose_every in ((0, 0), (2, 6)):
        live.add_clip(track, scene, notes, beats=128)
        device = live.add_device(track, engine.port)
        device.cable({"loseEvery": lose_every})
        device.press("Transfer")
        for _ in range(100):
            if device.text("status").startswith("Sending"):
                device.tick()
        results.append([each | {"note_id": 0} for each in live.slots(track)[scene + 1]["notes"]])
    assert results[0] == results[1]
    assert len(device.sent("notes") + device.sent("fetch")) > len(
        live.devices[0].sent("notes") + live.devices[0].sent("fetch")
    )


def test_several_devices_at_once(live, engine):
    tracks = [live.addTrack(f"Track {number}") for number in range(3)]
    devices = [live.add_device(track, engine.port) for track in tracks]
    for number, (track, device) in enumerate(zip(tracks, devices, strict=True)):
        live.add_clip(track, notes=tune(shift=number), name=f"Tune {number}")
        device.press_and_hold("Touch")
    for number, (track, device) in reversed([*enumerate(zip(tracks, devices, strict=True))]):
        assert device.release().startswith(f"Made Tune {number} - Jazz touch")
        assert live.slots(track)[1]["notes"][0]["pitch"] == 64 + number


def test_stray_packets_reach_nothing(live, track, device):
    live.add_clip(track)
    before = device.shown()
    for packet in (
        ["set", "press"],
        ["transfer"],
        ["constructor", 1],
        ["/stylebridge/reply/hello"],
    ):
        device.packet(packet)
    assert device.shown() == before
    assert device.press("Transfer").endswith("scene 2.")
