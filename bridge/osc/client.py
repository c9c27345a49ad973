"""A client for a running engine.

>>> with Client() as engine:  # doctest: +SKIP
...     chorale = engine.run("transfer", stylebridge.read("tune.mid"), Options("bach"))
"""

import itertools
import secrets
from collections.abc import Sequence
from typing import Any, Self

from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.exchange import Exchange, Line, Values
from stylebridge.bridge.osc.protocol import REQUESTS, VERSION, WINDOW
from stylebridge.bridge.osc.request_writer import write_request
from stylebridge.bridge.osc.results import Result, read_result
from stylebridge.engine.jobs import JOBS, Runner
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import Options

_DEFAULTS = {option.name: option.default for option in REQUESTS["open"].options}


class Client(Runner):
    """Use one from one thread at a time. The engine's errors are raised as `StylebridgeError`."""

    def __init__(
        self,
        port: int = protocol.DEFAULT_PORT,
        host: str = "127.0.0.1",
        patience: float = 10.0,  # seconds of silence before it gives up
        resend: float = protocol.RESEND_SECONDS,
    ) -> None:
        self._ids = itertools.count(secrets.randbelow(1 << 23))
        self._line = Line((host, port), patience, resend)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._line.close()

    def ask(self, request: str, **values: Any) -> Values:
        """Send one request of the protocol, such as `ask("live/set", style="pop")`."""
        return Exchange(self._line, {"id": next(self._ids)}).ask([(request, values)])[0]

    def styles(self, job: str) -> tuple[str, ...]:
        return tuple(self.ask("styles", job=job)["rows"])

    def run_on_part(self, job: str, part: Clip, options: Options) -> Any:
        if JOBS[job].clips:
            part.check(drums=True)
        if options.target:
            options.target.check()
        values, chunks = write_request(JOBS[job], part, options)
        values = {name: value for name, value in values.items() if value != _DEFAULTS.get(name)}
        opened = self.ask("open", job=job, chunks=len(chunks), protocol=VERSION, **values)
        exchange = Exchange(self._line, {"id": opened["id"], "ticket": opened["ticket"]})
        try:
            result = _fetch_result(exchange, chunks)
        finally:
            self._line.close_ticket(exchange.common)
        return read_result(JOBS[job], part, result)


def _fetch_result(exchange: Exchange, chunks: Sequence[tuple[str, Sequence[Any]]]) -> Result:
    # No waiting: `run` follows our chunks, and the first of the result's follow that.
    upload = [(kind, {"index": index, "rows": rows}) for index, (kind, rows) in enumerate(chunks)]
    *_, head = exchange.ask([*upload, ("run", {"fetch": WINDOW, "summary": 1, "details": WINDOW})])
    fetched = exchange.ask(_numbered("fetch", head["chunks"]), coming=WINDOW)
    summary, first = exchange.ask([("summary", {}), *_numbered("details", 1)], coming=2)
    details = exchange.ask(_numbered("details", first["chunks"]), coming=WINDOW)
    return Result(
        [chunk["rows"] for chunk in fetched],
        head["notes"],
        head["length"],
        tuple(head["rows"]),
        summary["text"],
        [(chunk["kind"], chunk["rows"]) for chunk in details],
    )


def _numbered(request: str, count: int) -> list[tuple[str, Values]]:
    return [(request, {"index": index}) for index in range(count)]
