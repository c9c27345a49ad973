"""The bytes of MIDI 1.0 that live play reads. Parsing into objects would lose the malformed."""

from collections.abc import Callable, Sequence

Bytes = Sequence[int]
Send = Callable[[Bytes], None]

NOTE_OFF, NOTE_ON, CONTROL = 0x80, 0x90, 0xB0
SYSEX, SONG_POSITION, END_SYSEX = 0xF0, 0xF2, 0xF7
CLOCK, START, CONTINUE, STOP = 0xF8, 0xFA, 0xFB, 0xFC
TRANSPORT = (START, CONTINUE, STOP, SONG_POSITION)

MODULATION, BREATH, DATA_ENTRY, EXPRESSION = 1, 2, 6, 11
SUSTAIN, SOSTENUTO, SOFT_PEDAL, HOLD_2 = 64, 66, 67, 69
NRPN_LOW, NRPN_HIGH, RPN_LOW, RPN_HIGH = 98, 99, 100, 101
ALL_SOUND_OFF, ALL_NOTES_OFF = 120, 123
SILENCERS = (ALL_SOUND_OFF, ALL_NOTES_OFF)
PEDALS = (SUSTAIN, SOSTENUTO, SOFT_PEDAL, HOLD_2)
SWITCHED_ON = 64  # and above
CHANNELS = range(16)
DRUM_CHANNEL = 9


def kind_of(message: Bytes) -> int:
    """NOTE_ON for a note that sounds, NOTE_OFF for either kind of release, CONTROL, or 0."""
    if len(message) != 3 or message[1] > 127 or message[2] > 127:
        return 0
    kind = message[0] & 0xF0
    if kind == NOTE_ON and message[2] == 0:
        return NOTE_OFF
    return kind if kind in (NOTE_OFF, NOTE_ON, CONTROL) else 0


def chosen(names: Sequence[str], value: int) -> str:
    """A controller's values are shared out equally among the names."""
    return names[value * len(names) // 128]
