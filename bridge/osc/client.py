"""A client for a running engine.

>>> with Client() as engine:  # doctest: +SKIP
...     chorale = engine.transfer(read_song(Path("tune.mid")).clip, Take("bach"))
"""

import itertools
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from stylebridge.bridge.osc import clips, protocol
from stylebridge.bridge.osc.exchange import Exchange, Line, Values
from stylebridge.bridge.osc.packets import split
from stylebridge.bridge.osc.protocol import CHUNK_ROWS, REQUESTS, VERSION, WINDOW
from stylebridge.engine.music.clip import Clip, Ints
from stylebridge.engine.options import Options

_DEFAULTS = {option.name: option.default for option in REQUESTS["open"].options}


class Client:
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

    def transfer(self, clip: Clip, take: Options) -> Clip:
        return self.make("transfer", clip, take)

    def make(self, job: str, clip: Clip, take: Options) -> Clip:
        """`job` is transfer, vary, morph, or generate, whose clip needs no notes."""
        result, rows = self._job(job, clip, take)
        names = tuple(result["rows"])
        return replace(
            clip, notes=clips.read_notes(rows), length=result["length"], voice_names=names
        )

    def classify(self, clip: Clip) -> dict[str, float]:
        result, shares = self._job("classify", clip, Options(""))
        return {n: s / protocol.SHARE_PARTS for n, s in zip(result["rows"], shares, strict=True)}

    def dynamics(
        self, clip: Clip, style: str, amount: float = 1.0, live: bool = False, model: str = "auto"
    ) -> Ints:
        take = Options(style, amount, model=model)
        return np.array(self._job("live" if live else "dynamics", clip, take)[1])

    def _job(self, job: str, clip: Clip, take: Options) -> tuple[Values, list[int]]:
        if job != "generate":
            clip.check(drums=True)
        metres = [int(value) for metre in clip.metres[1:] for value in metre]
        chunks = _chunks("notes", clips.note_rows(clip.notes), clips.NOTE_WIDTH)
        chunks += _chunks("metres", metres, clips.METRE_WIDTH)
        if take.target:
            take.target.check()
            chunks += _chunks("target", clips.note_rows(take.target.notes), clips.NOTE_WIDTH)
        options = clips.write_options(clip, take)
        options = {name: value for name, value in options.items() if value != _DEFAULTS.get(name)}
        opened = self.ask("open", job=job, chunks=len(chunks), protocol=VERSION, **options)
        exchange = Exchange(self._line, {"id": opened["id"], "ticket": opened["ticket"]})
        try:
            # No waiting: `run` follows our chunks, and the first of the result's follow that.
            upload = [(name, {"index": i, "rows": rows}) for i, (name, rows) in enumerate(chunks)]
            *_, result = exchange.ask([*upload, ("run", {"fetch": WINDOW})])
            fetches = [("fetch", {"index": index}) for index in range(result["chunks"])]
            fetched = exchange.ask(fetches, coming=WINDOW)
        finally:
            self._line.close_ticket(exchange.common)
        return result, [value for chunk in fetched for value in chunk["rows"]]


def _chunks(name: str, rows: list[int], width: int) -> list[tuple[str, Sequence[int]]]:
    return [(name, chunk) for chunk in split(rows, CHUNK_ROWS * width)]
