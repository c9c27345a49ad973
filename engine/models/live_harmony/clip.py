"""Live harmony over a clip, which is played to the harmoniser one key at a time."""

from dataclasses import replace
from math import inf

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.live_harmony import HARMONY_STYLES
from stylebridge.engine.models.live_harmony.features import Position
from stylebridge.engine.models.live_harmony.harmoniser import Harmoniser
from stylebridge.engine.models.live_harmony.model import HarmonyModel
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.live import keystrokes
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.clip import BEAT, Clip, Ints, Notes, Track, ends, make_notes
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.options import Options

_NEED_THE_WHOLE_TUNE = ("amount", "chords", "bars", "lock", "density", "new_melody")


def harmonise_clip(
    model: HarmonyModel, finder: MelodyFinder, clip: Clip, style: Style, options: Options
) -> Clip:
    """The tune and three voices, as live play gives them with MIDI clock running."""
    clip.check()
    if style.name not in HARMONY_STYLES:
        raise StylebridgeError(
            "unknown_style",
            f"{style.name[:40]!r} cannot harmonise live. Choose from {', '.join(HARMONY_STYLES)}.",
        )
    for name in _NEED_THE_WHOLE_TUNE:
        if getattr(options, name) != getattr(Options(), name) and options.amount:
            raise StylebridgeError(
                "bad_value",
                f"Live harmony hears one note at a time, and has no {name.replace('_', '-')}. "
                "Leave out one of the two.",
            )
    beats = find_beats(clip)
    parts = finder.find(clip, beats, "melody", options.melody or None)
    melody = parts.melody.copy()
    melody["voice"] = 0
    lower = lower_voices(Harmoniser(model, style.name, clip.key), melody, clip.tempo, beats)
    return replace(
        clip,
        notes=lower if options.no_melody else np.concatenate([melody, lower]),
        tracks=tuple(Track(*part) for part in style.parts),
        remarks=(
            f"Tune: {parts.description or 'the top line'}.",
            f"Key: {clip.key or 'followed note by note'}.",
        ),
    )


def positions(beats: Beats, ticks: Ints, tempo: float) -> list[Position]:
    beat = beats.at(ticks)
    within = beats.place[beat] + (ticks - beats.onset[beat]) / beats.length[beat]
    counts = np.bincount(beats.bar)[beats.bar[beat]]
    pulses = beats.length[beat] * 60 / tempo / BEAT
    columns = beats.bar[beat], within, counts, pulses
    return list(map(Position, *(column.tolist() for column in columns)))


def lower_voices(harmoniser: Harmoniser, line: Notes, tempo: float, beats: Beats | None) -> Notes:
    """Alto, tenor and bass, as voices 1 to 3. `beats` stand for MIDI clock."""
    scale, notes = 60 / tempo / BEAT, line.tolist()
    places = positions(beats, line["onset"], tempo) if beats else [None] * len(notes)
    voices, velocity = _Voices(), 0

    def catch_up(seconds: float) -> None:
        if (due := harmoniser.due) <= seconds and due < inf:
            harmoniser.advance(due)
            when = due if harmoniser.voices else harmoniser.released
            voices.follow(harmoniser.voices, round(when / scale), velocity)

    for index, seconds, down in keystrokes(line["onset"] * scale, ends(line) * scale):
        catch_up(seconds - 1e-6)
        onset, _, pitch, played, _ = notes[index]
        if not down:
            harmoniser.release(pitch, seconds)
        elif harmoniser.strike(pitch, seconds, places[index]):
            voices.follow(harmoniser.voices, onset, velocity := played)
    catch_up(inf)
    return make_notes(*np.array(voices.notes, int).reshape(-1, 5).T)


class _Voices:
    def __init__(self) -> None:
        self.notes: list[tuple[int, ...]] = []
        self._sounding: dict[tuple[int, int], tuple[int, int]] = {}  # by voice and pitch

    def follow(self, pitches: tuple[int, ...], tick: int, velocity: int) -> None:
        wanted = list(enumerate(pitches, 1))
        for voice, pitch in [note for note in self._sounding if note not in wanted]:
            onset, struck = self._sounding.pop((voice, pitch))
            if tick > onset:
                self.notes.append((onset, tick - onset, pitch, struck, voice))
        for note in wanted:
            self._sounding.setdefault(note, (tick, velocity))
