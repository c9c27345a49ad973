"""The engine's terminal or log file. A terminal that stalls or closes costs lines, never time."""

import io
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from queue import Full, Queue
from threading import Thread
from typing import TextIO

from stylebridge.bridge.faults import as_error
from stylebridge.bridge.osc import activity_log

LOG_BYTES = 500_000  # in the log, and as much in the one before it
_MOST_WAITING = 1000  # lines


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        text = super().format(record)
        lines = text.split("\n") if record.exc_info else [text]
        return "\n".join(map(printable, lines))


def printable(text: str) -> str:
    """Clients and MIDI devices choose some of the text, and must not steer the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


class _Outlet(logging.Handler):
    """Writes on a thread of its own, which sleeps until there is a line."""

    def __init__(self, writer: logging.Handler, stamp: str) -> None:
        super().__init__()
        self.setFormatter(_Printable("%(asctime)s  %(message)s", stamp))
        self.lines: Queue[str] = Queue(_MOST_WAITING)
        Thread(target=self._write, args=(writer,), daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        self.say(self.format(record))

    def say(self, line: str) -> None:
        with suppress(Full):
            self.lines.put_nowait(line)

    def _write(self, writer: logging.Handler) -> None:
        while True:
            writer.emit(logging.makeLogRecord({"msg": self.lines.get()}))
            self.lines.task_done()


def _terminal(stream: TextIO | None) -> _Outlet:
    if not isinstance(stream, io.TextIOWrapper):  # closed by whoever started us
        return _Outlet(logging.NullHandler(), "")
    stream.reconfigure(errors="backslashreplace")
    return _Outlet(logging.StreamHandler(stream), "%H:%M:%S")


@contextmanager
def open_console(log: Path | None) -> Iterator[Callable[[str], None]]:
    """Takes over logging. Gives a function that prints a line as it is.

    Clients and jobs go to standard output and all else to standard error, or both to `log`.
    """
    if log:
        log.parent.mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(log, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
        out = errors = _Outlet(file, "%Y-%m-%d %H:%M:%S")
    else:
        out, errors = _terminal(sys.stdout), _terminal(sys.stderr)
    logging.raiseExceptions = False  # a closed pipe, or a full disk
    logging.captureWarnings(True)
    before, logging.root.handlers = logging.root.handlers, [errors]
    activity_log.log.handlers, activity_log.log.propagate = [out], False
    try:
        yield out.say
    except Exception as error:
        if log:  # nobody is watching the terminal
            activity_log.log.error("Error: %s", as_error(error))
            out.lines.join()
        raise
    finally:
        logging.captureWarnings(False)
        logging.root.handlers, activity_log.log.handlers, activity_log.log.propagate = (
            before,
            [],
            True,
        )
