"""Velocities for notes as they are played, from models that see only the past."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from io import BytesIO
from math import isfinite
from pathlib import Path
from typing import Protocol

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.performance.drums.live_features import LiveDrumFeatures
from stylebridge.engine.models.performance.drums.shaping import DrumShaper
from stylebridge.engine.models.performance.drums.styles import is_drums
from stylebridge.engine.models.performance.live_features import LiveFeatures
from stylebridge.engine.models.performance.numpy_lstm import LiveWeights, NumpyLstm
from stylebridge.engine.models.performance.shaping import LiveShaper
from stylebridge.engine.models.performance.styles import unknown_touch
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, check_amount, ends

LIVE_MODEL, LIVE_DRUM_MODEL = "live", "drums-live"
Touch = tuple[LiveWeights, int]  # a model, and a style's row in its codebook


class StyleStore(Protocol):
    """Where learned styles are kept."""

    def names(self, job: str) -> tuple[str, ...]: ...

    def find(self, name: str) -> Hashable | None:
        """A stamp that changes when the style's file does."""

    def live_model(self, name: str) -> bytes | None: ...


class LiveTouch:
    """The live models: the pianists', the drummers' and those in `store`.

    Each part that plays through them has a `Player` of its own.
    """

    def __init__(self, weights: Path, store: StyleStore | None = None) -> None:
        piano, drums = (weights / f"{name}.npz" for name in (LIVE_MODEL, LIVE_DRUM_MODEL))
        # A folder that `train` wrote has only one of them.
        models = [LiveWeights(piano)] if piano.exists() or not drums.exists() else []
        if drums.exists():
            models.append(LiveWeights(drums, LiveDrumFeatures.width))
        self._built_in = {
            style: (model, row) for model in models for row, style in enumerate(model.styles)
        }
        self.built_in = tuple(self._built_in)
        self._store = store
        self._learned: dict[str, tuple[Hashable, Touch]] = {}

    @property
    def styles(self) -> tuple[str, ...]:
        learned = self._store.names("live") if self._store else ()
        return tuple(dict.fromkeys(self.built_in + learned))

    def player(self) -> "Player":
        return Player(self._loaded)

    def load(self, style: str) -> Touch:
        """The style as it is on disk now. Players take it up from their next note."""
        if style in self._built_in:
            return self._built_in[style]
        stamp, kept = self._store and self._store.find(style), self._learned.get(style)
        if kept and kept[0] == stamp:
            return kept[1]
        data = self._store.live_model(style) if self._store and stamp else None
        if not stamp or not data:
            raise unknown_touch(style, self.styles)
        touch = LiveWeights(BytesIO(data), name=f"of {style}"), 0
        self._learned[style] = stamp, touch
        return touch

    def load_all(self) -> tuple[str, ...]:
        """Load each style that can be played, so that no note waits for the disk, and name them."""
        ready = []
        for style in self.styles:
            with suppress(StylebridgeError):
                self.load(style)
                ready.append(style)
        return tuple(ready)

    def unload_all_but(self, styles: tuple[str, ...]) -> None:
        self._learned = {name: kept for name, kept in self._learned.items() if name in styles}

    def velocities(self, clip: Clip, style: str, amount: float = 1.0, clock: bool = False) -> Ints:
        """Play a clip note by note, chords in the clip's order. Each voice is a pianist of its
        own, but under a drum style all are one kit."""
        self.load(style)
        check_amount(amount)
        kit = is_drums(style)
        clip.check(drums=kit)
        notes = clip.notes.tolist()
        styled = np.empty(len(notes), np.int32)
        players: defaultdict[int, Player] = defaultdict(self.player)
        scale = 60 / clip.tempo / BEAT
        for index, seconds, down in keystrokes(
            clip.notes["onset"] * scale, ends(clip.notes) * scale
        ):
            onset, _, pitch, velocity, voice = notes[index]
            player = players[0 if kit else voice]
            if down:
                beat = onset / BEAT if clock else None
                styled[index] = player.strike(pitch, velocity, seconds, style, amount, beat)
            else:
                player.release(pitch, seconds)
        return styled

    def _loaded(self, style: str) -> Touch:
        kept = self._learned.get(style)
        return kept[1] if kept else self.load(style)


class Player:
    """One pair of hands: a MIDI channel, or an MPE zone. For one thread at a time."""

    def __init__(self, find: Callable[[str], Touch]) -> None:
        self._find = find
        self._features: LiveFeatures | LiveDrumFeatures = LiveFeatures()
        self._lstm: NumpyLstm | None = None
        self._shaper: LiveShaper | DrumShaper = DrumShaper()

    def strike(
        self,
        pitch: int,
        velocity: int,
        seconds: float,
        style: str,
        amount: float,
        beat: float | None = None,
    ) -> int:
        """The velocity to send for a key that went down at `seconds` on a monotonic clock.

        `beat` is in quarter notes since the MIDI clock started, if one is running.
        """
        (weights, number), drums = self._find(style), is_drums(style)
        if not 0 <= amount <= 1:  # spares each note the cost of a call into numpy
            check_amount(amount)
        if not (0 <= pitch <= 127 and 1 <= velocity <= 127 and isfinite(seconds + (beat or 0))):
            raise StylebridgeError(
                "bad_value",
                "A note needs a pitch from 0 to 127, a velocity from 1 to 127 and a finite time.",
            )
        if drums != isinstance(self._features, LiveDrumFeatures):
            self._features = LiveDrumFeatures() if drums else LiveFeatures()
        row = self._features.describe(pitch, seconds, beat)
        if self._features.notes_heard == 1 or not self._lstm or self._lstm.weights != weights:
            self._lstm, self._shaper = (
                NumpyLstm(weights),
                DrumShaper() if drums else LiveShaper(weights.settling),
            )
        loudness = self._lstm.decide(np.frombuffer(row, np.float32), number)
        usual, spread = weights.spreads[number]
        return self._shaper.velocity(loudness, usual, spread, pitch, velocity, amount)

    def settle(self) -> None:
        """Call once a note is sent. Otherwise the next strike does this first, and is later."""
        if self._lstm:
            self._lstm.settle()

    def release(self, pitch: int, seconds: float) -> None:
        self._features.release(pitch, seconds)


def keystrokes(strikes: Floats, releases: Floats) -> Iterator[tuple[int, float, bool]]:
    """Each note's index, time and whether its key goes down, in a sequencer's order."""
    times = np.concatenate([np.maximum(releases, strikes + 1e-6), strikes])
    order = times.argsort(kind="stable")
    down, index = np.divmod(order, len(strikes))
    return zip(index.tolist(), times[order].tolist(), (down == 1).tolist(), strict=True)
