"""The beat, from MIDI clock."""

from stylebridge.bridge.midi.messages import CLOCK, CONTINUE, SONG_POSITION, START, STOP, Bytes
from stylebridge.engine.music.clip import BEAT

_PULSES_A_BEAT = 24
_PULSES_A_SIXTEENTH = 6
PULSE_TICKS = BEAT // _PULSES_A_BEAT
_FASTEST = 999.0
LOST_SECONDS = 0.5  # a pulse at 5 beats a minute


class BeatClock:
    """Pulses alone give no beat: only Start or a song position says where the beat falls."""

    def __init__(self) -> None:
        self._next: int | None = None  # the number of the pulse to come
        self._running = False
        self.pulsed = float("-inf")
        self._period = 0.0
        self._steady = False  # the last pulse was one of an unbroken run
        self.counting = False  # a pulse has come since the transport last moved

    @property
    def next_tick(self) -> int:
        """Where in the song the pulse to come falls."""
        return (self._next or 0) * PULSE_TICKS

    @property
    def tempo(self) -> float:
        """Quarter notes a minute. It is 120 until two pulses have come."""
        return min(60 / _PULSES_A_BEAT / self._period, _FASTEST) if self._period else 120.0

    def hear(self, message: Bytes, seconds: float) -> None:
        status = message[0]
        if status == CLOCK:
            if (gap := seconds - self.pulsed) < LOST_SECONDS and self._steady:
                self._period += (gap - self._period) * (0.2 if self._period else 1)
            self.pulsed, self._steady = seconds, True
            if self._running and self._next is not None:
                self._next += 1
                self.counting = True
        elif status == START:
            self._next, self._running, self.counting = 0, True, False
            self.pulsed, self._steady = seconds, False
        elif status in (CONTINUE, STOP):
            self._running, self.counting = status == CONTINUE, False
            self.pulsed, self._steady = seconds, False
        elif status == SONG_POSITION and len(message) == 3:
            self._next = (message[2] << 7 | message[1]) * _PULSES_A_SIXTEENTH
            self.counting = False

    def beat(self, seconds: float) -> float | None:
        """Quarter notes since the start of the song, or None when no clock is running."""
        since = seconds - self.pulsed
        if not self._running or self._next is None or since > LOST_SECONDS:
            return None
        if not self.counting:  # a note on the first beat can come just before its pulse
            return self._next / _PULSES_A_BEAT
        between = min(since / self._period, 1) if self._period else 0
        return (self._next - 1 + between) / _PULSES_A_BEAT
