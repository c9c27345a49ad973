"""When a played line gets a new chord, when a note passes over the old one, and when it ends."""

from math import inf

from stylebridge.engine.models.live_harmony.features import TOGETHER, Harmony, Line, Position
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.models.live_harmony.voicings import QUALITIES
from stylebridge.engine.music.key import Key, Mode

LINGER = 0.05  # seconds that a chord outlasts its key, so that the next can join it
_NEW_LINE = 5.0  # seconds of silence
_SHORTEST_CHORD, _QUICK, _SLOW = 0.1, 0.2, 0.5  # seconds
_NEXT_BEAT = 0.8  # in pulses since the last
_DOTTED = (1.35, 1.8)
_FINAL = 2.5  # pulses
_WIDEST_GAP = 14  # between the line and a held chord's alto


class Harmoniser:
    """One line. After each call `voices` is what should sound; call `advance` at `due`.

    Times are seconds on any steady clock, and a position is None when no MIDI clock runs.
    """

    def __init__(self, model: HarmonyModel, style: str, key: Key | None = None) -> None:
        self.style, self.key = style, key
        self.voices: tuple[int, ...] = ()
        self.due = inf
        self.released = -inf  # when the last key under `voices` came up
        self._model, self._line = model, model.line()
        self._keys: set[int] = set()  # those down that keep the chord sounding
        self._chord_keys: set[int] = set()  # those down below the split point
        self._held: tuple[int, ...] = ()  # what they asked of the sounding chord
        self._struck = self._harmonised = self._beat = self._final = -inf

    def strike(self, pitch: int, seconds: float, position: Position | None) -> bool:
        """Whether the note belongs to the line. One under the line's own does not."""
        line = self._line
        if self._keys and line.pitches[0] in self._keys:
            below = line.pitches[0] - pitch
            if below > (0 if seconds - self._struck < TOGETHER else 12):
                return False
        if not self._keys and seconds - self.released > _NEW_LINE:
            line = self._line = line.afresh()
        gap, self._struck = seconds - self._struck, seconds
        line.hear(pitch, seconds, position)
        pulse = position.pulse if position else line.pulse
        self._final = seconds + _FINAL * pulse
        if self._starts_beat(seconds, gap, position) or not self._passes(line, gap, seconds, pulse):
            self._keys.clear()
            self._harmonise(seconds)
        elif self.voices and (self._held or self._in_chord(pitch)):
            self._await_ending()
        elif gap >= _QUICK and self._in_chord(pitch) and pitch > line.harmonies[0].voices[0]:
            self._sound(line.harmonies[0])  # detached notes strike their chord again
            self._await_ending()
        else:  # if it is still there after the next beat, it was no passing note
            left = (
                1 - position.beat % 1 if position else max(1 - (seconds - self._beat) / pulse, 0.5)
            )
            self.due = seconds + (left + 0.25) * pulse
        self._keys.add(pitch)
        return True

    def strike_chord_key(self, pitch: int, seconds: float) -> None:
        self._chord_keys.add(pitch)
        self._await_chord(seconds)

    def release(self, pitch: int, seconds: float) -> None:
        if pitch in self._chord_keys:
            self._chord_keys.remove(pitch)
            if len(self._chord_keys) > 2:  # a legato change, and not a hand that is lifting
                self._await_chord(seconds)
        elif pitch in self._keys:
            self._keys.remove(pitch)
            if not self._keys:
                self.released, self.due = seconds, seconds + LINGER

    def release_all(self, seconds: float) -> None:
        self._keys.clear()
        self._chord_keys.clear()
        self.voices, self.released, self.due = (), seconds, inf

    def advance(self, seconds: float) -> None:
        if seconds < self.due:
            return
        self.due = inf
        if not self._keys:
            self.voices = ()
        elif self._line.pitches[0] in self._keys and not self._keeps_held_chord():
            self._harmonise(seconds)

    def _await_chord(self, seconds: float) -> None:
        if self._keys:
            self.due = seconds + TOGETHER

    def _starts_beat(self, seconds: float, gap: float, position: Position | None) -> bool:
        """Without a clock, each beat is counted from the note that started the last."""
        if position:
            starts = position.on_the_beat and seconds - self._beat > position.pulse / 2
        else:
            pulses = (seconds - self._beat) / self._line.pulse
            starts = pulses >= _NEXT_BEAT and not _DOTTED[0] < pulses < _DOTTED[1]
            starts |= gap > _SLOW and pulses < _NEXT_BEAT  # the pulse was taken for too slow
        if starts:
            self._beat = seconds
        return starts and not self._keeps_held_chord()

    def _passes(self, line: Line, gap: float, seconds: float, pulse: float) -> bool:
        if self._keeps_held_chord():
            return True
        if not line.harmonies or self._chord_keys:
            return False
        pitch, age = line.pitches[0], seconds - self._harmonised
        if self.voices and pitch <= self.voices[0]:
            return False
        if gap < TOGETHER:  # the top of a chord, which may arrive last
            return self._in_chord(pitch)
        if self.voices and self._in_chord(pitch):
            return True
        by_step = abs(pitch - line.pitches[1]) <= 2
        return age < _SHORTEST_CHORD or (
            age < 0.9 * pulse and (by_step or gap < _QUICK or self._in_chord(pitch))
        )

    def _in_chord(self, pitch: int) -> bool:
        chord = self._line.harmonies[0].chord
        return (pitch - chord) % 12 in QUALITIES[chord // 12]

    def _keeps_held_chord(self) -> bool:
        return (
            bool(self.voices and self._held)
            and self._held == self._asked()
            and 0 < self._line.pitches[0] - self.voices[0] <= _WIDEST_GAP
        )

    def _asked(self) -> tuple[int, ...]:
        if not self._chord_keys:
            return ()
        tonic, minor = self._line.key(self.key)
        return held_chord(self._chord_keys, self.key or Key(tonic, Mode(minor)))

    def _harmonise(self, seconds: float) -> None:
        self._held = self._asked()
        final = seconds >= self._final and not self._held
        harmony = self._model.harmonise(self._line, self.style, self.key, self._held, final)
        self._line.add(harmony)
        self._sound(harmony)
        self._harmonised = seconds
        self._await_ending()

    def _sound(self, harmony: Harmony) -> None:
        self.voices = tuple(voice for voice in harmony.voices if voice >= 0)

    def _await_ending(self) -> None:
        """Only by lasting can a note show that it ends a phrase. Its chord then comes to rest."""
        at_rest = self._held or self._line.harmonies[0].is_final or self._harmonised >= self._final
        self.due = inf if at_rest else self._final


def held_chord(keys: set[int], key: Key) -> tuple[int, ...]:
    """Pitch classes, the bass first. One or two become a triad: the key's own on that bass if
    they can, as on an arranger keyboard."""
    bass, tones = min(keys) % 12, {pitch % 12 for pitch in keys}
    if len(tones) < 3:
        scale = {*key.scale}
        triads = [
            {root % 12, (root + third) % 12, (root + 7) % 12}
            for root in range(bass, bass + 12)
            for third in (4, 3)
        ]
        tones = max(
            (triad for triad in triads if tones <= triad),
            key=lambda triad: triad - tones <= scale,
            default=tones,
        )
    return bass, *sorted(tones - {bass})
