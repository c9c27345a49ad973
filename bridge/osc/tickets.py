"""The server's memory of its clients: open requests and message rates, all bounded."""

import json
import secrets
from array import array
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.packets import Address
from stylebridge.engine.errors import StylebridgeError

_WITH_TEXT = {kind for kind, (_, row) in protocol.TABLES.items() if any(f.kind == "s" for f in row)}


@dataclass
class Ticket:
    number: int
    client: Address
    request: dict[str, Any]
    touched: float
    chunks: dict[int, tuple[str, bytes]] = field(default_factory=dict)  # kind, and packed rows
    job: Future[Any] | None = None
    held: int = 0  # chunks of request and result
    repeats: int = 0  # of a short request, while its job was at work

    def belongs(self, client: Address, request: dict[str, Any]) -> bool:
        return self.client == client and self.request["id"] == request["id"]

    def tables(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Of the clip and of its target: by kind, the values of all the rows in order."""
        own, target = (defaultdict[str, list[bytes]](list) for _ in range(2))
        first = self.request["target_from"]
        for index in range(self.request["chunks"]):
            if index not in self.chunks:
                raise StylebridgeError(
                    "incomplete", f"Chunk {index} has not arrived. Send it, then run again."
                )
            kind, rows = self.chunks[index]
            is_targets = kind == "target" or (first is not None and index >= first)
            (target if is_targets else own)["notes" if kind == "target" else kind].append(rows)
        return _unpacked(own), _unpacked(target)

    @property
    def short(self) -> bool:
        """Whether the clip came in one message. Such a request is over once it is answered."""
        return "chunks" not in self.request

    @property
    def working(self) -> bool:
        return self.job is not None and not self.job.done()


class Tickets:
    """Other threads than the server's may only `count` and `check_room`."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._open: dict[int, Ticket] = {}

    def count(self) -> int:
        return sum(ticket.working or not ticket.short for ticket in list(self._open.values()))

    def check_room(self, chunks: int = 0) -> None:
        held = sum(ticket.held for ticket in list(self._open.values()))
        if held + chunks > protocol.MAX_HELD_CHUNKS:
            raise StylebridgeError(
                "busy", "The engine holds too many long clips. Try again shortly."
            )

    def at_work_on(self, client: Address, request: dict[str, Any]) -> Ticket | None:
        """The ticket of this very request, if its job has not ended."""
        own = (ticket for ticket in self._open.values() if ticket.client == client)
        return next((each for each in own if each.working and each.request == request), None)

    def open(self, client: Address, request: dict[str, Any], chunks: int) -> Ticket:
        self._drop(lambda ticket: ticket.short and not ticket.working)
        own = sum(ticket.client == client for ticket in self._open.values())
        if own >= protocol.MAX_OPEN_PER_CLIENT or len(self._open) >= protocol.MAX_OPEN:
            raise StylebridgeError(
                "busy", "The engine has too many requests open. Try again shortly."
            )
        if chunks > protocol.SMALL_CHUNKS:
            self.check_room(chunks)
        # Random, so that a ticket from before a restart is not mistaken for a new one.
        while (number := secrets.randbelow(1 << 24)) in self._open:
            pass
        ticket = Ticket(number, client, request, self._clock(), held=chunks)
        self._open[number] = ticket
        return ticket

    def find(self, client: Address, request: dict[str, Any]) -> Ticket:
        ticket = self._open.get(request["ticket"])
        if not ticket or ticket.short or not ticket.belongs(client, request):
            raise StylebridgeError(
                "unknown_ticket",
                "The engine has restarted, or this request has expired. Send it again.",
            )
        ticket.touched = self._clock()
        return ticket

    def add_chunk(self, client: Address, kind: str, request: dict[str, Any]) -> None:
        ticket, rows = self.find(client, request), request["rows"]
        if request["index"] >= ticket.request["chunks"]:
            count = ticket.request["chunks"]
            raise StylebridgeError(
                "bad_value", f"This request has {count} chunks. Number them from 0."
            )
        if len(rows) > protocol.CHUNK_ROWS * len(protocol.REQUESTS[kind].row):
            raise StylebridgeError(
                "too_large", f"Put at most {protocol.CHUNK_ROWS} rows in a chunk."
            )
        ticket.chunks.setdefault(request["index"], (kind, _packed(kind, rows)))

    def close(self, client: Address, request: dict[str, Any]) -> None:
        """Forget this ticket, and the unused ones that repeats of its `open` made."""
        closed = self._open.get(request["ticket"])
        if not closed or not closed.belongs(client, request):
            return  # a late repeat, which must not touch the client's next request of that id
        self._drop(
            lambda ticket: (
                (ticket.client, ticket.request) == (client, closed.request)
                and (ticket is closed or not (ticket.chunks or ticket.job))
            )
        )

    def expire(self) -> None:
        now = self._clock()
        for ticket in self._open.values():
            if ticket.working:
                ticket.touched = now
        self._drop(lambda ticket: now - ticket.touched > protocol.EXPIRY_SECONDS)

    def _drop(self, chosen: Callable[[Ticket], bool]) -> None:
        for ticket in list(filter(chosen, self._open.values())):
            del self._open[ticket.number]
            if ticket.job:
                ticket.job.cancel()


def _packed(kind: str, rows: list[Any]) -> bytes:
    if kind not in _WITH_TEXT:
        return array("i", rows).tobytes()
    if sum(len(v.encode()) for v in rows if isinstance(v, str)) > protocol.CHUNK_TEXT_BYTES:
        raise StylebridgeError(
            "too_large", f"Put at most {protocol.CHUNK_TEXT_BYTES:,} bytes of text in a chunk."
        )
    return json.dumps(rows, ensure_ascii=False).encode()


def _unpacked(chunks: dict[str, list[bytes]]) -> dict[str, Any]:
    return {
        kind: [value for chunk in packed for value in json.loads(chunk)]
        if kind in _WITH_TEXT
        else np.frombuffer(b"".join(packed), np.intc)
        for kind, packed in chunks.items()
    }


class Rates:
    """Counts each client's messages until `reset`, which the server calls every second."""

    def __init__(self) -> None:
        self._counts: dict[Address, int] = {}

    def count(self, client: Address) -> None:
        self._counts[client] = self._counts.get(client, 0) + 1
        if self._counts[client] > protocol.MESSAGES_PER_SECOND:
            raise StylebridgeError(
                "too_fast", f"Send at most {protocol.MESSAGES_PER_SECOND:,} messages a second."
            )

    def reset(self) -> None:
        self._counts.clear()
