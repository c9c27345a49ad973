"""A tune and its accompaniment in, a format 1 style's notes out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.clip import Clip, Notes
from stylebridge.engine.styles.format1.analysis import Analysis, analyse
from stylebridge.engine.styles.format1.blend import Blend
from stylebridge.engine.styles.format1.chorale import harmonise
from stylebridge.engine.styles.format1.counterpoint import BASS, RANGES, SOPRANO_RANGE
from stylebridge.engine.styles.format1.decoder import Decoder, Graphs
from stylebridge.engine.styles.format1.keyboard import play
from stylebridge.engine.styles.format1.register import folded, inverted, octaves_into
from stylebridge.engine.styles.format1.voicings import Setting, to_notes

_MELODY_RANGE = {Setting.VOICES: SOPRANO_RANGE, Setting.KEYBOARD: (58, 100)}
_BASS_LIMITS = (24, 64)
_LIVELIER_BASS = 1.6  # makes up for cooled sampling, which moves the bass less than it is asked
_BUSYNESS = (1.0, 1.3, 0.9)  # takes go round these, as shares of the usual density
_BUSIEST = 0.6  # past this, a stride bass turns into runs
_RESTRIKING = 1.8  # how much oftener every other pair of takes strikes its block chords


class Arrangement(NamedTuple):
    setting: Setting
    melody: Notes  # the user's, in the style's octave; a new one if they gave none
    written: Notes  # velocity 0. In four voices, voice 0 is the bass and 2 the alto
    bass: Notes  # the user's bass line, in the style's octave


def arrange(
    graphs: Graphs,
    shares: Mapping[str, float],
    clip: Clip,
    parts: tuple[Notes, Notes, Notes],
    seed: int,
    density: float = 0.5,
) -> Arrangement:
    """`parts` are the clip's melody, accompaniment and bass line, each in time order."""
    weights = np.array([shares.get(name, 0) for name in graphs.styles], np.float32)
    blend = Blend(weights, graphs.styles)
    analysis = analyse(clip, *parts, blend)
    melody, _, bass = (part.copy() for part in parts)
    if len(bass):
        shift = octaves_into(bass["pitch"], _BASS_LIMITS[0], RANGES[BASS][1] - 2)
        bass["pitch"] = folded(bass["pitch"] + shift, *_BASS_LIMITS)
    decoding = _Pass(graphs, analysis, blend, bass, seed, 4 ** (density - 0.5))
    if len(melody):
        shift = octaves_into(melody["pitch"], *_MELODY_RANGE[blend.setting])
        melody["pitch"] = folded(melody["pitch"] + shift, 48, 127)
    else:
        melody = decoding.write(Setting.TUNE, melody)
    return Arrangement(blend.setting, melody, decoding.write(blend.setting, melody), bass)


@dataclass(frozen=True)
class _Pass:
    graphs: Graphs
    analysis: Analysis
    blend: Blend
    bass: Notes  # the user's bass line, if that is what the clip is
    seed: int
    busyness: float  # a factor on how often a keyboard strikes

    def write(self, setting: Setting, melody: Notes) -> Notes:
        """New notes, with velocity 0. Those of a chorale have their lane as their voice."""
        conditioning = self.analysis.conditioning(
            setting, melody, self.bass, self._density(setting)
        )
        conditioning.content["full"] = setting is not Setting.KEYBOARD or not self.blend.thin
        if not conditioning.plays.any():
            return melody[:0]
        decoder = Decoder(self.graphs, conditioning, self.blend.weights)
        if setting is Setting.VOICES:
            voicings = harmonise(decoder, conditioning, self.seed)
        else:
            voicings = play(decoder, conditioning, self.seed, self.blend.rests)
        if setting is Setting.VOICES and len(self.bass):
            voicings[:, BASS] = 0  # the user's own notes stand there
        edges = np.minimum(conditioning.grid.edges, self.analysis.end)
        notes = to_notes(voicings, edges, by_lane=setting is Setting.VOICES)
        # Block chords leave chance nothing to decide, so their takes differ by design.
        in_blocks = setting is Setting.KEYBOARD and self.blend.in_block_chords
        if in_blocks and self.seed % 2 and not len(self.bass):
            return inverted(notes, under=melody["pitch"].min())
        return notes

    def _density(self, setting: Setting) -> tuple[float, float]:
        strikes, bass_moves = self.blend.density(setting).tolist()
        if setting is not Setting.KEYBOARD:
            return strikes, bass_moves
        strikes, bass_moves = min(strikes * self.busyness, 1), min(bass_moves * self.busyness, 1)
        if self.blend.in_block_chords:
            return strikes * (_RESTRIKING if self.seed // 2 % 2 else 1), bass_moves
        strikes = min(strikes * _BUSYNESS[self.seed % len(_BUSYNESS)], max(strikes, _BUSIEST))
        return strikes, min(bass_moves * _LIVELIER_BASS, strikes * 0.9)
