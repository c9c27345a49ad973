"""Keeps a model that fails or is slow from holding up the notes."""

from collections.abc import Callable
from math import inf

_LATE_SECONDS = 0.01  # about the least delay that a pianist feels
_LATE_IN_A_ROW = 3
_REST_SECONDS = 2.0


class Watchdog:
    """A burst is caught up with by skipping its tail; a model that stays slow is rested."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._backlog = self._since = 0.0
        self._late, self._rest_until = 0, -inf
        self._fault, self._faulted = "", -inf

    @property
    def fault(self) -> str:
        return self._fault if self._clock() - self._faulted < 2 * _REST_SECONDS else ""

    def start(self) -> bool:
        """Whether the model has time for a note. If so, call `stop` when it has done."""
        now = self._clock()
        self._backlog, self._since = max(self._backlog - (now - self._since), 0), now
        return self._backlog <= _LATE_SECONDS and now >= self._rest_until

    def stop(self) -> None:
        started, self._since = self._since, self._clock()
        self._backlog += (spent := self._since - started)
        self._late = self._late + 1 if spent > _LATE_SECONDS else 0
        if self._late >= _LATE_IN_A_ROW:
            self._rest_until = self._since + _REST_SECONDS
            self._fault, self._faulted = "the computer is too busy", self._since

    def fail(self, error: Exception) -> None:
        self._fault, self._faulted = f"the model failed ({error})", self._clock()
