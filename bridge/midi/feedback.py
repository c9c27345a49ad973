"""Notices the output wired back into the input.

Repetition proves nothing, since a drum roll or a busy controller repeats too. Nor do velocities
that seem to come back, since a fade can keep step with the touch. The proof is input that follows
what nobody could foresee: velocities moved at random come back, or a probe does. Notes are matched
by pitch alone, because a DAW's track changes their channel.
"""

import secrets
from collections import defaultdict, deque
from typing import NamedTuple

from stylebridge.bridge.midi.messages import CLOCK, END_SYSEX, SYSEX, Bytes

_LAP_SECONDS = 0.08  # a loop through a DAW with a large buffer
_SUSPECT_CHANGES = 4  # velocities of ours in a row that seem to have come back
_PROOF_BITS = 30  # so that playing passes one test in a thousand million
_SUSPECT_SECONDS = 1.0
_SUSPECT_ECHOES = 24
_TEST_AGAIN_SECONDS = 10.0
_FLOOD = 5000  # messages a second; a MIDI cable carries about 1,000
_NON_COMMERCIAL = 0x7D  # the SysEx id that no instrument answers


class _Sent(NamedTuple):
    seconds: float
    velocity: int
    changed: bool
    bits: int  # of chance in its velocity


class _Echoes:
    """An unbroken run of messages that each repeat one that was just sent."""

    def __init__(self) -> None:
        self._count, self._began, self._tested = 0, 0.0, float("-inf")

    def add(self, echo: bool, seconds: float) -> None:
        if not echo or not self._count:
            self._began = seconds
        self._count = self._count + 1 if echo else 0

    def needs_test(self, seconds: float) -> bool:
        due = (
            self._count >= _SUSPECT_ECHOES
            and seconds - self._began >= _SUSPECT_SECONDS
            and seconds - self._tested >= _TEST_AGAIN_SECONDS
        )
        if due:
            self._tested = seconds
        return due


class LoopGuard:
    def __init__(self) -> None:
        nonce = [secrets.randbelow(128) for _ in range(6)]
        self._probe = bytes([SYSEX, _NON_COMMERCIAL, *nonce, END_SYSEX])
        self._sent: defaultdict[int, deque[_Sent]] = defaultdict(deque)  # by pitch
        self._changes = self._bits = 0  # in the present run of echoes
        self._testing = False
        self._notes, self._others = _Echoes(), _Echoes()
        self._recent: dict[bytes, float] = {}
        self._second, self._this_second = 0.0, 0

    def is_looped_note(self, pitch: int, velocity: int, seconds: float) -> bool:
        sent = self._lately_sent(pitch, seconds)
        echo = bool(sent) and sent[0].velocity == velocity
        if echo:
            _, _, changed, bits = sent.popleft()
            self._changes += changed
            self._bits += bits
        else:
            self._changes, self._bits, self._testing = 0, 0, False
        self._notes.add(echo, seconds)
        self._others.add(False, seconds)
        return self._bits >= _PROOF_BITS

    def sign(self, pitch: int, played: int | None, velocity: int, seconds: float) -> int:
        """The velocity to send, for a note that came in at `played` or was added.

        While notes seem to circle it is moved at random: by one step, and if that comes back, by
        up to four.
        """
        self._testing |= self._changes >= _SUSPECT_CHANGES or self._notes.needs_test(seconds)
        bits = (3 if self._bits else 1) if self._testing else 0
        if bits:
            reach = 1 << bits - 1
            lowest = min(max(velocity - reach, 1), 127 - 2 * reach)
            others = [other for other in range(lowest, lowest + 2 * reach + 1) if other != velocity]
            velocity = secrets.choice(others)
        self._lately_sent(pitch, seconds).append(_Sent(seconds, velocity, velocity != played, bits))
        return velocity

    def _lately_sent(self, pitch: int, seconds: float) -> deque[_Sent]:
        sent = self._sent[pitch]
        while sent and seconds - sent[0].seconds > _LAP_SECONDS:
            sent.popleft()
        return sent

    def is_probe(self, message: Bytes) -> bool:
        return message[0] == SYSEX and bytes(message) == self._probe

    def probe_after(self, message: Bytes, seconds: float) -> Bytes | None:
        """A probe to send, if messages without notes seem to circle, or there is a flood."""
        if seconds - self._second > 1:
            self._second, self._this_second = seconds, 0
            self._recent = {m: t for m, t in self._recent.items() if seconds - t < _LAP_SECONDS}
        self._this_second += 1
        if message[0] != CLOCK:
            key = bytes(message)
            self._others.add(seconds - self._recent.get(key, -1) < _LAP_SECONDS, seconds)
            self._recent[key] = seconds
        suspect = self._this_second == _FLOOD or self._others.needs_test(seconds)
        return self._probe if suspect else None
