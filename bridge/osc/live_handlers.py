"""Answers the requests about live play."""

import time
from dataclasses import asdict

from stylebridge.bridge.jobs import LocalEngine
from stylebridge.bridge.midi.link import LiveLink
from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.caller import Caller
from stylebridge.bridge.osc.clip_handlers import Handler, Request
from stylebridge.bridge.osc.packets import Address
from stylebridge.bridge.osc.shapes import as_sent
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.live import Player

_MAX_PLAYERS = 64


class LiveHandlers:
    def __init__(self, engine: LocalEngine, link: LiveLink, status: Handler) -> None:
        self._engine, self._link, self._status = engine, link, status
        self._players: dict[Address, Player] = {}  # the one that played longest ago is first
        self.handlers: dict[str, Handler] = {
            "live/set": self._set,
            "live/panic": self._panic,
            "live/timing": self._timing,
            "live/note": self._note,
        }

    def _set(self, caller: Caller, request: Request) -> None:
        names = [option.name for option in protocol.REQUESTS["live/set"].options]
        changes = {name: request[name] for name in names if request[name] is not None}
        if "style" in changes:
            self._engine.live_touch.load(changes["style"])
            self._engine.live_touch.unload_all_but((changes["style"],))
        if "amount" in changes:
            changes["amount"] = as_sent(changes["amount"])
        self._link.ask("set", lambda: self._status(caller, request), changes)

    def _panic(self, caller: Caller, request: Request) -> None:
        self._players.clear()
        self._link.ask("panic", lambda: self._status(caller, request))

    def _timing(self, caller: Caller, request: Request) -> None:
        self._link.ask("timing", lambda: caller.reply("timing", **asdict(self._link.report.timing)))

    def _note(self, caller: Caller, request: Request) -> None:
        player = self._players.pop(caller.address, None) or self._engine.live_touch.player()
        if len(self._players) >= _MAX_PLAYERS:
            del self._players[next(iter(self._players))]
        pitch, velocity, settings = request["pitch"], request["velocity"], self._link.settings
        if velocity == 0:
            player.release(pitch, time.monotonic())
        elif not settings.bypass:
            velocity = player.strike(
                pitch, velocity, time.monotonic(), self._style(), settings.amount, request["beat"]
            )
        caller.reply("velocity", velocity=int(velocity))
        player.settle()
        self._players[caller.address] = player

    def _style(self) -> str:
        """A learned style is played as it is on disk now. One that has gone gives way."""
        touch, style = self._engine.live_touch, self._link.settings.style
        try:
            touch.load(style)
        except StylebridgeError:
            style = touch.built_in[0]
            self._link.ask("set", lambda: None, {"style": style})
        return style
