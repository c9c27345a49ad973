"""Keeps a model that fails or is slow from holding up the notes."""

from math import inf

from stylebridge.bridge.midi.chain import Context

_LATE_SECONDS = 0.01  # about the least delay that a pianist feels
_LATE_IN_A_ROW = 3
_REST_SECONDS = 2.0


class Watchdog:
    """A burst is caught up with by skipping its tail; a model that stays slow is rested."""

    def __init__(self, context: Context) -> None:
        self._context, self._clock = context, context.clock
        self._started = 0.0
        self._late, self._rest_until = 0, -inf
        self._fault, self._faulted = "", -inf

    @property
    def fault(self) -> str:
        return self._fault if self._clock() - self._faulted < 2 * _REST_SECONDS else ""

    def start(self) -> bool:
        """Whether the model has time for a note. If so, call `stop` when it has done."""
        self._started = self._clock()
        return self._context.backlog <= _LATE_SECONDS and self._started >= self._rest_until

    def stop(self) -> None:
        now = self._clock()
        self._late = self._late + 1 if now - self._started > _LATE_SECONDS else 0
        if self._late >= _LATE_IN_A_ROW:
            self._rest_until = now + _REST_SECONDS
            self._fault, self._faulted = "the computer is too busy", now

    def fail(self, error: Exception) -> None:
        self._fault, self._faulted = f"the model failed ({error})", self._clock()
