"""Which part a file's words follow."""

import re
from collections.abc import Sequence

import numpy as np

from stylebridge.engine.models.melody.part_features import bars_of
from stylebridge.engine.music.clip import BEAT, Floats, Ints
from stylebridge.engine.music.events import Text
from stylebridge.engine.music.metre import Beats

_REACH = BEAT // 3  # a syllable this far from a note is not sung to it
# Karaoke files often show every syllable a little before it is due. Likeliest first.
_LEADS = np.array([0, 1, -1, 2, -2, 3, 4, 6, 8]) * (BEAT // 8)
_FEWEST = 4
_LEAST_SHARE = 0.4  # of the syllables; a part that has fewer fits that much less
_SPARSEST = 1.5  # syllables a bar. Whole lines of text would follow a pad as well as the tune
_CHORD = re.compile(r"[A-G][#b]?(m|M|maj|min|dim|aug|sus|add|[-+#b()\d])*(/[A-G][#b]?)?")


def syllable_onsets(words: Sequence[Text]) -> Ints:
    """Without line breaks, and empty if the words are chord symbols."""
    sung = [word for word in words if any(map(str.isalpha, word.text))]
    chords = sum(bool(_CHORD.fullmatch(word.text.strip(" []")[:20])) for word in sung)
    if len(sung) < _FEWEST or chords > 0.7 * len(sung):
        return np.zeros(0, int)
    return np.unique([word.onset for word in sung])


def syllable_fit(syllables: Ints, parts: Sequence[Ints], beats: Beats) -> Floats:
    """For each part's onsets, from 0 to 1: whether it has a note to each syllable, and no more.

    A part is judged where it plays, since verse and chorus may be sung on different tracks.
    """
    said = np.bincount(bars_of(syllables, beats), minlength=beats.bar[-1] + 1)
    if len(syllables) < _SPARSEST * np.count_nonzero(said):
        return np.zeros(len(parts))
    due = syllables + _LEADS[:, None]
    fits = []
    for onsets in parts:
        onsets = onsets[np.diff(onsets, prepend=-BEAT) > BEAT // 16]
        nearest = ((onsets[1:] + onsets[:-1]) // 2).searchsorted(due)
        closeness = np.maximum(1 - (abs(onsets[nearest] - due) / _REACH) ** 2, 0)
        # A note has one syllable: of two that share it, the second is not counted.
        closeness[:, 1:] *= (np.diff(nearest) > 0) | (closeness[:, :-1] == 0)
        struck = np.bincount(bars_of(onsets, beats), minlength=len(said))
        both = (struck + said)[(struck > 0) & (said > 0)].sum()
        fits.append(np.minimum(2 * closeness.sum(1) / max(both, _LEAST_SHARE * 2 * said.sum()), 1))
    by_lead = np.array(fits).T
    return by_lead[(by_lead.max(1) - 0.01 * np.arange(len(_LEADS))).argmax()]


def rests_with_words(syllables: Ints, plays: Floats, beats: Beats) -> Floats:
    """For [part, bar] of 0 or 1: how each part's playing correlates with there being words."""
    worded = np.zeros(plays.shape[1])
    worded[bars_of(syllables, beats)] = 1
    worded, plays = worded - worded.mean(), plays - plays.mean(1, keepdims=True)
    return plays @ worded / (np.linalg.norm(plays, axis=1) * np.linalg.norm(worded) + 1)
