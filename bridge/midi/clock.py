"""The beat, from MIDI clock."""

from stylebridge.bridge.midi.messages import CLOCK, CONTINUE, SONG_POSITION, START, STOP, Bytes

_PULSES_A_BEAT = 24
_PULSES_A_SIXTEENTH = 6
_LOST_SECONDS = 0.5  # a pulse at 5 beats a minute


class BeatClock:
    """Pulses alone give no beat: only Start or a song position says where the beat falls."""

    def __init__(self) -> None:
        self._next: int | None = None  # the number of the pulse to come
        self._running = False
        self._pulsed = float("-inf")
        self._period = 0.0
        self._counting = False  # a pulse has come since the transport last moved

    def hear(self, message: Bytes, seconds: float) -> None:
        status = message[0]
        if status == CLOCK:
            if (gap := seconds - self._pulsed) < _LOST_SECONDS:
                self._period += (gap - self._period) * (0.2 if self._period else 1)
            self._pulsed = seconds
            if self._running and self._next is not None:
                self._next += 1
                self._counting = True
        elif status == START:
            self._next, self._running, self._counting = 0, True, False
            self._pulsed = seconds
        elif status in (CONTINUE, STOP):
            self._running, self._counting = status == CONTINUE, False
        elif status == SONG_POSITION and len(message) == 3:
            self._next = (message[2] << 7 | message[1]) * _PULSES_A_SIXTEENTH
            self._counting = False

    def beat(self, seconds: float) -> float | None:
        """Quarter notes since the start of the song, or None when no clock is running."""
        since = seconds - self._pulsed
        if not self._running or self._next is None or since > _LOST_SECONDS:
            return None
        if not self._counting:  # a note on the first beat can come just before its pulse
            return self._next / _PULSES_A_BEAT
        between = min(since / self._period, 1) if self._period else 0
        return (self._next - 1 + between) / _PULSES_A_BEAT
