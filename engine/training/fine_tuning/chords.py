"""Fits the chords that a learned style gives a bare tune to those that its files use."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.models.arranger.plan.vocabulary import CHORDS, SYMBOL, SYMBOLS, transposed
from stylebridge.engine.models.arranger.tune import shift_to_c
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Notes
from stylebridge.engine.music.key_finding import estimate_keys
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.lines import legato, top_line
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PHRASE_STYLES, STYLES
from stylebridge.engine.styles.format2.arranger import describe, with_learned
from stylebridge.engine.styles.format2.phrase_style import LARGEST_BIAS, PhraseStyle
from stylebridge.engine.styles.registry import Registry
from stylebridge.engine.training.fine_tuning.folder import Progress
from stylebridge.engine.training.fine_tuning.loop import OWN
from stylebridge.engine.training.keyboard.pieces import make_piece

_ROUNDS = 5
_RATE = 0.15  # small, since a chord's bias counts at every beat for which it is held
_RARE = 0.02  # a share of the beats. Differences among rarer chords are chance


def _alike(keys: list[object]) -> Floats:
    return np.array([[key == other for other in keys] for key in keys], float)


# [chord, chord]. A few files say little of any one chord, and more of its kind.
_SAME_CHORD = _alike([chord[:2] for chord in CHORDS])
_SAME_QUALITY = _alike([chord.intervals for chord in CHORDS])
_SAME_INVERSION = _alike([chord.tones.index(chord.bass) for chord in CHORDS])


class ChordUse:
    """How much of some passages each chord takes, and how much it would under their bare tunes."""

    def __init__(self, passages: list[Clip], registry: Registry) -> None:
        """In the passages the tune is voice 0. Where there is none, it is the chords' top line."""
        self._registry, self._tunes, chords = registry, [], []
        for passage in passages:
            notes = np.sort(passage.notes, order=["onset", "pitch"])
            melody, backing = notes[notes["voice"] == 0], notes[notes["voice"] > 0]
            chords.append(make_piece(passage, melody, backing).sheet.chords)
            tune = melody if len(melody) else legato(backing[top_line(backing)])
            self._tunes.append(replace(passage, notes=tune, loop=True))
        self._own = self._shares(chords)

    def fit(self, style: PhraseStyle, progress: Progress) -> PhraseStyle:
        """From the nearest built-in style's chords, each is favoured by how far it falls short."""
        if not style.voices:
            manners = {STYLES[name].harmony: name for name in reversed(PHRASE_STYLES)}
            names = [name for name in manners.values() if STYLES[name].texture != "voices"]
            style = max((replace(style, harmony=name) for name in names), key=self.overlap)
        bias = np.zeros(SYMBOLS)
        for seed in progress(range(_ROUNDS), "Learning the chords"):
            planned = self._planned(style, seed)
            for same in (_SAME_CHORD, _SAME_QUALITY, _SAME_INVERSION):
                bias += _RATE * np.log((same @ self._own + _RARE) / (same @ planned + _RARE))
            rounded = bias.clip(-LARGEST_BIAS, LARGEST_BIAS).round(2).tolist()
            style = replace(
                style, chord_bias={c: b for c, b in zip(CHORDS, rounded, strict=True) if b}
            )
        return style

    def overlap(self, style: PhraseStyle) -> float:
        """From 0 to 1, whatever the inversions."""
        shared = np.minimum(_SAME_CHORD @ self._own, _SAME_CHORD @ self._planned(style, 0))
        return float((shared / _SAME_CHORD.sum(1)).sum())

    def _planned(self, style: PhraseStyle, seed: int) -> Floats:
        chords: list[Progression] = []

        def keep(sheet: LeadSheet, *_: object) -> Notes:
            chords[-1] = sheet.chords
            return sheet.melody[:0]

        registry, blend = self._registry, {describe(OWN, style): 1.0}
        arranger = with_learned(
            registry.built_in_arranger, lambda: registry.keyboard, {OWN: style}, blend
        )
        arranger = replace(arranger, textures=dict.fromkeys(arranger.textures, keep))
        options = Options(OWN, seed=seed, role="melody")
        for tune in self._tunes:
            chords.append([])
            arranger.transfer(tune, blend, options, registry.built_in_touch)
        return self._shares(chords)

    def _shares(self, progressions: list[Progression]) -> Floats:
        """Of the time, for each of the plan's chords, in the key with no sharps or flats."""
        beats_of = np.zeros(SYMBOLS)
        for tune, spans in zip(self._tunes, progressions, strict=True):
            beats = find_beats(tune)
            shifts = shift_to_c(estimate_keys(tune.notes, beats))
            for onset, end, chord in spans:
                symbol = SYMBOL.get(chord, SYMBOL.get(chord._replace(bass=chord.root)))
                if symbol is not None:
                    shift = shifts[beats.at(np.array(onset))]
                    beats_of[transposed(np.array(symbol), shift)] += (end - onset) / BEAT
        return beats_of / max(beats_of.sum(), 1)
