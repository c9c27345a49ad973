"""The live touch: new velocities for note-ons, from a player for each part."""

from collections.abc import Callable, Iterator

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.chain import Context, Event, Processor
from stylebridge.bridge.midi.kit import KitFinder
from stylebridge.bridge.midi.watchdog import Watchdog
from stylebridge.engine.models.performance.drums.styles import is_drums
from stylebridge.engine.models.performance.live import LiveTouch, Player


class Touch(Processor):
    def __init__(self, context: Context, models: LiveTouch) -> None:
        self._context, self._models = context, models
        self._watchdog = Watchdog(context.clock)
        self.reset()

    def reset(self) -> None:
        self._players: dict[int, Player] = {}
        self._kit = KitFinder()

    @property
    def fault(self) -> str:
        return self._watchdog.fault and f"Notes are passing unstyled: {self._watchdog.fault}."

    def process(self, event: Event) -> Iterator[Event]:
        seconds, message, kind, part, source = event
        if source == "playback":  # an arrangement has its own dynamics
            yield event
        elif kind == midi.NOTE_ON and (player := self._player_of(event)) is not None:
            velocity = self._strike(player, message[1], message[2])
            yield Event(seconds, (message[0], message[1], velocity), kind, part, source)
            self._tell(player, lambda model: model.settle())  # what could wait for the sending
            self._watchdog.stop()
        else:
            yield event
            if kind == midi.NOTE_OFF:
                self._tell(part, lambda model: model.release(message[1], seconds))
            elif kind == midi.CONTROL and message[1] in midi.SILENCERS:
                self._players.pop(part, None)

    def _player_of(self, event: Event) -> int | None:
        """None if the note passes as it is. A kit is one player, on however many channels."""
        settings, drum = self._context.settings, self._kit.hear(event.part, event.seconds)
        kit = is_drums(settings.style)
        styled = drum if kit else event.part != midi.DRUM_CHANNEL
        if not styled or settings.bypass or not self._watchdog.start():
            return None
        return midi.DRUM_CHANNEL if kit else event.part

    def _strike(self, player: int, pitch: int, played: int) -> int:
        settings, now = self._context.settings, self._context.clock()
        try:
            if player not in self._players:
                self._players[player] = self._models.player()
            styled = self._players[player].strike(
                pitch, played, now, settings.style, settings.amount, self._context.beats.beat(now)
            )
            return min(max(int(styled), 1), 127)
        except Exception as error:
            self._fail(player, error)
            return played

    def _tell(self, player: int, call: Callable[[Player], None]) -> None:
        try:
            if player in self._players:
                call(self._players[player])
        except Exception as error:
            self._fail(player, error)

    def _fail(self, player: int, error: Exception) -> None:
        self._players.pop(player, None)
        self._watchdog.fail(error)
