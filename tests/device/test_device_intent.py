"""The device acts on the clip that the user means, and only when the user means it."""

import pytest

DEVICES, CLIP_VIEW = "Detail/DeviceChain", "Detail/Clip"
PENDING_TICKS = 3


def names(live, track):
    return [clip["name"] for clip in live.slots(track) if clip]


def look_at_in_clip_view(live):
    live.showDetail(live.showDetail(CLIP_VIEW))


@pytest.mark.parametrize("button", ["Transfer", "Touch"])
def test_an_empty_slot_is_not_the_clip_last_looked_at(live, track, device, button):
    live.add_clip(track)
    look_at_in_clip_view(live)
    live.select(live.slotId(track, 2))
    assert device.press(button).startswith("No clip is selected")
    assert names(live, track) == ["Ode"]


@pytest.mark.parametrize("detail", [DEVICES, CLIP_VIEW, None])
def test_an_arrangement_clip_is_found_and_the_view_is_left_as_it_was(live, track, device, detail):
    live.add_clip(track, "arrangement", name="Verse")
    look_at_in_clip_view(live)
    live.showDetail(detail)
    live.add_clip(track, "arrangement", name="Chorus")
    assert device.press("Transfer").startswith("Made Chorus - Bach in")
    assert device.press("Touch").startswith("Made Chorus - Bach - Jazz touch in")
    live.select(track)
    assert device.press("Transfer").startswith("No clip is selected")
    assert live.showDetail(None) == detail


def test_a_clip_left_in_clip_view_from_another_track_is_not_used(live, track, device):
    live.add_clip(track, "arrangement")
    live.selectTrack(live.addTrack("Strings"))
    assert device.press("Transfer").startswith("No clip is selected")


def test_a_take_lane_that_live_gives_no_path(live, track, device):
    live.add_clip(track, "take lane", pathless=True)
    assert "copy it to the main lane" in device.press("Transfer")
    assert live.showDetail(None) == DEVICES


def test_undoing_presses_makes_no_clip(live, track, device):
    source = live.add_clip(track)
    for _ in range(4):
        live.select(source)
        device.press_key("Transfer")
    live.select(source)
    for result in reversed(live.slots(track)[1:]):
        live.remove(result["id"])
        device.undoPress("Transfer")
    device.undoPress("Transfer")  # Redo
    device.wait(PENDING_TICKS)
    assert device.text("status").startswith("Undo seems to have moved a mapped button")
    live.forgetRedo()
    device.wait(PENDING_TICKS)
    assert names(live, track) == ["Ode"]
    assert device.press_key("Transfer").startswith("Made")


def test_redoing_a_press_and_its_clip_makes_no_other(live, track, device):
    live.add_clip(track)
    device.press_key("Transfer")
    result = live.slots(track)[1]["id"]
    live.restore(result, False)
    device.undoPress("Transfer")
    live.restore(result, True)
    live.forgetRedo()
    device.wait(PENDING_TICKS)
    assert names(live, track) == ["Ode", "Ode - Bach"]


@pytest.mark.parametrize("button", ["Generate", "Vary", "Reimagine", "Morph", "Classify"])
def test_undo_and_redo_press_no_button_however_often_it_was_pressed(live, track, device, button):
    live.add_clip(track)
    for _ in range(4):
        device.press_key(button)
    asked = device.requests()
    for result in reversed([clip for clip in live.slots(track)[1:] if clip] or [None] * 4):
        if result:
            live.remove(result["id"])
        device.undoPress(button)
    device.undoPress(button)  # Redo
    device.wait(PENDING_TICKS)
    assert device.text("status").startswith("Undo seems to have moved a mapped button")
    assert (device.requests(), device.text("morph")) == (asked, "Morph")


def test_undoing_a_step_of_style_takes_no_further_step(device):
    device.undoPress("Next Transfer Style")
    device.wait(PENDING_TICKS)
    assert device.text("transfer") == "to Bach"


def test_a_press_after_undo_that_enters_the_history_late_counts_once(live, track, device):
    live.add_clip(track)
    device.undoPress("Transfer")
    device.wait(1)
    live.forgetRedo()
    device.wait(PENDING_TICKS)
    assert names(live, track) == ["Ode", "Ode - Bach"]


def test_a_press_that_never_enters_the_history_counts_the_third_time(live, track, device):
    live.add_clip(track)
    counts = []
    for _ in range(3):
        device.undoPress("Transfer")
        device.wait(PENDING_TICKS)
        counts.append(len(names(live, track)))
    assert counts == [1, 1, 2]


def test_a_click_counts_even_straight_after_undo(live, track, device):
    live.add_clip(track)
    device.undoPress("Transfer")
    assert device.press("Transfer").startswith("Made Ode - Bach in")
    device.wait(PENDING_TICKS)
    assert names(live, track) == ["Ode", "Ode - Bach"]
    assert device.text("status").startswith("Made")


@pytest.mark.parametrize("momentary", [False, True])
def test_a_mapping_fires_once_on_every_press(live, track, engine, momentary):
    device = live.add_device(track, engine.port, saved={"Momentary Mapping": int(momentary)})
    for presses in (1, 2, 3):
        device.press_key("Generate", momentary)
        assert len(names(live, track)) == presses
