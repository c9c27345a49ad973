"""The thread that sends what falls due between messages."""

import sys
import threading
import time
from math import inf

from stylebridge.bridge.midi.messages import Bytes
from stylebridge.bridge.midi.stream import Stream

# A wait that can be interrupted may end this late, so the rest is slept: Windows counts such
# waits in ticks of 15.6 ms, and macOS lets them slip to save power.
_SLACK_SECONDS = 0.02 if sys.platform == "win32" else 0.002
_NAP_SECONDS = 0.0005


class Timer:
    def __init__(self, stream: Stream) -> None:
        self._stream, self._woken = stream, threading.Event()
        self._expected = inf
        threading.Thread(target=self._run, daemon=True).start()

    def receive(self, message: Bytes) -> None:
        self._stream.receive(message)
        self.wake()

    def wake(self) -> None:
        """Call after anything that may have brought the stream's `due` forward."""
        if self._stream.due < self._expected:
            self._woken.set()

    def _run(self) -> None:
        while True:
            self._expected = inf
            self._woken.clear()
            self._expected = self._stream.due
            left = self._expected - time.perf_counter()
            if left > _SLACK_SECONDS:
                self._woken.wait(min(left - _SLACK_SECONDS, threading.TIMEOUT_MAX / 2))
            elif left > 0:
                time.sleep(min(left, _NAP_SECONDS))
            else:
                self._stream.advance()
