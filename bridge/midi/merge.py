"""Lets played and added notes share a channel, on which a key can only be up or down."""

from collections import Counter
from collections.abc import Iterator
from math import inf

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.chain import Event, Processor, note_event

_FLAM_SECONDS = 0.06


class Merge(Processor):
    """A played note always sounds. A key comes up only when nobody wants it down."""

    def __init__(self) -> None:
        self._played: Counter[tuple[int, int]] = Counter()
        self._added: Counter[tuple[int, int]] = Counter()
        self._struck: dict[tuple[int, int], float] = {}

    def reset(self) -> None:
        self._played.clear()
        self._added.clear()

    def process(self, event: Event) -> Iterator[Event]:
        seconds, message, kind, part, source, _ = event
        if kind not in (midi.NOTE_ON, midi.NOTE_OFF):
            yield event
            if kind == midi.CONTROL and message[1] in midi.SILENCERS:
                for pitch in range(128):
                    del self._played[message[0] & 0x0F, pitch]
            return
        key, own = (message[0] & 0x0F, message[1]), source == "notes"
        played, added = self._played.get(key, 0), self._added.get(key, 0)
        counts = self._played if own else self._added
        if kind == midi.NOTE_ON:
            # A voice leaves the player's key alone, but an arrangement's rhythm must be heard.
            again = source == "playback" and seconds - self._struck.get(key, -inf) > _FLAM_SECONDS
            if own or again or not played:
                if (played and not own) or (added and not played):
                    yield note_event(seconds, key, 0, part, source)
                yield event
                self._struck[key] = seconds
            counts[key] += 1
            return
        if (played > 1 or not added) if own else (added == 1 and not played):
            yield event
        counts[key] -= 1
        if counts[key] <= 0:
            del counts[key]
