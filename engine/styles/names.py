"""What a learned style may be called. Its name is a file name, an OSC string and a Max symbol."""

import re

from stylebridge.engine.errors import StylebridgeError

LONGEST = 23
PLAIN = re.compile(rf"[a-z0-9][a-z0-9_-]{{0,{LONGEST - 1}}}")
# Never add to these: a user may have a style of that name, and it has to keep working.
_OURS = re.compile(r"bach|folk|pop|ragtime|jazz|classical|drums(-.*)?")
_NUMBER = re.compile(r"\d+(e-?\d+)?|0x[0-9a-f]+")  # Max would not keep it as text
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")


def objection(name: str) -> str | None:
    """Why a style cannot have this name, if it cannot."""
    if _OURS.fullmatch(name):
        return "that name belongs to a built-in style"
    if not PLAIN.fullmatch(name):
        return f"a name is up to {LONGEST} of a-z, 0-9, - and _, and starts with a letter or digit"
    if _NUMBER.fullmatch(name):
        return "Live would take that name for a number"
    if _WINDOWS_DEVICE.fullmatch(name):
        return "Windows allows no file of that name"
    return None


def style_name(text: str) -> str:
    """The name in lower case, since blends and most disks ignore case."""
    if reason := objection(text.lower()):
        raise StylebridgeError(
            "bad_value", f"A style cannot be called {text[:40]!r}: {reason}. Choose another name."
        )
    return text.lower()
