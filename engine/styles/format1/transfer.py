"""A clip in, the same tune in another style out."""

from collections.abc import Container, Iterable
from dataclasses import replace

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.arranger import transfer as planned
from stylebridge.engine.models.arranger.amount import mix, within
from stylebridge.engine.models.arranger.tracks import with_touch
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.performance.clip import ClipTouch
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.clip import BEAT, Clip, Notes, make_notes, time_order
from stylebridge.engine.music.key_finding import estimate_keys, main_key
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.blend import parse_shares
from stylebridge.engine.styles.builtin import STYLES, plain_name
from stylebridge.engine.styles.format1.arranger import arrange
from stylebridge.engine.styles.format1.blend import Blend
from stylebridge.engine.styles.format1.decoder import Graphs
from stylebridge.engine.styles.format1.tracks import assemble
from stylebridge.engine.styles.format1.voicings import Setting


def needs_lead_sheet(options: Options) -> bool:
    """Whether the options ask for what format 1's own analysis cannot do."""
    controls = (options.chords, options.bars, options.lock, options.no_melody, options.new_melody)
    return any(controls) or bool(options.swing)


def check_blend(graphs: Graphs, names: Iterable[str], learned: Container[str]) -> None:
    """A network blends only the built-in styles that there were when it was learned."""
    own, *bases = graphs.styles
    for name in names:
        if name != own and (name in learned or plain_name(name) not in bases):
            raise StylebridgeError(
                "bad_value",
                f"{own} was learned without {name}, by an earlier release, so they cannot be "
                f"blended. Learn it again, or blend it with {', '.join(bases)}.",
            )


class Arranger:
    def __init__(self, graphs: Graphs, finder: MelodyFinder) -> None:
        self._graphs, self._finder = graphs, finder
        self.styles = tuple(graphs.styles)

    def blend(self, style: str) -> Blend:
        shares = {plain_name(name): share for name, share in parse_shares(style).items()}
        weights = np.array([shares.get(name, 0) for name in self.styles], np.float32)
        return Blend(weights, self._graphs.styles)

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
            options.density,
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
        arrangement = replace(
            arrangement, remarks=(f"Tune: {tune or 'the top line'}.", f"Key: {key}.")
        )
        return with_touch(arrangement, blend.main_style, touch)

    def transfer_by(
        self, arranger: planned.Arranger, clip: Clip, options: Options, touch: ClipTouch
    ) -> Clip:
        """The arranger makes the lead sheet, and this network accompanies it."""
        blend = self.blend(options.style)
        shares = dict(zip(self.styles, blend.weights.tolist(), strict=True))
        texture = "voices" if blend.setting is Setting.VOICES else "keyboard"
        like: Style = next(style for style in STYLES.values() if style.texture == texture)
        played = blend.main_style if blend.main_style in touch.styles else like.touch
        style = replace(like, name=blend.main_style, touch=played)

        def accompany(sheet: LeadSheet, _: object, density: float, seed: int) -> Notes:
            chords = _block_chords(sheet)
            song = replace(clip, notes=np.concatenate([sheet.melody, chords]))
            parts = sheet.melody, chords, chords[:0]
            notes = arrange(self._graphs, shares, song, parts, seed, density).written
            notes["voice"] = len(style.parts) - 1 - notes["voice"]
            edges = np.append(sheet.beats.onset, sheet.beats.bar_lines[-1])
            voices = range(1, len(style.parts))
            return np.concatenate(
                [within(notes[notes["voice"] == v], edges, sheet.free[v]) for v in voices]
            )

        arranger = replace(arranger, textures={style.texture or "keyboard": accompany})
        return arranger.transfer(clip, {style: 1.0}, options, touch)


def _block_chords(sheet: LeadSheet) -> Notes:
    rows = [
        (max(onset, 0), end - max(onset, 0), pitch)
        for onset, end, chord in sheet.chords
        for pitch in (36 + chord.bass, *(48 + tone for tone in chord.tones))
    ]
    notes = make_notes(*np.array(rows).T)
    return notes[time_order(notes)]
