"""Loading, menus, saved Sets and live play."""

import shutil
from pathlib import Path

import pytest
from drawing import PICTURE, draw_ready_panel
from simulated_live import A_MINOR

from stylebridge.bridge.osc.client import Client
from stylebridge.max4live.panel import MENUS

LEARNED = Path(__file__).parents[1] / "styles" / "version-1.stylebridge"
STYLES_TICKS = 16


def test_loading_makes_no_clip_and_no_undo_step(live, track, engine):
    live.add_clip(track)
    device = live.add_device(track, engine.port)
    assert device.text("status") == "Select a MIDI clip, then press a button."
    assert device.record()["undoSteps"] == 0
    assert live.slots(track)[1:] == [None] * 3


def test_loading_a_preset_makes_no_clip_and_keeps_its_styles(live, track, device):
    live.add_clip(track)
    device.load(device.save() | {"Transfer Style": ["named", "pop"]})
    assert live.slots(track)[1:] == [None] * 3
    assert device.text("transfer") == "to Pop"
    assert device.save()["Transfer Style"] == ["named", "pop"]


def test_a_preset_of_the_first_release_recalls_everything_and_presses_nothing(live, track, device):
    buttons = ["Transfer", "Another Take", "Touch"]
    buttons += [f"Next {title} Style" for title in ("Transfer", "Touch", "Live")]
    preset = dict.fromkeys(buttons, 0) | {"Transfer Amount": 60, "Clip Holds": 1}
    preset |= {"Transfer Style": ["named", "pop"], "Touch Style": ["named", "classical"]}
    live.add_clip(track)
    device.load(preset | {"Touch Amount": 30}, True)
    assert live.names(track) == ["Ode", None, None, None]
    device.press("Transfer")
    device.press("Touch")
    asked = [(each["style"], each["amount"], each.get("role")) for each in device.requests()]
    assert asked == [("pop", 0.6, "melody"), ("classical", 0.3, None)]


def test_the_real_engine_lists_the_styles_and_the_label_follows(device):
    assert [job for (job,) in device.sent("styles")] == list(MENUS)
    assert device.text("transfer") == "to Bach"
    device.operate("Transfer Style Menu", "Folk")
    assert device.text("transfer") == device.shown()["transfer"]["texton"] == "to Folk"


def test_the_mappable_button_steps_round_the_list(device):
    styles = device.shown()["dynamics_menu"]["items"]
    seen = []
    for _ in styles:
        device.press_key("Next Touch Style")
        seen.append(device.choice("dynamics_menu"))
    assert (sorted(seen), seen[-1]) == (sorted(styles), "Jazz")


@pytest.mark.parametrize("name", ["folk", "init", "1984", "my style", "constructor"])
def test_a_set_recalls_its_style_by_name_when_the_list_has_changed(live, track, scripted, name):
    scripted.styles["transfer"] = ["bach", name]
    first = live.add_device(track, scripted.port)
    first.operate("Transfer Style Menu", name.capitalize())
    scripted.styles["transfer"] = ["ambient", "bach", "pop", name, "ragtime"]
    reopened = live.add_device(track, scripted.port, saved=first.save())
    first.wait(STYLES_TICKS)
    source = live.add_clip(track)
    for device in (first, reopened):
        live.select(source)
        assert len(device.shown()["transfer_menu"]["items"]) == 5
        assert device.choice("transfer_menu") == name.capitalize()
        device.press("Transfer")
        assert device.last_request()["style"] == name


def test_a_learned_style_comes_and_goes_while_the_engine_runs(open_live, home, start_engine):
    name = "set-the-longest_name-80"
    live = open_live()
    track = live.addTrack("Piano")
    device = live.add_device(track, start_engine().port)

    def listed():
        device.wait(STYLES_TICKS)
        return [device.shown()[f"{job}_menu"]["items"][-1] for job in MENUS]

    before = listed()
    home.mkdir(parents=True, exist_ok=True)
    file = Path(shutil.copy(LEARNED, home / f"{name}.stylebridge"))
    assert listed() == [name.capitalize()] * 3
    device.operate("Transfer Style Menu", name.capitalize())
    label = device.shown()["transfer"]
    assert (label["text"], label["fontsize"]) == (f"to {name.capitalize()}", 8)
    device.press("Generate")
    assert live.names(track)[0] == f"{name.capitalize()} phrase"
    file.unlink()
    assert listed() == [f"{name.capitalize()} (missing)", *before[1:]]


def test_a_style_that_the_engine_lacks_is_kept_and_marked(live, track, engine):
    device = live.add_device(track, engine.port, saved={"Transfer Style": ["named", "tango"]})
    live.add_clip(track)
    assert device.choice("transfer_menu") == "Tango (missing)"
    assert "tango" in device.press("Transfer")
    assert device.save()["Transfer Style"] == ["named", "tango"]
    device.operate("Transfer Style Menu", "Bach")
    assert device.press("Transfer").startswith("Made")


def test_live_controls_steer_the_engine_and_a_new_device_leaves_it_alone(open_live, start_engine):
    engine, live = start_engine(), open_live()
    track = live.addTrack("Piano")
    first = live.add_device(track, engine.port)
    first.operate("Live Style Menu", "Classical")
    first.operate("Live Amount", 40)
    first.operate("Live Bypass", 1)
    assert first.sent("live/set")[1:] == [["style", "classical"], ["amount", 0.4], ["bypass", 1]]
    second = live.add_device(track, engine.port)
    assert second.sent("live/set") == [[]]
    assert second.choice("live_menu") == "Classical"
    assert second.record()["undoSteps"] == 0
    reopened = live.add_device(track, engine.port, saved=first.save())
    assert reopened.sent("live/set") == [["style", "classical", "amount", 0.4, "bypass", 1]]


def test_a_lost_live_change_is_repeated_but_never_an_older_one(live, track, scripted):
    device = live.add_device(track, scripted.port)
    device.cable({"cut": True})
    for name, value in (("Live Bypass", 1), ("Live Amount", 10), ("Live Amount", 20)):
        device.operate(name, value)
    before = len(device.sent("live/set"))
    device.cable({"cut": False})
    device.wait(6)
    assert device.sent("live/set")[before:] == [["amount", 0.2, "bypass", 1]]


def test_the_light_and_the_routing_steps(live, track, scripted):
    device = live.add_device(track, scripted.port)

    def after(**status):
        scripted.status |= status
        device.wait(2)
        return device.shown()["live_light"]["value"], device.text("live")

    assert after()[1].startswith("Turn on Touch this track")
    device.operate("Harmony", "Hymn")
    light, steps = after(input="loopMIDI A", output="loopMIDI B")
    assert light == 0 and "to loopMIDI A" in steps and "from loopMIDI B" in steps
    assert after(arriving=1, amount=0.8) == (
        1,
        "Notes are arriving. Jazz at 80 %, with Hymn harmony.",
    )
    assert after(bypass=1) == (1, "Notes are arriving. Bypassed.")
    assert after(midi="feedback", sentence="Out is wired to In.") == (0, "Out is wired to In.")


def test_the_drawing_in_the_docs_is_current(require):
    require("node")
    assert PICTURE.read_text() == draw_ready_panel(), "run: python tests/device/drawing.py"


def test_harmony_is_set_in_the_sets_scale_and_set_again_on_reopening(open_live, start_engine):
    engine, live = start_engine(), open_live(scale=A_MINOR)
    track = live.addTrack("Piano")
    device = live.add_device(track, engine.port)
    device.operate("Harmony", "Hymn")
    with Client(engine.port, patience=60) as client:
        settings = client.ask("live/settings")
        assert (settings["harmony"], settings["key"]) == ("hymn", "A minor")
        client.ask("live/set", harmony="off")
        live.add_device(track, engine.port)
        assert client.ask("live/settings")["harmony"] == "off"
        live.add_device(track, engine.port, saved=device.save())
        assert client.ask("live/settings")["harmony"] == "hymn"
