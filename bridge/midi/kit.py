"""Which parts a drum style plays."""

from stylebridge.bridge.midi.messages import DRUM_CHANNEL

_TOGETHER_SECONDS = 2.0


class KitFinder:
    """Channel 10 is drums. So is any other, since Drum Rack tracks and pad controllers often send
    on channel 1, until it plays along with channel 10: then it is the rest of the band."""

    def __init__(self) -> None:
        self._drummed = float("-inf")
        self._band: set[int] = set()

    def hear(self, part: int, seconds: float) -> bool:
        """Whether this note may be a drum."""
        if part == DRUM_CHANNEL:
            self._drummed = seconds
        elif seconds - self._drummed < _TOGETHER_SECONDS:
            self._band.add(part)
        return part not in self._band
