"""Keys, their modes and their names."""

import re
from enum import IntEnum
from typing import NamedTuple

from stylebridge.engine.errors import StylebridgeError

PITCH_CLASS_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
ACCIDENTALS = {"": 0, "#": 1, "♯": 1, "b": -1, "♭": -1}
_FIFTHS = "FCGDAEB"
_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11)


class Mode(IntEnum):
    MAJOR = 0
    MINOR = 1  # raises its seventh at cadences, which AEOLIAN never does
    DORIAN = 2
    PHRYGIAN = 3
    LYDIAN = 4
    MIXOLYDIAN = 5
    AEOLIAN = 6
    LOCRIAN = 7


_ABOVE_SIGNATURE = (0, 9, 2, 4, 5, 7, 9, 11)  # by mode: its tonic within the major scale
_MODE_NAMES = {
    **{name: mode for mode in Mode for name in (mode.name.lower(), mode.name.lower()[:3])},
    **dict.fromkeys(("", "ionian", "ion", "majorpentatonic", "pentatonicmajor"), Mode.MAJOR),
    **dict.fromkeys(("m", "naturalminor", "harmonicminor", "melodicminor"), Mode.MINOR),
    **dict.fromkeys(("minorpentatonic", "pentatonicminor", "minorblues"), Mode.AEOLIAN),
    **dict.fromkeys(("mixo", "blues"), Mode.MIXOLYDIAN),
}
_NAME = re.compile(r"([A-Ga-g])((?i:[#♯♭]|b(?!lues)|[\s_-]*(?:sharp|flat))?)([A-Za-z\s_-]*)")


class Key(NamedTuple):
    tonic: int  # pitch class, C = 0
    mode: Mode = Mode.MAJOR

    @classmethod
    def parse(cls, name: str) -> "Key":
        """Read a name such as `Eb`, `F#m`, `B flat minor` or `D dorian`."""
        match = _NAME.fullmatch(name.strip())
        letter, accidental, words = match.groups() if match else ("", "", "?")
        words = re.sub(r"[\s_-]", "", words)
        mode = Mode.MAJOR if words == "M" else _MODE_NAMES.get(words.lower())
        if mode is None:
            raise StylebridgeError(
                "bad_value",
                f"{name[:40]!r} is not a key. Write it like C, Eb, F#m, 'A minor' or 'D dorian'. "
                f"The modes are {', '.join(mode.name.lower() for mode in Mode)}.",
            )
        shift = ACCIDENTALS.get(accidental.lower(), 1 if "sharp" in accidental.lower() else -1)
        return cls((PITCH_CLASS_NAMES.index(letter.upper()) + shift) % 12, mode)

    @classmethod
    def from_number(cls, number: int) -> "Key":
        return cls(int(number) % 12, Mode(number // 12))

    @property
    def number(self) -> int:
        """What stands for this key in an array."""
        return self.tonic + 12 * self.mode

    @property
    def minor(self) -> bool:
        """Whether its third is minor, as in Dorian and Phrygian too."""
        return self.mode not in (Mode.MAJOR, Mode.LYDIAN, Mode.MIXOLYDIAN)

    @property
    def modal(self) -> bool:
        """Whether a note outside its scale contradicts it. Major and minor allow such notes."""
        return self.mode not in (Mode.MAJOR, Mode.MINOR)

    @property
    def relative_major(self) -> "Key":
        """The major key with the same signature."""
        return Key((self.tonic - _ABOVE_SIGNATURE[self.mode]) % 12)

    @property
    def scale(self) -> tuple[int, ...]:
        """The seven pitch classes of its signature, from the tonic up."""
        pitches = [(self.relative_major.tonic + step) % 12 for step in _MAJOR_SCALE]
        return tuple(sorted(pitches, key=lambda pitch: (pitch - self.tonic) % 12))

    @property
    def sharps(self) -> int:
        """Its signature; flats are negative. Six is F# major but Eb minor, as is usual."""
        fewest = -6 if self.mode in (Mode.MINOR, Mode.AEOLIAN, Mode.DORIAN, Mode.LYDIAN) else -5
        return (7 * self.relative_major.tonic - fewest) % 12 + fewest

    def fifths(self, pitch_class: int, sharpest: int = 6) -> int:
        """A pitch class's place on the line of fifths (C = 0), when spelt for this key.

        It lies at most `sharpest` fifths above the relative major: 6 gives C major an F# and a Db.
        """
        lowest = self.sharps + sharpest - 11
        return (7 * pitch_class - lowest) % 12 + lowest

    def __str__(self) -> str:
        return f"{note_name(self.fifths(self.tonic))} {Mode(self.mode).name.lower()}"


def note_name(fifths: int) -> str:
    """The note this many fifths above C. Double sharps and flats, Cb and the like are respelt."""
    if not -6 <= fifths <= 10:
        fifths += 12 if fifths < 0 else -12
    return _FIFTHS[(fifths + 1) % 7] + ("b", "", "#")[(fifths + 8) // 7]
