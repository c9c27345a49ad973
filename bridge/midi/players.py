"""The live model's players, one for each part, behind a guard that no fault or delay gets past."""

from collections.abc import Callable

from stylebridge.bridge.midi.state import Settings
from stylebridge.engine.models.performance.live import LiveTouch, Player

_LATE_SECONDS = 0.01  # about the least delay that a pianist feels
_LATE_IN_A_ROW = 3
_REST_SECONDS = 2.0


class Players:
    def __init__(self, touch: LiveTouch, clock: Callable[[], float]) -> None:
        self._touch, self._clock = touch, clock
        self._players: dict[int, Player] = {}
        self._unsettled: int | None = None
        self._backlog, self._idle_since = 0.0, 0.0
        self._late, self._rest_until = 0, float("-inf")
        self._fault, self._faulted = "", float("-inf")

    @property
    def fault(self) -> str:
        """Why notes have lately passed unstyled, if they have."""
        return self._fault if self._clock() - self._faulted < 2 * _REST_SECONDS else ""

    def strike(
        self, part: int, pitch: int, velocity: int, settings: Settings, beat: float | None
    ) -> int:
        """The styled velocity, or the played one if the model fails or is behind. Then `settle`."""
        now = self._clock()
        self._backlog = max(self._backlog - (now - self._idle_since), 0)
        self._idle_since = now
        if self._backlog > _LATE_SECONDS or now < self._rest_until:
            return velocity
        try:
            if part not in self._players:
                self._players[part] = self._touch.player()
            player = self._players[part]
            styled = player.strike(pitch, velocity, now, settings.style, settings.amount, beat)
            velocity = min(max(int(styled), 1), 127)
        except Exception as error:
            self._fail(part, error)
        self._unsettled = part
        return velocity

    def settle(self) -> None:
        """Do the model's work for the last note that could wait until that note was sent."""
        part, self._unsettled = self._unsettled, None
        if part is not None:
            self._tell(part, lambda player: player.settle())
            struck, self._idle_since = self._idle_since, self._clock()
            self._account(self._idle_since - struck)

    def release(self, part: int, pitch: int, seconds: float) -> None:
        self._tell(part, lambda player: player.release(pitch, seconds))

    def forget(self, part: int | None = None) -> None:
        self._players = {p: v for p, v in self._players.items() if part not in (None, p)}

    def _tell(self, part: int, news: Callable[[Player], None]) -> None:
        try:
            if part in self._players:
                news(self._players[part])
        except Exception as error:
            self._fail(part, error)

    def _account(self, spent: float) -> None:
        """A burst is caught up with by passing its tail; a model that stays slow is rested."""
        self._backlog += spent
        self._late = self._late + 1 if spent > _LATE_SECONDS else 0
        if self._late >= _LATE_IN_A_ROW:
            self._rest_until = self._idle_since + _REST_SECONDS
            self._fault, self._faulted = "the computer is too busy", self._idle_since

    def _fail(self, part: int, error: Exception) -> None:
        self.forget(part)
        self._fault, self._faulted = f"the model failed ({error})", self._clock()
