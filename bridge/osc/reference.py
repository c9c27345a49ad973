"""Writes the reference in docs/osc.md from the protocol."""

from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.shapes import Field, Message

MARKER = "<!-- The rest is written by `python -m stylebridge.bridge.reference`. -->\n"
_LIMITS = {
    "A datagram from the engine": (
        f"{protocol.MAX_DATAGRAM_BYTES:,} bytes and {protocol.MAX_ARGUMENTS} arguments"
    ),
    "A clip": f"{protocol.MAX_NOTES:,} notes and {protocol.MAX_BEATS:,} beats or bars",
    "Text in a chunk": f"{protocol.CHUNK_TEXT_BYTES:,} bytes",
    "Changes of metre": f"{protocol.MAX_METRES:,} in a clip",
    "Chunks": (
        f"{protocol.MAX_CHUNKS:,} in a request; {protocol.MAX_HELD_CHUNKS:,} held in all, of "
        "requests and results, beyond which only short clips are let in"
    ),
    "Open requests": f"{protocol.MAX_OPEN_PER_CLIENT} for a client; {protocol.MAX_OPEN} in all",
    "Messages from a client": f"{protocol.MESSAGES_PER_SECOND:,} a second",
    "Silence before a ticket expires": f"{protocol.EXPIRY_SECONDS} seconds",
}


def with_reference(page: str) -> str:
    """The page, with everything after its marker written afresh."""
    lines = ["", "## Options of jobs", ""]
    lines += _table([("", field) for field in protocol.CLIP_OPTIONS])
    lines += ["## Requests", "", "Every request starts with these two fields.", ""]
    lines += _table([("", protocol.ID), ("", protocol.PORT)])
    seen: dict[tuple[Field, ...], str] = {}
    for message in protocol.REQUESTS.values():
        lines += _section(message, 2, seen)
    lines += ["## Replies", "", "Every reply starts with the request's `id`.", ""]
    for message in protocol.REPLIES.values():
        lines += _section(message, 1, seen)
    lines += ["## Errors", "", "| Code | Cause |", "|---|---|"]
    lines += [f"| `{code}` | {cause} |" for code, cause in protocol.ERRORS.items()]
    lines += ["", "## Limits", "", "| What | At most |", "|---|---|"]
    lines += [f"| {what} | {limit} |" for what, limit in _LIMITS.items()]
    return page.partition(MARKER)[0] + MARKER + "\n".join(lines) + "\n"


def _section(message: Message, common: int, seen: dict[tuple[Field, ...], str]) -> list[str]:
    lines = [f"### `{message.address}`", "", message.about, ""]
    if message.reply:
        lines[2] += f" Reply: `{message.reply}`."
    options = message.options
    if set(protocol.JOB_OPTIONS) <= set(options):
        lines[2] += " It takes the [options of jobs](#options-of-jobs)."
        options = tuple(option for option in options if option not in protocol.CLIP_OPTIONS)
    if options in seen:
        lines[2] += f" It also takes those of `{seen[options]}`."
        options = ()
    elif options:
        seen[options] = message.address
    places = [("", field) for field in message.fields[common:]]
    places += [("option ", field) for field in options]
    places += [("row: ", field) for field in message.row]
    return lines + (_table(places) if places else [])


def _table(places: list[tuple[str, Field]]) -> list[str]:
    rows = [
        f"| {place}`{field.name}` | {field.kind} | {_values(field)} | {field.about} |"
        for place, field in places
    ]
    return ["| Argument | Type | Values | Meaning |", "|---|---|---|---|", *rows, ""]


def _values(field: Field) -> str:
    parts = [", ".join(f"`{choice}`" for choice in field.choices)]
    if field.kind in "if" and field.high < Field.high:
        parts.append(f"{field.low:,} to {field.high:,}")
    if field.default is not None:
        parts.append(f"default `{field.default}`")
    return "; ".join(filter(None, parts))
