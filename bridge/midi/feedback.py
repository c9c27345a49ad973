"""Notices the output wired back into the input.

Repetition proves nothing, since a drum roll or a busy controller repeats too. The proof is input
that follows what we did: velocities that we chose come back, or a probe does. Notes are matched by
pitch alone, because a DAW's track changes their channel.
"""

import secrets
from collections import defaultdict, deque

from stylebridge.bridge.midi.messages import CLOCK, END_SYSEX, SYSEX, Bytes

_LAP_SECONDS = 0.08  # a loop through a DAW with a large buffer
_PROOFS = 6
_SUSPECT_SECONDS = 1.0
_SUSPECT_ECHOES = 24
_TEST_AGAIN_SECONDS = 10.0
_FLOOD = 5000  # messages a second; a MIDI cable carries about 1,000
_NON_COMMERCIAL = 0x7D  # the SysEx id that no instrument answers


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
        # By pitch: when each note went out, its velocity, and whether we had changed that.
        self._sent: defaultdict[int, deque[tuple[float, int, bool]]] = defaultdict(deque)
        self._proofs = 0
        self._testing = False
        self._notes, self._others = _Echoes(), _Echoes()
        self._recent: dict[bytes, float] = {}
        self._second, self._this_second = 0.0, 0

    def is_looped_note(self, pitch: int, velocity: int, seconds: float) -> bool:
        sent = self._sent[pitch]
        while sent and seconds - sent[0][0] > _LAP_SECONDS:
            sent.popleft()
        echo = bool(sent) and sent[0][1] == velocity
        if echo:
            self._proofs += sent.popleft()[2]
        else:
            self._proofs, self._testing = 0, False
        self._notes.add(echo, seconds)
        self._others.add(False, seconds)
        return self._proofs >= _PROOFS

    def sign(self, pitch: int, played: int, velocity: int, seconds: float) -> int:
        """The velocity to send. Unstyled notes that seem to circle are moved one step to see."""
        self._testing = self._testing or self._notes.needs_test(seconds)
        if self._testing and velocity == played:
            velocity += -1 if velocity > 64 else 1
        self._sent[pitch].append((seconds, velocity, velocity != played))
        return velocity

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
