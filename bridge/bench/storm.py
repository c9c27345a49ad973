"""Eight clients on bad networks, some dying as they upload, while a ninth asks for long jobs."""

import logging
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from stylebridge.bridge.bench.material import tune
from stylebridge.bridge.bench.processes import EngineProcess
from stylebridge.bridge.bench.relay import Relay
from stylebridge.bridge.bench.tasks import Task
from stylebridge.bridge.bench.workload import Request, outcome, requests
from stylebridge.bridge.cli.tables import Table
from stylebridge.bridge.osc.client import Client
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.options import Options

_log = logging.getLogger(__name__)
CLIENTS, SHARE = 8, 0.05
_DEATHS = 0.02  # for each request
_RESEND_SECONDS, _PATIENCE_SECONDS = 0.1, 60
_LONG_BARS, _LONG_JOBS = 512, 5
_VERDICTS = ("right answers", "errors in place of an answer", "wrong answers", "never answered")


def measure(weights: Path, count: int, seed: int, long_bars: int = _LONG_BARS) -> dict[str, Table]:
    _log.info("Working out the right answers.")
    local, random = Engine(weights), np.random.default_rng(seed)
    workloads = [
        list(requests(local, random, number)) for number in range(min(CLIENTS, 1 + count // 200))
    ]
    long = Request.of(local, Task("transfer", "bach"), tune(random, long_bars))
    _log.info("Sending %s requests.", f"{count:,}")
    with EngineProcess("--no-midi", "--weights", str(weights)) as engine:
        storm = _Storm(engine, count)
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            jobs = [pool.submit(storm.ask_for_long_jobs, long)]
            for number, own in enumerate(random.spawn(CLIENTS)):
                share = len(range(number, count, CLIENTS))
                jobs.append(
                    pool.submit(storm.be_a_client, workloads[number % len(workloads)], share, own)
                )
            try:
                for job in jobs:
                    job.result()
            finally:
                storm.over.set()
    return storm.tables()


class _Storm:
    def __init__(self, engine: EngineProcess, count: int) -> None:
        self._engine, self._count = engine, count
        self.over, self._lock = threading.Event(), threading.Lock()
        self._tally = Counter(dict.fromkeys(_VERDICTS, 0))
        self._sent = self._largest = 0
        self._long_running = False
        self._seconds: dict[str, list[float]] = {}
        self._megabytes: list[float] = []

    def be_a_client(self, workload: list[Request], count: int, random: np.random.Generator) -> None:
        while count and not self.over.is_set():  # each turn is one life, on a port of its own
            life = min(int(random.geometric(_DEATHS)), count)
            count -= life
            with Relay(self._engine.port, SHARE, int(random.integers(1 << 30))) as relay:
                with Client(
                    relay.port, patience=_PATIENCE_SECONDS, resend=_RESEND_SECONDS
                ) as client:
                    for choice in random.integers(len(workload), size=life):
                        beside = "beside a long job" if self._long_running else "otherwise"
                        self._send(workload[choice], client, f"short, {beside}")
                        self._note_memory()
                relay.fuse = 8  # an `open`, and a few of some thirty chunks
                with (
                    Client(relay.port, patience=0.3, resend=0.1) as doomed,
                    suppress(StylebridgeError),
                ):
                    doomed.run("transfer", tune(random, 64), Options("bach"))
            with self._lock:
                self._tally.update({f"datagrams {what}": n for what, n in relay.counts.items()})
                self._tally["clients that died uploading"] += 1
                self._largest = max(self._largest, relay.largest)

    def ask_for_long_jobs(self, request: Request) -> None:
        jobs = min(_LONG_JOBS, 1 + self._count // 1000)
        with Client(self._engine.port, patience=_PATIENCE_SECONDS) as client:
            for number in range(jobs):
                while self._sent < (number + 0.25) * self._count / jobs:
                    if self.over.wait(0.05):
                        return
                self._long_running = True
                self._send(request, client, "long")
                self._long_running = False

    def _send(self, request: Request, client: Client, kind: str) -> None:
        started = time.perf_counter()
        answer = outcome(partial(request.run, client))
        right, error, wrong, silence = _VERDICTS
        verdict = error if isinstance(answer, str) else wrong
        if answer == "no_engine":
            verdict = silence
            self.over.set()
        with self._lock:
            self._tally[right if answer == request.expected else verdict] += 1
            self._seconds.setdefault(kind, []).append(time.perf_counter() - started)

    def _note_memory(self) -> None:
        with self._lock:
            self._sent += 1
            due = self._sent % max(self._count // 200, 1) == 0
        if due:
            self._megabytes.append(self._engine.megabytes())

    def tables(self) -> dict[str, Table]:
        tally = {**self._tally, "bytes in the largest datagram": self._largest}
        fifths = np.array_split(self._megabytes, 5)
        return {
            "Storm": {row: {"count": count} for row, count in tally.items()},
            "Requests, with their repeats": {
                kind: {
                    "count": len(seconds),
                    "median ms": 1000 * float(np.median(seconds)),
                    "p99 ms": 1000 * float(np.percentile(seconds, 99)),
                }
                for kind, seconds in sorted(self._seconds.items())
            },
            "Engine's memory": {
                f"fifth {number} of the run": {"median MB": np.median(part), "most MB": part.max()}
                for number, part in enumerate(fifths, 1)
                if len(part)
            },
        }
