"""The live stream: each message goes through the chain of processors, and out."""

import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple, get_args

import numpy as np

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.arranger import Arranger
from stylebridge.bridge.midi.banks import Banks
from stylebridge.bridge.midi.capture import Capture
from stylebridge.bridge.midi.chain import Context, Event, Source, run_chain
from stylebridge.bridge.midi.controls import Controls
from stylebridge.bridge.midi.feedback import LoopGuard
from stylebridge.bridge.midi.harmony import Harmony
from stylebridge.bridge.midi.held import Held, silence
from stylebridge.bridge.midi.merge import Merge
from stylebridge.bridge.midi.messages import Bytes, Send
from stylebridge.bridge.midi.state import Settings, Timing
from stylebridge.bridge.midi.touch import Touch
from stylebridge.bridge.midi.zones import part_of
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.models.performance.live import LiveTouch

_STOP_SECONDS = 1.0  # for a loop to drain
_CLEAR_SECONDS = 2.0  # of play without the loop coming back
_MOST_BACKLOG = 0.1  # seconds, so that one long stall does not silence the models for as long again
_TIMED_NOTES = 10_000


class Models(NamedTuple):
    touch: LiveTouch
    load_harmony: Callable[[], HarmonyModel]
    arranger: Arranger


class Stream:
    """The port's thread calls `receive`, and a timer `advance` at `due`. Any may call the rest."""

    def __init__(
        self,
        models: Models,
        settings: Settings,
        send: Send,
        clock: Callable[[], float] = time.perf_counter,
        held: Held | None = None,
    ) -> None:
        self.notes, self.due = 0, inf
        self.lock = threading.RLock()
        self._touch, self._send, self._clock = models.touch, send, clock
        context = self._context = Context(settings, clock)
        self.controls = Controls(context, Banks((), ()), self.panic)
        self._harmony = Harmony(context, models.load_harmony)
        self._chain = (
            self.controls,
            Capture(context, models.arranger),
            self._harmony,
            Merge(),
            Touch(context, models.touch),
        )
        self._held, self._guard = held or Held(), LoopGuard()
        self._stopped_until = self._looped_until = self._resting_since = -inf
        self._played: int | None = None  # the velocity of the note that is going through
        self._delays = {source: deque[float](maxlen=_TIMED_NOTES) for source in get_args(Source)}
        self._last_timed = Event(-inf)
        self.reload_styles()

    @property
    def settings(self) -> Settings:
        return self._context.settings

    @property
    def looped(self) -> bool:
        """True from a feedback loop until notes have passed without another."""
        return self._clock() < self._looped_until

    @property
    def fault(self) -> str:
        return " ".join(filter(None, (processor.fault for processor in self._chain)))

    def receive(self, message: Bytes) -> None:
        now = self._clock()
        with self.lock:
            if not message or now < self._stopped_until:
                return
            kind = midi.kind_of(message)
            if kind == midi.NOTE_ON:
                if self._guard.is_looped_note(message[1], message[2], now):
                    return self._break_loop(now)
                self._played, self.notes = message[2], self.notes + 1
                self._looped_until = min(self._looped_until, now + _CLEAR_SECONDS)
            elif self._guard.is_probe(message):
                return self._break_loop(now)
            self._run(Event(now, message, kind, part_of(message[0] & 0x0F, self.settings)))
            if probe := self._guard.probe_after(message, now):
                self._send(probe)

    def advance(self) -> None:
        """Send what has fallen due."""
        with self.lock:
            self._run(Event(self._clock()))

    def change(self, **changes: Any) -> None:
        """A style that is not there, or no longer, gives way to the first."""
        self._harmony.prepare(replace(self.settings, **changes))
        with self.lock:
            settings, styles = replace(self.settings, **changes), self.controls.banks.styles
            if settings.style not in styles:
                settings = replace(settings, style=styles[0])
            self._context.settings = settings
            self.advance()

    def reload_styles(self) -> None:
        """Take up the learned styles as they are on disk. Notes pass while they load."""
        styles = self._touch.load_all()
        with self.lock:
            self.controls.banks = Banks(self._touch.built_in, styles)
            self.change()
        self._touch.unload_all_but(styles)

    def release(self) -> None:
        """Let go of every note and pedal that went out and is still down."""
        with self.lock:
            for message in self._held.release():
                self._send(message)
            for processor in self._chain:
                processor.reset()
            self.due = inf

    def panic(self) -> None:
        with self.lock:
            self.release()
            for message in silence():
                self._send(message)

    def close(self) -> None:
        with self.lock:
            self._stopped_until = inf
            self.release()

    def take_timing(self, of: Source = "notes") -> Timing:
        with self.lock:
            delays = list(self._delays[of])
            self._delays[of].clear()
        if not delays:
            return Timing()
        median, p99 = np.percentile(delays, [50, 99]) * 1000
        return Timing(len(delays), float(median), float(p99))

    def _run(self, event: Event) -> None:
        context, started = self._context, self._clock()
        context.backlog = max(context.backlog - (started - self._resting_since), 0)
        try:
            run_chain(self._chain, event, self._put_out)
            for processor in self._chain:
                processor.settle()
        except Exception:  # whatever a processor has lost track of must not sound on
            traceback.print_exc()
            self.release()
        self.due = min([processor.due for processor in self._chain])
        self._resting_since = self._clock()
        context.backlog = min(context.backlog + self._resting_since - started, _MOST_BACKLOG)

    def _put_out(self, event: Event) -> None:
        seconds, message, kind, _, source, _ = event
        if kind == midi.NOTE_ON:
            played = self._played if source == "notes" else None
            message = *message[:2], self._guard.sign(message[1], played, message[2], self._clock())
        if message:
            self._send(message)
        if kind == midi.NOTE_ON:
            delays, last = self._delays[source], self._last_timed
            if source == "voices" == last.source and seconds == last.seconds and delays:
                delays.pop()  # a chord is as late as its last voice
            delays.append(self._clock() - seconds)
            self._last_timed = event
        if kind:
            self._held.hear(kind, message)

    def _break_loop(self, now: float) -> None:
        self._stopped_until, self._looped_until = now + _STOP_SECONDS, inf
        self._guard = LoopGuard()
        self.panic()
