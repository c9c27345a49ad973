"""A clip in, the same tune in another style out."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.amount import mix
from stylebridge.engine.models.arranger.tracks import assemble, with_touch
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.music.clip import BEAT, Clip, check_amount
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.blend import Blend, parse_blend
from stylebridge.engine.styles.format1.arranger import arrange
from stylebridge.engine.styles.format1.decoder import Graphs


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
        shares = dict(zip(self.styles, blend.weights.tolist(), strict=True))
        setting, melody, written, bass = arrange(
            self._graphs, shares, clip, (parts.melody, parts.accompaniment, parts.bass), take.seed
        )
        kept = parts.accompaniment[:0]
        if take.amount < 1:
            kept, written = mix(parts.accompaniment, written, beats, take.amount)
        arrangement = assemble(clip, setting, melody, written, kept, bass)
        if not len(arrangement.notes):
            raise StylebridgeError(
                "empty", "This clip is too short to arrange. Make it a beat or longer."
            )
        return with_touch(arrangement, blend.main_style, touch)
