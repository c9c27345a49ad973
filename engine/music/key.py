"""Major and minor keys and their names."""

import re
from typing import NamedTuple

from stylebridge.engine.errors import StylebridgeError

PITCH_CLASS_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}
_NAME = re.compile(r"([A-Ga-g])([#♯b♭]?)[\s_-]*(M|m|(?i:maj|major|min|minor))?")


class Key(NamedTuple):
    tonic: int  # pitch class, C = 0
    minor: bool = False

    @classmethod
    def parse(cls, name: str) -> "Key":
        """Read a name such as `Eb`, `F#m` or `a minor`."""
        match = _NAME.fullmatch(name.strip())
        if not match:
            raise StylebridgeError(
                "bad_value", f"{name[:40]!r} is not a key. Write it like C, Eb, F#m or 'A minor'."
            )
        letter, accidental, mode = match.groups("")
        tonic = PITCH_CLASS_NAMES.index(letter.upper()) + _ACCIDENTALS[accidental]
        return cls(tonic % 12, mode == "m" or mode.lower().startswith("min"))

    def __str__(self) -> str:
        return f"{PITCH_CLASS_NAMES[self.tonic]} {'minor' if self.minor else 'major'}"
