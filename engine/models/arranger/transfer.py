"""A clip in, the same tune in another style out."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.amount import thinned
from stylebridge.engine.models.arranger.kept import Kept, above_bass, find_kept
from stylebridge.engine.models.arranger.melody import fitted, in_range, out_of_parallels, own_tune
from stylebridge.engine.models.arranger.phrases.finder import PhraseFinder
from stylebridge.engine.models.arranger.plan.decoder import Planner
from stylebridge.engine.models.arranger.progression import Harmoniser
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tracks import played
from stylebridge.engine.models.arranger.tune import tune_features
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.style import Style, Texture
from stylebridge.engine.music.chord_symbols import chords_by_bar
from stylebridge.engine.music.clip import Clip, Notes
from stylebridge.engine.music.key_finding import KEY_SCALES, main_key
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.options import Options

# From a lead sheet, each style's share, the density and the seed.
Accompany = Callable[[LeadSheet, dict[str, float], float, int], Notes]
# A top line over a lead sheet's chords, from each style's share and the options.
WriteTune = Callable[[LeadSheet, dict[str, float], Options], Notes]
Blend = dict[Style, float]

_BARS_NAMED = 4


@dataclass(frozen=True)
class Arranger:
    finder: MelodyFinder
    phrase_finder: PhraseFinder
    planner: Planner
    textures: Mapping[Texture, Accompany]
    write_tune: WriteTune

    def transfer(self, clip: Clip, blend: Blend, options: Options, touch: ClipTouch) -> Clip:
        """The tune is voice 0. All of a blend's styles shape the chords, and those with its main
        texture write the notes. At amount 0 the result is `clip` itself."""
        clip.check()
        if options.amount == 0:
            return clip
        style, shares = main_texture(blend)
        source = Source.of(clip, options, self.finder)
        if style.texture == "voices":
            source = source.beat_by_beat()
        kept, melody = find_kept(source, style, options), own_tune(source, style)
        octaves = 0
        if len(melody) and not (options.bars or options.lock):
            melody, octaves = in_range(melody, style)
        sheet = self._lead_sheet(source, melody, kept, blend, options)
        is_new = options.new_melody or not len(melody)
        heard = _heard(source, is_new, octaves)
        if is_new and sheet.chords:
            melody = fitted(self.write_tune(sheet, shares, options), melody, sheet, kept)
            if style.texture == "voices":
                melody = out_of_parallels(melody, kept.notes[kept.notes["voice"] == 3], sheet)
            sheet = self._lead_sheet(
                replace(source, chords=sheet.chords), melody, kept, blend, options
            )

        written = melody[:0]
        if style.texture and sheet.chords and kept.free.any():
            written = self.textures[style.texture](sheet, shares, options.density, options.seed)
        if options.amount < 1 and not len(source.parts.accompaniment):
            written = thinned(written, source.beats, options.amount)
        if len(kept.bass):
            written = np.append(above_bass(written, kept.bass, source.beats.bar_lines), kept.bass)
        result = played(source, style, options, touch, melody, written, kept)
        if not len(result.notes):
            raise StylebridgeError(
                "empty", "This leaves no notes. Give a clip of a beat or longer, with some harmony."
            )
        if others := " and ".join(each.name for each in blend if each.name not in shares):
            heard.append(f"{others} only shaped the chords: {style.name} has another texture.")
        return replace(result, remarks=tuple(heard))

    def _lead_sheet(
        self, source: Source, melody: Notes, kept: Kept, blend: Blend, options: Options
    ) -> LeadSheet:
        clip, beats, keys = source.clip, source.beats, source.keys
        tune, in_voices = tune_features(melody, beats), main_texture(blend)[0].texture == "voices"
        # A chorale's chords belong to its setting and not to its tune, so another take has others.
        replans = source.is_setting and bool(options.bars or options.lock) and kept.free[-1].any()
        ending = not clip.loop and len(melody) > 0
        if ending and source.chords:  # the user's last chord may well lead round again
            ending = bool(source.chords[-1].chord.root == keys[-1] % 12)
        phrase_ends, possible = self.phrase_finder.weigh(melody, beats, keys, clip.fermatas, tune)
        sheet = LeadSheet(
            melody,
            chords=[],
            beats=beats,
            scales=KEY_SCALES[keys],
            phrase_ends=np.union1d(phrase_ends, melody["onset"][len(melody) - ending :]),
            tempo=clip.tempo,
            loop=clip.loop,
            ending=ending,
            own_chords=bool(source.chords) and not replans,
            fixed=kept.notes,
            free=kept.free,
            modal=main_key(keys).modal,
            possible_ends=tuple(possible.tolist()),
        )
        manners = defaultdict[str, float](float)
        for style, share in blend.items():
            manners[style.harmony] += share
        harmoniser = Harmoniser(self.planner, manners, options.seed, in_voices, source, sheet, tune)
        if replans:
            return replace(sheet, chords=harmoniser.around_fixed_notes())
        if in_voices and not (len(melody) or len(source.parts.accompaniment) or source.typed):
            return replace(sheet, chords=harmoniser.over_bass_line())
        return replace(sheet, chords=harmoniser.complete())


def main_texture(blend: Blend) -> tuple[Style, dict[str, float]]:
    """The style whose tracks a blend has, and the shares of the styles that have its texture."""

    def claim(style: Style) -> tuple[float, bool, int, float]:
        total = sum(share for each, share in blend.items() if each.texture == style.texture)
        return round(total, 6), style.texture == "voices", len(style.parts), blend[style]

    main = max(filter(blend.get, blend), key=claim)
    alike = {each: share for each, share in blend.items() if share and each.texture == main.texture}
    return main, {each.name: share / sum(alike.values()) for each, share in alike.items()}


def _heard(source: Source, new_tune: bool, octaves: int) -> list[str]:
    """What was taken for the tune, the key and the first chords."""
    distance = "an octave" if abs(octaves) == 1 else f"{abs(octaves)} octaves"
    moved = f", {distance} {'higher' if octaves > 0 else 'lower'}" if octaves else ""
    tune = "The top line is new." if new_tune else f"Tune: {source.parts.description}{moved}."
    until = source.beats.bar_lines[: _BARS_NAMED + 2][-1]
    opening = [span for span in source.chords if span.onset < until]
    named = chords_by_bar(opening, source.beats, source.keys)[: _BARS_NAMED + 1] if opening else []
    chords = " | ".join([bar for bar in named if bar != "N.C."][:_BARS_NAMED])
    return [tune, f"Key: {main_key(source.keys)}.", *([f"Chords: {chords}."] if chords else [])]
