"""Live harmony: three voices beneath each part's line."""

from collections.abc import Callable, Iterator
from math import inf

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.chain import Context, Event, Processor, note_event
from stylebridge.bridge.midi.state import NO_CC, OFF, Settings
from stylebridge.bridge.midi.watchdog import Watchdog
from stylebridge.bridge.midi.zones import voice_channel
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.live_harmony.features import Position
from stylebridge.engine.models.live_harmony.harmoniser import Harmoniser
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.music.clip import BEAT
from stylebridge.engine.music.metre import beat_lengths

_COPIED = (*midi.PEDALS, midi.MODULATION, midi.BREATH, midi.EXPRESSION, *midi.SILENCERS)


class _Voices:
    """One part's harmoniser, and what has been sent for it."""

    def __init__(self, harmoniser: Harmoniser, part: int, settings: Settings) -> None:
        self.harmoniser, self.velocity = harmoniser, 64
        self._part = part
        self._channels = [voice_channel(part, voice, settings) for voice in (1, 2, 3)]
        self._keys: list[tuple[int, int]] = []
        self._pedals: set[int] = set()

    def follow(self, seconds: float, pitches: tuple[int, ...]) -> Iterator[Event]:
        """A tone that two chords have in common is held."""
        before, self._keys = self._keys, list(zip(self._channels, pitches, strict=False))
        for key in before:
            if key not in self._keys:
                yield note_event(seconds, key, 0, self._part, "voices")
        for voice, key in enumerate(self._keys, 1):
            if key not in before:
                yield note_event(seconds, key, self.velocity, self._part, "voices", voice)

    def copy(self, seconds: float, control: int, value: int) -> Iterator[Event]:
        if control in midi.PEDALS:
            (self._pedals.add if value else self._pedals.discard)(control)
        for channel in self._channels:
            if channel != self._part:
                message = midi.CONTROL | channel, control, value
                yield Event(seconds, message, midi.CONTROL, channel, "voices")

    def release(self, seconds: float) -> Iterator[Event]:
        yield from self.follow(seconds, ())
        for pedal in sorted(self._pedals):
            yield from self.copy(seconds, pedal, 0)


class Harmony(Processor):
    def __init__(self, context: Context, load: Callable[[], HarmonyModel]) -> None:
        self._context, self._load = context, load
        self._model: HarmonyModel | StylebridgeError | None = None
        self._watchdog = Watchdog(context)
        self._settings = context.settings
        self._parts: dict[int, _Voices] = {}

    def prepare(self, settings: Settings) -> None:
        """Load the model if these settings may need it. That takes too long for the port's thread.
        If it is damaged, the rest of live play does without."""
        if not self._model and (settings.harmony != OFF or settings.cc_harmony != NO_CC):
            try:
                self._model = self._load()
            except StylebridgeError as error:
                self._model = error

    def reset(self) -> None:
        self._parts.clear()
        self.due = inf

    @property
    def fault(self) -> str:
        missing = self._settings.harmony != OFF and isinstance(self._model, StylebridgeError)
        if missing:
            return f"There is no harmony. {self._model}"
        return self._watchdog.fault and f"The line is passing alone: {self._watchdog.fault}."

    def process(self, event: Event) -> Iterator[Event]:
        yield event
        settings = self._context.settings
        if settings is not self._settings:
            yield from self._take_up(settings, event.seconds)
        if settings.harmony == OFF or settings.bypass or event.source != "notes":
            return
        if not event.message:
            for part, voices in list(self._parts.items()):
                if voices.harmoniser.due <= event.seconds:
                    yield from self._hear(Event(voices.harmoniser.due, part=part), voices)
        elif event.kind and event.part != midi.DRUM_CHANNEL and (found := self._voices(event.part)):
            yield from self._hear(event, found)
        else:
            return
        self.due = min((voices.harmoniser.due for voices in self._parts.values()), default=inf)

    def _take_up(self, settings: Settings, seconds: float) -> Iterator[Event]:
        before, self._settings = self._settings, settings
        ending = "harmony", "bypass", "channels", "lower_zone", "upper_zone"
        if any(getattr(before, name) != getattr(settings, name) for name in ending):
            for voices in self._parts.values():
                yield from voices.release(seconds)
            self.reset()
        for voices in self._parts.values():
            voices.harmoniser.key = settings.given_key

    def _voices(self, part: int) -> _Voices | None:
        if part not in self._parts and isinstance(self._model, HarmonyModel):
            harmoniser = Harmoniser(self._model, self._settings.harmony, self._settings.given_key)
            self._parts[part] = _Voices(harmoniser, part, self._settings)
        return self._parts.get(part)

    def _hear(self, event: Event, voices: _Voices) -> Iterator[Event]:
        seconds, message, kind, part, *_ = event
        if kind == midi.CONTROL and message[1] in _COPIED:
            yield from voices.copy(seconds, message[1], message[2])
        try:
            self._tell(event, voices)
        except Exception as error:
            self._watchdog.fail(error)
            yield from self._parts.pop(part).release(seconds)
        else:
            yield from voices.follow(seconds, voices.harmoniser.voices)

    def _tell(self, event: Event, voices: _Voices) -> None:
        (seconds, message, kind, *_), harmoniser = event, voices.harmoniser
        if not message:
            harmoniser.advance(seconds)
        elif kind == midi.NOTE_OFF:
            harmoniser.release(message[1], seconds)
        elif kind == midi.CONTROL:
            if message[1] in midi.SILENCERS:
                harmoniser.release_all(seconds)
        elif message[1] < self._settings.split:
            harmoniser.strike_chord_key(message[1], seconds)
        elif self._watchdog.start():
            if harmoniser.strike(message[1], seconds, self._position(seconds)):
                voices.velocity = message[2]
            self._watchdog.stop()
        else:
            harmoniser.release_all(seconds)

    def _position(self, seconds: float) -> Position | None:
        clock, metre = self._context.beats, self._settings.time_signature
        if (quarters := clock.beat(seconds)) is None:
            return None
        lengths = beat_lengths(metre)
        bar, tick = divmod(quarters * BEAT, metre.bar_ticks)
        beat = min(int(tick // lengths[0]), len(lengths) - 1)
        within = beat + (tick - beat * lengths[0]) / lengths[beat]
        return Position(int(bar), within, len(lengths), 60 / clock.tempo * lengths[beat] / BEAT)
