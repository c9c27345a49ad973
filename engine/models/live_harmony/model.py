"""The exported network, run by numpy, and the choice of a voicing from what it says."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.live_harmony import HARMONY_MODEL, HARMONY_STYLES, rules
from stylebridge.engine.models.live_harmony.features import OF_THE_LINE, Harmony, Line
from stylebridge.engine.models.live_harmony.keys import in_every_key
from stylebridge.engine.models.live_harmony.voicings import (
    SOPRANOS,
    TRIADS,
    chord_of,
    chord_voicings,
    held_voicings,
    pitch_class_set,
    term_outputs,
    transposed,
)
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.music.key import Key

_LAYERS = (
    *("categories.weight", "dense.weight"),
    *("hidden.weight", "hidden.bias", "output.weight", "output.bias"),
)
# Enough to rule out a triad that cannot follow them, or has no faultless voicing.
_SAY_OF_LAST_CHORDS = 0.1
_FROM_TONIC = [transposed(np.arange(TRIADS), -tonic) for tonic in range(12)]


class _Perceptron:
    def __init__(self, file: Mapping[str, Floats], name: str) -> None:
        self._layers = [file[f"{name}.{layer}"].astype(np.float32) for layer in _LAYERS]

    def __call__(self, categories: list[int], dense: Floats) -> Floats:
        table, weight, hidden, hidden_bias, output, output_bias = self._layers
        state = np.maximum(table.take(categories, 0).sum(0) + weight.dot(dense), 0)
        outputs: Floats = output.dot(np.maximum(hidden.dot(state) + hidden_bias, 0)) + output_bias
        return outputs


class HarmonyModel:
    """Holds no state of a performance, so any number of lines may share it."""

    def __init__(self, weights: Path) -> None:
        path = weights / f"{HARMONY_MODEL}.npz"
        try:
            with np.load(path, allow_pickle=False) as file:
                self._voicing, self._triad = (
                    _Perceptron(file, "voicing"),
                    _Perceptron(file, "triad"),
                )
                self._key_likelihoods = in_every_key(file["key_steps"])
            self._rehearse(range(60, 62))
        except Exception as error:  # numpy's and zipfile's errors share no base class
            raise StylebridgeError(
                "bad_weights", f"The model {path} is missing or damaged. Install it again."
            ) from error

    def warm(self) -> Self:
        """Lay out every note's voicings now, so that no note waits for its own."""
        self._rehearse(SOPRANOS)
        return self

    def line(self) -> Line:
        return Line(self._key_likelihoods)

    def harmonise(
        self,
        line: Line,
        style: str,
        key: Key | None,
        held: tuple[int, ...] = (),
        final: bool = False,
    ) -> Harmony:
        """The chord for the line's newest note: the triad on which both networks agree most,
        in its likeliest voicing.

        `held` are the pitch classes that the player asks for instead, the bass first. A `final`
        note has been held for so long that it must end a phrase.
        """
        shift, (tonic, _) = line.shift, line.key(key)
        soprano = line.pitches[0] + shift
        last = line.harmonies[0].moved(shift) if line.harmonies else None
        categories, dense = line.describe(HARMONY_STYLES.index(style), key)
        outputs = self._voicing(categories, dense)
        terms = outputs.take(term_outputs(tonic, *(last or (0, None))[:2])).sum(0)
        if last:
            rules.add_melodic_faults(terms, last)
        voicings = held_voicings(soprano, pitch_class_set(*held), held[0]) if held else None
        if voicings and len(voicings.chord):
            logits = terms.take(voicings.terms[2:]).sum(0)
        else:
            if key and key.modal:
                terms -= rules.mode_faults(key)
            voicings, held = chord_voicings(soprano), ()
            logits = terms.take(voicings.terms).sum(0) - rules.chord_faults(soprano, tonic)
        if last:
            logits -= rules.motion_faults(voicings, soprano, last, line.sounded + shift)
        if final:
            logits -= rules.cadence_faults(voicings)
        elif last and not held and line.is_still:
            logits -= rules.stillness_faults(voicings, last)
        if not held:
            chances = np.exp(logits - logits.max(), dtype=np.float64)
            triads = np.bincount(voicings.triad, chances, TRIADS) ** _SAY_OF_LAST_CHORDS
            triads *= np.exp(self._triad(categories[:OF_THE_LINE], dense)[_FROM_TONIC[tonic]])
            logits[voicings.triad != triads.argmax()] = -np.inf
        _, alto, tenor, bass = voicings.pitches[:, logits.argmax()].tolist()
        chord = chord_of(*held or (soprano, alto, tenor, bass))
        return Harmony(chord if chord >= 0 else bass % 12, (alto, tenor, bass), soprano).moved(
            -shift
        )

    def _rehearse(self, pitches: range) -> None:
        line = self.line()
        for pitch in pitches:
            line.hear(pitch, pitch / 2, None)
            line.add(self.harmonise(line, HARMONY_STYLES[0], None))
