"""Clips and takes as the protocol's options and rows, and back."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from stylebridge.bridge.osc.protocol import MAX_METRES, REPLIES, REQUESTS
from stylebridge.bridge.osc.shapes import as_sent
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, Clip, Metre, Notes, ends, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.options import Options

# A row's values, as the note container names them.
_COLUMNS = ("pitch", "onset", "length", "velocity", "voice")
_SPANS = ("length", "pickup", "target_length", "target_pickup")
NOTE_WIDTH = len(REPLIES["arrangement"].row)
METRE_WIDTH = len(REQUESTS["metres"].row)


def note_rows(notes: Notes) -> list[int]:
    return np.column_stack([notes[column] for column in _COLUMNS]).ravel().tolist()


def note_rows_in_beats(notes: Notes) -> list[float]:
    return [
        value
        for pitch, onset, length, velocity, voice in notes[list(_COLUMNS)].tolist()
        for value in (pitch, onset / BEAT, length / BEAT, velocity, voice)
    ]


def read_notes(rows: ArrayLike) -> Notes:
    pitch, onset, length, velocity, voice = np.reshape(rows, (-1, NOTE_WIDTH)).T
    return make_notes(onset, length, pitch, velocity, voice)


def in_ticks(request: dict[str, Any]) -> tuple[dict[str, Any], Notes, Notes]:
    """The options, notes and target's notes of a short request, which come in beats."""
    width = max(len(REQUESTS[request["job"]].row), 4)
    pitch, onset, length, velocity, *side = np.reshape(request["rows"], (-1, width)).T
    notes = make_notes(np.rint(onset * BEAT), np.rint(length * BEAT), pitch, velocity)
    in_target = np.any(side, 0) & np.ones(len(notes), bool)
    spans = {name: round(request[name] * BEAT) for name in _SPANS if request.get(name) is not None}
    return request | spans, notes[~in_target], notes[in_target]


def write_options(clip: Clip, take: Options) -> dict[str, Any]:
    options = {
        "style": take.style,
        "amount": as_sent(take.amount),
        "seed": int(take.seed),
        "role": take.role,
        "model": take.model,
        "temperature": as_sent(take.temperature),
        "tempo": as_sent(clip.tempo),
        "key": None if clip.key is None else str(clip.key),
        "loop": int(clip.loop),
        "drums": int(clip.drums),
    } | _frame(clip)
    if take.target:
        options |= {f"target_{name}": value for name, value in _frame(take.target).items()}
    return options


def _frame(clip: Clip) -> dict[str, Any]:
    metre = f"{clip.metres[0].numerator}/{clip.metres[0].denominator}"
    return {"metre": metre, "length": int(clip.length), "pickup": int(clip.pickup)}


def read_take(options: dict[str, Any], target: Notes) -> Options:
    goal = None
    if len(target):
        frame = {name: options.get(f"target_{name}") for name in ("metre", "length", "pickup")}
        frame |= {"metre": frame["metre"] or options["metre"], "pickup": frame["pickup"] or 0}
        goal = read_clip(options | frame, target)
    amount, temperature = as_sent(options["amount"]), as_sent(options["temperature"])
    style, seed, role, model = (
        options.get(name, "") for name in ("style", "seed", "role", "model")
    )
    return Options(style, amount, seed, role, model, temperature, goal)


def read_clip(options: dict[str, Any], notes: Notes, metre_rows: ArrayLike = ()) -> Clip:
    if np.size(metre_rows) > MAX_METRES * METRE_WIDTH:
        raise StylebridgeError(
            "too_large", f"This clip has over {MAX_METRES:,} changes of metre. Split it."
        )
    changes = map(Metre._make, np.reshape(metre_rows, (-1, METRE_WIDTH)).tolist())
    metres = {metre.onset: metre for metre in (Metre.parse(options["metre"]), *changes)}
    length = options["length"]
    return Clip(
        notes,
        length=int(ends(notes).max(initial=0)) if length is None else length,
        tempo=as_sent(options["tempo"]),
        metres=tuple(metres[onset] for onset in sorted(metres)),
        key=None if options["key"] in ("auto", "") else Key.parse(options["key"]),
        pickup=options["pickup"],
        loop=bool(options["loop"]),
        drums=bool(options["drums"]),
    )
