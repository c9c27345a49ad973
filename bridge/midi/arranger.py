"""Has captured phrases arranged, away from the thread that passes notes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stylebridge.bridge.midi.phrase import Note, Phrase, Played, Take
from stylebridge.bridge.midi.quantise import find_pace, on_the_grid
from stylebridge.bridge.midi.state import Settings
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Notes, ends, make_notes, time_order
from stylebridge.engine.options import Options

Transfer = Callable[[Clip, Options], Clip]
Submit = Callable[[Callable[[], None]], object]
TICKS_A_SECOND = 10_000  # in the take of a phrase with no clock
_STEP = BEAT // 4  # to which releases are rounded


class Arranger:
    def __init__(self, transfer: Transfer, submit: Submit) -> None:
        """`submit` runs jobs one after another on some other thread."""
        self.fault = ""
        self._transfer, self._submit = transfer, submit
        self._waiting: dict[Phrase, tuple[list[Played], Settings, object]] = {}

    def ask(self, phrase: Phrase, settings: Settings) -> None:
        """Sets the phrase's `take` in due course. A request that is still waiting is replaced."""
        phrase.unsent = False
        self._waiting[phrase] = list(phrase.notes), settings, phrase.request(settings)
        self._submit(lambda: self._arrange(phrase))

    def _arrange(self, phrase: Phrase) -> None:
        if not (asked := self._waiting.pop(phrase, None)):
            return
        played, settings, request = asked
        clip, knots = as_clip(phrase, played)
        try:
            options = Options(settings.capture, seed=settings.seed)
            notes = self._transfer(replace(clip, key=settings.given_key), options).notes
            self.fault = ""
        except Exception as error:
            notes, self.fault = clip.notes, f"The phrase is played back unarranged. {error}"
        phrase.take = Take(_timed(notes[notes["onset"] < clip.length], knots), len(played), request)


def unarranged(phrase: Phrase) -> Take:
    clip, knots = as_clip(phrase, phrase.notes)
    return Take(_timed(clip.notes, knots))


def as_clip(phrase: Phrase, played: list[Played]) -> tuple[Clip, Floats | None]:
    """A key that is still down is held to the end. With no clock there is also a table, of ticks
    and of the seconds at which they were played."""
    onset, end, pitch, velocity, part = np.array(played, float).T
    length, tempo, knots = phrase.length, phrase.tempo, None
    if length:
        ticks = np.minimum(on_the_grid(onset), length - _STEP // 2)
    else:
        times, marks, pulse = find_pace(onset)
        ticks, tempo = marks[np.searchsorted(times, onset, "right") - 1], 60 / pulse
        end = np.where(np.isinf(end), times[-1] + 2 * pulse, end)
        beyond = (end.max() - times[-1]) / pulse + 64  # beats in which the last pace goes on
        knots = np.array(
            [[*marks, marks[-1] + beyond * BEAT], [*times, times[-1] + beyond * pulse]]
        )
        end, bar = np.interp(end, knots[1], knots[0]), phrase.metre.bar_ticks
        length = int(max(end.max() - _STEP, marks[-1]) // bar + 1) * bar
    stops = np.rint(np.minimum(end, length) / _STEP) * _STEP
    following = np.append(ticks, length)[np.searchsorted(ticks, ticks, "right")]
    legato = (abs(stops - following) <= _STEP / 2) | (stops <= ticks)
    stops = np.where(legato, np.minimum(following, np.maximum(stops, ticks) + _STEP), stops)
    notes = make_notes(ticks, stops - ticks, pitch, velocity, np.unique(part, False, True)[1])
    return Clip(notes, length, round(tempo), (phrase.metre,), loop=knots is None), knots


def _timed(notes: Notes, knots: Floats | None) -> list[Note]:
    notes = notes[time_order(notes)]
    if knots is not None:
        onset, end = np.interp([notes["onset"], ends(notes)], *knots) * TICKS_A_SECOND
        notes["onset"], notes["length"] = onset, end.astype(int) - onset.astype(int)
    notes["length"] = np.maximum(notes["length"], 1)
    rows: list[Note] = notes.tolist()
    return rows
