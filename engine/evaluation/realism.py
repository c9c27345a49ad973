"""How often a random forest tells four bars of an arrangement from its tune's real setting."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.model_selection import GroupKFold, cross_val_predict

from stylebridge.engine.music.clip import BEAT, Clip, Notes
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.passages import bar_spans, cut

_FOLDS, _LEAST_NOTES = 5, 8


def told_apart(pairs: Sequence[tuple[Clip, Clip]]) -> float:
    """Each pair is a real setting and an arrangement, with the tune as voice 0. 0.5 is chance.

    The forest is tested on tunes that it has not seen.
    """
    rows, labels, tunes = [], [], []
    for real, made in pairs:
        moves, lines = (
            np.diff(real.notes["pitch"][real.notes["voice"] == 0]),
            find_beats(real).bar_lines,
        )
        for start, stop in bar_spans(real):
            passages = [cut(clip.notes, start, stop) for clip in (real, made)]
            if all(
                (notes["voice"] > 0).sum() >= _LEAST_NOTES and not notes["voice"].all()
                for notes in passages
            ):
                bar = int(np.diff(lines)[np.searchsorted(lines, start)])
                rows += [
                    _counts(notes, bar, by_voice=made.notes["voice"].max() > 1)
                    for notes in passages
                ]
                labels += [0, 1]
                tunes += [str(moves[moves != 0][:8])] * 2
    if len(set(tunes)) < _FOLDS:
        return np.nan
    forest = RandomForestClassifier(200, min_samples_leaf=2, random_state=0)
    seen = Counter(name for row in rows for name in row)
    table = DictVectorizer(sparse=False).fit_transform(
        [{name: count for name, count in row.items() if seen[name] >= 10} for row in rows]
    )
    guesses = cross_val_predict(forest, table, labels, groups=tunes, cv=GroupKFold(_FOLDS))
    return float(np.mean(guesses == labels))


def _counts(notes: Notes, bar: int, by_voice: bool) -> Counter[str]:
    """Of the accompaniment's rhythm, its chords and their changes, and its melodic intervals."""
    notes = np.sort(notes[(notes["voice"] > 0) | by_voice], order=["onset", "pitch"])
    sixteenth, counts = np.rint(notes["onset"] * 4 / BEAT).astype(int), Counter[str]()
    counts["pitch classes"], chords = len(set((notes["pitch"] % 12).tolist())), []
    for at in np.unique(sixteenth).tolist():
        struck = notes[sixteenth == at]
        sounding = notes["pitch"][
            (sixteenth <= at) & (4 * (notes["onset"] + notes["length"]) > (at + 0.5) * BEAT)
        ]
        pitches = np.append(sounding, struck["pitch"])
        shape = sorted(set(((pitches - pitches.min()) % 12).tolist()))
        who = sorted(set(struck["voice"].tolist())) if by_voice else len(struck)
        counts.update(
            [
                f"place {at % max(bar * 4 // BEAT, 1)}",
                f"{who} strike {at % 4}",
                f"{shape} at {at % 4 > 0}",
            ]
        )
        chords += [(pitches.min(), shape)] * (at % 4 == 0)
    counts.update(
        f"{was} to {now} by {(new - old) % 12}" for (old, was), (new, now) in pairwise(chords)
    )
    for voice in set(notes["voice"].tolist()) - {0}:
        moves = np.diff(notes["pitch"][notes["voice"] == voice]).clip(-13, 13).tolist()
        counts.update(f"{voice} moves {move}" for move in moves)
    return counts
