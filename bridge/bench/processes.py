"""An engine and a JACK server of one's own, for the bench and the tests."""

import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Self

import psutil

from stylebridge.engine.errors import StylebridgeError

PYTHON = (sys.executable, "-P", "-m")
COMMAND = (*PYTHON, "stylebridge.bridge")


class EngineProcess:
    """`stylebridge serve`, from the moment that it says it is ready."""

    def __init__(self, *options: str, port: int = 0) -> None:
        self.process = subprocess.Popen(
            [*COMMAND, "serve", "--port", str(port), *options], stdout=subprocess.PIPE, text=True
        )
        assert self.process.stdout
        ready = re.search(r":(\d+)\.", self.process.stdout.readline())
        if not ready:
            self.stop()
            raise StylebridgeError(
                "no_engine", "The engine did not start. `stylebridge serve` says why."
            )
        self.port = int(ready[1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def family(self) -> list[psutil.Process]:
        """The engine, then its live process."""
        engine = psutil.Process(self.process.pid)
        return [engine, *engine.children(recursive=True)]

    def megabytes(self) -> float:
        """Resident in all its processes, counting shared libraries in each."""
        return sum(process.memory_info().rss for process in self.family()) / 1e6

    def stop(self) -> None:
        _end(self.process)

    def kill(self) -> None:
        self.process.kill()
        self.stop()


@contextmanager
def jack_server(period: int = 256) -> Iterator[None]:
    """Runs JACK without a sound card, for this process and those it starts, unseen by any other."""
    name = f"stylebridge-{secrets.token_hex(3)}"
    before = os.environ.copy()
    os.environ.update(JACK_DEFAULT_SERVER=name, JACK_NO_AUDIO_RESERVATION="1")
    # Synchronous, so that a busy computer makes a period late and does not drop it.
    command = f"jackd -n {name} -r -S -d dummy -r 48000 -p {period}"
    server = subprocess.Popen(command.split(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 30
        while subprocess.run(["jack_lsp"], capture_output=True).returncode:
            if server.poll() is not None or time.monotonic() > deadline:
                raise StylebridgeError("no_midi", f"JACK did not start: {command}")
            time.sleep(0.05)
        yield
    finally:
        _end(server)
        os.environ.clear()
        os.environ.update(before)


def _end(process: subprocess.Popen[str] | subprocess.Popen[bytes]) -> None:
    with process:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(10)
        process.kill()
