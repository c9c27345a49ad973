"""The live process. Commands come on standard input, whose end means that the engine has gone."""

import faulthandler
import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from stylebridge.bridge.faults import as_error
from stylebridge.bridge.midi.arranger import Arranger
from stylebridge.bridge.midi.held import Held, Orphans
from stylebridge.bridge.midi.messages import Bytes
from stylebridge.bridge.midi.ports import Ports, open_clients
from stylebridge.bridge.midi.shared_memory import open_memory
from stylebridge.bridge.midi.state import (
    NO_CC,
    PortState,
    Report,
    Settings,
    Timing,
    Wiring,
    next_take,
)
from stylebridge.bridge.midi.stream import Models, Stream
from stylebridge.bridge.midi.timer import Timer
from stylebridge.bridge.osc.client import Client
from stylebridge.bridge.process_tuning import stay_responsive
from stylebridge.bridge.signals import on_quit
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.models.performance.live import LiveTouch
from stylebridge.engine.styles import store

_TEND_SECONDS = 0.25
_STORE_SECONDS = 1.0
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
        touch, settings = LiveTouch(Path(setup["weights"]), store), Settings(**setup["settings"])
        player = touch.player()
        for count, style in enumerate(touch.built_in):  # the first calls are slow
            player.strike(60, 64, count / 10, style, 1.0)
        self._stamps, self._look_at = store.stamps(), 0.0
        self._engine = Client(setup["port"], setup["host"], _OPENING_SECONDS)
        self._worker = ThreadPoolExecutor(1)  # the only user of that client
        arranger = Arranger(partial(self._engine.run_on_part, "transfer"), self._worker.submit)
        held = Held(open_memory(setup["memory"]))
        models = Models(touch, lambda: HarmonyModel(Path(setup["weights"])).warm(), arranger)
        self._stream = Stream(models, settings, self._send, held=held)
        self._timer = Timer(self._stream)
        self._orphans = Orphans(held)
        self._list_phrase_styles()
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
                    self._reload_styles()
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
            self._state = PortState("unavailable", str(error))
            self._tend_at = time.monotonic() + _RETRY_SECONDS
            return
        self._state = self._ports.tend(self._timer.receive, self._stream.release)
        self._tend_at = time.monotonic() + _TEND_SECONDS / 2
        if self._owes_panic and self._state.output:
            self._owes_panic = False
            self._stream.panic()
        with self._stream.lock:
            for message in self._orphans.releases(time.monotonic(), self._stream.notes):
                self._send(message)

    def _list_phrase_styles(self) -> None:
        def ask() -> None:
            self._stream.controls.phrase_styles = self._engine.styles("transfer")

        if self._stream.settings.cc_capture != NO_CC:
            self._worker.submit(ask)

    def _reload_styles(self) -> None:
        """One look at a folder, on a wake-up that the ports need anyway."""
        self._look_at = time.monotonic() + _STORE_SECONDS
        if (stamps := store.stamps()) != self._stamps:
            _die_in(_OPENING_SECONDS)  # a slow disk is no hang
            self._stamps = stamps
            self._stream.reload_styles()
            self._list_phrase_styles()
            _die_in(_HUNG_SECONDS)

    def _obey(self, command: str, changes: dict[str, Any] | None) -> None:
        if command == "panic":
            self._stream.panic()
        elif command == "timing":
            self._timing = self._stream.take_timing(**changes or {})
        elif command == "take":
            with self._stream.lock:
                self._stream.change(seed=next_take(self._stream.settings))
        else:
            if "style" in (changes or {}):  # it may have been learned this moment
                self._reload_styles()
            self._stream.change(**changes or {})
            if "cc_capture" in (changes or {}):
                self._list_phrase_styles()
        self._timer.wake()
        self._obeyed += 1

    def _report(self) -> dict[str, Any]:
        stream, state = self._stream, self._state
        with stream.lock:  # a model that hangs holds this, and so sets off the timer
            looped, fault = stream.looped, stream.fault
        if looped:
            state = replace(state, midi="feedback", sentence=_LOOPED)
        elif fault and state.midi == "open":
            state = replace(state, sentence=fault)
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
