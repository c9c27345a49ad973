"""The live stream: each message goes out as it comes in, and only note-on velocities change."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.banks import Banks
from stylebridge.bridge.midi.clock import BeatClock
from stylebridge.bridge.midi.feedback import LoopGuard
from stylebridge.bridge.midi.held import Held, silence
from stylebridge.bridge.midi.kit import KitFinder
from stylebridge.bridge.midi.messages import Bytes, Send
from stylebridge.bridge.midi.players import Players
from stylebridge.bridge.midi.state import Settings, Timing
from stylebridge.bridge.midi.zones import ZoneListener, part_of
from stylebridge.engine.midi.parts import DRUM_CHANNEL
from stylebridge.engine.models.performance.drums.styles import is_drums
from stylebridge.engine.models.performance.live import LiveTouch

_STOP_SECONDS = 1.0  # for a loop to drain
_CLEAR_SECONDS = 2.0  # of play without the loop coming back


class Stream:
    """The port's thread calls `receive`; any other may call the rest."""

    def __init__(
        self,
        touch: LiveTouch,
        settings: Settings,
        send: Send,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.settings = settings
        self.notes = 0
        self.lock = threading.RLock()
        self._touch, self._send, self._clock = touch, send, clock
        self._players, self._kit = Players(touch, clock), KitFinder()
        self._beats, self._zones = BeatClock(), ZoneListener()
        self._held, self._guard = Held(), LoopGuard()
        self._stopped_until = float("-inf")
        self._looped_until = float("-inf")
        self._times: deque[float] = deque(maxlen=10_000)
        self.restock()

    @property
    def looped(self) -> bool:
        """True from a feedback loop until notes have passed without another."""
        return self._clock() < self._looped_until

    @property
    def fault(self) -> str:
        return self._players.fault

    def receive(self, message: Bytes) -> None:
        now = self._clock()
        with self.lock:
            if not message or now < self._stopped_until:
                return
            kind = midi.kind_of(message)
            if kind == midi.NOTE_ON:
                self._strike(message, now)
            elif self._guard.is_probe(message):
                self._break_loop(now)
            else:
                self._pass(kind, message, now)
            if probe := self._guard.probe_after(message, now):
                self._send(probe)

    def change(self, **changes: Any) -> None:
        """A style that is not there, or no longer, gives way to the first."""
        with self.lock:
            self.settings = replace(self.settings, **changes)
            if self.settings.style not in self._banks.styles:
                self.settings = replace(self.settings, style=self._banks.styles[0])

    def restock(self) -> None:
        """Take up the learned styles as they are on disk. Notes pass while they load."""
        styles = self._touch.load_all()
        with self.lock:
            self._banks = Banks(self._touch.built_in, styles)
            self.change()
        self._touch.unload_all_but(styles)

    def release(self) -> None:
        """Let go of every note and pedal that went out and is still down."""
        with self.lock:
            for message in self._held.release():
                self._send(message)
            self._players.forget()
            self._kit = KitFinder()

    def panic(self) -> None:
        with self.lock:
            self.release()
            for message in silence():
                self._send(message)

    def close(self) -> None:
        with self.lock:
            self._stopped_until = float("inf")
            self.release()

    def take_timing(self) -> Timing:
        times, self._times = self._times, deque(maxlen=self._times.maxlen)
        if not times:
            return Timing()
        median, p99 = np.percentile(list(times), [50, 99]) * 1000
        return Timing(len(times), float(median), float(p99))

    def _strike(self, message: Bytes, now: float) -> None:
        status, pitch, played = message
        if self._guard.is_looped_note(pitch, played, now):
            self._break_loop(now)
            return
        velocity, part = played, part_of(status & 0x0F, self.settings)
        drum = self._kit.hear(part, now)
        styled = drum if is_drums(self.settings.style) else part != DRUM_CHANNEL
        if styled and not self.settings.bypass:
            velocity = self._players.strike(
                self._player(part), pitch, played, self.settings, self._beats.beat(now)
            )
        self._send((status, pitch, self._guard.sign(pitch, played, velocity, now)))
        self._times.append(self._clock() - now)
        self._held.hear(midi.NOTE_ON, message)
        self._players.settle()
        self.notes += 1
        self._looped_until = min(self._looped_until, now + _CLEAR_SECONDS)

    def _player(self, part: int) -> int:
        """A kit is one player, however many channels it is spread over."""
        return DRUM_CHANNEL if is_drums(self.settings.style) else part

    def _pass(self, kind: int, message: Bytes, now: float) -> None:
        self._send(message)
        if not kind:
            self._beats.hear(message, now)
            return
        self._held.hear(kind, message)
        status, number, value = message
        channel = status & 0x0F
        if kind == midi.CONTROL:
            self._control(channel, number, value)
        else:
            self._players.release(part_of(channel, self.settings), number, now)

    def _control(self, channel: int, control: int, value: int) -> None:
        settings = self.settings = self._zones.hear(channel, control, value, self.settings)
        on = value >= midi.SWITCHED_ON
        if control in (midi.ALL_SOUND_OFF, midi.ALL_NOTES_OFF):
            self._players.forget(part_of(channel, settings))
        if control == settings.cc_bank:
            self.change(style=self._banks.from_bank(settings.style, value))
        if control == settings.cc_style:
            self.change(style=self._banks.in_bank_of(self.settings.style, value))
        if control == settings.cc_amount:
            self.change(amount=value / 127)
        if control == settings.cc_bypass:
            self.change(bypass=int(on))
        if control == settings.cc_panic and on:
            self.panic()

    def _break_loop(self, now: float) -> None:
        self._stopped_until, self._looped_until = now + _STOP_SECONDS, float("inf")
        self._guard = LoopGuard()
        self.panic()
