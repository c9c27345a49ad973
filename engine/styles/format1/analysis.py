"""What the arranger hears in a clip, and the conditioning that follows from it."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints, Notes, ends
from stylebridge.engine.styles.format1.blend import Blend
from stylebridge.engine.styles.format1.cadences import close_at_home, find_cadences, mark_cadences
from stylebridge.engine.styles.format1.conditioning import Conditioning
from stylebridge.engine.styles.format1.features import describe, follow, home_shift
from stylebridge.engine.styles.format1.grid import Grid, lay_grid
from stylebridge.engine.styles.format1.harmony import (
    SCALES,
    Chords,
    chroma,
    find_chords,
    find_keys,
    spread,
)
from stylebridge.engine.styles.format1.metre import Beats, find_beats
from stylebridge.engine.styles.format1.register import folded
from stylebridge.engine.styles.format1.voicings import SAFE_HIGH, Setting

_LONGEST_BREAK_BARS = 2  # a bare melody's accompaniment plays on through a rest this long
_HIGHEST_BASS = 55  # the lowest note of a chord voiced above this is no instruction to the bass
_PLAIN_HEARING = (2.5, 1.4)  # patience and fit
_OFF_KEY, _OFF_CHORD, _HEARD = 2.0, 0.7, 0.5
_STRICTNESS = {Setting.KEYBOARD: 1.0, Setting.VOICES: 0.5}
_PURITY = {Setting.KEYBOARD: 0.97, Setting.VOICES: 0.9, Setting.TUNE: 1.0}


@dataclass(frozen=True)
class Analysis:
    clip: Clip
    grid: Grid
    keys: Ints
    chords: Chords
    logit_bias: Floats  # by beat; see Conditioning
    end: int  # the tick at which the accompaniment stops
    sounds: Bools  # whether it plays, by beat

    def conditioning(
        self, setting: Setting, melody: Notes, bass: Notes, density: tuple[float, float]
    ) -> Conditioning:
        grid = self.grid.in_eighths() if setting is Setting.VOICES else self.grid
        # The network has heard no tune above the piano's top octave.
        heard = melody.copy()
        heard["pitch"] = folded(heard["pitch"], 36, SAFE_HIGH)
        content = describe(grid, heard, self.keys, self.chords, setting)
        guided = content["tones"].any(1)
        content["purity"] = _PURITY[setting] * guided
        content["bass"] *= content["bass"] <= _HIGHEST_BASS
        content["density"] = density
        logit_bias = self.logit_bias[grid.beat]
        if len(melody):
            at_home = (melody["pitch"][-1] - self.keys[-1]) % 12 in (0, 3, 4, 7)
            cadences = find_cadences(grid, melody, self.end)
            mark_cadences(content, grid, melody, cadences, at_home and not self.clip.loop)
            logit_bias = logit_bias + close_at_home(content, melody)
        plays = (
            self.sounds[grid.beat]
            & (grid.edges[:-1] >= 0)
            & (grid.edges[:-1] < self.end - BEAT // 16)
        )
        # A pickup before a loop is played only once.
        restart = int(np.argmax(plays & (grid.edges[:-1] >= self.clip.pickup * self.clip.loop)))
        return Conditioning(
            setting,
            self.clip.loop,
            restart,
            grid,
            content,
            home_shift(content),
            plays,
            logit_bias,
            *_bass_frames(grid, bass),
        )


def analyse(clip: Clip, melody: Notes, accompaniment: Notes, bass: Notes, blend: Blend) -> Analysis:
    notes, beats = clip.notes, find_beats(clip)
    keys = find_keys(notes, beats, clip.key)
    backing = np.concatenate([accompaniment, bass])
    # One block chord has to serve a whole bar of the tune. Over a bass line, though, which is
    # kept note for note, the chords have to follow that.
    plain = blend.in_block_chords and not len(bass)
    chords = find_chords(backing, melody, beats, keys, *(_PLAIN_HEARING if plain else ()))
    end = int(ends(notes[notes["onset"] + BEAT // 8 >= clip.length]).max(initial=clip.length))
    sounds = _played_bars(notes, beats, bare=not len(accompaniment))[beats.bar]
    sounds[: _entry(clip, beats, backing, blend.setting)] = False
    logit_bias = _logit_bias(
        chords, keys, chroma(melody, beats.bar_lines)[beats.bar], blend.setting
    )
    return Analysis(clip, lay_grid(beats, notes["onset"]), keys, chords, logit_bias, end, sounds)


def _logit_bias(chords: Chords, keys: Ints, sung: Floats, setting: Setting) -> Floats:
    """[beat, 12]: the user's chords first, then the key and the tune's own accidentals."""
    guided = chords.tones.any(1, keepdims=True)
    off_key = (SCALES[keys] == 0) & ~chords.tones & (chords.heard < 0.05) & (sung == 0)
    heard = chords.heard / np.maximum(chords.heard.max(1, keepdims=True), 1e-9)
    in_chord = _HEARD * (heard - 0.7) - _OFF_CHORD * ~chords.tones
    return _STRICTNESS[setting] * (guided * in_chord - _OFF_KEY * off_key)


def _played_bars(notes: Notes, beats: Beats, bare: bool) -> Bools:
    """The accompaniment keeps the user's silent bars."""
    played = spread(notes, beats.bar_lines, np.zeros(len(notes), int), 1)[:, 0] > BEAT // 4
    played[beats.bar[beats.at(notes["onset"] + BEAT // 16)]] = True
    if bare:
        bars = np.arange(len(played))
        since = bars - np.maximum.accumulate(np.where(played, bars, -np.inf))
        played |= since <= _LONGEST_BREAK_BARS
    return played


def _entry(clip: Clip, beats: Beats, backing: Notes, setting: Setting) -> int:
    """The beat before which nothing is written. Voices sing a pickup; a keyboard waits."""
    first = int(clip.notes["onset"].min())
    bar = beats.bar[beats.at(np.array(first + BEAT // 16))]
    start, stop = beats.bar_lines[bar : bar + 2]
    late = 2 * first >= start + stop or start < 0
    if not late or (clip.loop and start >= 0) or clip.notes["onset"].max() < stop:
        return 0
    if setting is Setting.KEYBOARD:
        first = min(stop, backing["onset"].min(initial=stop))
    return int(np.searchsorted(beats.onset, first - BEAT // 8))


def _bass_frames(grid: Grid, bass: Notes) -> tuple[Ints, Bools]:
    """The bass line with its rests filled by the note before: the chords still need a floor."""
    if not len(bass):
        return np.zeros((len(grid), 2), int), np.zeros(len(grid), bool)
    line = bass.copy()
    line["onset"][0] = min(grid.edges[0], line["onset"][0])
    line["length"] = np.diff(line["onset"], append=grid.edges[-1] + BEAT)
    first, last, struck = follow(grid, line)
    return np.stack([first, last], 1), struck
