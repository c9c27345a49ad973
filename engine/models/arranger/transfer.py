"""A clip in, the same tune in another style out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger.amount import mix
from stylebridge.engine.models.arranger.counterpoint import RANGES
from stylebridge.engine.models.arranger.kept import Kept, above_bass, find_kept, is_arranged
from stylebridge.engine.models.arranger.phrases.finder import PhraseFinder
from stylebridge.engine.models.arranger.plan.decoder import Planner
from stylebridge.engine.models.arranger.progression import Harmoniser
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tracks import played
from stylebridge.engine.models.arranger.tune import SLACK, tune_features
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.style import Style, Texture
from stylebridge.engine.music.chord_symbols import chords_by_bar
from stylebridge.engine.music.clip import BEAT, Clip, Notes
from stylebridge.engine.music.key_finding import KEY_SCALES, main_key
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.lines import legato, top_line
from stylebridge.engine.music.register import folded, octaves_into
from stylebridge.engine.options import Options

# From a lead sheet, each style's share, the density and the seed.
Accompany = Callable[[LeadSheet, dict[str, float], float, int], Notes]
# A top line over a lead sheet's chords, from each style's share and the options.
WriteTune = Callable[[LeadSheet, dict[str, float], Options], Notes]

_TUNE_RANGE, _LOWEST_TUNE = (62, 96), 48
_BARS_NAMED = 4
_QUICK_HARMONY = (
    1.9 * BEAT
)  # chords that change oftener than this belong to a setting, not to a song


@dataclass(frozen=True)
class Arranger:
    finder: MelodyFinder
    phrase_finder: PhraseFinder
    planner: Planner
    textures: Mapping[Texture, Accompany]
    write_tune: WriteTune

    def transfer(
        self, clip: Clip, blend: dict[Style, float], options: Options, touch: ClipTouch
    ) -> Clip:
        """The tune is voice 0. All of a blend's styles shape the chords, and those with its main
        texture write the notes. At amount 0 the result is `clip` itself."""
        clip.check()
        if options.amount == 0:
            return clip
        style, shares = main_texture(blend)
        source = Source.of(clip, options, self.finder)
        kept = find_kept(source, style, options)
        harmonies: dict[str, float] = {}
        for each, share in blend.items():
            harmonies[each.harmony] = harmonies.get(each.harmony, 0) + share
        harmoniser = Harmoniser(self.planner, harmonies, style.texture == "voices", options.seed)

        exact = bool(options.bars or options.lock)
        melody = _own_tune(source, style, exact)
        invents = options.new_melody or not len(melody)
        if invents:
            under = self._lead_sheet(
                source, melody, kept, replace(harmoniser, in_voices=False), False
            )
            new = self.write_tune(under, shares, options) if under.chords else melody[:0]
            new["voice"] = new["velocity"] = 0
            if options.bars:
                stays, goes = (
                    kept.rewritten[source.beats.at(x["onset"] + SLACK)] for x in (melody, new)
                )
                new = legato(np.sort(np.concatenate([melody[~stays], new[goes]])))
            melody, source = new, replace(source, chords=under.chords)
        replans = (
            exact and harmoniser.in_voices and _is_a_setting(source, style) and kept.free[-1].any()
        )
        sheet = self._lead_sheet(source, melody, kept, harmoniser, replans)

        written = melody[:0]
        if sheet.chords and kept.free.any():
            written = self.textures[style.texture or "keyboard"](
                sheet, shares, options.density, options.seed
            )
        if len(kept.bass):
            written = np.concatenate(
                [above_bass(written, kept.bass, source.beats.bar_lines), kept.bass]
            )
        if options.amount < 1 and not len(source.parts.accompaniment):
            written = mix(written[:0], written, source.beats, options.amount)[1]
        result = played(source, style, options, touch, melody, written, kept)
        if not len(result.notes):
            raise StylebridgeError(
                "empty", "This clip is too short to arrange. Make it a beat or longer."
            )
        others = [each.name for each in blend if each.name not in shares]
        return replace(result, remarks=_remarks(source, sheet, invents, style, others))

    def _lead_sheet(
        self, source: Source, melody: Notes, kept: Kept, harmoniser: Harmoniser, replans: bool
    ) -> LeadSheet:
        clip, beats, key = source.clip, source.beats, main_key(source.keys)
        tune = tune_features(melody, beats)
        own = bool(source.chords) and not replans
        ending = not clip.loop and len(melody) > 0
        if ending and source.chords:  # the user's last chord may well lead round again
            ending = source.chords[-1].chord.root == source.keys[-1] % 12
        phrase_ends = self.phrase_finder.find(melody, beats, source.keys, clip.fermatas, tune)
        phrase_ends = np.union1d(phrase_ends, melody["onset"][len(melody) - ending :])
        sheet = LeadSheet(
            melody,
            [],
            beats,
            KEY_SCALES[source.keys],
            phrase_ends,
            clip.tempo,
            clip.loop,
            ending,
            own,
            kept.notes,
            kept.free,
            key.modal,
        )
        chords = (
            harmoniser.around(source, sheet, tune, kept)
            if replans
            else harmoniser.complete(source, sheet, tune)
        )
        return replace(sheet, chords=chords)


def main_texture(blend: dict[Style, float]) -> tuple[Style, dict[str, float]]:
    """The style whose tracks a blend has, and the shares of the styles that have its texture."""

    def share_of(style: Style) -> tuple[float, bool, float]:
        total = sum(share for each, share in blend.items() if each.texture == style.texture)
        return (
            round(total, 6),
            style.texture == "voices",
            len(style.parts) * (style.texture == "comping") + blend[style],
        )

    main = max((style for style in blend if blend[style]), key=share_of)
    shares = {
        each.name: share for each, share in blend.items() if each.texture == main.texture and share
    }
    return main, {name: share / sum(shares.values()) for name, share in shares.items()}


def _own_tune(source: Source, style: Style, exact: bool) -> Notes:
    """The user's tune, or the top of their chords, in an octave that leaves room beneath.
    A bass line has none."""
    melody, chords = source.parts.melody.copy(), source.parts.accompaniment
    if not len(melody) and not len(source.parts.bass):
        melody = chords[top_line(chords)]
        if style.texture == "voices":  # singers hold what a keyboard stabs
            melody["length"] = np.maximum(melody["length"], _until_silence(source, melody))
        melody = legato(melody)
    melody["voice"] = 0
    if len(melody) and not exact:
        ranges = RANGES.get(style.ranges)
        low, high, floor = (
            (ranges.low[0], ranges.high[0], ranges.floor)
            if ranges
            else (*_TUNE_RANGE, _LOWEST_TUNE)
        )
        melody["pitch"] = folded(
            melody["pitch"] + octaves_into(melody["pitch"], low, high), floor, 108
        )
    return melody


def _until_silence(source: Source, notes: Notes) -> np.ndarray:
    stops = np.array([*(span.end for span in source.chords), 0])
    return stops[source.spans_at(notes["onset"] + SLACK)] - notes["onset"]


def _is_a_setting(source: Source, style: Style) -> bool:
    lengths = [span.end - span.onset for span in source.chords]
    return (
        not source.typed
        and is_arranged(source, style)
        and float(np.mean(lengths or np.inf)) < _QUICK_HARMONY
    )


def _remarks(
    source: Source, sheet: LeadSheet, invents: bool, style: Style, others: list[str]
) -> tuple[str, ...]:
    heard = source.parts.description or "the top line"
    tune = "The top line is new." if invents else f"Tune: {heard}."
    opening = [
        span for span in source.chords if span.onset < source.beats.bar_lines[: _BARS_NAMED + 2][-1]
    ]
    bars = [
        bar
        for bar in chords_by_bar(opening, source.beats, source.keys)[: _BARS_NAMED + 1]
        if bar != "N.C."
    ]
    remarks = [tune, f"Key: {main_key(source.keys)}."]
    if bars:
        remarks.append(f"Chords: {' | '.join(bars[:_BARS_NAMED])}.")
    if others:
        remarks.append(
            f"{' and '.join(others)} only shaped the chords: {style.name} has another texture."
        )
    return tuple(remarks)
