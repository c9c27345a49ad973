"""The device's patcher: the panel, the script, the sockets and the cords between them."""

from itertools import pairwise
from typing import Any

from stylebridge.bridge.osc import protocol
from stylebridge.max4live import SCRIPT, boxes
from stylebridge.max4live.boxes import Box, max_object
from stylebridge.max4live.panel import HEIGHT, TITLES, WIDTH, panel

NAMED = "named"  # comes before a stored style name
MIDI_EFFECT = b"mmmm"
_DATE = 3_850_000_000  # seconds since 1904; fixed, so that every build is the same
_BUTTONS = (
    *("transfer", "another_take", "dynamics", *(f"{job}_next" for job in TITLES)),
    *("generate", "vary", "morph", "reimagine", "classify"),
)
CLIP_SETTINGS = (
    *("transfer_amount", "role", "dynamics_amount"),
    *("key", "vary_amount", "morph_steps", "temperature"),
)
_VALUES = (*CLIP_SETTINGS, "live_amount", "live_bypass", "port")
_DISPLAYS = ("status", "engine", "engine_light", "live", "live_light", "transfer", "morph")
_STORED_STYLES = TITLES | {"drums": "Drum Touch"}


class _Patch:
    """Boxes by name, laid out in rows for whoever opens the device in Max."""

    def __init__(self) -> None:
        self.boxes = panel()
        self.ids: dict[str, str] = {}
        self.lines: list[dict[str, Any]] = []
        self._top = 200.0

    def row(self, *names: str, **new: Box) -> None:
        """Place the named boxes, then the new ones, and join each to the next."""
        self.boxes |= new
        chain = [*names, *new]
        for column, name in enumerate(chain):
            if name not in self.ids:
                self.place(name, 20.0 + 220 * column)
        for source, destination in pairwise(chain):
            self.join(source, destination)
        self._top += 56

    def place(self, name: str, left: float) -> None:
        box = self.boxes[name]
        self.ids[name] = f"obj-{len(self.ids) + 1}"
        size = box.get("presentation_rect", [0, 0, 30.0 + 6 * len(box.get("text", "")), 22.0])[2:]
        box |= {"id": self.ids[name], "varname": name, "patching_rect": [left, self._top, *size]}

    def join(self, source: str, destination: str, outlet: int = 0) -> None:
        ends = {"source": [self.ids[source], outlet], "destination": [self.ids[destination], 0]}
        self.lines.append({"patchline": ends})

    def tell(self, source: str, words: str, through: str = "queue") -> None:
        """Send what a box says to the script, after some words of our own."""
        self.row(source, **{f"{source}_words": max_object(f"prepend {words}")})
        self.join(f"{source}_words", through)


def _wire() -> _Patch:
    patch = _Patch()
    patch.row(midi_in=max_object("midiin"), midi_out=max_object("midiout"))

    # One low-priority queue keeps messages in order, and lets the script change the Set.
    saved = {"saved_object_attributes": {"filename": SCRIPT.name, "parameter_enable": 0}}
    patch.row(queue=max_object("deferlow"), script=max_object(f"js {SCRIPT.name}") | saved)
    patch.row(sender=max_object(f"udpsend 127.0.0.1 {protocol.DEFAULT_PORT}"))
    patch.join("script", "sender", outlet=1)

    # A stray packet addressed "set" would rewrite the prepend, and so could call any function.
    patch.row(receiver=max_object("udpreceive"), no_set=max_object("route set"))
    patch.row(packet=max_object("prepend osc"))
    patch.join("no_set", "packet", outlet=1)
    patch.join("packet", "queue")

    for name in _BUTTONS:
        patch.tell(name, f"press {name}")
    for name in _VALUES:
        patch.tell(name, f"adjust {name}")
    for kind, title in _STORED_STYLES.items():
        patch.boxes[f"{kind}_name"] = boxes.stored_text(f"{kind}_name", f"{title} Style", "default")
        patch.tell(f"{kind}_name", f"recall {kind}")
    for job in TITLES:
        # Not queued, so that the script can tell a click from the effect of refilling the menu.
        patch.tell(f"{job}_menu", f"pick {job}", through="script")

    # When Live is ready, from right to left: the saved values, then "ready", then the clock.
    patch.row(loaded=max_object("live.thisdevice"), in_order=max_object("t b b b b"))
    patch.row(
        "in_order",
        clock=max_object(f"qmetro {round(protocol.RESEND_SECONDS * 1000)}"),
        tick=boxes.message("tick"),
    )
    patch.row(ready=boxes.message("ready"))
    patch.row(repeat_value=boxes.message("outputvalue"))
    patch.join("tick", "queue")
    patch.join("ready", "queue")
    patch.join("in_order", "ready", outlet=1)
    patch.join("in_order", "repeat_value", outlet=2)
    for name in _VALUES:
        patch.join("repeat_value", name)
    for kind in _STORED_STYLES:
        patch.join("in_order", f"{kind}_name", outlet=3)

    targets = [*_DISPLAYS, "receiver", "queue"]
    targets += [f"{job}_menu" for job in TITLES] + [f"{kind}_name" for kind in _STORED_STYLES]
    patch.row("script", to_box=max_object(f"route {' '.join(targets)}"))
    for name in [name for name in patch.boxes if name not in patch.ids]:
        patch.row(name)
    for outlet, name in enumerate(targets):
        patch.join("to_box", name, outlet)
    return patch


def _parameters(placed: list[Box]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for box in placed:
        if values := box.get("saved_attribute_attributes", {}).get("valueof"):
            table[box["id"]] = [values["parameter_longname"], values["parameter_shortname"], 0]
    return table | {"parameterbanks": {}, "inherited_shortname": 1}


def _project() -> dict[str, Any]:
    """Live refuses a device that has none."""
    on = ("version", "autoorganize", "hideprojectwindow", "showdependencies")
    off = ("autolocalize", "detailsvisible", "readonly", "devpathtype", "sortmode", "viewmode")
    return {
        **dict.fromkeys(on, 1),
        **dict.fromkeys(off, 0),
        "includepackages": 0,
        "amxdtype": int.from_bytes(MIDI_EFFECT),
        "creationdate": _DATE,
        "modificationdate": _DATE,
        "viewrect": [0.0, 0.0, 300.0, 500.0],
        "contents": {"patchers": {}},
        "layout": {},
        "searchpath": {},
        "devpath": ".",
    }


def patcher() -> dict[str, Any]:
    patch = _wire()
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
            {"name": SCRIPT.name, "patcherrelativepath": ".", "type": "TEXT", "implicit": 1}
        ],
        "latency": 0,
        "is_mpe": 1,
        "minimum_live_version": "11.1",
        "minimum_max_version": "",
        "platform_compatibility": 0,
        "project": _project(),
        "autosave": 0,
    }
