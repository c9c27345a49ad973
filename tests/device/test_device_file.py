"""The shipped files, read without the code that built them."""

import json
import struct
import subprocess
from itertools import combinations

import pytest

from stylebridge.max4live import DEVICE, SCRIPT, build

RAW = DEVICE.read_bytes()
PATCHER = json.loads(RAW[32:-1])["patcher"]
BOXES = {entry["box"]["id"]: entry["box"] for entry in PATCHER["boxes"]}
CORDS = [(*e["patchline"]["source"], *e["patchline"]["destination"]) for e in PATCHER["lines"]]
VISIBLE = [box for box in BOXES.values() if box.get("presentation")]
PARAMETERS = {
    box["id"]: box["saved_attribute_attributes"]["valueof"]
    for box in BOXES.values()
    if "saved_attribute_attributes" in box
}

# Inlets and outlets, from Cycling '74's references.
PORTS = {
    (1, 0): "live.comment live.line midiout udpsend",
    (1, 1): "deferlow live.toggle midiin prepend udpreceive",
    (1, 2): "js live.dial live.numbox live.text",
    (1, 3): "live.menu live.thisdevice pattr",
    (2, 1): "message qmetro",
}


def words(box):
    return box["text"].split() if box["maxclass"] == "newobj" else [box["maxclass"]]


def test_the_committed_build_is_current():
    assert build.build_device() == RAW, "run: python -m stylebridge.max4live.build"
    assert build.build_script() == SCRIPT.read_bytes(), "run: python -m stylebridge.max4live.build"
    assert set(build.SOURCES) == set(build.SOURCES[0].parent.glob("*.js"))


def test_the_container_is_an_unfrozen_midi_effect():
    header = (b"ampf", 4, b"mmmm", b"meta", 4, 0, b"ptch", len(RAW) - 32)
    assert struct.unpack("<4sI4s4sII4sI", RAW[:32]) == header
    assert RAW.index(b"\0", 32) == len(RAW) - 1
    assert PATCHER["project"]["amxdtype"] == 1835887981
    assert PATCHER["openinpresentation"] == PATCHER["is_mpe"] == 1
    assert PATCHER["openrect"] == [0, 0, PATCHER["devicewidth"], 169]


def test_every_box_has_the_inlets_and_outlets_of_its_class():
    known = {name: ports for ports, names in PORTS.items() for name in names.split()}
    assert len(BOXES) == len(PATCHER["boxes"])
    for box in BOXES.values():
        name, *arguments = words(box)
        by_arguments = {"route": (len(arguments) + 1,) * 2, "t": (1, len(arguments))}
        assert (box["numinlets"], box["numoutlets"]) == (known | by_arguments)[name]
        assert len(box.get("outlettype", [])) == box["numoutlets"]


def test_every_cord_joins_an_outlet_to_an_inlet():
    assert len(set(CORDS)) == len(CORDS)
    for source, outlet, destination, inlet in CORDS:
        assert outlet < BOXES[source]["numoutlets"]
        assert inlet < BOXES[destination]["numinlets"]


def test_midi_goes_straight_through():
    [(source, _, destination, _)] = [
        cord for cord in CORDS if any("midi" in words(BOXES[end])[0] for end in cord[::2])
    ]
    assert (words(BOXES[source]), words(BOXES[destination])) == (["midiin"], ["midiout"])


def test_parameter_names_stay_as_saved_sets_know_them():
    def named(visibility):
        chosen = [p for p in PARAMETERS.values() if p.get("parameter_invisible", 0) == visibility]
        return {parameter["parameter_longname"] for parameter in chosen}

    assert named(0) == {
        *("Transfer", "Another Take", "Transfer Amount", "Clip Holds", "Next Transfer Style"),
        *("Touch", "Touch Amount", "Next Touch Style"),
        *("Live Amount", "Live Bypass", "Next Live Style"),
        *("Generate", "Generate Key", "Vary", "Vary Amount", "Morph", "Morph Steps"),
        *("Reimagine", "Classify", "Temperature"),
    }
    styles = {"Transfer Style", "Touch Style", "Drum Touch Style", "Live Style"}
    assert named(1) == {*styles, "Engine Port"}
    listed = [PATCHER["parameters"][box][0] for box in PARAMETERS]
    assert listed == [parameter["parameter_longname"] for parameter in PARAMETERS.values()]
    assert len(set(listed)) == len(listed)


def test_every_control_has_info_view_text():
    controls = [box for box in VISIBLE if box["id"] in PARAMETERS]
    assert controls
    assert all(box["annotation_name"] and box["annotation"] for box in controls)


def test_controls_lie_on_whole_pixels_inside_the_panel_and_apart():
    for box in VISIBLE:
        left, top, width, height = rect = box["presentation_rect"]
        assert all(side == int(side) >= 0 for side in rect)
        assert left + width <= PATCHER["devicewidth"] and top + height <= 169
    rects = [box["presentation_rect"] for box in VISIBLE if box["id"] in PARAMETERS]
    for a, b in combinations(rects, 2):
        assert any(a[i] + a[i + 2] <= b[i] or b[i] + b[i + 2] <= a[i] for i in (0, 1))


@pytest.mark.parametrize(("addition", "runs"), [("", True), ("let later = 1;", False)])
def test_the_script_loads_in_an_interpreter_that_knows_only_es5(require, tmp_path, addition, runs):
    """It has no LiveAPI and no outlet either, so this also shows that loading uses neither."""
    require("mujs")
    script = tmp_path / "script.js"
    script.write_text(SCRIPT.read_text("ascii") + addition)
    assert (subprocess.run(["mujs", script], capture_output=True).returncode == 0) == runs
