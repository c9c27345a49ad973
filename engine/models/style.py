"""What a style can do, as data. `styles/builtin.py` has the table of those that ship."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Texture = Literal["voices", "keyboard", "comping"]


class Part(NamedTuple):
    """One track of an arrangement."""

    name: str
    program: int  # General MIDI, counted from 0


@dataclass(frozen=True)
class Style:
    name: str
    texture: Texture | None = None  # what writes its accompaniment; None if it is only a touch
    harmony: str = ""  # the manner in which chords are planned for a bare tune
    parts: tuple[Part, ...] = ()  # the tune first, then highest first
    ranges: str = ""  # of its voices: "choir" or "strings"
    touch: str = "classical"  # the touch that plays its arrangements
    swing: bool = False  # its straight eighths swing unless the user says otherwise
    drums: bool = False  # it plays a drum kit, not pitched notes
