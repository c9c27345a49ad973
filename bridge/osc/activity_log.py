"""What `serve` shows: clients as they come and go, and each job. An idle engine writes nothing."""

import logging
from collections.abc import Callable
from typing import Any

from stylebridge.bridge.osc.packets import Address
from stylebridge.bridge.osc.protocol import EXPIRY_SECONDS
from stylebridge.engine.jobs import JOBS

log = logging.getLogger(__name__)
_MOST_VISITORS = 256


def done(client: Address, request: dict[str, Any], notes: int, seconds: float) -> None:
    job = request["job"]
    if job not in JOBS or "style" in JOBS[job].options:
        job += f" {request['style']}"
    if request["model"] != "auto":
        job += f" by {request['model']}"
    _note(client, f"{job}: {notes:,} note{'s' * (notes != 1)} in {1000 * seconds:,.0f} ms")


def refused(client: Address, code: str, message: str) -> None:
    if code != "too_fast":  # a flood would push everything else out of sight
        _note(client, f"refused: {message}", logging.ERROR if code == "internal" else logging.INFO)


def _note(client: Address, text: str, level: int = logging.INFO) -> None:
    log.log(level, "%s:%d  %s", *client, text)


class Visitors:
    """The clients that have been heard lately. UDP has no other sign of one that has gone."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._heard: dict[Address, float] = {}

    def hear(self, client: Address) -> None:
        if client not in self._heard:
            if len(self._heard) >= _MOST_VISITORS:
                return
            _note(client, f"is here. Clients: {len(self._heard) + 1}")
        self._heard[client] = self._clock()

    def expire(self) -> None:
        for client, heard in list(self._heard.items()):
            if self._clock() - heard > EXPIRY_SECONDS:
                del self._heard[client]
                _note(client, f"has gone quiet. Clients: {len(self._heard)}")
