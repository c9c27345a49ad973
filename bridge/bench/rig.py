"""The engine under test, with its MIDI ports wired to loopback ports where that can be done."""

import logging
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from stylebridge.bridge.bench.loopback_ports import LoopbackPorts, wait_until
from stylebridge.bridge.bench.processes import EngineProcess, jack_server
from stylebridge.bridge.cli.tables import Table
from stylebridge.bridge.osc.client import Client
from stylebridge.engine.errors import StylebridgeError

_log = logging.getLogger(__name__)
_IDLE_SECONDS = 8  # the system counts CPU time in hundredths of a second


@dataclass(frozen=True)
class Rig:
    weights: Path
    api: str | None
    engine: EngineProcess
    client: Client
    loopback: LoopbackPorts | None
    ready_seconds: float
    ready_megabytes: float

    def footprint(self) -> Table:
        before = self._cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        idle = (self._cpu_seconds() - before) / _IDLE_SECONDS
        figures = {
            "seconds until ready": self.ready_seconds,
            "processes": len(self.engine.family()),
            "MB resident when ready": self.ready_megabytes,
            "MB resident at the end": self.engine.megabytes(),
            "MB of that shared by the JACK server": self._jack_megabytes(),
            "% of a core when idle": 100 * idle,
        }
        return {row: {"measured": figure} for row, figure in figures.items()}

    def timing(self, of: str = "notes") -> dict[str, float]:
        """By the live process's own count, since it was last asked."""
        timing = self.client.ask("live/timing", of=of)
        return {"notes": timing["notes"], "median ms": timing["median"], "p99 ms": timing["p99"]}

    def _jack_megabytes(self) -> float:
        """JACK locks its server's memory into every client, where it counts as resident again."""
        if sys.platform != "linux":
            return 0
        maps = [area for process in self.engine.family() for area in process.memory_maps()]
        return sum(area.rss for area in maps if area.path.startswith("/dev/shm/jack")) / 1e6

    def _cpu_seconds(self) -> float:
        return sum(sum(process.cpu_times()[:2]) for process in self.engine.family())


@contextmanager
def open_rig(weights: Path, api: str | None) -> Iterator[Rig]:
    with ExitStack() as stack:
        try:
            loopback, api = _open_loopback(stack, api)
        except StylebridgeError as error:
            _log.warning("Live play is not measured. %s", error)
            loopback = None
        options = ["--weights", str(weights), *(["--midi-api", api] if api else [])]
        if loopback:
            options += ["--midi-in", loopback.keyboard, "--midi-out", loopback.synthesiser]
        started = time.perf_counter()
        engine = stack.enter_context(EngineProcess(*options))
        client = stack.enter_context(Client(engine.port))
        if not wait_until(lambda: client.ask("status")["midi"] != "waiting"):
            raise StylebridgeError("no_midi", client.ask("status")["sentence"])
        ready = time.perf_counter() - started
        yield Rig(weights, api, engine, client, loopback, ready, engine.megabytes())


def _open_loopback(stack: ExitStack, api: str | None) -> tuple[LoopbackPorts, str | None]:
    try:
        return stack.enter_context(closing(LoopbackPorts(api))), api
    except StylebridgeError:
        if api not in (None, "UNIX_JACK") or not shutil.which("jackd"):
            raise
    _log.info("No MIDI system answers, so live play is measured on a JACK server of its own.")
    stack.enter_context(jack_server())
    return stack.enter_context(closing(LoopbackPorts("UNIX_JACK"))), "UNIX_JACK"
