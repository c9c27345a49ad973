"""A keyboard and a synthesiser on virtual ports, under names that nothing else listens to."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence

from stylebridge.bridge.midi.messages import Bytes
from stylebridge.bridge.midi.ports import close_clients, open_clients
from stylebridge.engine.errors import StylebridgeError

Part = Sequence[tuple[float, Bytes]]  # seconds from the start, and what to send
_LAST = [0xF0, 0x7D, 0xF7]  # comes back behind everything else


def wait_until(condition: Callable[[], object], seconds: float = 30) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return bool(met)


class LoopbackPorts:
    def __init__(self, api: str | None, name: str | None = None) -> None:
        self.name = name or f"loopback-{secrets.token_hex(3)}"
        self.keyboard, self.synthesiser = f"{self.name} keyboard", f"{self.name} synthesiser"
        self.heard: list[tuple[float, Bytes]] = []  # when, and what
        self._ended = threading.Event()
        self._input, self._output = open_clients(api, self.name)
        try:
            self._input.open_virtual_port(self.synthesiser)
            self._output.open_virtual_port(self.keyboard)
        except NotImplementedError as error:
            raise StylebridgeError("no_midi", "This MIDI system has no virtual ports.") from error
        self._input.set_callback(self._hear)

    def _hear(self, event: tuple[Bytes, float], _: object) -> None:
        if event[0] == _LAST:
            self._ended.set()
        else:
            self.heard.append((time.perf_counter(), event[0]))

    def send(self, message: Bytes) -> float:
        sent = time.perf_counter()
        self._output.send_message(message)
        return sent

    def play(self, part: Part) -> list[float]:
        """When each message was sent. `heard` then has what came back."""
        self.heard.clear()
        started, sent = time.perf_counter(), []
        for seconds, message in part:
            time.sleep(max(started + seconds - time.perf_counter(), 0))
            sent.append(self.send(message))
        self._ended.clear()
        self.send(_LAST)
        self._ended.wait(10)
        return sent

    def close(self) -> None:
        close_clients(self._input, self._output)
