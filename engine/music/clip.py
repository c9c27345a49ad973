"""The note container. All times are integer ticks, `BEAT` to a quarter note."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.events import (
    CONTROL,
    LYRIC,
    MARKER,
    NONE,
    TEMPO,
    Events,
    Table,
    Text,
    in_time_order,
    is_control,
    is_kind,
    is_meta,
    make_events,
)
from stylebridge.engine.music.key import Key

BEAT = 960  # divides into triplets, quintuplets and 256th notes
MAX_NOTES = 100_000
MAX_BEATS = 16_384  # 4,096 bars of 4/4
MAX_BARS = 16_384
SLOWEST = 60e6 / 0xFFFFFF  # the tempo of the longest beat that a MIDI file can hold

NOTE = np.dtype([(name, np.int32) for name in ("onset", "length", "pitch", "velocity", "voice")])
Notes = NDArray[np.void]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def make_notes(
    onset: ArrayLike,
    length: ArrayLike,
    pitch: ArrayLike,
    velocity: ArrayLike = 100,
    voice: ArrayLike = 0,
) -> Notes:
    """Notes from columns; a single number stands for every note.

    >>> make_notes([0, BEAT], BEAT, [60, 62])["pitch"].tolist()
    [60, 62]
    """
    notes = np.empty(np.size(onset), NOTE)
    notes["onset"], notes["length"], notes["pitch"] = onset, length, pitch
    notes["velocity"], notes["voice"] = velocity, voice
    return notes


def ends(notes: Notes) -> Ints:
    return notes["onset"] + notes["length"]


def repeated(notes: Notes, rounds: int, period: int) -> Notes:
    again = np.tile(notes, rounds)
    again["onset"] += np.arange(rounds).repeat(len(notes)) * period
    return again


def time_order(notes: Notes) -> Ints:
    """The indices that sort notes by onset, and chords from the bottom up."""
    return np.lexsort((notes["length"], notes["pitch"], notes["onset"]))


class Metre(NamedTuple):
    """A time signature, and the tick from which it holds."""

    numerator: int = 4
    denominator: int = 4
    onset: int = 0

    @classmethod
    def parse(cls, text: str) -> "Metre":
        """`Clip.check` says whether its numbers make a metre."""
        match = re.fullmatch(r"(\d{1,4})/(\d{1,3})", text)
        if not match:
            raise StylebridgeError(
                "bad_value", f"{text[:40]!r} is not a metre. Write it like 3/4 or 7/8."
            )
        return cls(int(match[1]), int(match[2]))

    @property
    def bar_ticks(self) -> int:
        return self.numerator * 4 * BEAT // self.denominator


class Track(NamedTuple):
    """Who plays one voice. In a file, each channel or MPE zone of each track is a voice."""

    name: str = ""
    program: int | None = None  # General MIDI's, from 0
    drums: bool = False
    channel: int | None = None  # from 0; None: a free one is chosen when the clip is saved
    port: int = 0
    number: int | None = None  # the file's track, from 0, which its channels share
    zone: tuple[int, ...] = ()  # the member channels of an MPE player; `channel` manages them


def named(*names: str) -> tuple[Track, ...]:
    return tuple(map(Track, names))


@dataclass(frozen=True)
class Clip:
    """Music from tick 0 to `length`. Notes may come in any order, and may ring past the end."""

    notes: Notes
    length: int
    tempo: float = 120.0  # quarter notes a minute
    metres: tuple[Metre, ...] = (Metre(),)  # in time order, the first at tick 0
    key: Key | None = None  # None: estimate it
    pickup: int = 0  # ticks before the first bar line
    loop: bool = False
    drums: bool = False  # every note is a drum
    tracks: tuple[Track, ...] = ()  # by voice number, where known
    events: Events = field(default=Events(), repr=False, compare=False)
    repairs: tuple[str, ...] = ()  # a line for each kind of damage that its file had
    remarks: tuple[str, ...] = ()  # what the job that made it took for the tune and the key

    @property
    def voice_names(self) -> tuple[str, ...]:
        return tuple(track.name for track in self.tracks)

    def track(self, voice: int) -> Track:
        return self.tracks[voice] if voice < len(self.tracks) else Track(drums=self.drums)

    @property
    def markers(self) -> list[Text]:
        return self.events.texts(MARKER)

    @property
    def fermatas(self) -> list[int]:
        """The ticks of the markers that say `fermata`."""
        return [mark.onset for mark in self.markers if mark.text.strip().lower() == "fermata"]

    @property
    def words(self) -> list[Text]:
        """The sung syllables, from lyrics or from a karaoke file's text."""
        return self.events.words()

    @property
    def tempo_map(self) -> tuple[Ints, Floats]:
        """The tick at which each tempo starts, and the tempo. They scale with `tempo`."""
        starts, beats = self.events.tempos()
        return np.rint(starts).astype(int), 60e6 / beats * self.tempo / self.events.tempo

    def with_tempo_map(self, ticks: ArrayLike, tempos: ArrayLike) -> "Clip":
        """`tempo` stays: it is the one that the models hear."""
        beats = np.rint(60e6 / np.maximum(np.atleast_1d(tempos), SLOWEST)).astype(int).tolist()
        events = self.events.without(is_meta(self.events.table, TEMPO))
        events = events.plus_metas(TEMPO, ticks, [beat.to_bytes(3) for beat in beats])
        return replace(self, events=replace(events, tempo=self.tempo))

    def events_by_voice(self, table: Table, voices: Iterable[int]) -> Iterator[Ints]:
        """The rows of each voice's own events, and of those that a set-up track sends to it."""
        channels = ~(table["port"].astype(np.int32) << 5 | table["channel"] & 31)
        owners = np.where(table["voice"] == NONE, channels, table["voice"])
        order = owners.argsort(kind="stable")
        owners = owners[order]
        for voice in voices:
            track = self.track(voice)
            shared = () if track.channel is None else (track.channel, *track.zone)
            wanted = [voice, *(~(track.port << 5 | channel) for channel in shared)]
            spans = zip(
                owners.searchsorted(wanted), owners.searchsorted(wanted, "right"), strict=True
            )
            rows = np.sort(np.concatenate([order[first:after] for first, after in spans]))
            # A voice with no place in a file is new, and the file's events were another's.
            yield rows[table["tick"][rows] == NONE] if track.number is None else rows

    def reaches(self, table: Table, voice: int) -> Bools:
        """Which of these events apply to one voice."""
        found = np.zeros(len(table), bool)
        found[next(self.events_by_voice(table, [voice]))] = True
        return found

    @property
    def controllers(self) -> Ints:
        """[change, 4] the tick, voice, number and value of every voice's controller changes."""
        table = in_time_order(self.events.table[is_kind(self.events.table, CONTROL)])
        rows = [np.empty((0, 4), int)]
        voices = np.unique(self.notes["voice"]).tolist()
        for voice, found in zip(voices, self.events_by_voice(table, voices), strict=True):
            own = table[found]
            ticks = np.rint(own["time"]).astype(int)
            rows.append(np.stack([ticks, 0 * ticks + voice, own["first"], own["second"]], 1))
        return np.concatenate(rows)

    def with_controllers(self, rows: ArrayLike) -> "Clip":
        """These changes beside its own, as rows of tick, voice, number and value."""
        tick, voice, number, value = np.reshape(rows, (-1, 4)).T
        new = make_events(tick, CONTROL, first=number, second=value, voice=voice, channel=NONE)
        return replace(self, events=self.events.plus(new))

    def with_texts(self, markers: Sequence[Text] = (), words: Sequence[Text] = ()) -> "Clip":
        """These markers and words beside its own."""
        events = self.events
        for kind, texts in ((MARKER, markers), (LYRIC, words)):
            if texts:
                ticks, strings, tracks = zip(*texts, strict=True)
                events = events.plus_metas(kind, ticks, [text.encode() for text in strings], tracks)
        return replace(self, events=events)

    def controller(self, number: int, voice: int = 0) -> tuple[Ints, Ints]:
        """The ticks at which one of a voice's controllers is set, and its values."""
        found = self.events.table[is_control(self.events.table, number)]
        found = in_time_order(found[self.reaches(found, voice)])
        return np.rint(found["time"]).astype(int), found["second"].astype(int)

    def metre_at(self, tick: int) -> Metre:
        """The time signature in force at a tick, as the first metre of a clip that starts there."""
        return [metre for metre in self.metres if metre.onset <= max(tick, 0)][-1]._replace(onset=0)

    def check(self, drums: bool = False) -> None:
        """Refuse a clip that the job cannot work on. `drums` says that it takes drums too."""
        notes = self.notes
        if self.drums and not drums:
            raise StylebridgeError(
                "drums",
                "This clip holds only drums. Choose one with pitched notes, or give it dynamics "
                "in the style `drums`.",
            )
        if len(notes) == 0:
            raise StylebridgeError("empty", "This clip has no notes. Choose one with some.")
        end = max(self.length, int(notes["onset"].max()))
        check_size(len(notes), end)
        _within("A note's pitch", notes["pitch"], 0, 127)
        _within("A note's velocity", notes["velocity"], 1, 127)
        _within("A note's start, in beats,", notes["onset"] / BEAT, 0, MAX_BEATS)
        _within("A note's length, in beats,", notes["length"] / BEAT, 0, MAX_BEATS)
        _within("The clip's length, in beats,", self.length / BEAT, 0, MAX_BEATS)
        _within("The pickup, in beats,", self.pickup / BEAT, 0, MAX_BEATS)
        _within("The tempo", self.tempo, 1, 2000)
        for numerator, denominator, _ in self.metres:
            if not 1 <= numerator <= 255 or denominator not in (1, 2, 4, 8, 16, 32, 64):
                raise StylebridgeError(
                    "bad_value",
                    f"{numerator}/{denominator} is not a metre. Use 1 to 255 over a power of two "
                    "up to 64, such as 3/4 or 7/8.",
                )
        starts = [min(metre.onset, end) for metre in self.metres]
        spans = zip(self.metres, starts, [*starts[1:], end], strict=True)
        if sum(-((start - stop) // metre.bar_ticks) for metre, start, stop in spans) > MAX_BARS:
            raise StylebridgeError("too_large", f"This clip has over {MAX_BARS:,} bars. Split it.")


def check_size(notes: int, ticks: float) -> None:
    """Refuse a clip past the limits, before anything is allocated for it."""
    if notes > MAX_NOTES:
        raise StylebridgeError(
            "too_large", f"This clip has {notes:,} notes; the limit is {MAX_NOTES:,}. Split it."
        )
    if ticks > MAX_BEATS * BEAT:
        raise StylebridgeError(
            "too_large",
            f"This clip is {ticks / BEAT:,.0f} beats long; the limit is {MAX_BEATS:,}. Split it.",
        )


def check_amount(amount: float) -> None:
    _within("The amount", amount, 0, 1)


def _within(what: str, values: ArrayLike, low: float, high: float) -> None:
    values = np.atleast_1d(values)
    outside = ~((values >= low) & (values <= high))  # true of NaN too
    if outside.any():
        raise StylebridgeError(
            "bad_value", f"{what} must be from {low:,} to {high:,}, not {values[outside][0]:g}."
        )
