"""The shipped file, read without the code that built it."""

import struct
import subprocess
from itertools import combinations

import pytest
from simulated_live import read_patcher, unfreeze

from stylebridge.max4live import DEVICE, build

RAW = DEVICE.read_bytes()
FILES = unfreeze()
PATCHER = read_patcher()
[SCRIPT_NAME] = set(FILES) - {DEVICE.name}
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
    (1, 1): "deferlow live.banks live.toggle midiin prepend udpreceive vexpr",
    (1, 2): "js live.dial live.numbox live.text thispatcher",
    (1, 3): "change live.menu live.tab live.thisdevice pattr",
    (1, 4): "dspstate~",
    (1, 8): "midiparse",
    (2, 1): "% + - > int message pipe qmetro",
    (2, 2): "gate sel table zl",
    (3, 2): "split",
    (5, 4): "counter",
}
PAIRS = ["Off", "Press"], ["Off", "On"]
TONICS = "C C# D Eb E F F# G Ab A Bb B".split()  # noqa: SIM905
# What saved Sets and mappings hold: a menu's items, or a number's type, range and default.
MAPPABLE = {
    **dict.fromkeys(("Transfer", "Another Take", "Touch", "Perform", "Generate"), PAIRS[0]),
    **dict.fromkeys(("Vary", "Morph", "Reimagine", "Classify"), PAIRS[0]),
    **{f"Next {job} Style": PAIRS[0] for job in ("Transfer", "Touch", "Live")},
    **dict.fromkeys(("Live Bypass", "Track Touch", "Separate Tracks"), PAIRS[1]),
    **dict.fromkeys(("Lock Alto", "Lock Tenor", "Lock Bass"), PAIRS[1]),
    **dict.fromkeys(("Transfer Amount", "Touch Amount", "Live Amount"), (1, 0, 100, [100])),
    "Vary Amount": (1, 0, 100, [40]),
    "Density": (1, 0, 100, [50]),
    "Temperature": (0, 0, 2, [1]),
    "Clip Holds": ["Auto", "Melody", "Chords", "Bass"],
    "Generate Key": ["Set's key", *(f"{t} {mode}" for mode in ("major", "minor") for t in TONICS)],
    "Morph Steps": ["1 step", *(f"{count} steps" for count in range(2, 9))],
    "Swing": ["Player's own", *(f"{percent} %" for percent in range(0, 101, 10))],
    "Harmony": ["Off", "Bach", "Hymn", "Quartet"],
}


def words(box):
    return box["text"].split() if box["maxclass"] == "newobj" else [box["maxclass"]]


def test_the_committed_build_is_current():
    assert build.build_device() == RAW, "run: python -m stylebridge.max4live.build"
    assert set(build.SOURCES) == set(build.SOURCES[0].parent.glob("*.js"))


def test_the_container_is_a_frozen_midi_effect():
    header = (b"ampf", 4, b"mmmm", b"meta", 4, 7, b"ptch", len(RAW) - 32)
    assert struct.unpack("<4sI4s4sII4sI", RAW[:32]) == header
    sizes = [len(file["bytes"]) for file in FILES.values()]
    assert struct.unpack(">4sIII", RAW[32:48]) == (b"mx@c", 16, 0, 16 + sum(sizes))
    assert struct.unpack_from(">4sI", RAW, 48 + sum(sizes)) == (b"dlst", len(RAW) - 48 - sum(sizes))
    kinds = [(file["type"], int.from_bytes(file["flag"])) for file in FILES.values()]
    assert kinds == [(b"JSON", 17), (b"TEXT", 0)]
    assert all(len(file["fnam"]) % 4 == 0 == file["fnam"][-1] for file in FILES.values())
    assert [entry["name"] for entry in PATCHER["dependency_cache"]] == [SCRIPT_NAME]
    assert PATCHER["project"]["amxdtype"] == 1835887981
    assert PATCHER["openinpresentation"] == PATCHER["is_mpe"] == 1
    assert PATCHER["openrect"] == [0, 0, PATCHER["devicewidth"], 169]


def test_every_box_has_the_inlets_and_outlets_of_its_class():
    known = {name: ports for ports, names in PORTS.items() for name in names.split()}
    assert len(BOXES) == len(PATCHER["boxes"])
    for box in BOXES.values():
        name, *arguments = words(box)
        count, inlets = len(arguments), [int(word[2]) for word in arguments if word[:2] == "$i"]
        by_arguments = {"route": (count + 1,) * 2, "t": (1, count), "unpack": (1, count)}
        by_arguments |= {"pack": (count, 1), "if": (max(inlets, default=0), 1)}
        assert (box["numinlets"], box["numoutlets"]) == (known | by_arguments)[name]
        assert len(box.get("outlettype", [])) == box["numoutlets"]


def test_every_cord_joins_an_outlet_to_an_inlet():
    assert len(set(CORDS)) == len(CORDS)
    for source, outlet, destination, inlet in CORDS:
        assert outlet < BOXES[source]["numoutlets"]
        assert inlet < BOXES[destination]["numinlets"]


def test_parameters_stay_as_saved_sets_know_them():
    def named(visibility):
        chosen = [p for p in PARAMETERS.values() if p.get("parameter_invisible", 0) == visibility]
        return {parameter["parameter_longname"]: parameter for parameter in chosen}

    def values(parameter):
        keys = (f"parameter_{key}" for key in ("type", "mmin", "mmax", "initial"))
        return parameter.get("parameter_enum") or tuple(parameter[key] for key in keys)

    assert {name: values(parameter) for name, parameter in named(0).items()} == MAPPABLE
    styles = {"Transfer Style", "Touch Style", "Drum Touch Style", "Live Style"}
    assert set(named(1)) == {*styles, "Engine Port", "Track Touch Delay", "Momentary Mapping"}
    listed = [PATCHER["parameters"][box][0] for box in PARAMETERS]
    assert listed == [parameter["parameter_longname"] for parameter in PARAMETERS.values()]
    assert len(set(listed)) == len(listed)


def test_push_banks_hold_every_mappable_parameter_but_classify():
    banks = PATCHER["parameters"]["parameterbanks"]
    assert [bank["index"] for bank in banks.values()] == list(map(int, banks))
    assert all(len(bank["parameters"]) == 8 for bank in banks.values())
    on_push = {name for bank in banks.values() for name in bank["parameters"]}
    assert on_push ^ set(MAPPABLE) == {"-", "Classify"}
    assert ["live.banks"] in map(words, BOXES.values())


def test_buttons_fire_on_mouse_up_and_only_those_of_the_map_tab_are_stored():
    for box in [box for box in VISIBLE if box.get("mode") == 0]:
        hidden = PARAMETERS[box["id"]].get("parameter_invisible") == 2
        assert (box["outputmode"], hidden) == (1, not box["varname"].startswith("map_"))


def test_every_control_has_info_view_text():
    controls = [box for box in VISIBLE if box["id"] in PARAMETERS]
    assert controls
    assert all(box["annotation_name"] and box["annotation"] for box in controls)


def test_controls_lie_on_whole_pixels_and_each_tab_shows_its_own_apart(open_live, scripted):
    for box in VISIBLE:
        left, top, width, height = rect = box["presentation_rect"]
        assert all(side == int(side) >= 0 for side in rect)
        assert left + width <= PATCHER["devicewidth"] and top + height <= 169
    live, seen = open_live(), []
    device = live.add_device(live.addTrack("Piano"), scripted.port)
    for tab in reversed(device.shown()["tab"]["items"]):
        device.operate("Tab", tab)
        shown = {name for name, state in device.shown().items() if not state["hidden"]}
        controls = [box for box in VISIBLE if box["varname"] in shown and box["id"] in PARAMETERS]
        for a, b in combinations([box["presentation_rect"] for box in controls], 2):
            assert any(a[i] + a[i + 2] <= b[i] or b[i] + b[i + 2] <= a[i] for i in (0, 1))
        seen.append(shown)
    assert set.union(*seen) == {box["varname"] for box in VISIBLE}
    assert set.intersection(*seen) >= {"transfer", "transfer_menu", "another_take", "status"}
    assert seen[-1] == {box["varname"] for box in VISIBLE if not box.get("hidden")}
    assert "Tab" not in device.save()


@pytest.mark.parametrize(("addition", "runs"), [("", True), ("let later = 1;", False)])
def test_the_script_loads_in_an_interpreter_that_knows_only_es5(require, tmp_path, addition, runs):
    """It has no LiveAPI and no outlet either, so this also shows that loading uses neither."""
    require("mujs")
    script = tmp_path / "script.js"
    script.write_text(FILES[SCRIPT_NAME]["bytes"].decode("ascii") + addition)
    assert (subprocess.run(["mujs", script], capture_output=True).returncode == 0) == runs
