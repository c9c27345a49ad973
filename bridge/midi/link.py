"""The engine's end of live play. That runs in another process, so no job can hold its GIL."""

import json
import logging
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from stylebridge.bridge.midi.shared_memory import SharedMemory
from stylebridge.bridge.midi.state import PortState, Report, Settings, Timing, Wiring, next_take
from stylebridge.engine.errors import StylebridgeError

_log = logging.getLogger(__name__)
_ARRIVING_SECONDS = 2
_MAX_UNANSWERED = 32  # they fit the smallest pipe, so that a write never blocks the server
_OFF = PortState("off", "Live play is off. Start the engine without --no-midi.")
_RESTARTING = PortState("waiting", "Live play stopped, and is starting again.")


class LiveLink:
    """Starts the live process, passes it commands, and starts it again if it dies."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.report = Report(_OFF)
        self.notes = 0
        self._last_note = float("-inf")
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._unanswered: deque[Callable[[], None]] = deque()
        self._posted: dict[str, Any] = {}
        self._stopping = threading.Event()

    @property
    def arriving(self) -> bool:
        return time.monotonic() - self._last_note < _ARRIVING_SECONDS

    def start(self, weights: Path, wiring: Wiring, address: tuple[str, int]) -> None:
        """`address` is the engine's own, where captured phrases are sent to be arranged."""
        self._memory = SharedMemory()
        self.report = Report()
        host = "127.0.0.1" if address[0] == "0.0.0.0" else address[0]
        setup: dict[str, Any] = {
            "weights": str(weights),
            "wiring": asdict(wiring),
            "memory": self._memory.name,
        }
        setup |= {"host": host, "port": address[1]}
        first = self._launch(setup, restarted=False)
        threading.Thread(target=self._supervise, args=(first, setup), daemon=True).start()

    def stop(self) -> None:
        """Returns once held notes are released. The live process quits when its input ends."""
        with self._lock:
            self._stopping.set()
            process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            try:
                process.wait(5)
            except subprocess.TimeoutExpired:
                process.kill()

    def ask(
        self, command: str, then: Callable[[], None], changes: dict[str, Any] | None = None
    ) -> None:
        """Send `set`, `take`, `panic` or `timing`, and call `then` when it has been obeyed."""
        with self._lock:
            if len(self._unanswered) >= _MAX_UNANSWERED:
                raise StylebridgeError("busy", "Live play has not caught up. Try again shortly.")
            if command == "set":
                self.settings = replace(self.settings, **changes or {})
            elif command == "take":
                self.settings = replace(self.settings, seed=next_take(self.settings))
            if self._process:
                self._send_posted()
                self._unanswered.append(then)
                _write(self._process, [command, changes])
                return
        then()

    def post(self, changes: dict[str, Any]) -> None:
        """Like `set`, but never refused: of a fader's many changes only the newest need arrive."""
        with self._lock:
            self.settings = replace(self.settings, **changes)
            self._posted |= changes
            if len(self._unanswered) < _MAX_UNANSWERED // 2:
                self._send_posted()

    def _send_posted(self) -> None:
        if self._process and self._posted:
            self._unanswered.append(lambda: None)
            _write(self._process, ["set", self._posted])
        self._posted = {}

    def _launch(self, setup: dict[str, Any], restarted: bool) -> subprocess.Popen[bytes]:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "stylebridge.bridge.midi.process"],
            bufsize=0,
            pass_fds=self._memory.descriptors,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # ALSA and JACK print pages about every server that they do not find.
            stderr=None if _log.isEnabledFor(logging.DEBUG) else subprocess.DEVNULL,
            # On Windows it must outlive a closed console for long enough to release notes.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        _write(self._process, setup | {"settings": asdict(self.settings), "restarted": restarted})
        return self._process

    def _supervise(self, process: subprocess.Popen[bytes], setup: dict[str, Any]) -> None:
        pause = 0.0
        while True:
            started = time.monotonic()
            self._listen(process)
            # At once after a one-off; ever more slowly if it keeps dying.
            pause = 0.1 if time.monotonic() - started > 10 else min(2 * pause + 0.1, 10)
            self._stopping.wait(pause)
            with self._lock:
                if self._stopping.is_set():
                    return
                process = self._launch(setup, restarted=True)

    def _listen(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        with process, open(process.stdout.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                with suppress(ValueError):  # a MIDI library's chatter, or a last half line
                    self._hear(json.loads(line))
            with self._lock:
                self._process = None
                unanswered, self._unanswered = self._unanswered, deque()
        if not self._stopping.is_set():
            self._show(Report(_RESTARTING))
        for then in unanswered:
            then()

    def _hear(self, line: dict[str, Any]) -> None:
        report = Report(
            PortState(**line["ports"]), Timing(**line["timing"]), line["notes"], line["obeyed"]
        )
        if report.notes > self.report.notes:
            self.notes = (self.notes + report.notes - self.report.notes) % (1 << 31)
            self._last_note = time.monotonic()
        with self._lock:
            obeyed = [self._unanswered.popleft() for _ in range(report.obeyed - self.report.obeyed)]
            if obeyed:
                self._send_posted()
            if not self._unanswered:  # otherwise ours are the newer settings
                self.settings = Settings(**line["settings"])
        self._show(report)
        for then in obeyed:
            then()

    def _show(self, report: Report) -> None:
        if report.ports != self.report.ports:
            _log.info("%s", report.ports.sentence)
        self.report = report


def _write(process: subprocess.Popen[bytes], line: object) -> None:
    assert process.stdin
    with suppress(OSError):  # it has just died, and will be started again
        process.stdin.write(json.dumps(line).encode() + b"\n")
