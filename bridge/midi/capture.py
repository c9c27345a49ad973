"""Capture: listens to a phrase, and plays its arrangement back.

There is no time to arrange between a phrase's end and the next downbeat. So all through its last
bar the phrase is arranged again whenever it changes, as if the keys that are down stayed down, and
the downbeat takes the newest result.
"""

from collections.abc import Iterator
from math import inf

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.arranger import TICKS_A_SECOND, Arranger, unarranged
from stylebridge.bridge.midi.chain import Context, Event, Processor
from stylebridge.bridge.midi.clock import LOST_SECONDS, PULSE_TICKS
from stylebridge.bridge.midi.phrase import Phrase
from stylebridge.bridge.midi.playback import Playback
from stylebridge.bridge.midi.state import OFF
from stylebridge.bridge.midi.zones import voice_channel
from stylebridge.engine.music.clip import BEAT

SILENCE_SECONDS = 1.5  # ends a phrase that has no clock
_EARLY = BEAT // 10  # a note this far ahead of a bar line was meant for it
_EARLY_ENTRY = BEAT // 5  # and for a phrase's first, which no 16th-note pickup is mistaken for
_RELOCATION_SECONDS = 0.25  # a DAW that loops may send Stop, and Start at once
_POLL_SECONDS = 0.01
_VOICES = 8


class Capture(Processor):
    def __init__(self, context: Context, arranger: Arranger) -> None:
        self._context, self._arranger = context, arranger
        self._settings = context.settings
        self._expected = 0  # the tick of the next pulse
        self._stopped = -inf
        self.reset()

    def reset(self) -> None:
        self._listening: Phrase | None = None
        self._waiting: Phrase | None = None  # for its downbeat; with no clock, for its take
        self._playing: Phrase | None = None
        self._playback: Playback | None = None
        self._last_key = 0.0  # seconds
        self.due = inf

    @property
    def fault(self) -> str:
        return self._arranger.fault if self._playing else ""

    def process(self, event: Event) -> Iterator[Event]:
        yield event
        seconds, message, kind, part, _, _ = event
        settings = self._context.settings
        if settings is not self._settings:
            yield from self._take_up(seconds)
        if settings.capture == OFF or settings.bypass:
            return
        if kind and part == midi.DRUM_CHANNEL:
            return
        if kind == midi.NOTE_ON:
            yield from self._strike(event)
        elif kind == midi.NOTE_OFF:
            self._release((message[0] & 0x0F, message[1]), seconds)
        elif kind == midi.CONTROL and message[1] in midi.SILENCERS and self._listening:
            for key in list(self._listening.down):
                self._release(key, seconds)
        elif not message:
            yield from self._advance(seconds)
        elif message[0] in midi.TRANSPORT:
            yield from self._move(message[0], seconds)
        elif message[0] == midi.CLOCK and self._context.beats.counting:
            yield from self._pulse(seconds)
        else:
            return
        self._ask_early()
        self.due = self._next_due(seconds)

    def _take_up(self, seconds: float) -> Iterator[Event]:
        before, settings = self._settings, self._context.settings
        self._settings = settings
        if settings.capture == OFF or settings.bypass:
            yield from self._silence(seconds)
            self.reset()
        if before.capture == OFF or before.bypass:
            self._expected = self._context.beats.next_tick
        if self._playing and self._playback:
            self._playback.channels = self._channels(self._playing)
        for phrase in (self._waiting, self._playing, self._listening):
            if phrase and phrase.request(before) != phrase.request(settings):
                if phrase is self._listening:
                    phrase.unsent = True
                    continue
                self._arranger.ask(phrase, settings)
                if not phrase.length:  # it is played once for each take
                    self._waiting = phrase

    # Listening

    def _strike(self, event: Event) -> Iterator[Event]:
        seconds, (status, pitch, velocity), _, part, _, _ = event
        beat, phrase = self._context.beats.beat(seconds), self._listening
        time = seconds if beat is None else beat * BEAT
        if phrase and bool(phrase.length) != (beat is not None):
            phrase = None
        if phrase and time >= phrase.end - _EARLY:
            self._close(phrase)
            phrase = None
        if not phrase:
            phrase = self._listening = self._new_phrase(time, beat is not None, part)
            if not self._runs_on(phrase):
                yield from self._silence(seconds)
                self._waiting = self._playing = self._playback = None
        phrase.strike((status & 0x0F, pitch), time, velocity, part)
        self._last_key = seconds

    def _new_phrase(self, time: float, clocked: bool, part: int) -> Phrase:
        metre = self._settings.time_signature
        if not clocked:
            return Phrase(time, None, metre, part)
        bar = metre.bar_ticks
        return Phrase((time + _EARLY_ENTRY) // bar * bar, self._settings.bars * bar, metre, part)

    def _runs_on(self, phrase: Phrase) -> bool:
        """Whether it starts as the last ends. That one is then still owed its round."""
        return any(last and last.end == phrase.origin for last in (self._waiting, self._playing))

    def _release(self, key: tuple[int, int], seconds: float) -> None:
        if phrase := self._listening:
            beat = self._context.beats.beat(seconds)
            tick = self._expected if beat is None else beat * BEAT
            phrase.release(key, tick if phrase.length else seconds)
            self._last_key = seconds

    def _ask_early(self) -> None:
        """The first note is sent too, so that the engine has the style loaded in time."""
        if (phrase := self._listening) and phrase.unsent:
            last_bar = self._expected >= phrase.end - phrase.metre.bar_ticks
            if last_bar or (len(phrase.notes) == 1 and phrase.down):
                self._ask(phrase)

    def _ask(self, phrase: Phrase) -> None:
        phrase.tempo = self._context.beats.tempo
        self._arranger.ask(phrase, self._settings)

    def _close(self, phrase: Phrase) -> None:
        """A last note on the downbeat after a phrase is no new phrase."""
        self._listening = None
        if not (self._runs_on(phrase) and phrase.notes[-1].onset < BEAT / 2):
            self._waiting = phrase
            if phrase.unsent:
                self._ask(phrase)

    # Following the clock

    def _move(self, status: int, seconds: float) -> Iterator[Event]:
        tick = self._context.beats.next_tick
        jump, self._expected = tick - self._expected, tick
        if status == midi.STOP:
            self._stopped = seconds
        if jump or status == midi.STOP:
            yield from self._silence(seconds)
        early = self._listening
        if status == midi.START and _RELOCATION_SECONDS < seconds - self._stopped < inf:
            self.reset()
        # Listening goes on across a DAW's loop, but not across a jump within the bar.
        for phrase in (self._listening, self._waiting):
            if phrase and phrase.length:
                bars = round(jump / phrase.metre.bar_ticks) * phrase.metre.bar_ticks
                phrase.origin += bars
                if abs(jump - bars) > BEAT / 4:
                    self._listening = self._waiting = None
        if status in (midi.START, midi.CONTINUE):
            self._stopped = -inf
            if early and not early.length and seconds - early.origin < _RELOCATION_SECONDS:
                self._listen_by_the_clock(early, tick)

    def _listen_by_the_clock(self, early: Phrase, tick: int) -> None:
        """A DAW's first notes can come just ahead of its Start."""
        phrase = self._listening = self._new_phrase(tick, True, early.part)
        for key, place in early.down.items():
            phrase.strike(key, tick, early.notes[place].velocity, early.notes[place].part)

    def _pulse(self, seconds: float) -> Iterator[Event]:
        self._expected = self._context.beats.next_tick
        tick = self._expected - PULSE_TICKS
        if self._listening and tick >= self._listening.end:
            self._close(self._listening)
        if (phrase := self._waiting) and tick >= phrase.end:
            yield from self._start(phrase, seconds)
        phrase, playback = self._playing, self._playback
        if not (phrase and phrase.length and playback):
            return
        tick -= int(phrase.end)
        if take := phrase.usable_take:
            # A take that differs only in the last keys' lengths can wait for the next round.
            same = take.request == playback.take.request
            if tick % (phrase.length if same else phrase.metre.bar_ticks) < PULSE_TICKS:
                playback.change(take, tick)
        playback.follow(tick, seconds, 60 / self._context.beats.tempo / BEAT, PULSE_TICKS)
        yield from playback.play(seconds)

    # Playing back

    def _start(self, phrase: Phrase, seconds: float) -> Iterator[Event]:
        """If the engine has not answered, the beat is kept with the phrase as it was played."""
        yield from self._silence(seconds)
        self._waiting, self._playing = None, phrase
        take = phrase.usable_take or unarranged(phrase)
        self._playback = Playback(take, phrase.length, self._channels(phrase))
        if not phrase.length:
            self._playback.follow(0, seconds, 1 / TICKS_A_SECOND)

    def _channels(self, phrase: Phrase) -> list[int]:
        return [voice_channel(phrase.part, voice, self._settings) for voice in range(_VOICES)]

    def _advance(self, seconds: float) -> Iterator[Event]:
        if self._listening and seconds >= self._silence_ends():
            self._close(self._listening)
        take = phrase.take if (phrase := self._waiting) and not phrase.length else None
        if phrase and take and take.request == phrase.request(self._settings):
            yield from self._start(phrase, seconds)
        if seconds >= self._clock_is_lost():
            yield from self._silence(seconds)
        if self._playback:
            yield from self._playback.play(seconds)

    def _silence(self, seconds: float) -> list[Event]:
        return self._playback.stop(seconds) if self._playback else []

    def _silence_ends(self) -> float:
        phrase = self._listening
        quiet = phrase and not phrase.length and not phrase.down
        return self._last_key + SILENCE_SECONDS if quiet else inf

    def _clock_is_lost(self) -> float:
        if self._playing and self._playing.length and self._playback and not self._playback.stopped:
            return self._context.beats.pulsed + LOST_SECONDS
        return inf

    def _next_due(self, seconds: float) -> float:
        return min(
            self._playback.due if self._playback else inf,
            seconds + _POLL_SECONDS if self._waiting and not self._waiting.length else inf,
            self._silence_ends(),
            self._clock_is_lost(),
        )
