"""The jobs that write new tunes with the VAE, and the one that names a style."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.generate.compose import compose
from stylebridge.engine.generate.morph import morph
from stylebridge.engine.generate.reimagine import reimagine
from stylebridge.engine.generate.top_line import write_top_line
from stylebridge.engine.generate.tune_style import TuneStyle
from stylebridge.engine.generate.vary import vary
from stylebridge.engine.models.classifier.classifier import StyleClassifier
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import PAPER_STYLES
from stylebridge.engine.models.vae.tokens import BARS
from stylebridge.engine.music.chord_symbols import parse_chords
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import BEAT, Clip, Notes, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import KEY_SCALES, estimate_keys, main_key
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles import builtin, store
from stylebridge.engine.styles.registry import Registry

_NEW_VELOCITY = 84
_FREEDOM = 0.7  # the share of a tune that is reimagined, where the arranger accompanies it
_UNDER_THE_TUNE = 0.9  # the accompaniment's velocities, as a share of the touch model's


class MusicGenerator:
    def __init__(self, weights: Path, registry: Registry) -> None:
        self._weights, self._registry = weights, registry

    @cached_property
    def _codec(self) -> Codec:
        return Codec.load(self._weights)

    @cached_property
    def _classifier(self) -> StyleClassifier:
        return StyleClassifier(self._weights)

    def generate(self, frame: Clip, options: Options) -> Clip:
        """Four bars in the tempo, first metre and key of `frame`, whose notes are ignored."""
        metre, shares = frame.metres[0], self._shares(options.style)
        clip = Clip(make_notes([0], BEAT, 60), BEAT, frame.tempo, (metre,), loop=frame.loop)
        clip.check()
        if not BEAT <= metre.bar_ticks <= 8 * BEAT:
            raise StylebridgeError("bad_value", "A new phrase needs bars of 1 to 8 quarter notes.")
        clip = replace(clip, length=BARS * metre.bar_ticks)
        randomness = options.temperature, options.seed
        if options.chords:
            beats = find_beats(clip)
            chords = parse_chords(options.chords, beats)
            keys = estimate_keys(_block_chords(chords), beats, frame.key)
            key = main_key(keys)
            tune = write_top_line(
                self._codec, chords, beats, KEY_SCALES[keys], clip.loop, shares, *randomness
            )
            if not len(tune):
                raise StylebridgeError("bad_value", "The chords are all rests. Give at least one.")
        else:
            key = frame.key or Key(0)
            tune = compose(self._codec, metre, key, TuneStyle.of(self._codec, shares), *randomness)
        tune["velocity"] = _NEW_VELOCITY
        clip = replace(clip, notes=tune, key=key)
        phrase = self._registry.transfer(clip, replace(options, amount=1.0, role="melody"))
        return replace(phrase, remarks=())

    def write_tune(self, sheet: LeadSheet, shares: Mapping[str, float], options: Options) -> Notes:
        """The arranger's new top line."""
        frame = sheet.chords, sheet.beats, sheet.scales, sheet.loop
        return write_top_line(self._codec, *frame, shares, options.temperature, options.seed)

    def vary(self, clip: Clip, options: Options) -> Clip:
        clip.check()
        return vary(self._codec, self._registry.finder, clip, options) if options.amount else clip

    def morph(self, clip: Clip, options: Options) -> Clip:
        if options.target is None or not len(options.target.notes):
            raise StylebridgeError(
                "empty", "The clip to morph into has no notes. Choose one with some."
            )
        clip.check()
        options.target.check()
        if options.amount == 0:
            return clip
        return morph(self._codec, self._registry.finder, clip, options.target, options)

    def reimagine(self, clip: Clip, options: Options) -> Clip:
        """The VAE writes the paper's styles whole. In the others it rewrites only the tune."""
        shares, finder = self._shares(options.style), self._registry.finder
        clip.check()
        if options.amount == 0:
            return clip
        category = TuneStyle.of(self._codec, shares).category
        main = max(shares, key=shares.__getitem__)
        if main not in PAPER_STYLES:
            freely = replace(options, amount=_FREEDOM * options.amount, same_tracks=False)
            varied = vary(self._codec, finder, clip, freely, category)
            arranged = self._registry.transfer(varied, replace(options, melody=""))
            return replace(arranged, remarks=varied.remarks)
        style = builtin.STYLES[main]
        written = reimagine(self._codec, finder, clip, category, style, options)
        played = self._registry.touch(builtin.PREFIX + style.touch).velocities(written, style.touch)
        written.notes["velocity"] = np.ceil(
            np.where(written.notes["voice"], _UNDER_THE_TUNE, 1) * played
        )
        return written

    def classify(self, clip: Clip) -> dict[str, float]:
        """Each phrase style's share, the likeliest first."""
        clip.check()
        learned, taken = self._registry.resemblance(clip), store.stamps()
        left = 1 - max(learned.values(), default=0.0)
        built_in = self._classifier.shares(clip).items()
        shares = {builtin.public_name(name, taken): left * share for name, share in built_in}
        shares |= {
            n: (1 - left) * share / (sum(learned.values()) or 1) for n, share in learned.items()
        }
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def _shares(self, style: str) -> dict[str, float]:
        """By built-in style's name. A learned style has none, even if it is called as one is."""
        blend = self._registry.blend(style).items()
        return {each.name if each.texture else "": share for each, share in blend}


def _block_chords(chords: Progression) -> Notes:
    rows = [
        (onset, end - onset, pitch)
        for onset, end, chord in chords
        for pitch in (36 + chord.bass, *(60 + tone for tone in chord.tones))
    ]
    return make_notes(*np.array(rows, int).reshape(-1, 3).T)
