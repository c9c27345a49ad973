"""The jobs that the VAE does, alone or with the arranger."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.generate.compose import compose
from stylebridge.engine.generate.context import find_passages, hear
from stylebridge.engine.generate.morph import morph
from stylebridge.engine.generate.parts import Lead
from stylebridge.engine.generate.reimagine import reimagine
from stylebridge.engine.generate.vary import vary
from stylebridge.engine.models.arranger.tracks import with_touch
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import PAPER_STYLES
from stylebridge.engine.models.vae.tokens import BARS, on_sixteenths
from stylebridge.engine.music.clip import BEAT, Clip, Floats, check_amount, make_notes, time_order
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.metre import Beats, find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.registry import Registry

_NEW_VELOCITY = 84
_FREEDOM = 0.7  # the share of a tune that is reimagined, where the arranger accompanies it
_MOST_CLASSIFIED = 64  # passages


class MusicGenerator:
    def __init__(self, weights: Path, registry: Registry) -> None:
        self._codec, self._known = Codec.load(weights), registry

    def generate(self, frame: Clip, take: Options) -> Clip:
        """Four bars in the tempo, first metre and key of `frame`, whose notes are ignored."""
        metre, key = frame.metres[0], frame.key or Key(0)
        clip = Clip(make_notes([0], BEAT, 60), BEAT, frame.tempo, (metre,), key, loop=frame.loop)
        _check(clip, take)
        if not BEAT <= metre.bar_ticks <= 8 * BEAT:
            raise StylebridgeError("bad_value", "A new phrase needs bars of 1 to 8 quarter notes.")
        category = self._category(take.style)
        tune = compose(self._codec, metre, key, category, take.temperature, take.seed)
        tune["velocity"] = _NEW_VELOCITY
        clip = replace(clip, notes=tune, length=BARS * metre.bar_ticks)
        return self._known.transfer(clip, replace(take, amount=1.0, role="melody"))

    def vary(self, clip: Clip, take: Options) -> Clip:
        _check(clip, take)
        return vary(self._codec, clip, *self._read(clip, take), take) if take.amount else clip

    def morph(self, clip: Clip, take: Options) -> Clip:
        if take.target is None or not len(take.target.notes):
            raise StylebridgeError(
                "empty", "The clip to morph into has no notes. Choose one with some."
            )
        _check(clip, take)
        take.target.check()
        if take.amount == 0:
            return clip
        return morph(self._codec, self._known.finder, clip, take.target, take)

    def reimagine(self, clip: Clip, take: Options) -> Clip:
        """The VAE writes the paper's styles whole. In the others it rewrites only the tune."""
        blend = self._known.arranger(take.style).blend(take.style)
        _check(clip, take)
        if take.amount == 0:
            return clip
        category = self._category(take.style)
        if blend.main_style in PAPER_STYLES:
            written = reimagine(
                self._codec, self._known.finder, clip, category, blend.setting, take
            )
            return with_touch(written, blend.main_style, self._known.touch_under(take.style))
        beats, lead = self._read(clip, take)
        freely = replace(take, amount=_FREEDOM * take.amount)
        return self._known.transfer(vary(self._codec, clip, beats, lead, freely, category), take)

    def classify(self, clip: Clip) -> dict[str, float]:
        """Each phrase style's share, the likeliest first."""
        clip.check()
        beats, lead = self._read(clip, Options(""))
        notes = (
            clip.notes[time_order(clip.notes)] if len(lead.backing) else on_sixteenths(lead.line)
        )
        passages = find_passages(clip, beats)
        counts = np.array([len(passage.of(notes)) for passage in passages])
        chosen = np.flatnonzero(counts >= counts.max() / 4)
        chosen = chosen[:: -(-len(chosen) // _MOST_CLASSIFIED)]
        heard = hear(self._codec, notes, [passages[number] for number in chosen])
        learned = self._known.resemblance(clip)
        left = 1 - max(learned.values(), default=0.0)
        shares = dict(zip(self._codec.styles, (left * heard.styles.mean(0)).tolist(), strict=True))
        shares |= {
            n: (1 - left) * share / (sum(learned.values()) or 1) for n, share in learned.items()
        }
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def _read(self, clip: Clip, take: Options) -> tuple[Beats, Lead]:
        beats = find_beats(clip)
        return beats, Lead.find(clip, beats, self._known.finder, take.role)

    def _category(self, style: str) -> Floats:
        blend = self._known.arranger(style).blend(style)
        return self._codec.category(dict(zip(blend.styles, blend.weights.tolist(), strict=True)))


def _check(clip: Clip, take: Options) -> None:
    take.check()
    check_amount(take.amount)
    clip.check()
