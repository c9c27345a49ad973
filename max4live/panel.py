"""What the user sees. Parameter names are public: saved Sets and mappings depend on them."""

from typing import cast

from stylebridge.bridge.osc import protocol
from stylebridge.max4live import boxes
from stylebridge.max4live.boxes import Box

WIDTH, HEIGHT = 654, 169

# Shown until the engine has listed its styles. The first of each is the default.
FIRST_STYLES = {
    "transfer": ["bach", "folk", "pop", "ragtime"],
    "dynamics": ["jazz", "classical", "pop"],
    "live": ["jazz", "classical", "pop"],
    "drums": ["drums", "drums-funk", "drums-jazz", "drums-rock"],
}
_OPTIONS = {field.name: field for field in protocol.REQUESTS["open"].options}
ROLES = _OPTIONS["role"].choices
TONICS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
KEYS = [f"{tonic} {mode}" for mode in ("major", "minor") for tonic in TONICS]
TITLES = {"transfer": "Transfer", "dynamics": "Touch", "live": "Live"}


def _style_menu(job: str, left: int, top: int, width: int, about: str) -> dict[str, Box]:
    """A menu whose list can change cannot be mapped, so a button that can steps through it."""
    labels = [style.capitalize() for style in FIRST_STYLES[job]]
    return {
        f"{job}_menu": boxes.changing_menu(
            (left, top, width - 17, 15),
            labels,
            f"{TITLES[job]} Style Menu",
            f"{about} The list comes from the engine, and the Set saves your choice by name.",
        ),
        f"{job}_next": boxes.button(
            (left + width - 15, top, 15, 15),
            ">",
            f"Next {TITLES[job]} Style",
            "Steps to the next style. Map this to change style from a key or a controller.",
        ),
    }


def _transfer() -> dict[str, Box]:
    return {
        "transfer_title": boxes.words((5, 1, 120, 18), "Transfer"),
        "transfer": boxes.button(
            (8, 20, 124, 45),
            "to Bach",
            "Transfer",
            "Rearranges the selected clip in the chosen style and keeps its tune. The result is a "
            "new clip in the next empty slot of the track. Your clip is never changed.",
            fontsize=18.0,
        ),
        **_style_menu("transfer", 8, 69, 124, "The style of Transfer, Reimagine and Generate."),
        "another_take": boxes.button(
            (8, 88, 124, 15),
            "Another take",
            "Another Take",
            "Repeats the last Transfer, Reimagine, Generate, Vary or Morph differently, from the "
            "same source and with the settings now shown.",
        ),
        "transfer_amount": boxes.amount_dial(
            145,
            18,
            "Transfer Amount",
            "How much of the accompaniment Transfer rewrites; the melody stays as it is. For "
            "Reimagine, how much of the whole clip.",
        ),
        "role_title": boxes.words((136, 70, 64, 18), "Clip holds"),
        "role": boxes.menu(
            (138, 88, 58, 15),
            [role.capitalize() for role in ROLES],
            "Clip Holds",
            "What the clip is, for when the engine guesses wrong. A melody, with or without "
            "accompaniment, stays on top. Chords and a bass line get a new top line.",
        ),
    }


def _invent() -> dict[str, Box]:
    def cell(row: int, column: int) -> boxes.Rect:
        return 210 + 62 * column, 20 + 17 * row, 60 + 6 * column, 15

    def button(row: int, column: int, name: str, about: str) -> Box:
        return boxes.button(cell(row, column), name, name, about)

    return {
        "invent_title": boxes.words((207, 1, 110, 18), "Invent"),
        "generate": button(
            0,
            0,
            "Generate",
            "Writes four new bars in the Transfer style and the Set's metre, in an empty slot of "
            "the selected track. It needs no clip.",
        ),
        "key": boxes.menu(
            cell(0, 1),
            ["Set's key", *KEYS],
            "Generate Key",
            "The key of a new phrase. Set's key is the Set's scale when that is on, else C major.",
        ),
        "vary": button(
            1,
            0,
            "Vary",
            "Makes a new clip with part of the selected clip's tune rewritten, over the same "
            "accompaniment.",
        ),
        "vary_amount": boxes.slider(
            cell(1, 1), 40, 100, boxes.PERCENT, "Vary Amount", "How much of the tune Vary rewrites."
        ),
        "morph": button(
            2,
            0,
            "Morph",
            "Makes the steps between two clips, as new clips in a row. Select the first and press, "
            "then select the second and press again. A second press on the first clip cancels.",
        ),
        "morph_steps": boxes.menu(
            cell(2, 1),
            ["1 step", *(f"{count} steps" for count in range(2, 9))],
            "Morph Steps",
            "How many clips Morph makes between the two.",
            initial=2,
        ),
        "reimagine": button(
            3,
            0,
            "Reimagine",
            "A free Transfer: makes a new clip in the chosen style, and changes the tune too.",
        ),
        "classify": button(
            3, 1, "Classify", "Says on the status line which style the selected clip is most like."
        ),
        "temperature_title": boxes.words((207, 87, 74, 18), "Temperature"),
        "temperature": boxes.slider(
            (282, 88, 56, 15),
            cast(float, _OPTIONS["temperature"].default),
            _OPTIONS["temperature"].high,
            boxes.DECIMAL,
            "Temperature",
            "How bold a new tune is. Low is plain and safe; high takes chances.",
        ),
    }


def _touch() -> dict[str, Box]:
    return {
        "dynamics_title": boxes.words((349, 1, 110, 18), "Dynamics"),
        "dynamics": boxes.button(
            (352, 20, 62, 45),
            "Touch",
            "Touch",
            "Copies the selected clip to the next empty slot and gives the copy a player's "
            "velocities. Nothing else changes.",
            fontsize=13.0,
        ),
        **_style_menu(
            "dynamics",
            352,
            69,
            110,
            "Whose touch the clip gets: a drummer's on a Drum Rack track, a pianist's elsewhere.",
        ),
        "dynamics_amount": boxes.amount_dial(
            418, 18, "Touch Amount", "How far the velocities move from the clip's own."
        ),
    }


def _live_play() -> dict[str, Box]:
    notes = "The light is on while notes reach the engine's MIDI input."
    return {
        "live_title": boxes.words((473, 1, 110, 18), "Live play"),
        **_style_menu("live", 476, 20, 122, "Whose touch the notes that you play get."),
        "live_bypass": boxes.switch(
            (476, 39, 122, 26),
            "Bypass",
            "Live Bypass",
            "Lets the notes that you play through the engine with their own velocities.",
        ),
        "live_amount": boxes.amount_dial(
            602, 18, "Live Amount", "How far the velocities move from the ones that you play."
        ),
        "live_light": boxes.light(476, 72, "Notes Light", notes),
        "live": boxes.words((487, 68, 164, 90), "Live play needs the engine.", notes, lines=7),
    }


def _status() -> dict[str, Box]:
    engine = "Whether the engine is running. Start it in a terminal with: stylebridge serve"
    return {
        "engine_light": boxes.light(8, 113, "Engine Light", engine),
        "engine": boxes.words((20, 109, 370, 18), "Starting...", engine),
        "port_title": boxes.words((390, 109, 32, 18), "Port"),
        "port": boxes.port_number(
            (422, 111, 40, 15),
            protocol.DEFAULT_PORT,
            "Engine Port",
            "The engine's UDP port. Change it only if you start the engine with --port.",
        ),
        # The script replaces this as it starts, so it stays only where the script is missing.
        "status": boxes.words(
            (5, 125, 459, 42),
            "If this stays, the device's script is missing. Run stylebridge install-device, then "
            "add the device from the User Library.",
            "What the last press did, or what to do next.",
            lines=3,
        ),
    }


def panel() -> dict[str, Box]:
    """The visible boxes, by scripting name."""
    rules = {
        "rule_invent": boxes.rule((202, 6, 5, 97)),
        "rule_touch": boxes.rule((344, 6, 5, 97)),
        "rule_live": boxes.rule((468, 6, 5, 157)),
        "rule_status": boxes.rule((8, 106, 454, 3)),
    }
    return _transfer() | _invent() | _touch() | _live_play() | _status() | rules
