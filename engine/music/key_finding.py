"""The key and mode of music, beat by beat."""

from itertools import pairwise

import numpy as np

from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes, ends
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.music.viterbi import best_path

_STEPS = np.arange(12)
_KEYS = [Key.from_number(number) for number in range(12 * len(Mode))]
# [key number, pitch class]. Minor has both sevenths, as its music does.
KEY_SCALES: Bools = np.array([np.isin(_STEPS, key.scale) for key in _KEYS])
KEY_SCALES[12 * Mode.MINOR + _STEPS, _STEPS - 1] = True

# What each degree says for a major and a minor key: a logistic regression on passages of the
# corpus's `train` split, made stricter with notes outside the scale and surer of a tonic at either
# end, since those passages start and stop anywhere and a user's clip does not.
_WEIGHTS = np.array(
    [
        [  # time sounded
            [11.1, -18.9, 4.3, -17.3, 8.8, -1.3, -19.4, 11.0, -15.7, 2.3, -17.1, 0.1],
            [10.0, -20.9, 2.8, 3.1, -20.8, 2.1, -14.6, 11.2, -7.9, -14.8, 2.5, -1.6],
        ],
        [  # presence in a bar
            [2.7, -2.0, 1.1, -3.6, 3.4, 2.0, -2.2, 2.6, -4.0, 2.2, -5.2, 0.9],
            [2.6, -5.3, 1.8, 4.3, -1.7, 1.5, -2.3, 3.3, 1.6, -5.5, 0.9, -2.1],
        ],
        [  # lowest note at a downbeat
            [-0.1, -0.7, 0.9, -0.6, 0.8, -0.6, -1.1, -0.2, -0.5, 1.3, -0.4, 0.7],
            [0.9, -1.1, -0.1, 0.2, -1.0, 1.0, -0.4, 0.9, 0.1, -0.3, 0.1, 0.3],
        ],
        [  # lowest note at the first downbeat
            [1.9, -0.3, -0.6, -0.2, 0.7, -0.1, -0.1, 0.7, -0.5, -0.1, -0.5, 0.0],
            [1.8, 0.0, -0.7, 0.3, -0.6, -0.5, 0.4, 0.5, -0.7, -0.5, 0.1, 0.4],
        ],
        [  # lowest note at the end
            [1.1, -0.7, 0.1, 0.0, 0.1, 0.2, -0.5, 0.3, 0.0, 0.0, -0.2, 0.0],
            [1.3, -1.0, 0.2, -0.1, 0.2, 0.0, -0.2, 0.1, 0.3, -0.4, 0.3, -0.1],
        ],
    ]
)
_BY_KEY = _WEIGHTS[:, :, (_STEPS - _STEPS[:, None]) % 12].reshape(len(_WEIGHTS), 24, 12)
_PASSAGE = 16 * BEAT  # the weights are for this much music
_MODULATION_COST = 11.0

# In semitones above the tonic: the degree that marks a mode, the degree of major or minor that it
# replaces; then the least share of the time that its degree must sound, and how much better than
# any major or minor key the mode must fit.
_MODES = {
    Mode.DORIAN: (9, 8, 0.012, 0.3),
    Mode.MIXOLYDIAN: (10, 11, 0.012, 0.3),
    Mode.PHRYGIAN: (1, 2, 0.035, 1.5),
    Mode.LYDIAN: (6, 5, 0.065, 3.0),
}
_FRAMED = 1.5  # for a mode whose tonic both opens and closes the music
_MODAL_SECTION = 12  # bars; a shorter stretch within a piece is a tonicisation


def estimate_keys(notes: Notes, beats: Beats, given: Key | None = None) -> Ints:
    """The `Key.number` at each beat. `KEY_SCALES` has their pitch classes."""
    if given is not None or not len(notes):
        return np.full(len(beats.onset), (given or Key(0)).number)
    features = key_features(notes, beats)
    modal = _modal_key(features.sum(1))
    if modal is not None:
        return np.full(len(beats.onset), modal.number)
    keys = best_path(np.einsum("fbp,fkp->bk", features, _BY_KEY), _MODULATION_COST)
    changes = (np.flatnonzero(np.diff(keys)) + 1).tolist()
    for start, stop in pairwise([0, *changes, len(keys)] if changes else []):
        if stop - start >= _MODAL_SECTION and (modal := _modal_key(features[:, start:stop].sum(1))):
            keys[start:stop] = modal.number
    return keys[beats.bar]


def main_key(keys: Ints) -> Key:
    """The key of a whole piece: the one it starts and ends in, or else the one it is most in."""
    return Key.from_number(int(keys[0] if keys[0] == keys[-1] else np.bincount(keys).argmax()))


def key_features(notes: Notes, beats: Beats) -> Floats:
    """[feature, bar, pitch class]: time sounded, presence, and the lowest note at each downbeat,
    at the first downbeat and at the end."""
    lines = beats.bar_lines
    features = np.zeros((5, len(lines) - 1, 12))
    ticks = chroma(notes, lines)
    shares = ticks / np.maximum(ticks.sum(1, keepdims=True), 1)
    weight = np.diff(lines) / np.clip(np.diff(lines) @ ticks.any(1), 1, _PASSAGE)
    features[0], features[1] = shares * weight[:, None], (shares > 0.02) * weight[:, None]

    # The lowest note of those that open each bar, a pushed one among them.
    onset, pitch = notes["onset"], notes["pitch"]
    bar = beats.bar[beats.at(np.minimum(onset + BEAT // 2, (onset + ends(notes)) // 2))]
    late = np.maximum(onset - lines[bar] + BEAT // 8, 0) // (BEAT // 2)
    order = np.lexsort((pitch, late, bar))
    opening = order[np.diff(bar[order], prepend=-1) != 0]
    opening = opening[int(len(opening) > 1 and late[opening[0]] > 1) :]  # not a pickup
    features[2, bar[opening], pitch[opening] % 12] = weight[bar[opening]]
    features[3, bar[opening[0]], pitch[opening[0]] % 12] = 1

    last = ends(notes) > onset.max() - BEAT // 8
    last &= (ends(notes) > onset.max() + BEAT // 8) | (onset > onset.max() - BEAT // 8)
    final = pitch[last].min()
    if pitch[opening[-1]] < final - 9:  # the bass of a broken chord
        final = pitch[opening[-1]]
    # The longer the music, the likelier that its end is a close. It speaks for the last 16 bars.
    closing = bar[opening[-16:]]
    features[4, closing, final % 12] = min(weight.sum() ** 2 / 2, weight.sum(), 6) / len(closing)
    return features


def _modal_key(features: Floats) -> Key | None:
    """The mode of a passage, if it sounds that mode's own degree and keeps to its scale."""
    closes = features[4].sum() > 1.5  # long enough for its last note to be a final
    features = features / max(features[0].sum(), 1)
    features[3] = features[3] > 0
    best, found = float(np.einsum("fp,fkp->k", features, _BY_KEY).max()), None
    for tonic in np.flatnonzero(features[3] + closes * features[4]).tolist():
        degrees = features[:, (_STEPS + tonic) % 12]
        time = degrees[0]
        central = degrees[4, 0] > 0 or degrees[2].argmax() == 0
        if not degrees[3, [0, 3, 4, 7]].any() or (closes and not central):
            continue
        framed = _FRAMED * degrees[3, 0] * (degrees[4, 0] > 0)
        # A blues has both thirds and the flat seventh, over a bass that stays at home.
        blue = min(time[3], time[4]) > 0.03 > time[8] and time[10] > max(2 * time[11], 0.05)
        if blue and degrees[3, 0] and degrees[2, 0] > 0.45:
            return Key(tonic, Mode.MIXOLYDIAN)
        for mode, (own, replaced, least, margin) in _MODES.items():
            key = Key(tonic, mode)
            outside = time[~KEY_SCALES[12 * mode]].sum()
            if time[own] < max(least, 4 * outside) or time[4 - key.minor] == 0:
                continue
            ordinary = degrees.copy()
            ordinary[:, [own, replaced]] = degrees[:, [replaced, own]]
            fit = (ordinary * _WEIGHTS[:, int(key.minor)]).sum() + framed - margin
            if fit > best:
                best, found = fit, key
    return found
