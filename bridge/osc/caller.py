"""Where the replies to one request go."""

import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from stylebridge.bridge.faults import as_error
from stylebridge.bridge.osc import activity_log
from stylebridge.bridge.osc.packets import Address, encode
from stylebridge.bridge.osc.protocol import ERRORS, REPLIES

_MAX_TEXT_BYTES = 360  # three such strings still fit a datagram


@dataclass(frozen=True)
class Caller:
    """Any thread may reply."""

    socket: socket.socket
    address: Address
    id: int

    def reply(self, name: str, **values: Any) -> None:
        values |= {key: _fit(value) for key, value in values.items() if isinstance(value, str)}
        with suppress(OSError):  # a client that has gone, or a full buffer: it will ask again
            self.socket.sendto(encode(REPLIES[name], id=self.id, **values), self.address)

    def refuse(self, error: BaseException) -> None:
        error = as_error(error)
        code = error.code if error.code in ERRORS else "internal"
        self.reply("error", code=code, sentence=str(error))
        activity_log.refused(self.address, code, _fit(str(error)))


def _fit(text: str) -> str:
    """A long list of styles or ports ends on a whole name."""
    data = text.encode(errors="replace")
    if len(data) > _MAX_TEXT_BYTES:
        data = data[: _MAX_TEXT_BYTES - 3].rsplit(b", ", 1)[0] + b"..."
    return data.decode(errors="ignore")
