"""Answers the requests that carry clips, short or chunked. Jobs run off the server's thread."""

import hashlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from stylebridge.bridge.osc import activity_log, protocol
from stylebridge.bridge.osc.caller import Caller
from stylebridge.bridge.osc.request_reader import in_ticks, job_of, read_request
from stylebridge.bridge.osc.results import Result, do_job
from stylebridge.bridge.osc.tickets import Ticket, Tickets
from stylebridge.bridge.osc.workers import LANE_BEATS, Lane, lane_number
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import JOBS, Engine
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import Options

Request = dict[str, Any]
Handler = Callable[[Caller, Request], None]
Answer = Callable[[Result], None]
_Send = Callable[[Caller, Result, int, int], None]  # the numbers are a ticket and an index

_ANSWERED_REPEATS = 16


class ClipHandlers:
    def __init__(self, engine: Engine, tickets: Tickets) -> None:
        self._engine, self._tickets = engine, tickets
        self._lanes = [Lane(long_jobs=number > 0) for number in range(len(LANE_BEATS) + 1)]
        self.handlers: dict[str, Handler] = {
            **{job: partial(self._short, job) for job in JOBS},
            "open": self._open,
            **{kind: partial(self._chunk, kind) for kind in protocol.TABLES},
            "run": self._run,
            "fetch": partial(self._fetch, _send_chunk),
            "summary": partial(self._fetch, _send_summary),
            "details": partial(self._fetch, _send_details),
            "close": self._close,
        }

    def _short(self, job: str, caller: Caller, request: Request) -> None:
        request, *tables = in_ticks(request | {"job": job})
        clip, options = read_request(request, *tables)

        def answer(result: Result) -> None:
            reply, count = protocol.REQUESTS[job].reply, len(result.chunks)
            for index, rows in enumerate(result.chunks):
                caller.reply(reply, index=index, chunks=count, rows=rows)
            _send_extras(caller, result, 0, request)

        # A client repeats a request that is slow, and each repeat must not be another job.
        request["rows"] = [hashlib.sha256(each["notes"].tobytes()).digest() for each in tables]
        if (first := self._tickets.at_work_on(caller.address, request)) and first.job:
            if first.repeats < _ANSWERED_REPEATS:
                first.repeats += 1
                first.job.add_done_callback(partial(_deliver, caller, answer))
            return
        chunks = sum(len(each["notes"]) for each in tables) // protocol.CHUNK_ROWS
        ticket = self._tickets.open(caller.address, request, chunks)
        self._start(caller, ticket, clip, options, answer)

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
            for index in range(min(len(result.chunks), request["fetch"])):
                _send_chunk(caller, result, ticket.number, index)
            _send_extras(caller, result, ticket.number, request)

        if ticket.working:
            caller.reply("working", ticket=ticket.number)
        elif ticket.job:
            _deliver(caller, answer, ticket.job)
        else:
            clip, options = read_request(ticket.request, *ticket.tables())
            self._start(caller, ticket, clip, options, answer)

    def _fetch(self, send: _Send, caller: Caller, request: Request) -> None:
        ticket, index = self._tickets.find(caller.address, request), request.get("index", 0)
        if not ticket.job or ticket.working:
            raise StylebridgeError(
                "incomplete", "There is no result yet. Send run, and wait for it."
            )
        _deliver(caller, lambda result: send(caller, result, ticket.number, index), ticket.job)

    def _close(self, caller: Caller, request: Request) -> None:
        self._tickets.close(caller.address, request)
        caller.reply("closed", ticket=request["ticket"])

    def _start(
        self, caller: Caller, ticket: Ticket, clip: Clip, options: Options, answer: Answer
    ) -> None:
        job = job_of(ticket.request)
        given = [clip, options.target][: job.clips]
        for each in filter(None, given):
            each.check(drums=True)  # each model refuses drums for itself
        lane, started = lane_number(*filter(None, given)), time.monotonic()

        def work() -> Result:
            if lane:  # one long note can ask for a result of many chunks
                self._tickets.check_room()
            result = do_job(self._engine, job, clip, options, ticket.short)
            ticket.held += len(result.chunks) + len(result.details)
            return result

        def answer_and_note(result: Result) -> None:
            answer(result)
            activity_log.done(
                caller.address, ticket.request, result.notes, time.monotonic() - started
            )

        ticket.job = self._lanes[lane].submit(caller.address, work)
        ticket.job.add_done_callback(partial(_deliver, caller, answer_and_note))


def _send_chunk(caller: Caller, result: Result, ticket: int, index: int) -> None:
    caller.reply("chunk", ticket=ticket, index=index, rows=_chunk_at(result.chunks, index))


def _send_summary(caller: Caller, result: Result, ticket: int, _: int = 0) -> None:
    caller.reply("summary", ticket=ticket, text=result.summary)


def _send_details(caller: Caller, result: Result, ticket: int, index: int) -> None:
    (kind, rows), count = _chunk_at(result.details, index), len(result.details)
    caller.reply("details", ticket=ticket, index=index, chunks=count, kind=kind, rows=rows)


def _send_extras(caller: Caller, result: Result, ticket: int, request: Request) -> None:
    if request["summary"]:
        _send_summary(caller, result, ticket)
    for index in range(min(len(result.details), request["details"])):
        _send_details(caller, result, ticket, index)


def _chunk_at(chunks: Sequence[Any], index: int) -> Any:
    if index >= len(chunks):
        raise StylebridgeError(
            "bad_value", f"The result has {len(chunks)} chunks, numbered from 0."
        )
    return chunks[index]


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
