"""Draws docs/device.svg from the built file: `python tests/device/drawing.py`.

Places and sizes are the file's, and the words are those that its script shows once an engine has
answered. Shapes, colours and the font only resemble Live's.
"""

import math
import textwrap
from html import escape
from pathlib import Path

from scripted_engine import ScriptedEngine
from simulated_live import Live, read_patcher

from stylebridge.bridge.osc.protocol import DEFAULT_PORT
from stylebridge.max4live import DEVICE
from stylebridge.max4live.boxes import MILLISECONDS, PERCENT

PICTURE = Path(__file__).parents[2] / "docs" / "device.svg"
FACE, CONTROL, INK, EDGE, LIT, ARC = "#b4b4b4", "#d9d9d9", "#111", "#505050", "#ffb532", "#2ab5d6"
LETTER_WIDTH = 4.7  # on average, at 10 points
TITLE_BAR, CAPTION, GAP = 18, 18, 8


def lines_of(text, width):
    letters = int((width - 6) / LETTER_WIDTH)
    return [line for part in text.splitlines() for line in textwrap.wrap(part, letters)]


def _text(x, y, words, size=10, anchor="start", colour=INK):
    style = f'font-size="{size:g}" text-anchor="{anchor}" fill="{colour}"'
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(str(words))}</text>'


def _rect(x, y, width, height, fill, radius=0, edge=EDGE):
    place = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="{radius:g}"'
    return f'<rect {place} fill="{fill}" stroke="{edge}" stroke-width="0.6"/>'


def _stroke(path, colour, width):
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _dial(x, y, width, name, percent):
    centre, middle = x + width / 2, y + 25

    def at(share):
        angle = math.radians(135 + 270 * share)
        return f"{centre + 11 * math.cos(angle):.1f} {middle + 11 * math.sin(angle):.1f}"

    share = percent / 100
    yield _text(centre, y + 9, name, anchor="middle")
    yield _stroke(f"M{at(0)} A11 11 0 {int(share > 2 / 3)} 1 {at(share)}", ARC, 2)
    yield _stroke(f"M{centre:g} {middle:g} L{at(share)}", INK, 1.5)
    yield _text(centre, y + 46, f"{percent} %", anchor="middle")


def _slider(x, y, width, height, box, value):
    parameter = box["saved_attribute_attributes"]["valueof"]
    label = f"{value} %" if parameter["parameter_unitstyle"] == PERCENT else f"{value:.2f}"
    yield _rect(x, y, width, height, CONTROL)
    yield _rect(x, y, width * value / parameter["parameter_mmax"], height, ARC, edge="none")
    yield _text(x + width / 2, y + 11, label, anchor="middle")


def _shapes(box, state):
    x, y, width, height = box["presentation_rect"]
    kind, size = box["maxclass"], box.get("fontsize", 10)
    if kind == "live.comment":
        for row, line in enumerate(lines_of(state["text"], width)):
            yield _text(x + 3, y + 12.5 + 12 * row, line)
    elif kind == "live.line":
        yield _stroke(
            f"M{x:g} {y:g} {f'h{width:g}' if width > height else f'v{height:g}'}", EDGE, 0.6
        )
    elif kind == "live.dial":
        name = box["saved_attribute_attributes"]["valueof"]["parameter_shortname"]
        yield from _dial(x, y, width, name, state["value"])
    elif kind == "live.toggle":
        yield _rect(x, y, width, height, LIT if state["value"] else EDGE, box["rounded"] / 2)
    elif kind == "live.tab":
        each = width / len(state["items"])
        for index, label in enumerate(state["items"]):
            yield _rect(
                x + each * index, y, each, height, LIT if index == state["value"] else CONTROL
            )
            yield _text(x + each * (index + 0.5), y + 11.5, label, anchor="middle")
    elif kind == "live.menu":
        yield _rect(x, y, width, height, CONTROL)
        yield _text(x + 4, y + 11, state["items"][state["value"]])
        yield f'<path d="M{x + width - 11:g} {y + 5:g} h7 l-3.5 5z" fill="{INK}"/>'
    elif "appearance" in box:
        yield from _slider(x, y, width, height, box, state["value"])
    else:
        yield _rect(x, y, width, height, CONTROL, min(height / 2, 7) * (box.get("mode") == 0))
        unit = box["saved_attribute_attributes"]["valueof"]["parameter_unitstyle"]
        label = state.get("text", f"{state['value']}{' ms' * (unit == MILLISECONDS)}")
        yield _text(x + width / 2, y + height / 2 + 0.35 * size, label, size, "middle")


def _panel(patcher, shown):
    _, _, width, height = patcher["openrect"]
    yield _rect(0, -TITLE_BAR, width, TITLE_BAR, "#cfcfcf")
    yield _text(8, -5, DEVICE.stem)
    yield _rect(0, 0, width, height, FACE)
    for entry in patcher["boxes"]:
        if (box := entry["box"]).get("presentation") and not shown[box["varname"]]["hidden"]:
            yield from _shapes(box, shown[box["varname"]])


def draw(tabs):
    """The panel once for each tab, in two columns."""
    patcher = read_patcher()
    across, down = patcher["openrect"][2] + GAP, patcher["openrect"][3] + TITLE_BAR + GAP
    width, height = 2 * across - GAP, down * math.ceil(len(tabs) / 2) + CAPTION
    caption = "A drawing made from Stylebridge.amxd, not a screenshot of Live."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" font-family="Helvetica, Arial, sans-serif">',
        _rect(0, 0, width, height, "#fff", edge="none"),
        _text(width / 2, height - 9, caption, 9, "middle", EDGE),
    ]
    for index, shown in enumerate(tabs):
        corner = f"{across * (index % 2):g} {TITLE_BAR + down * (index // 2):g}"
        parts += [f'<g transform="translate({corner})">', *_panel(patcher, shown), "</g>"]
    return "\n".join([*parts, "</svg>\n"])


def draw_ready_panel():
    live, tabs = Live(), []
    try:
        with ScriptedEngine() as engine:
            device = live.add_device(live.addTrack("Piano"), engine.port)
            for tab in device.shown()["tab"]["items"]:
                device.operate("Tab", tab)
                tabs.append(device.shown())
                tabs[-1]["port"]["value"] = DEFAULT_PORT
    finally:
        live.close()
    return draw(tabs)


if __name__ == "__main__":
    PICTURE.write_text(draw_ready_panel())
