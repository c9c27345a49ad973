"""Touch has drummers for a Drum Rack and pianists for everything else."""

import pytest
from simulated_live import note

from stylebridge.engine.models.performance.drums.styles import STYLES

TRACK_TICKS = 4
PATTERN = [note(42, step / 4, 0.25) for step in range(32)]
PATTERN += [note(38 if beat % 2 else 36, beat, 0.25) for beat in range(8)]


@pytest.fixture
def kit(live):
    track = live.addTrack("Kit")
    live.addRack(track, True)
    live.add_clip(track, notes=PATTERN, beats=8, name="Beat")
    return track


def offered(device):
    return [label.lower() for label in device.shown()["dynamics_menu"]["items"]]


def test_the_first_press_on_a_drum_clip_works_from_any_track(live, kit, device):
    assert device.press("Touch") == "Made Beat - Drums touch in Session View: track Kit, scene 2."
    source, result, *_ = live.slots(kit)
    assert [each["pitch"] for each in result["notes"]] == [n["pitch"] for n in source["notes"]]
    assert len({each["velocity"] for each in result["notes"]}) > 5
    assert device.choice("dynamics_menu") == "Jazz"


def test_the_menu_follows_the_rack_and_each_kind_keeps_its_choice(live, track, device, engine):
    device.operate("Tab", "Perform")
    assert offered(device) == ["jazz", "classical", "pop"]
    device.operate("Touch Style Menu", "Classical")
    live.addRack(track, True)
    device.wait(TRACK_TICKS)
    assert (offered(device), device.choice("dynamics_menu")) == (list(STYLES), "Drums")
    device.operate("Touch Style Menu", "Drums-rock")
    assert device.record()["undoSteps"] == 2
    for home, style in ((track, "drums-rock"), (live.addTrack("Keys"), "classical")):
        reopened = live.add_device(home, engine.port, saved=device.save())
        assert reopened.choice("dynamics_menu") == style.capitalize()
        live.add_clip(home, notes=PATTERN)
        assert reopened.press("Touch").startswith(f"Made Ode - {style.capitalize()} touch")


def test_racks_are_not_searched_while_nothing_changes(live, track, device):
    live.addRack(live.addRack(track, False), True)
    device.wait(2 * TRACK_TICKS)
    assert device.record()["rackSearches"] == 0
    device.operate("Tab", "Perform")
    assert device.choice("dynamics_menu") == "Drums"
    device.wait(2 * TRACK_TICKS)
    assert device.record()["rackSearches"] == 1


def test_the_mappable_button_steps_through_drummers_with_no_timer(live, track, device):
    live.addRack(track, True)
    device.press_key("Next Touch Style")
    assert device.save()["Drum Touch Style"] == ["named", STYLES[1]]
    assert device.save()["Touch Style"] == ["default"]


def test_a_drum_style_saved_as_the_touch_style_is_the_drummer(live, track, kit, engine):
    device = live.add_device(kit, engine.port, saved={"Touch Style": ["named", "drums-funk"]})
    assert device.choice("dynamics_menu") == "Drums-funk"
    live.add_clip(track)
    assert device.press("Touch").startswith("Made Ode - Jazz touch")


def test_the_pitched_jobs_point_a_drum_clip_to_touch(live, kit, device):
    for button in ("Transfer", "Reimagine", "Vary", "Morph", "Classify"):
        assert "needs pitched notes. Press Touch" in device.press(button)
    assert live.names(kit) == ["Beat", None, None, None]
