"""A clip in, the same tune in another style out."""

from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.amount import mix
from stylebridge.engine.models.arranger.tracks import assemble, with_touch
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.music.clip import BEAT, Clip, Notes, check_amount
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.register import folded, inverted, octaves_into
from stylebridge.engine.options import Options
from stylebridge.engine.styles.blend import Blend, parse_blend
from stylebridge.engine.styles.format1.analysis import Analysis, read_clip
from stylebridge.engine.styles.format1.chorale import harmonise
from stylebridge.engine.styles.format1.counterpoint import BASS, RANGES, SOPRANO_RANGE
from stylebridge.engine.styles.format1.decoder import Decoder, Graphs
from stylebridge.engine.styles.format1.keyboard import play
from stylebridge.engine.styles.format1.voicings import Setting, to_notes

_MELODY_RANGE = {Setting.VOICES: SOPRANO_RANGE, Setting.KEYBOARD: (58, 100)}
_BASS_LIMITS = (24, 64)
_LIVELIER_BASS = 1.6  # makes up for cooled sampling, which moves the bass less than it is asked
_BUSYNESS = (1.0, 1.3, 0.9)  # takes go round these, as shares of the usual pace
_BUSIEST = 0.6  # past this, a stride bass turns into runs
_RESTRIKING = 1.8  # how much oftener every other pair of takes strikes its block chords


class Arranger:
    def __init__(self, graphs: Graphs, finder: MelodyFinder) -> None:
        self._graphs, self._finder = graphs, finder
        self.styles = tuple(graphs.styles)

    def blend(self, style: str) -> Blend:
        return parse_blend(style, self._graphs.styles)

    def transfer(self, clip: Clip, take: Options, touch: ClipTouch) -> Clip:
        blend = self.blend(take.style)
        take.check()
        check_amount(take.amount)
        clip.check()
        if take.amount == 0:
            return clip
        notes = clip.notes.copy()
        notes["length"] = np.maximum(notes["length"], BEAT // 32)
        clip, beats = replace(clip, notes=notes), find_beats(clip)
        parts = self._finder.part(notes, beats, take.role)
        bass = parts.bass.copy()
        if len(bass):
            shift = octaves_into(bass["pitch"], _BASS_LIMITS[0], RANGES[BASS][1] - 2)
            bass["pitch"] = folded(bass["pitch"] + shift, *_BASS_LIMITS)
        sitting = _Sitting(
            self._graphs, read_clip(clip, beats, parts, blend), blend, bass, take.seed
        )

        melody = parts.melody.copy()
        if len(melody):
            shift = octaves_into(melody["pitch"], *_MELODY_RANGE[blend.setting])
            melody["pitch"] = folded(melody["pitch"] + shift, 48, 127)
        else:
            melody = sitting.write(Setting.TUNE, melody)
        written = sitting.write(blend.setting, melody)
        kept = parts.accompaniment[:0]
        if take.amount < 1:
            kept, written = mix(parts.accompaniment, written, beats, take.amount)
        arrangement = assemble(clip, blend.setting, melody, written, kept, bass)
        if not len(arrangement.notes):
            raise StylebridgeError(
                "empty", "This clip is too short to arrange. Make it a beat or longer."
            )
        return with_touch(arrangement, blend.main_style, touch)


@dataclass(frozen=True)
class _Sitting:
    graphs: Graphs
    reading: Analysis
    blend: Blend
    bass: Notes  # the user's bass line, if that is what the clip is
    seed: int

    def write(self, setting: Setting, melody: Notes) -> Notes:
        """New notes, with velocity 0. Those of a chorale have their lane as their voice."""
        conditioning = self.reading.conditioning(setting, melody, self.bass, self._pace(setting))
        conditioning.content["full"] = setting is not Setting.KEYBOARD or not self.blend.thin
        if not conditioning.plays.any():
            return melody[:0]
        writer = Decoder(self.graphs, conditioning, self.blend.weights)
        if setting is Setting.VOICES:
            voicings = harmonise(writer, conditioning, self.seed)
        else:
            voicings = play(writer, conditioning, self.seed, self.blend.rests)
        if setting is Setting.VOICES and len(self.bass):
            voicings[:, BASS] = 0  # the user's own notes stand there
        edges = np.minimum(conditioning.grid.edges, self.reading.end)
        notes = to_notes(voicings, edges, by_lane=setting is Setting.VOICES)
        # Block chords leave chance nothing to decide, so their takes differ by design.
        in_blocks = setting is Setting.KEYBOARD and self.blend.in_block_chords
        if in_blocks and self.seed % 2 and not len(self.bass):
            return inverted(notes, under=melody["pitch"].min())
        return notes

    def _pace(self, setting: Setting) -> tuple[float, float]:
        strikes, bass_moves = self.blend.pace(setting).tolist()
        if setting is not Setting.KEYBOARD:
            return strikes, bass_moves
        if self.blend.in_block_chords:
            return strikes * (_RESTRIKING if self.seed // 2 % 2 else 1), bass_moves
        strikes = min(strikes * _BUSYNESS[self.seed % len(_BUSYNESS)], max(strikes, _BUSIEST))
        return strikes, min(bass_moves * _LIVELIER_BASS, strikes * 0.9)
