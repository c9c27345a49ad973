"""Messages that steer live play: MIDI clock, MPE set-up and assigned controllers. All pass on."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.banks import Banks
from stylebridge.bridge.midi.chain import Context, Event, Processor
from stylebridge.bridge.midi.state import HARMONIES, OFF, next_take
from stylebridge.bridge.midi.zones import ZoneListener


class Controls(Processor):
    def __init__(self, context: Context, banks: Banks, panic: Callable[[], None]) -> None:
        self.banks = banks
        self.phrase_styles: tuple[str, ...] = ()
        self._context, self._panic = context, panic
        self._zones = ZoneListener()

    def reset(self) -> None:
        """Settings and the beat outlast a panic."""

    def process(self, event: Event) -> Iterator[Event]:
        if event.message and not event.kind:
            self._context.beats.hear(event.message, event.seconds)
        yield event
        if event.kind == midi.CONTROL:
            before = self._context.settings
            self._control(event.message[0] & 0x0F, event.message[1], event.message[2])
            if self._context.settings is not before:
                yield Event(event.seconds)

    def _control(self, channel: int, control: int, value: int) -> None:
        settings = self._zones.hear(channel, control, value, self._context.settings)
        on = value >= midi.SWITCHED_ON
        if control == settings.cc_bank:
            settings = replace(settings, style=self.banks.from_bank(settings.style, value))
        if control == settings.cc_style:
            settings = replace(settings, style=self.banks.in_bank_of(settings.style, value))
        if control == settings.cc_amount:
            settings = replace(settings, amount=value / 127)
        if control == settings.cc_bypass:
            settings = replace(settings, bypass=int(on))
        if control == settings.cc_harmony:
            settings = replace(settings, harmony=midi.chosen(HARMONIES, value))
        if control == settings.cc_capture:
            settings = replace(settings, capture=midi.chosen((OFF, *self.phrase_styles), value))
        if control == settings.cc_take and on:
            settings = replace(settings, seed=next_take(settings))
        self._context.settings = settings
        if control == settings.cc_panic and on:
            self._panic()
