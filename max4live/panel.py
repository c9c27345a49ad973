"""What the user sees. Parameter names, ranges and menu orders are public: Sets depend on them."""

from stylebridge.bridge.osc import protocol
from stylebridge.max4live import boxes
from stylebridge.max4live.boxes import Box, Rect

WIDTH, HEIGHT = 456, 169
_LEFT, _TOP, _ROW = 148, 27, 19  # of the tabs' pages

# Shown until the engine has listed its styles. The first of each is the default.
FIRST_STYLES = {
    "transfer": ["bach", "folk", "pop", "ragtime", "hymn", "quartet", "romantic", "jazz", "bossa"],
    "dynamics": ["jazz", "classical", "pop"],
    "live": ["jazz", "classical", "pop"],
    "drums": ["drums", "drums-funk", "drums-jazz", "drums-rock"],
}
ROLES = ("auto", "melody", "chords", "bass")
HARMONIES = ("off", "bach", "hymn", "quartet")
SWINGS = (None, *range(0, 101, 10))  # per cent; None is the style's own
TONICS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
KEYS = [f"{tonic} {mode}" for mode in ("major", "minor") for tonic in TONICS]
MENUS = {"transfer": "Transfer", "dynamics": "Touch", "live": "Live"}
DELAY_MS = 10

# Each has a button to click and a button to map. The name is the mappable one's.
ACTIONS = {
    "transfer": "Transfer",
    "another_take": "Another Take",
    "perform": "Perform",
    "dynamics": "Touch",
    "generate": "Generate",
    "vary": "Vary",
    "morph": "Morph",
    "reimagine": "Reimagine",
    "classify": "Classify",
}
MAPPABLE = ACTIONS | {f"{job}_next": f"Next {title} Style" for job, title in MENUS.items()}
PUSH_BANKS = {
    "Arrange": (
        *("Transfer", "Another Take", "Next Transfer Style", "Density"),
        *("Transfer Amount", "Clip Holds", "Separate Tracks"),
    ),
    "Locks": ("Another Take", "Lock Alto", "Lock Tenor", "Lock Bass"),
    "Perform": ("Perform", "Touch", "Next Touch Style", "Touch Amount", "Swing"),
    "Invent": (
        *("Generate", "Generate Key", "Vary", "Vary Amount"),
        *("Morph", "Morph Steps", "Reimagine", "Temperature"),
    ),
    "Live": ("Track Touch", "Next Live Style", "Live Amount", "Live Bypass", "Harmony"),
}


def _cell(left: int, row: int, width: int, height: int = 15) -> Rect:
    return _LEFT + left, _TOP + _ROW * row, width, height


def _label(left: int, row: int, width: int, text: str, lines: int = 1) -> Box:
    """A comment has a margin of its own."""
    rect = _LEFT + left - 3, _TOP + _ROW * row - 1, width, 6 + 12 * lines
    return boxes.words(rect, text, lines=lines)


def _action(action: str, rect: Rect, about: str, fontsize: float = 10.0) -> dict[str, Box]:
    name = ACTIONS[action]
    return {action: boxes.button(rect, name.capitalize(), name, about, fontsize)}


def _style_menu(job: str, rect: Rect, about: str) -> dict[str, Box]:
    labels = [style.capitalize() for style in FIRST_STYLES[job]]
    about += " The list comes from the engine, and the Set saves your choice by name."
    return {f"{job}_menu": boxes.changing_menu(rect, labels, f"{MENUS[job]} Style Menu", about)}


def _front() -> dict[str, Box]:
    engine = "Whether the engine is running. Start it in a terminal with: stylebridge serve"
    return {
        "transfer": boxes.button(
            (8, 6, 124, 52),
            "to Bach",
            "Transfer",
            "Rearranges the selected clip in the chosen style and keeps its tune. The result is a "
            "new clip beneath it. Your clip is never changed.",
            fontsize=18.0,
        ),
        **_style_menu("transfer", (8, 62, 124, 15), "The style to arrange or generate in."),
        **_action(
            "another_take",
            (8, 81, 124, 22),
            "Repeats the last Transfer, Reimagine, Generate, Vary or Morph differently, with the "
            "settings now shown. Select notes in an arrangement, and only their bars are redone.",
        ),
        "tab": boxes.tabs((_LEFT, 6, 300, 16), list(_PAGES), "Tab", "Shows more controls."),
        "rule_pages": boxes.rule((139, 6, 5, 97)),
        "rule_status": boxes.rule((8, 114, 440, 3)),
        "engine_light": boxes.light(8, 118, "Engine Light", engine),
        "engine": boxes.words((20, 114, 428, 18), "Starting...", engine),
        "status": boxes.words(
            (5, 127, 446, 42), "", "What the last press did, or what to do next.", lines=3
        ),
    }


def _arrange() -> dict[str, Box]:
    locks = {
        f"lock_{voice.lower()}": boxes.switch(
            _cell(96 + 69 * column, 3, 66),
            voice,
            f"Lock {voice}",
            f"Another take keeps the {place} voice of an arrangement, and redoes the others.",
        )
        for column, (voice, place) in enumerate(
            {"Alto": "second", "Tenor": "third", "Bass": "lowest"}.items()
        )
    }
    return {
        "density": boxes.dial(
            _LEFT, _TOP, "Density", 50, "Density", "How busy the accompaniment is."
        ),
        "transfer_amount": boxes.dial(
            _LEFT + 52,
            _TOP,
            "Amount",
            100,
            "Transfer Amount",
            "How much of the accompaniment Transfer rewrites; the melody stays as it is. For "
            "Reimagine, how much of the whole clip.",
        ),
        "role_title": _label(165, 0, 66, "Clip holds"),
        "role": boxes.menu(
            _cell(234, 0, 66),
            [role.capitalize() for role in ROLES],
            "Clip Holds",
            "What the clip is, for when the engine guesses wrong: a melody with or without "
            "accompaniment, chords alone, or a bass line.",
        ),
        "separate_tracks": boxes.switch(
            _cell(165, 1, 135),
            "One track for each voice",
            "Separate Tracks",
            "Puts each voice of a result on a track of its own, beside the source's. The tracks "
            "are made once; give each an instrument.",
        ),
        "lock_title": _label(0, 3, 100, "Another take keeps"),
        **locks,
    }


def _perform() -> dict[str, Box]:
    return {
        **_action(
            "perform",
            _cell(0, 0, 90, 34),
            "Makes a copy of the selected clip as a player would play it: velocities, timing, "
            "swing and note lengths.",
            fontsize=13.0,
        ),
        **_action(
            "dynamics",
            _cell(0, 2, 90),
            "Makes a copy of the selected clip with a player's velocities. Nothing else changes.",
        ),
        "dynamics_title": _label(104, 0, 40, "Player"),
        **_style_menu(
            "dynamics",
            _cell(144, 0, 100),
            "Who plays the clip: a drummer on a Drum Rack track, a pianist elsewhere.",
        ),
        "swing_title": _label(104, 1, 40, "Swing"),
        "swing": boxes.menu(
            _cell(144, 1, 100),
            ["Player's own" if swing is None else f"{swing} %" for swing in SWINGS],
            "Swing",
            "How far Perform swings straight eighths. 0 % leaves them straight.",
        ),
        "dynamics_amount": boxes.dial(
            _LEFT + 256, _TOP, "Amount", 100, "Touch Amount", "How far the clip is changed."
        ),
        "perform_hint": _label(
            0, 3, 303, "Perform changes timing and velocity. Touch, velocity alone."
        ),
    }


def _invent() -> dict[str, Box]:
    return {
        **_action(
            "generate",
            _cell(0, 0, 70),
            "Writes four new bars in the chosen style and the Set's metre, in an empty slot of "
            "the selected track. It needs no clip.",
        ),
        "key": boxes.menu(
            _cell(74, 0, 70),
            ["Set's key", *KEYS],
            "Generate Key",
            "The key of a new phrase. Set's key is the Set's scale when that is on, else C major.",
        ),
        **_action(
            "vary",
            _cell(0, 1, 70),
            "Makes a new clip with part of the selected clip's tune rewritten, over the same "
            "accompaniment.",
        ),
        "vary_amount": boxes.slider(
            _cell(74, 1, 70),
            40,
            100,
            boxes.PERCENT,
            "Vary Amount",
            "How much of the tune Vary rewrites.",
        ),
        **_action(
            "morph",
            _cell(0, 2, 70),
            "Makes the steps between two clips, as new clips in a row. Select the first and press, "
            "then select the second and press again. A second press on the first clip cancels.",
        ),
        "morph_steps": boxes.menu(
            _cell(74, 2, 70),
            ["1 step", *(f"{count} steps" for count in range(2, 9))],
            "Morph Steps",
            "How many clips Morph makes between the two.",
            initial=2,
        ),
        **_action(
            "reimagine",
            _cell(0, 3, 70),
            "A free Transfer: makes a new clip in the chosen style, and changes the tune too.",
        ),
        "temperature_title": _label(165, 0, 72, "Temperature"),
        "temperature": boxes.slider(
            _cell(234, 0, 66),
            1.0,
            2.0,
            boxes.DECIMAL,
            "Temperature",
            "How bold a new tune is. Low is plain and safe; high takes chances.",
        ),
        **_action(
            "classify",
            _cell(234, 3, 66),
            "Says on the status line which style the selected clip is most like.",
        ),
    }


def _live() -> dict[str, Box]:
    notes = "The light is on while the engine styles the notes that you play."
    return {
        "track_touch": boxes.switch(
            _cell(0, 0, 88),
            "Touch this track",
            "Track Touch",
            "Gives the notes that pass through this device a player's velocities, with no "
            "routing. They are delayed by the Delay on the Setup tab.",
        ),
        **_style_menu("live", _cell(92, 0, 104), "Whose touch the notes that you play get."),
        "live_amount": boxes.slider(
            _cell(200, 0, 48),
            100,
            100,
            boxes.PERCENT,
            "Live Amount",
            "How far the velocities move from the ones that you play.",
        ),
        "live_bypass": boxes.switch(
            _cell(252, 0, 48),
            "Bypass",
            "Live Bypass",
            "Lets the notes that you play through the engine as they are.",
        ),
        "harmony_title": _label(40, 1, 52, "Harmony"),
        "harmony": boxes.menu(
            _cell(92, 1, 104),
            [style.capitalize() for style in HARMONIES],
            "Harmony",
            "Adds three voices under each note that you play into the engine's MIDI ports.",
        ),
        "live_light": boxes.light(_LEFT + 290, _TOP + _ROW + 3, "Notes Light", notes),
        "live": boxes.words((_LEFT - 3, 60, 306, 54), "Live play needs the engine.", notes, 4),
    }


def _map() -> dict[str, Box]:
    steps = {"transfer_next": "Next style", "dynamics_next": "Next player"}
    labels = steps | {"live_next": "Next live style", "transfer": "to (style)"}
    buttons = {
        f"map_{action}": boxes.mappable_button(
            _cell(76 * (index % 4), 1 + index // 4, 72),
            labels.get(action, name.capitalize()),
            name,
            f"Map a key or a controller to this, and each press does: {name}.",
        )
        for index, (action, name) in enumerate(MAPPABLE.items())
    }
    return {
        "map_hint": _label(0, 0, 228, "Map keys and controllers to these buttons."),
        "momentary": boxes.switch(
            _cell(228, 0, 72),
            "Momentary",
            "Momentary Mapping",
            "Turn this on if a controller's button acts twice, once as you let it go.",
            boxes.STORED,
        ),
        **buttons,
    }


def _setup() -> dict[str, Box]:
    return {
        "port_title": _label(0, 0, 40, "Port"),
        "port": boxes.stored_number(
            _cell(40, 0, 44),
            protocol.DEFAULT_PORT,
            range(1024, 65536),
            boxes.WHOLE_NUMBER,
            "Engine Port",
            "The engine's UDP port. Change it only if you start the engine with --port.",
        ),
        "port_hint": _label(92, 0, 211, "As given to: stylebridge serve --port"),
        "delay_title": _label(0, 1, 40, "Delay"),
        "delay": boxes.stored_number(
            _cell(40, 1, 44),
            DELAY_MS,
            range(2, 51),
            boxes.MILLISECONDS,
            "Track Touch Delay",
            "How long Touch this track waits for the engine. Live compensates for it.",
        ),
        "delay_hint": _label(
            92, 1, 211, "For Touch this track. Keep it a little longer than Live's audio buffer.", 2
        ),
    }


_PAGES = {
    "Arrange": _arrange,
    "Perform": _perform,
    "Invent": _invent,
    "Live": _live,
    "Map": _map,
    "Setup": _setup,
}


def pages() -> dict[str, list[str]]:
    """The scripting names of each tab's boxes."""
    return {title: list(page()) for title, page in _PAGES.items()}


def panel() -> dict[str, Box]:
    """The visible boxes, by scripting name. The first tab is open."""
    first, *others = (page() for page in _PAGES.values())
    closed = {name: box | {"hidden": 1} for page in others for name, box in page.items()}
    return _front() | first | closed
