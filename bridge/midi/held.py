"""What is sounding at the output, so that it can always be released."""

from stylebridge.bridge.midi.messages import (
    ALL_NOTES_OFF,
    CHANNELS,
    CONTROL,
    NOTE_OFF,
    NOTE_ON,
    PEDALS,
    SUSTAIN,
    Bytes,
)

_MAX_STACKED = 4  # some instruments stack a key struck twice; drum pads may never release one


class Held:
    def __init__(self) -> None:
        self._notes: dict[tuple[int, int], int] = {}
        self._pedals: set[tuple[int, int]] = set()

    def hear(self, kind: int, message: Bytes) -> None:
        key = message[0] & 0x0F, message[1]
        if kind == NOTE_ON:
            self._notes[key] = min(self._notes.get(key, 0) + 1, _MAX_STACKED)
        elif kind == NOTE_OFF:
            if (count := self._notes.pop(key, 0)) > 1:
                self._notes[key] = count - 1
        elif message[1] in PEDALS:
            # Any depth counts: half pedal sustains too.
            (self._pedals.add if message[2] else self._pedals.discard)(key)

    def release(self) -> list[Bytes]:
        """The messages that let everything go."""
        messages: list[Bytes] = [
            (NOTE_OFF | channel, pitch, 64)
            for (channel, pitch), count in self._notes.items()
            for _ in range(count)
        ]
        messages += [(CONTROL | channel, pedal, 0) for channel, pedal in sorted(self._pedals)]
        self._notes.clear()
        self._pedals.clear()
        return messages


def silence() -> list[Bytes]:
    """The messages that end notes of which we know nothing."""
    return [(CONTROL | channel, cc, 0) for channel in CHANNELS for cc in (SUSTAIN, ALL_NOTES_OFF)]
