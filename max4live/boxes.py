"""Max's boxes as the JSON that a patcher file holds."""

from typing import Any

Box = dict[str, Any]
Rect = tuple[int, int, int, int]  # left, top, width, height

FLOAT, INTEGER, ENUM, BLOB = range(4)
AUTOMATED, STORED, HIDDEN = range(3)  # only automated parameters can be mapped
WHOLE_NUMBER, DECIMAL, MILLISECONDS, PERCENT, LABELS = 0, 1, 2, 5, 9
ON_RISE, ON_ANY_CHANGE = 0, 2  # when a mapped button bangs
_SLIDER = 2  # an appearance of live.numbox

# Inlets, and the type of each outlet.
_PORTS: dict[str, tuple[int, list[str]]] = {
    "%": (2, ["int"]),
    "+": (2, ["int"]),
    "-": (2, ["int"]),
    ">": (2, ["int"]),
    "change": (1, ["", "int", "int"]),
    "counter": (5, ["int", "", "", "int"]),
    "deferlow": (1, [""]),
    "dspstate~": (1, ["int", "float", "int", "int"]),
    "int": (2, ["int"]),
    "js": (1, ["", ""]),
    "live.banks": (1, [""]),
    "live.comment": (1, []),
    "live.dial": (1, ["", "float"]),
    "live.line": (1, []),
    "live.menu": (1, ["", "", "float"]),
    "live.numbox": (1, ["", "float"]),
    "live.tab": (1, ["", "", "float"]),
    "live.text": (1, ["", ""]),
    "live.thisdevice": (1, ["bang", "int", "int"]),
    "live.toggle": (1, [""]),
    "message": (2, [""]),
    "midiin": (1, ["int"]),
    "midiout": (1, []),
    "midiparse": (1, ["", "", "", "int", "int", "", "int", ""]),
    "pattr": (1, ["", "", ""]),
    "pipe": (2, [""]),
    "prepend": (1, [""]),
    "qmetro": (2, ["bang"]),
    "sel": (2, ["bang", ""]),
    "split": (3, ["int", "int"]),
    "table": (2, ["int", "bang"]),
    "thispatcher": (1, ["", ""]),
    "udpreceive": (1, [""]),
    "udpsend": (1, []),
    "vexpr": (1, [""]),
    "zl": (2, ["", ""]),
}
_TRIGGERS = {"b": "bang", "i": "int", "l": ""}


def _box(maxclass: str, inlets: int, outlets: list[str]) -> Box:
    box: Box = {"maxclass": maxclass, "numinlets": inlets, "numoutlets": len(outlets)}
    return box | {"outlettype": outlets} if outlets else box


def _ports(name: str, arguments: list[str]) -> tuple[int, list[str]]:
    match name:
        case "route":
            return len(arguments) + 1, [""] * (len(arguments) + 1)
        case "t":
            return 1, [_TRIGGERS[argument] for argument in arguments]
        case "gate":
            return 2, [""] * int(arguments[0])
        case "pack":
            return len(arguments), [""]
        case "unpack":
            return 1, ["int"] * len(arguments)
        case "if":
            return max(int(word[2:]) for word in arguments if word.startswith("$i")), [""]
    return _PORTS[name]


def max_object(text: str) -> Box:
    name, *arguments = text.split()
    return _box("newobj", *_ports(name, arguments)) | {"text": text}


def message(text: str) -> Box:
    return _box("message", *_PORTS["message"]) | {"text": text}


def _visible(maxclass: str, rect: Rect) -> Box:
    placed = {"presentation": 1, "presentation_rect": [float(side) for side in rect]}
    return _box(maxclass, *_PORTS[maxclass]) | placed


def _parameter(name: str, kind: int, visibility: int, initial: object, **more: object) -> Box:
    values = {"longname": name, "shortname": name, "type": kind, "modmode": 0} | more
    if visibility != AUTOMATED:
        values["invisible"] = visibility
    if initial is not None:
        values |= {"initial_enable": 1, "initial": [initial]}
    valueof = {f"parameter_{key}": value for key, value in values.items()}
    return {"saved_attribute_attributes": {"valueof": valueof}}


def _control(maxclass: str, rect: Rect, name: str, about: str) -> Box:
    info = {"annotation_name": name, "annotation": about}
    return _visible(maxclass, rect) | info | {"parameter_enable": 1}


def _choice(name: str, labels: list[str], visibility: int, initial: int | None) -> Box:
    last = len(labels) - 1
    return _parameter(name, ENUM, visibility, initial, enum=labels, mmax=last, unitstyle=LABELS)


def _button(rect: Rect, text: str, name: str, about: str, visibility: int) -> Box:
    """It has no initial value, which could make it bang on load."""
    look = {"mode": 0, "outputmode": 1, "text": text, "texton": text}
    values = _choice(name, ["Off", "Press"], visibility, None)
    return _control("live.text", rect, name, about) | look | values


def button(rect: Rect, text: str, name: str, about: str, fontsize: float = 10.0) -> Box:
    """Live neither stores it nor undoes it, so every bang is a click."""
    box = _button(rect, text, f"{name} Button", about, HIDDEN)
    return box | {"annotation_name": name, "fontsize": fontsize}


def mappable_button(rect: Rect, text: str, name: str, about: str) -> Box:
    """A mapped key turns it on and off by turns, so both must bang."""
    return _button(rect, text, name, about, AUTOMATED) | {"transition": ON_ANY_CHANGE}


def tabs(rect: Rect, labels: list[str], name: str, about: str) -> Box:
    look = {"livemode": 1, "num_lines_patching": 1, "num_lines_presentation": 1}
    return _control("live.tab", rect, name, about) | look | _choice(name, labels, HIDDEN, 0)


def switch(rect: Rect, text: str, name: str, about: str, visibility: int = AUTOMATED) -> Box:
    look = {"mode": 1, "outputmode": 1, "text": text, "texton": text}
    values = _choice(name, ["Off", "On"], visibility, 0)
    return _control("live.text", rect, name, about) | look | values


def menu(rect: Rect, labels: list[str], name: str, about: str, initial: int = 0) -> Box:
    return _control("live.menu", rect, name, about) | _choice(name, labels, AUTOMATED, initial)


def changing_menu(rect: Rect, labels: list[str], name: str, about: str) -> Box:
    """Live fixes the range of a parameter that it knows, so this one is hidden from it."""
    return _control("live.menu", rect, name, about) | _choice(name, labels, HIDDEN, None)


def dial(left: int, top: int, label: str, initial: int, name: str, about: str) -> Box:
    values = _parameter(
        name, INTEGER, AUTOMATED, initial, shortname=label, mmin=0, mmax=100, unitstyle=PERCENT
    )
    return _control("live.dial", (left, top, 44, 48), name, about) | values


def slider(rect: Rect, initial: float, most: float, unit: int, name: str, about: str) -> Box:
    kind = FLOAT if unit == DECIMAL else INTEGER
    values = _parameter(name, kind, AUTOMATED, initial, mmin=0, mmax=most, unitstyle=unit)
    return _control("live.numbox", rect, name, about) | {"appearance": _SLIDER} | values


def stored_number(rect: Rect, initial: int, values: range, unit: int, name: str, about: str) -> Box:
    """A float, since Live's integer parameters span 256 values at most."""
    limits = {"mmin": values[0], "mmax": values[-1], "unitstyle": unit}
    parameter = _parameter(name, FLOAT, STORED, initial, **limits)
    return _control("live.numbox", rect, name, about) | parameter


def light(left: int, top: int, name: str, about: str) -> Box:
    values = _choice(name, ["Off", "On"], HIDDEN, None)
    look = {"ignoreclick": 1, "rounded": 10.0}
    return _control("live.toggle", (left, top, 10, 10), name, about) | look | values


def stored_text(varname: str, name: str, initial: str) -> Box:
    saved = {"saved_object_attributes": {"parameter_enable": 1, "parameter_mappable": 0}}
    return max_object(f"pattr {varname}") | saved | _parameter(name, BLOB, STORED, initial)


def words(rect: Rect, text: str, about: str = "", lines: int = 1) -> Box:
    box = _visible("live.comment", rect) | {"text": text, "textjustification": 0}
    if lines > 1:
        box |= {"linecount": lines, "presentation_linecount": lines}
    return box | {"annotation": about} if about else box


def rule(rect: Rect) -> Box:
    return _visible("live.line", rect)


def initial_value(control: Box) -> object:
    return control["saved_attribute_attributes"]["valueof"]["parameter_initial"][0]
