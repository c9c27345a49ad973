"""Answers the requests that carry clips, short or chunked. Jobs run off the server's thread."""

import hashlib
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from stylebridge.bridge.jobs import LocalEngine
from stylebridge.bridge.osc import activity_log, clips, protocol
from stylebridge.bridge.osc.caller import Caller
from stylebridge.bridge.osc.results import Result, do_job
from stylebridge.bridge.osc.tickets import Ticket, Tickets
from stylebridge.bridge.osc.workers import LANE_BEATS, Lane, lane_number
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import MAKERS, Options

Request = dict[str, Any]
Handler = Callable[[Caller, Request], None]
Answer = Callable[[Result], None]

_ANSWERED_REPEATS = 16


class ClipHandlers:
    def __init__(self, engine: LocalEngine, tickets: Tickets) -> None:
        self._engine, self._tickets = engine, tickets
        self._lanes = [Lane(long_jobs=number > 0) for number in range(len(LANE_BEATS) + 1)]
        self.handlers: dict[str, Handler] = {
            **{job: partial(self._short, job) for job in (*MAKERS, "dynamics", "classify")},
            "open": self._open,
            **{kind: partial(self._chunk, kind) for kind in ("notes", "metres", "target")},
            "run": self._run,
            "fetch": self._fetch,
            "close": self._close,
        }

    def _short(self, job: str, caller: Caller, request: Request) -> None:
        options, notes, target = clips.in_ticks(request | {"job": job})
        clip, take = clips.read_clip(options, notes), clips.read_take(options, target)

        def answer(result: Result) -> None:
            reply, count = protocol.REQUESTS[job].reply, len(result.chunks)
            for index, rows in enumerate(result.chunks):
                caller.reply(reply, index=index, chunks=count, rows=rows)

        # A client repeats a request that is slow, and each repeat must not be another job.
        options["rows"] = len(notes), hashlib.sha256(notes.tobytes() + target.tobytes()).digest()
        if (first := self._tickets.at_work_on(caller.address, options)) and first.job:
            if first.repeats < _ANSWERED_REPEATS:
                first.repeats += 1
                first.job.add_done_callback(partial(_deliver, caller, answer))
            return
        chunks = (len(notes) + len(target)) // protocol.CHUNK_ROWS
        self._start(caller, self._tickets.open(caller.address, options, chunks), clip, take, answer)

    def _open(self, caller: Caller, request: Request) -> None:
        if request["chunks"] > protocol.MAX_CHUNKS:
            raise StylebridgeError(
                "too_large", f"The limit is {protocol.MAX_CHUNKS:,} chunks. Split the clip."
            )
        ticket = self._tickets.open(caller.address, request, request["chunks"])
        caller.reply("opened", ticket=ticket.number)

    def _chunk(self, kind: str, caller: Caller, request: Request) -> None:
        self._tickets.add_chunk(caller.address, kind, request)
        caller.reply("ack", ticket=request["ticket"], index=request["index"])

    def _run(self, caller: Caller, request: Request) -> None:
        ticket = self._tickets.find(caller.address, request)

        def answer(result: Result) -> None:
            caller.reply(
                "result",
                ticket=ticket.number,
                chunks=len(result.chunks),
                notes=result.notes,
                length=int(result.length),
                rows=result.names,
            )
            for index, rows in enumerate(result.chunks[: request["fetch"]]):
                caller.reply("chunk", ticket=ticket.number, index=index, rows=rows)

        if ticket.working:
            caller.reply("working", ticket=ticket.number)
        elif ticket.job:
            _deliver(caller, answer, ticket.job)
        else:
            self._start(caller, ticket, *_assemble(ticket), answer)

    def _fetch(self, caller: Caller, request: Request) -> None:
        ticket, index = self._tickets.find(caller.address, request), request["index"]
        if not ticket.job or ticket.working:
            raise StylebridgeError(
                "incomplete", "There is no result yet. Send run, and wait for it."
            )

        def answer(result: Result) -> None:
            if index >= (count := len(result.chunks)):
                raise StylebridgeError(
                    "bad_value", f"The result has {count} chunks, numbered from 0."
                )
            caller.reply("chunk", ticket=ticket.number, index=index, rows=result.chunks[index])

        _deliver(caller, answer, ticket.job)

    def _close(self, caller: Caller, request: Request) -> None:
        self._tickets.close(caller.address, request)
        caller.reply("closed", ticket=request["ticket"])

    def _start(
        self, caller: Caller, ticket: Ticket, clip: Clip, take: Options, answer: Answer
    ) -> None:
        given = [] if ticket.request["job"] == "generate" else [clip, take.target]
        for each in filter(None, given):
            each.check(drums=True)  # each model refuses drums for itself
        lane, started = lane_number(*filter(None, given)), time.monotonic()

        def work() -> Result:
            if lane:  # one long note can ask for a result of many chunks
                self._tickets.check_room()
            result = do_job(self._engine, ticket.request["job"], clip, take, ticket.short)
            ticket.held += len(result.chunks)
            return result

        def answer_and_note(result: Result) -> None:
            answer(result)
            activity_log.done(
                caller.address, ticket.request, result.notes, time.monotonic() - started
            )

        ticket.job = self._lanes[lane].submit(caller.address, work)
        ticket.job.add_done_callback(partial(_deliver, caller, answer_and_note))


def _assemble(ticket: Ticket) -> tuple[Clip, Options]:
    for index in range(ticket.request["chunks"]):
        if index not in ticket.chunks:
            raise StylebridgeError(
                "incomplete", f"Chunk {index} has not arrived. Send it, then run again."
            )
    notes, target = (clips.read_notes(ticket.rows(kind)) for kind in ("notes", "target"))
    clip = clips.read_clip(ticket.request, notes, ticket.rows("metres"))
    return clip, clips.read_take(ticket.request, target)


def _deliver(caller: Caller, answer: Answer, job: Future[Result]) -> None:
    if job.cancelled():
        return
    if failure := job.exception():
        caller.refuse(failure)
        return
    try:
        answer(job.result())
    except Exception as error:  # on a job's thread nobody else would tell the client
        caller.refuse(error)
