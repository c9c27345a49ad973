"""Chooses the part that has the tune, section by section."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.melody.lyrics import rests_with_words, syllable_fit, syllable_onsets
from stylebridge.engine.models.melody.part_features import SILENT, bars_of, part_features
from stylebridge.engine.models.melody.textures import is_one_line, shares_a_line
from stylebridge.engine.models.melody.track_hints import Named, hint, read_name
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Bools, Clip, Floats, Ints, Notes
from stylebridge.engine.music.lines import chord_numbers
from stylebridge.engine.music.metre import Beats

_MOST_PARTS = 32  # that the network compares; a score with more loses those with the least claim
_QUARTET = ("Violin 1", "Violin 2", "Viola", "Cello")
_SUNG = 0.55  # the syllable fit from which the words follow a part
_RESTS_WITH_WORDS = 4.0
_SHORTEST_SOLO = 4  # bars that a named tune must rest, for another part to stand in
_BAND = 4  # parts; fewer have no soloist
_FIRST_VOICE = 2.0  # a logit. A program that numbers its voices starts with the tune, as results do
_USUAL_LOGIT = 2.5
_CERTAIN = 30.0  # a logit that nothing outweighs
# In log probability: what one bar can count against a part, and what it costs to leave a part.
# The tune passes to another part and back for four bars or more, never for a fill.
_WORST_BAR, _CHANGE = -3.0, 5.0


@dataclass(frozen=True)
class Selection:
    parts: Ints  # for each bar, the part that has the tune
    reason: str  # how the file marks the main part, if it does
    confidence: float  # the mean probability that a bar has a tune


def join_voices(clip: Clip, notes: Notes) -> Ints:
    """Each note's part: its voice, or the first of the voices that one line is spread over."""
    part = notes["voice"].copy()
    alike = defaultdict(list)
    for voice in np.unique(part).tolist():
        track = clip.track(voice)
        alike[track.name, track.program].append(voice)
    for voices in alike.values():
        if 1 < len(voices) <= 16:
            own = [notes[part == voice] for voice in voices]
            lines = [v for v, n in zip(voices, own, strict=True) if _never_chords(n)]
            shared = np.isin(part, lines)
            if len(lines) > 1 and shares_a_line(notes[shared]):
                part[shared] = lines[0]
    return part


def _never_chords(notes: Notes) -> bool:
    return bool(chord_numbers(notes)[-1] + 1 >= 0.95 * len(notes))


def select(network: Graph, clip: Clip, notes: Notes, part: Ints, beats: Beats) -> Selection:
    """For notes in time order, in two parts or more."""
    voices, counts = np.unique(part, return_counts=True)
    bar_count = int(beats.bar[-1]) + 1
    names = np.array([read_name(clip.track(voice).name) for voice in voices.tolist()])
    if clip.voice_names[: len(_QUARTET)] == _QUARTET and len(voices) <= len(_QUARTET):
        names = np.where(voices == 0, Named.TUNE, Named.BACKING)  # as `transfer` writes one
    if (names == names.max()).sum() == 1 and names.max() >= Named.LEAD:
        voice = voices[names.argmax()]
        bars = np.concatenate([[-1], bars_of(notes["onset"][part == voice], beats), [bar_count]])
        no_solo = len(voices) < _BAND or np.diff(bars).max() <= _SHORTEST_SOLO
        if no_solo and (names.max() == Named.TUNE or not clip.words):
            return Selection(np.full(bar_count, voice), "by its name", 1.0)
    if len(voices) > _MOST_PARTS:
        kept = np.sort(np.lexsort((-counts, -names))[:_MOST_PARTS])
        voices, names = voices[kept], names[kept]
        notes, part = notes[np.isin(part, voices)], part[np.isin(part, voices)]
    features = part_features(notes, voices.searchsorted(part), beats)
    plays = features[..., 0]
    hints = np.array([hint(clip.track(voice), len(voices)) for voice in voices.tolist()])
    if not clip.tracks:
        hints += _FIRST_VOICE * (voices == 0)
    marked, reason = (names == names.max()) & (names >= Named.LEAD), "by its name"
    if len(syllables := syllable_onsets(clip.words)):
        hints += _RESTS_WITH_WORDS * rests_with_words(syllables, plays, beats)
        fit = syllable_fit(syllables, [notes["onset"][part == voice] for voice in voices], beats)
        if fit.max() > _SUNG and fit[marked].max(initial=0) < 0.75 * fit.max():
            marked, reason = fit > 0.9 * fit.max(), "which the words follow"
        elif fit[marked].max(initial=0) > _SUNG:
            hints += 10 * (fit - fit.max()) * marked
    logits = network(features[None])[0][0] + hints[:, None]

    # A band that plays has a tune somewhere, however unlike the corpus's it is.
    best = logits.max(0)[plays.any(0)]
    confidence = np.mean(0.5 + np.tanh(best / 2) / 2)
    logits += max(_USUAL_LOGIT - np.sort(best)[len(best) // 2], 0) * plays
    if marked.any():
        # Where the marked parts rest, only a soloist stands in for them.
        for index in np.flatnonzero(~marked).tolist():
            own = notes[part == voices[index]]
            accompanies = names[index] <= Named.BACKING or len(voices) < _BAND
            if accompanies or not is_one_line(own, chord_numbers(own)):
                logits[index] = SILENT
        logits += _CERTAIN * marked[:, None] * plays
        shares = np.exp(_log_probabilities(logits)[1:]).sum(1)
        main = np.where(marked, shares, -1).argmax()
        logits[main] += _CERTAIN * plays[main]
    scores = _log_probabilities(logits)
    path = _best_path(scores, plays > 0)
    if marked.any():
        path[plays[main] > 0] = main
    return Selection(voices[path], reason if marked.any() else "", float(confidence))


def _log_probabilities(logits: Floats) -> Floats:
    """[1 + part, bar], where the first row is that of no tune."""
    logits = np.vstack([np.zeros(logits.shape[1]), logits])
    return logits - np.logaddexp.reduce(logits)


def _best_path(scores: Floats, plays: Bools) -> Ints:
    """Viterbi over the parts. To stay with one that rests is to say that there is no tune."""
    bars = np.maximum(np.where(plays, scores[1:], scores[0]), _WORST_BAR)
    bars += 0.01 * scores[1:].clip(-20) * plays  # settles ties
    totals = bars.T.copy()
    for bar in range(1, len(totals)):
        totals[bar] += np.maximum(totals[bar - 1], totals[bar - 1].max() - _CHANGE)
    path = totals.argmax(1)
    for bar in range(len(totals) - 2, -1, -1):
        if totals[bar, path[bar + 1]] >= totals[bar, path[bar]] - _CHANGE:
            path[bar] = path[bar + 1]
    return path
