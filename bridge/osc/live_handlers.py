"""Answers the requests about live play."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from stylebridge.bridge.midi.link import LiveLink
from stylebridge.bridge.midi.state import OFF
from stylebridge.bridge.osc.caller import Caller
from stylebridge.bridge.osc.clip_handlers import Handler, Request
from stylebridge.bridge.osc.fields import PREFIX
from stylebridge.bridge.osc.live_messages import BUTTONS, REQUESTS, SETTINGS
from stylebridge.bridge.osc.packets import Address, Received
from stylebridge.bridge.osc.shapes import Field, Message
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.performance.live import Player
from stylebridge.engine.options import as_sent
from stylebridge.engine.styles import builtin
from stylebridge.engine.styles.blend import parse_shares, unknown_style

_MAX_PLAYERS = 64
_CONTROL_PREFIX = PREFIX + "live/"
_SETTINGS = {field.name: field for field in SETTINGS}


class LiveHandlers:
    def __init__(self, engine: Engine, link: LiveLink, status: Handler) -> None:
        self._engine, self._link, self._status = engine, link, status
        self._players: dict[Address, Player] = {}  # the one that played longest ago is first
        self.handlers: dict[str, Handler] = {
            "live/set": self._set,
            "live/settings": self._settings,
            "live/panic": self._panic,
            "live/timing": self._timing,
            "live/note": self._note,
        }

    def is_control(self, message: Received) -> bool:
        """Whether it is a control surface's: one value, or none for a button, and no id or port."""
        name = message.address.removeprefix(_CONTROL_PREFIX)
        return name in _SETTINGS or (name in BUTTONS and len(message.arguments) < 2)

    def control(self, message: Received) -> None:
        """It has no reply. A button acts when pressed, and a number can choose a name."""
        name = message.address.removeprefix(_CONTROL_PREFIX)
        if name in BUTTONS:
            if message.arguments != [0]:
                self._press(name, lambda: None)
            return
        field = _SETTINGS[name]
        if len(message.arguments) == 1 and not isinstance(number := message.arguments[0], str):
            if names := self._choices(name):
                place = Field(name, "i", high=len(names) - 1).read(number)
                message = replace(message, arguments=[names[place]])
            elif field.kind == "i" and math.isfinite(number):  # a fader sends fractions
                message = replace(message, arguments=[round(number)])
        value = message.read(Message(message.address, "", (field,)))[name]
        self._link.post(self._checked({name: value}))

    def _choices(self, setting: str) -> tuple[str, ...]:
        if setting == "style":
            return self._engine.styles("live")
        if setting == "capture":
            return OFF, *self._engine.styles("transfer")
        return _SETTINGS[setting].choices

    def _set(self, caller: Caller, request: Request) -> None:
        names = [option.name for option in REQUESTS["live/set"].options]
        changes = {name: request[name] for name in names if request[name] is not None}
        self._link.ask("set", lambda: self._status(caller, request), self._checked(changes))

    def _checked(self, changes: dict[str, Any]) -> dict[str, Any]:
        replace(self._link.settings, **changes).check()
        if "style" in changes:
            self._engine.live_touch.load(changes["style"])
            self._engine.live_touch.unload_all_but((changes["style"],))
        if "capture" in changes:
            check_capture(changes["capture"], self._engine)
        if "amount" in changes:
            changes["amount"] = as_sent(changes["amount"])
        return changes

    def _settings(self, caller: Caller, _: Request) -> None:
        caller.reply("settings", **asdict(self._link.settings))

    def _panic(self, caller: Caller, request: Request) -> None:
        self._press("panic", lambda: self._status(caller, request))

    def _press(self, button: str, then: Callable[[], None]) -> None:
        if button == "panic":
            self._players.clear()
        self._link.ask(button, then)

    def _timing(self, caller: Caller, request: Request) -> None:
        def reply() -> None:
            caller.reply("timing", **asdict(self._link.report.timing))

        self._link.ask("timing", reply, {"of": request["of"] or "notes"})

    def _note(self, caller: Caller, request: Request) -> None:
        player = self._players.pop(caller.address, None) or self._engine.live_touch.player()
        if len(self._players) >= _MAX_PLAYERS:
            del self._players[next(iter(self._players))]
        pitch, velocity, settings = request["pitch"], request["velocity"], self._link.settings
        now = time.perf_counter()  # on Windows the monotonic clock ticks every 15.6 ms
        if velocity == 0:
            player.release(pitch, now)
        elif not settings.bypass:
            velocity = player.strike(
                pitch, velocity, now, self._style(), settings.amount, request["beat"]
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


def check_capture(style: str, engine: Engine) -> None:
    """By the names alone, since loading a model would keep other requests waiting."""
    known = engine.styles("transfer")
    for name in parse_shares(style) if style != OFF else ():
        if name not in known and name.removeprefix(builtin.PREFIX) not in known:
            raise unknown_style(name, known)
