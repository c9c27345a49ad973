"""The OSC server: one thread reads datagrams in order and never waits for a job."""

import secrets
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from typing import NoReturn

from stylebridge.bridge.midi.link import LiveLink
from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.activity_log import Visitors
from stylebridge.bridge.osc.caller import Caller
from stylebridge.bridge.osc.clip_handlers import ClipHandlers, Handler, Request
from stylebridge.bridge.osc.live_handlers import LiveHandlers
from stylebridge.bridge.osc.packets import MAX_UDP_BYTES, Address, Received, decode
from stylebridge.bridge.osc.tickets import Rates, Tickets
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine


class Server:
    def __init__(self, listener: socket.socket, engine: Engine, link: LiveLink) -> None:
        self._socket, self._engine, self._link = listener, engine, link
        self._instance = secrets.randbelow(1 << 24)
        self._release = version("stylebridge")
        self._tickets, self._rates = Tickets(time.monotonic), Rates()
        self._visitors = Visitors(time.monotonic)
        self._live = LiveHandlers(engine, link, self._status)
        self._handlers: dict[str, Handler] = {
            "hello": self._hello,
            "status": self._status,
            "styles": self._styles,
            **ClipHandlers(engine, self._tickets).handlers,
            **self._live.handlers,
        }

    def serve(self) -> NoReturn:
        self._socket.settimeout(1)
        swept = time.monotonic()
        while True:
            # Windows reports a reply to a closed port as a reset of the next receive.
            with suppress(TimeoutError, ConnectionError):
                self._receive(*self._socket.recvfrom(MAX_UDP_BYTES))
            if time.monotonic() - swept >= 1:
                swept = time.monotonic()
                self._tickets.expire()
                self._rates.reset()
                self._visitors.expire()

    def _receive(self, datagram: bytes, source: Address) -> None:
        for message in decode(datagram):
            # Answering a reply could set two engines, or one and itself, arguing for ever.
            if not message.address.startswith(protocol.REPLY_PREFIX):
                plain = self._live.is_control(message)  # its value is no id
                caller = self._caller(() if plain else message.arguments, source)
                try:
                    self._rates.count(caller.address)
                    if plain:
                        self._live.control(message)
                    else:
                        self._answer(caller, message)
                except Exception as error:
                    caller.refuse(error)

    def _caller(self, arguments: Sequence[object], source: Address) -> Caller:
        """As much of the id and reply port as can be read, so that an error finds its way."""
        number, port = protocol.NO_ID, 0
        with suppress(StylebridgeError, IndexError):
            number = protocol.ID.read(arguments[0])
        with suppress(StylebridgeError, IndexError):
            port = protocol.PORT.read(arguments[1])
        return Caller(self._socket, (source[0], port or source[1]), number)

    def _answer(self, caller: Caller, message: Received) -> None:
        name = message.address.removeprefix(protocol.PREFIX)
        if name not in self._handlers:
            raise StylebridgeError(
                "bad_message",
                message.flaw
                or f"There is no address {message.address!r:.60}. After {protocol.PREFIX} "
                f"put one of: {', '.join(self._handlers)}.",
            )
        request = message.read(protocol.REQUESTS[name])
        if request.get("protocol", protocol.VERSION) != protocol.VERSION:
            raise StylebridgeError(
                "bad_version",
                f"This engine speaks version {protocol.VERSION} of the protocol, not "
                f"{request['protocol']}. Update the engine and its client to one release.",
            )
        self._visitors.hear(caller.address)
        self._handlers[name](caller, request)

    def _hello(self, caller: Caller, _: Request) -> None:
        caller.reply(
            "hello", protocol=protocol.VERSION, instance=self._instance, release=self._release
        )

    def _status(self, caller: Caller, _: Request) -> None:
        link = self._link
        caller.reply(
            "status",
            instance=self._instance,
            requests=self._tickets.count(),
            arriving=int(link.arriving),
            notes=link.notes,
            style=link.settings.style,
            amount=link.settings.amount,
            bypass=link.settings.bypass,
            **asdict(link.report.ports),
        )

    def _styles(self, caller: Caller, request: Request) -> None:
        caller.reply("styles", job=request["job"], rows=self._engine.styles(request["job"]))
