"""Two presses of Morph choose two clips, and the steps between them appear in a row."""

import pytest
from simulated_live import REGION, TIMEOUT_TICKS, note, played, tune

STEPS = [f"Ode to Scale ({step}/3)" for step in (1, 2, 3)]


def scale(beats):
    return [note((72, 74, 76, 77, 79, 77)[step % 6], step / 2, 0.5) for step in range(2 * beats)]


def choose_two(live, track, device, scene=1, beats=16, **properties):
    """Leaves the last press to the test."""
    first = live.add_clip(track)
    assert device.press("Morph").startswith("The morph starts from Ode. Select the clip")
    return first, live.add_clip(track, scene, scale(beats), beats, name="Scale", **properties)


def test_the_steps_lead_from_the_first_clip_to_the_second(live, track, device):
    choose_two(live, track, device)
    before = live.slots(track)[:2]
    assert device.text("morph") == "to this clip"
    assert device.press("Morph") == "Made Ode to Scale in Session View: track Piano, scenes 3 to 5."
    assert device.text("morph") == "Morph"
    first, second, *steps = live.slots(track)
    assert [first, second] == before
    assert [step["name"] for step in steps] == STEPS
    assert [request["amount"] for request in device.requests()] == [0.25, 0.5, 0.75]
    assert len({request["seed"] for request in device.requests()}) == 1
    early, late = ({*played(step)} for step in (steps[0], steps[-1]))
    assert len(early & {*played(first)}) > len(late & {*played(first)})
    assert len(early & {*played(second)}) < len(late & {*played(second)})
    assert live.selection() == [steps[0]["id"]] * 2


@pytest.mark.parametrize("looping", [1, 0])
def test_a_step_is_in_the_first_metre_and_as_long_as_the_longer_clip(live, track, device, looping):
    region = dict(zip(REGION, (looping, 8, 24, 8, 24), strict=True))
    live.add_clip(track, notes=tune(8), **region)
    device.press("Morph")
    live.add_clip(live.addTrack("Flute"), "arrangement", scale(36), 36, signature_numerator=3)
    device.operate("Morph Steps", "1 step")
    assert device.press("Morph").endswith("track Piano, scene 2.")
    step = live.slots(track)[1]
    assert [step[name] for name in REGION] == [looping, 8, 56, 8, 56]
    assert step["signature_numerator"] == 4
    assert 52 <= step["notes"][-1]["start_time"] < 56
    assert [index for _, index, *_ in device.sent("notes") + device.sent("target")] == [0, 1, 2]


def test_the_row_is_unbroken_even_if_slots_fill_meanwhile(live, track, device):
    choose_two(live, track, device, scene=2)
    device.press_and_hold("Morph")
    live.add_clip(track, scene=3, name="New")
    device.release()
    assert live.names(track) == ["Ode", None, "Scale", "New", *STEPS]


def test_another_take_morphs_the_same_clips_even_when_they_are_gone(live, track, device):
    clips = choose_two(live, track, device)
    device.operate("Morph Steps", "2 steps")
    device.press("Morph")
    for clip in clips:
        live.remove(clip)
    assert device.press("Another Take").startswith("Made Ode to Scale 2 in")
    first, _, again, _ = device.requests()
    assert again == first | {"seed": first["seed"] + 1}
    assert len({tuple(chunk[1:]) for chunk in device.sent("target")}) == 1


def test_a_second_press_on_the_first_clip_cancels(live, track, device):
    live.add_clip(track)
    device.press("Morph")
    assert "cancelled" in device.press("Morph")
    assert (device.text("morph"), device.requests()) == ("Morph", [])


def test_a_second_clip_that_will_not_do_leaves_the_first_waiting(live, track, device):
    _, second = choose_two(live, track, device)
    live.add_clip(track, scene=2, notes=[])
    assert "clip is empty" in device.press("Morph")
    live.select(second)
    assert device.press("Morph").startswith("Made Ode to Scale")


def test_loading_a_preset_forgets_the_first_clip(live, track, device):
    choose_two(live, track, device)
    device.load(device.save())
    assert (device.text("morph"), device.requests()) == ("Morph", [])
    assert device.press("Morph").startswith("The morph starts from Scale.")


def test_an_engine_that_stops_between_steps_leaves_no_half_of_a_row(live, track, device):
    choose_two(live, track, device)
    device.press_and_hold("Morph", at="fetch")
    device.cable({"holding": "/stylebridge/open"})
    assert device.text("status") == "Sending for step 2 of 3..."
    device.cable({"cut": True, "holding": None})
    device.wait(TIMEOUT_TICKS)
    assert "no clip was made" in device.text("status")
    assert live.names(track) == ["Ode", "Scale", None, None]
    device.cable({"cut": False})
    assert device.press("Another Take").startswith("Made Ode to Scale in")


def test_an_edition_of_live_with_no_room_for_the_row(open_live, engine):
    live = open_live(maxScenes=4)
    track = live.addTrack("Piano")
    device = live.add_device(track, engine.port)
    choose_two(live, track, device)
    assert "Empty 3 slots in a row" in device.press("Morph")
    assert device.readConsole() == ["call create_scene: cannot create a scene"]
    assert live.names(track) == ["Ode", "Scale", None, None]
