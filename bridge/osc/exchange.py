"""A client's end of the wire: requests are sent again until each has its reply."""

import socket
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from stylebridge.bridge.osc.packets import MAX_UDP_BYTES, Address, decode, encode
from stylebridge.bridge.osc.protocol import REPLIES, REPLY_PREFIX, REQUESTS, WINDOW
from stylebridge.engine.errors import StylebridgeError

Values = dict[str, Any]
_Key = tuple[str, int]  # a reply's name and index
_PASSING = ("too_fast", "incomplete")  # mended by sending again; `run` can overtake a chunk


class Line:
    def __init__(self, engine: Address, patience: float, resend: float) -> None:
        self.patience, self.resend, self._port = patience, resend, engine[1]
        self._unclosed: dict[int, bytes] = {}  # by ticket
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.connect(engine)

    def close(self) -> None:
        self._socket.close()

    def close_ticket(self, ticket: Values) -> None:
        """Without waiting. A lost `close` goes again with the next, or the ticket expires."""
        self._unclosed[ticket["ticket"]] = encode(REQUESTS["close"], port=0, **ticket)
        with suppress(OSError):
            for datagram in self._unclosed.values():
                self._socket.send(datagram)

    def send_and_listen(self, datagrams: Iterable[bytes], wait: float) -> list[tuple[str, Values]]:
        try:
            self._socket.settimeout(max(wait, 0.001))
            for datagram in datagrams:
                self._socket.send(datagram)
            received = decode(self._socket.recv(MAX_UDP_BYTES))
        except TimeoutError:
            return []
        except OSError as error:
            raise self.no_engine() from error
        named = [(message.address.removeprefix(REPLY_PREFIX), message) for message in received]
        replies = [(name, m.read(REPLIES[name])) for name, m in named if name in REPLIES]
        for name, values in replies:
            if name == "closed":
                self._unclosed.pop(values["ticket"], None)
        return replies

    def no_engine(self) -> StylebridgeError:
        return StylebridgeError(
            "no_engine",
            f"No engine answers on port {self._port}. Start one with `stylebridge serve`.",
        )


class Exchange:
    """The messages that have these values in `common`: an id, and perhaps a ticket."""

    def __init__(self, line: Line, common: Values) -> None:
        self._line, self.common = line, common
        self._answers: dict[_Key, Values] = {}

    def ask(self, requests: Sequence[tuple[str, Values]], coming: int = 0) -> list[Values]:
        """The replies to the first `coming` are on their way, and are asked for only if lost."""
        line, heard = self._line, time.monotonic()
        keys = [(REQUESTS[name].reply, values.get("index", 0)) for name, values in requests]
        unsent = deque(range(len(requests)))
        flying: dict[int, float] = {}  # by place in `requests`: when to send
        while True:
            now = time.monotonic()
            flying = {at: when for at, when in flying.items() if keys[at] not in self._answers}
            while unsent and len(flying) < WINDOW:
                if keys[at := unsent.popleft()] not in self._answers:
                    flying[at] = now + line.resend * (at < coming)
            if not flying:
                return [self._answers[key] for key in keys]
            if now - heard > line.patience:
                raise line.no_engine()
            due = [at for at, when in flying.items() if when <= now]
            flying |= dict.fromkeys(due, now + line.resend)
            datagrams = (self._encode(*requests[at]) for at in due)
            for name, values in line.send_and_listen(datagrams, min(flying.values()) - now):
                if all(values.get(key, value) == value for key, value in self.common.items()):
                    heard = time.monotonic()
                    if name == "error" and values["code"] not in _PASSING:
                        raise StylebridgeError(values["code"], values["sentence"])
                    self._answers[name, values.get("index", 0)] = values

    def _encode(self, name: str, values: Values) -> bytes:
        return encode(REQUESTS[name], port=0, **self.common, **values)
