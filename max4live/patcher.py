"""The device's patcher: the panel, the script, the sockets and the cords between them."""

from typing import Any

from stylebridge.bridge.osc import protocol
from stylebridge.max4live import boxes, track_touch
from stylebridge.max4live.amxd import DATE, MIDI_EFFECT
from stylebridge.max4live.boxes import Box, max_object
from stylebridge.max4live.panel import ACTIONS, HEIGHT, MAPPABLE, MENUS, PUSH_BANKS, WIDTH, panel
from stylebridge.max4live.patch import Patch

NAMED = "named"  # comes before a stored style name
_BANK_SIZE = 8
_LOCKS = ("lock_alto", "lock_tenor", "lock_bass")
CLIP_SETTINGS = (
    *("transfer_amount", "density", "role", "separate_tracks", *_LOCKS),
    *("dynamics_amount", "swing", "key", "vary_amount", "morph_steps", "temperature"),
)
_VALUES = (
    *CLIP_SETTINGS,
    *("live_amount", "live_bypass", "harmony", "track_touch", "delay", "momentary", "port", "tab"),
)
_DISPLAYS = ("status", "engine", "engine_light", "live", "live_light", "transfer", "morph", *_LOCKS)
_STORED_STYLES = MENUS | {"drums": "Drum Touch"}


def _script(patch: Patch, name: str) -> None:
    """One low-priority queue keeps messages in order, and lets the script change the Set."""
    saved = {"saved_object_attributes": {"filename": name, "parameter_enable": 0}}
    patch.row(queue="deferlow", script=max_object(f"js {name}") | saved)
    patch.row("script", outlet=1, sender=f"udpsend 127.0.0.1 {protocol.DEFAULT_PORT}")
    # A stray packet addressed "set" would rewrite the prepend, and so could call any function.
    patch.row(receiver="udpreceive", sort_packets=f"route set {track_touch.ANSWER}")
    patch.tell("sort_packets", "osc", outlet=2)


def _controls(patch: Patch) -> None:
    for action in ACTIONS:
        patch.tell(action, f"click {action}")
    for action in MAPPABLE:
        patch.tell(f"map_{action}", f"press {action}")
    for name in _VALUES:
        patch.tell(name, f"adjust {name}")
    for kind, title in _STORED_STYLES.items():
        patch.boxes[f"{kind}_name"] = boxes.stored_text(f"{kind}_name", f"{title} Style", "default")
        patch.tell(f"{kind}_name", f"recall {kind}")
    for job in MENUS:
        # Not queued, so that the script can tell a click from the effect of refilling the menu.
        patch.tell(f"{job}_menu", f"pick {job}", through="script")


def _start(patch: Patch) -> None:
    """When Live is ready, from right to left: the saved values, then "ready", then the clock."""
    patch.row(loaded="live.thisdevice", in_order="t b b b b")
    period = round(protocol.RESEND_SECONDS * 1000)
    patch.row("in_order", clock=f"qmetro {period}", tick=boxes.message("tick"))
    patch.row("in_order", outlet=1, ready=boxes.message("ready"))
    patch.row("in_order", outlet=2, repeat_value=boxes.message("outputvalue"))
    patch.row("in_order", outlet=3, audio="dspstate~")
    patch.tell("audio", "adjust sample_rate", outlet=1)
    patch.join("tick", "queue")
    patch.join("ready", "queue")
    for name in _VALUES:
        patch.join("repeat_value", name)
    for kind in _STORED_STYLES:
        patch.join("in_order", f"{kind}_name", outlet=3)


def _outputs(patch: Patch) -> None:
    """The first word of what the script sends names where it goes."""
    patch.row(window="thispatcher")
    patch.row(banks="live.banks")
    names = [*_DISPLAYS, "receiver", "queue", "window"]
    names += [f"{job}_menu" for job in MENUS] + [f"{kind}_name" for kind in _STORED_STYLES]
    targets = {name: [(name, 0)] for name in names}
    targets |= {name: [target] for name, target in track_touch.SETTINGS.items()}
    targets["mappable"] = [(f"map_{action}", 0) for action in MAPPABLE]
    patch.row("script", to_box=f"route {' '.join(targets)}")
    for name in [name for name in patch.boxes if name not in patch.ids]:
        patch.row(name)
    for outlet, ends in enumerate(targets.values()):
        for name, inlet in ends:
            patch.join("to_box", name, outlet, inlet)


def _parameters(placed: list[Box]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for box in placed:
        if values := box.get("saved_attribute_attributes", {}).get("valueof"):
            table[box["id"]] = [values["parameter_longname"], values["parameter_shortname"], 0]
    banks = {
        str(index): {
            "index": index,
            "name": name,
            "parameters": [*names, *["-"] * (_BANK_SIZE - len(names))],
        }
        for index, (name, names) in enumerate(PUSH_BANKS.items())
    }
    return table | {"parameterbanks": banks, "inherited_shortname": 1}


def _project() -> dict[str, Any]:
    """Live refuses a device that has none."""
    on = ("version", "autoorganize", "hideprojectwindow", "showdependencies")
    off = ("autolocalize", "detailsvisible", "readonly", "devpathtype", "sortmode", "viewmode")
    return {
        **dict.fromkeys(on, 1),
        **dict.fromkeys(off, 0),
        "includepackages": 0,
        "amxdtype": int.from_bytes(MIDI_EFFECT),
        "creationdate": DATE,
        "modificationdate": DATE,
        "viewrect": [0.0, 0.0, 300.0, 500.0],
        "contents": {"patchers": {}},
        "layout": {},
        "searchpath": {},
        "devpath": ".",
    }


def patcher(script_name: str) -> dict[str, Any]:
    patch = Patch(panel())
    _script(patch, script_name)
    _controls(patch)
    _start(patch)
    track_touch.wire(patch, answer_outlet=1)
    _outputs(patch)
    placed = [patch.boxes[name] for name in patch.ids]
    return {
        "fileversion": 1,
        "appversion": {"major": 8, "minor": 2, "revision": 0, "architecture": "x64", "modernui": 1},
        "classnamespace": "box",
        "rect": [80.0, 80.0, 1000.0, 700.0],
        "openrect": [0.0, 0.0, float(WIDTH), float(HEIGHT)],
        "openinpresentation": 1,
        "devicewidth": float(WIDTH),
        "default_fontsize": 10.0,
        "default_fontface": 0,
        "default_fontname": "Arial Bold",
        "gridsize": [8.0, 8.0],
        "description": "Your tune in another style, and a player's touch for clips and live play.",
        "boxes": [{"box": box} for box in placed],
        "lines": patch.lines,
        "parameters": _parameters(placed),
        "dependency_cache": [
            {"name": script_name, "patcherrelativepath": ".", "type": "TEXT", "implicit": 1}
        ],
        "latency": 0,
        "is_mpe": 1,
        "minimum_live_version": "11.1",
        "minimum_max_version": "",
        "platform_compatibility": 0,
        "project": _project(),
        "autosave": 0,
    }
