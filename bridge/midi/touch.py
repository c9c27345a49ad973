"""The live touch: new velocities for note-ons, from a player for each part."""

from collections.abc import Callable, Iterator

from stylebridge.bridge.midi import messages as midi
from stylebridge.bridge.midi.chain import Context, Event, Processor
from stylebridge.bridge.midi.kit import KitFinder
from stylebridge.bridge.midi.watchdog import Watchdog
from stylebridge.engine.models.performance.drums.styles import is_drums
from stylebridge.engine.models.performance.live import LiveTouch, Player


class Touch(Processor):
    """There is no time for the model to hear harmony's voices one by one before they are sent.
    So each takes the change that the played note got, in the balance that the model has lately
    given that voice, and the model hears it afterwards."""

    def __init__(self, context: Context, models: LiveTouch) -> None:
        self._context, self._models = context, models
        self._watchdog = Watchdog(context)
        self.reset()

    def reset(self) -> None:
        self._players: dict[int, Player] = {}
        self._kit = KitFinder()
        self._gains: dict[int, float] = {}  # by player: its last note's velocity, out over in
        self._balances: dict[tuple[int, int], float] = {}  # by player and voice, beside that
        self._unheard: list[tuple[int, Event]] = []
        self._unsettled: int | None = None

    @property
    def fault(self) -> str:
        return self._watchdog.fault and f"Notes are passing unstyled: {self._watchdog.fault}."

    def process(self, event: Event) -> Iterator[Event]:
        seconds, message, kind, part, source, voice = event
        if source == "playback":  # an arrangement has its own dynamics
            yield event
        elif kind == midi.NOTE_ON and (player := self._player_of(event)) is not None:
            if voice:
                gain = self._gains.get(player, 1) * self._balances.get((player, voice), 1)
                velocity = round(message[2] * gain) if self._context.settings.amount else message[2]
                self._unheard.append((player, event))
            else:
                velocity = self._strike(player, message[1], message[2])
                self._gains[player] = velocity / message[2]
            self._unsettled = player
            yield Event(seconds, (*message[:2], min(max(velocity, 1), 127)), kind, part, source)
        else:
            yield event
            if kind == midi.NOTE_OFF:
                self._tell(part, lambda model: model.release(message[1], seconds))
            elif kind == midi.CONTROL and message[1] in midi.SILENCERS:
                self._players.pop(part, None)

    def settle(self) -> None:
        if self._unsettled is None:
            return
        unheard, self._unheard = self._unheard, []
        for player, (_, (_, pitch, played), *_, voice) in unheard:
            balance = self._strike(player, pitch, played) / played / self._gains.get(player, 1)
            before = self._balances.get((player, voice), balance)
            self._balances[player, voice] = (before + balance) / 2
        self._tell(self._unsettled, lambda model: model.settle())
        self._unsettled = None
        self._watchdog.stop()

    def _player_of(self, event: Event) -> int | None:
        """None if the note passes as it is. A kit is one player, on however many channels."""
        settings, drum = self._context.settings, self._kit.hear(event.part, event.seconds)
        kit = is_drums(settings.style)
        styled = drum if kit else event.part != midi.DRUM_CHANNEL
        if not styled or settings.bypass:
            return None
        if self._unsettled is None and not self._watchdog.start():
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
            return max(int(styled), 1)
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
