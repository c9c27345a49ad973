"""The live process. Commands come on standard input, whose end means that the engine has gone."""

import faulthandler
import json
import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from stylebridge.bridge.faults import as_error
from stylebridge.bridge.midi.messages import Bytes
from stylebridge.bridge.midi.ports import Ports, open_clients
from stylebridge.bridge.midi.state import PortState, Report, Settings, Timing, Wiring
from stylebridge.bridge.midi.stream import Stream
from stylebridge.bridge.process_tuning import stay_responsive
from stylebridge.bridge.signals import on_quit
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.styles import store

_TEND_SECONDS = 0.25
_SHELF_SECONDS = 1.0
_RETRY_SECONDS = 5.0
_HUNG_SECONDS = 4.0
_OPENING_SECONDS = 30.0
_DRAIN_SECONDS = 0.2  # for the last releases to leave the MIDI system's buffers
_LOOPED = (
    "Stylebridge's output is wired back into its input, so it was stopped. "
    "Set the sending track's MIDI From to your keyboard, not All Ins."
)

Command = tuple[str, dict[str, Any] | None]


class LivePlay:
    def __init__(self, setup: dict[str, Any]) -> None:
        touch, settings = LiveTouch(Path(setup["weights"])), Settings(**setup["settings"])
        player = touch.player()
        for count, style in enumerate(touch.built_in):  # the first calls are slow
            player.strike(60, 64, count / 10, style, 1.0)
        self._shelved, self._look_at = store.stamps(), 0.0
        self._stream = Stream(touch, settings, self._send)
        self._wiring = Wiring(**setup["wiring"])
        self._ports: Ports | None = None
        self._state, self._tend_at = PortState(), 0.0
        self._timing, self._obeyed = Timing(), 0
        self._owes_panic = setup["restarted"]  # the last process may have died with notes down

    def run(self, commands: SimpleQueue[Command | None]) -> None:
        told = None
        try:
            while True:
                _die_in(_HUNG_SECONDS)
                self._tend()
                if time.monotonic() >= self._look_at:
                    self._restock()
                if (report := self._report()) != told:
                    print(json.dumps(told := report), flush=True)
                with suppress(Empty):
                    if (command := commands.get(timeout=_TEND_SECONDS)) is None:
                        return
                    self._obey(*command)
        finally:
            self._stream.close()
            if self._ports:
                time.sleep(_DRAIN_SECONDS)
                _die_in(1)
                self._ports.close()

    def _send(self, message: Bytes) -> None:
        if self._ports:
            self._ports.send(message)

    def _tend(self) -> None:
        if time.monotonic() < self._tend_at:
            return
        if self._state.midi != "open":
            _die_in(_OPENING_SECONDS)
        try:
            self._ports = self._ports or Ports(self._wiring, open_clients(self._wiring.api))
        except StylebridgeError as error:
            self._state = PortState("unavailable", error.sentence)
            self._tend_at = time.monotonic() + _RETRY_SECONDS
            return
        self._state = self._ports.tend(self._stream.receive, self._stream.release)
        self._tend_at = time.monotonic() + _TEND_SECONDS / 2
        if self._owes_panic and self._state.output:
            self._owes_panic = False
            self._stream.panic()

    def _restock(self) -> None:
        """One look at a folder, on a wake-up that the ports need anyway."""
        self._look_at = time.monotonic() + _SHELF_SECONDS
        if (shelved := store.stamps()) != self._shelved:
            _die_in(_OPENING_SECONDS)  # a slow disk is no hang
            self._shelved = shelved
            self._stream.restock()
            _die_in(_HUNG_SECONDS)

    def _obey(self, command: str, changes: dict[str, Any] | None) -> None:
        if command == "panic":
            self._stream.panic()
        elif command == "timing":
            self._timing = self._stream.take_timing()
        else:
            if "style" in (changes or {}):  # it may have been learned this moment
                self._restock()
            self._stream.change(**changes or {})
        self._obeyed += 1

    def _report(self) -> dict[str, Any]:
        stream, state = self._stream, self._state
        with stream.lock:  # a model that hangs holds this, and so sets off the timer
            looped, fault = stream.looped, stream.fault
        if looped:
            state = replace(state, midi="feedback", sentence=_LOOPED)
        elif fault and state.midi == "open":
            state = replace(state, sentence=f"Notes are passing unstyled: {fault}.")
        report = Report(state, self._timing, stream.notes, self._obeyed)
        return asdict(report) | {"settings": asdict(stream.settings)}


def _die_in(seconds: float) -> None:
    """RtMidi can block with the GIL held. This timer needs none; each call replaces the last."""
    faulthandler.dump_traceback_later(seconds, exit=True)


def _read_commands(commands: SimpleQueue[Command | None]) -> None:
    for line in sys.stdin:
        commands.put(json.loads(line))
    commands.put(None)


def main() -> None:
    commands: SimpleQueue[Command | None] = SimpleQueue()
    on_quit(lambda: commands.put(None))
    try:
        play = LivePlay(json.loads(sys.stdin.readline()))
        stay_responsive(gil_seconds=0.0002)
        threading.Thread(target=_read_commands, args=(commands,), daemon=True).start()
        play.run(commands)
    except Exception as error:
        print(as_error(error), file=sys.stderr)
    # Ending the interpreter would wait for RtMidi's thread, which may be waiting for the GIL.
    os._exit(0)


if __name__ == "__main__":
    main()
