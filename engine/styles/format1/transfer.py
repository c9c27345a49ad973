"""A clip in, the same tune in another style out."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.amount import mix
from stylebridge.engine.models.arranger.tracks import assemble, with_touch
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.music.clip import BEAT, Clip
from stylebridge.engine.music.key_finding import estimate_keys, main_key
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

    def transfer(self, clip: Clip, options: Options, touch: ClipTouch) -> Clip:
        blend = self.blend(options.style)
        clip.check()
        if options.amount == 0:
            return clip
        notes = clip.notes.copy()
        notes["length"] = np.maximum(notes["length"], BEAT // 32)
        clip, beats = replace(clip, notes=notes), find_beats(clip)
        parts = self._finder.find(clip, beats, options.role, options.melody or None)
        shares = dict(zip(self.styles, blend.weights.tolist(), strict=True))
        setting, melody, written, bass = arrange(
            self._graphs,
            shares,
            clip,
            (parts.melody, parts.accompaniment, parts.bass),
            options.seed,
        )
        kept = parts.accompaniment[:0]
        if options.amount < 1:
            kept, written = mix(parts.accompaniment, written, beats, options.amount)
        arrangement = assemble(clip, setting, melody, written, kept, bass)
        if not len(arrangement.notes):
            raise StylebridgeError(
                "empty", "This clip is too short to arrange. Make it a beat or longer."
            )
        key = main_key(estimate_keys(notes, beats, clip.key))
        tune = parts.description if len(parts.melody) else "none was found, so a new one is written"
        arrangement = replace(arrangement, remarks=(f"Tune: {tune or 'found'}.", f"Key: {key}."))
        return with_touch(arrangement, blend.main_style, touch)
