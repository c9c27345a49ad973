"""A sampler turns the decoder's probabilities into one phrase, note by note."""

import numpy as np

from stylebridge.engine.models.vae.tokens import CLASSES, END, LONGEST, LOWEST, START, STEP, places
from stylebridge.engine.music.clip import Bools, Floats, Ints, Metre, Notes, make_notes

DRAWN = -1
_MOST_NOTES = 200
_PITCH_CLASSES = (np.arange(END) + LOWEST) % 12
_KEYS = np.arange(END)
_LEAP = 0.7  # the cost of each semitone past a fifth, or past a third into a note that stays
_SOON = 8  # steps


class Sampler:
    """Draws each of a note's three values at a temperature, as the paper does."""

    tune_alone = False

    def __init__(self, metre: Metre, random: np.random.Generator, temperature: float) -> None:
        self._places, self._random, self._temperature = places(metre), random, temperature
        self._written: list[tuple[int, int, int]] = []
        self.last, self.step, self.done = START, 0, False

    @property
    def place(self) -> Ints:
        return self._places[min(self.step, len(self._places) - 1)]

    def notes(self, start: int = 0) -> Notes:
        step, duration, pitch = np.array(self._written, int).reshape(-1, 3).T
        return make_notes(start + step * STEP, duration * STEP, pitch + LOWEST, 0)

    def write(self, pitch: Floats, dt: Floats, duration: Floats) -> None:
        """The arguments are log probabilities."""
        self._strike(self._draw(pitch), self._draw(dt), self._draw(duration))
        self.done |= len(self._written) >= _MOST_NOTES

    def _draw(self, scores: Floats) -> int:
        return int((scores + self._temperature * self._random.gumbel(size=len(scores))).argmax())

    def _strike(self, pitch: int, dt: int, duration: int, new: bool = True) -> None:
        self.step += dt
        self.last, self.done = (pitch, min(dt, LONGEST), max(duration, 1)), pitch == END
        if new and not self.done:
            self._written.append((self.step, max(duration, 1), pitch))


class PhraseSampler(Sampler):
    """Writes a whole phrase to its last bar line, in chords that rise and under a harmony.

    `logit_bias` is [step, 12], and is added to the logit of each pitch class.
    """

    def __init__(
        self, metre: Metre, random: np.random.Generator, temperature: float, logit_bias: Floats
    ) -> None:
        super().__init__(metre, random, temperature)
        self._logit_bias = logit_bias

    def write(self, pitch: Floats, dt: Floats, duration: Floats) -> None:
        gap = self._draw(dt)
        step, steps = self.step + gap, len(self._logit_bias)
        if step >= steps or len(self._written) >= _MOST_NOTES:
            self.done = True
            return
        scores = pitch + np.append(self._logit_bias[step, _PITCH_CLASSES], 0)
        if self._written and not gap:
            scores[: self.last[0] + 1] = -np.inf
        if 4 * step < 3 * steps and self.last[0] != END - 1:
            scores[END] = -np.inf
        self._strike(self._draw(scores), gap, min(self._draw(duration), steps - step))


class TuneSampler(Sampler):
    """Writes one line, on the steps where there is `room`, between anchors.

    An anchor is a row of step, pitch and duration, as tokens: a note that is there already. One
    whose pitch is DRAWN is a step on which the sampler must write.
    """

    tune_alone = True

    def __init__(
        self,
        metre: Metre,
        random: np.random.Generator,
        temperature: float,
        logit_bias: Floats,
        room: Bools,
        compass: tuple[int, int],
        anchors: Ints,
    ) -> None:
        super().__init__(metre, random, temperature)
        self._logit_bias, self._anchors = logit_bias, anchors.tolist()[::-1]
        self._room = np.append(np.where(room, 0, -np.inf), np.zeros(CLASSES[1]))
        low, high = np.clip(np.subtract(compass, LOWEST), 0, END - 1)
        self._compass = np.where((low <= _KEYS) & (high >= _KEYS), 0, -np.inf)

    def write(self, pitch: Floats, dt: Floats, duration: Floats) -> None:
        until = self._anchors[-1][0] if self._anchors else len(self._logit_bias)
        free = min(max(until - self.step, 0), len(dt))
        gaps = dt[:free] + self._room[self.step : self.step + free]
        if self.last != START:
            gaps[:1] = -np.inf
        # Ending the phrase, or any longer gap, means going on to what is already there.
        onwards = np.logaddexp.reduce(dt[free:], initial=pitch[END])
        gap, key = self._draw(np.append(gaps, onwards)), DRAWN
        if gap == free:
            if not self._anchors:
                self.done = True
                return
            step, key, steps = self._anchors.pop()
            gap = step - self.step
        if key != DRAWN:
            self._strike(key, gap, steps, new=False)
            return
        scores = pitch[:END] + self._compass + self._logit_bias[self.step + gap, _PITCH_CLASSES]
        if self.last != START:
            scores -= _LEAP * np.maximum(np.abs(_KEYS - self.last[0]) - 7, 0)
        if self._anchors:
            step, key, _ = self._anchors[-1]
            if key != DRAWN and step - self.step - gap <= _SOON:
                scores -= _LEAP * np.maximum(np.abs(_KEYS - key) - 4, 0)
        self._strike(self._draw(scores), gap, self._draw(duration))
