"""Chooses the part that has the tune, section by section."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.melody.lyrics import rests_with_words, syllable_fit, syllable_onsets
from stylebridge.engine.models.melody.part_features import SILENT, bars_of, part_features
from stylebridge.engine.models.melody.textures import is_one_line, shares_a_line
from stylebridge.engine.models.melody.track_hints import GUITAR_PROGRAMS, Named, hint, read_name
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Bools, Clip, Floats, Ints, Notes
from stylebridge.engine.music.lines import chord_numbers
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.music.viterbi import best_path

BY_NAME, BY_WORDS = "by its name", "which the words follow"
_MOST_PARTS = 32  # that the network compares; a score with more loses those with the least claim
_QUARTET = ("Violin 1", "Violin 2", "Viola", "Cello")
_CHOIR = 2.5  # notes to a chord, from which a track named Voice holds a choir's pad
_SUNG = 0.7  # the syllable fit from which the words follow a part
_HOLDS_WORDS, _RESTS_WITH_WORDS, _FITS_WORDS = 2.0, 4.0, 6.0  # logits
_SHORTEST_SOLO = 4  # bars that a named tune must rest, for another part to stand in
_BAND = 4  # parts; fewer have no soloist
_FIRST_VOICE = 2.0  # a logit. A program that numbers its voices starts with the tune, as results do
_USUAL_LOGIT = 2.5  # of the likeliest part, in half of the bars at least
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
    order = part.argsort(kind="stable")
    voices, firsts, counts = np.unique(part[order], return_index=True, return_counts=True)
    parts = np.split(notes[order], firsts[1:])
    names = _names(clip, voices, parts)
    marked, reason = (names == names.max()) & (names >= Named.LEAD), BY_NAME
    if marked.sum() == 1 and (names.max() == Named.TUNE or not clip.words):
        bars = bars_of(parts[marked.argmax()]["onset"], beats)
        longest_rest = np.diff(bars, prepend=-1, append=beats.bar[-1] + 1).max() - 1
        if len(voices) < _BAND or longest_rest < _SHORTEST_SOLO:
            return Selection(voices[marked].repeat(beats.bar[-1] + 1), reason, 1.0)
    if len(voices) > _MOST_PARTS:
        kept = np.sort(np.lexsort((-counts, -names))[:_MOST_PARTS])
        voices, names, marked = voices[kept], names[kept], marked[kept]
        parts = [parts[index] for index in kept]
        notes, part = notes[np.isin(part, voices)], part[np.isin(part, voices)]

    features = part_features(notes, voices.searchsorted(part), beats)
    plays = features[..., 0]
    hints = np.array([hint(clip.track(voice), len(voices)) for voice in voices.tolist()])
    if not clip.tracks:
        hints += _FIRST_VOICE * (voices == 0)
    if len(syllables := syllable_onsets(words := clip.words)):
        holds_words = np.array([clip.track(v).number == words[-1].track for v in voices.tolist()])
        hints += _HOLDS_WORDS * holds_words * (holds_words.sum() == 1)
        fit = syllable_fit(syllables, [each["onset"] for each in parts], beats)
        hints += _RESTS_WITH_WORDS * rests_with_words(syllables, plays, beats)
        hints += _FITS_WORDS * (fit - fit.max())
        if fit.max() > _SUNG and fit[marked].max(initial=0) < 0.75 * fit.max():
            marked, reason = fit > 0.9 * fit.max(), BY_WORDS
    logits = network(features[None])[0][0] + hints[:, None]

    best = logits.max(0)[plays.any(0)]
    confidence = float(np.mean(0.5 + np.tanh(best / 2) / 2))
    # A band that plays has a tune somewhere, however unlike the corpus's it is.
    logits += max(_USUAL_LOGIT - np.sort(best)[len(best) // 2], 0) * plays
    if not marked.any():
        return Selection(voices[_leading_parts(logits, plays > 0)], "", confidence)
    main = np.where(marked, np.exp(_log_probabilities(logits)[1:]).sum(1), -1).argmax()
    # Where the marked parts rest, only a soloist stands in for them.
    for index in np.flatnonzero(~marked).tolist():
        accompanies = names[index] <= Named.BACKING or len(voices) < _BAND
        if accompanies or not is_one_line(parts[index], chord_numbers(parts[index])):
            logits[index] = SILENT
    logits += _CERTAIN * marked[:, None] * plays
    logits[main] += _CERTAIN * plays[main]
    path = np.where(plays[main], main, _leading_parts(logits, plays > 0))
    return Selection(voices[path], reason, confidence)


def _names(clip: Clip, voices: Ints, parts: list[Notes]) -> Ints:
    """What each part's name says of it, where that can be believed."""
    tracks = [clip.track(voice) for voice in voices.tolist()]
    if clip.voice_names[: len(_QUARTET)] == _QUARTET and len(voices) <= len(_QUARTET):
        return np.where(voices == 0, Named.TUNE, Named.BACKING)  # as `transfer` writes one
    if len({track.name for track in tracks}) == 1:  # the song's title, in a file of one track
        return np.full(len(voices), Named.NOTHING)
    names = np.array([read_name(track.name) for track in tracks])
    if len(voices) >= _BAND:
        for index in np.flatnonzero(names >= Named.LEAD).tolist():
            choir = len(parts[index]) > _CHOIR * (chord_numbers(parts[index])[-1] + 1)
            guitar = names[index] == Named.LEAD and tracks[index].program in GUITAR_PROGRAMS
            if choir or guitar:
                names[index] = Named.SOLO
    return names


def _log_probabilities(logits: Floats) -> Floats:
    """[1 + part, bar], where the first row is that of no tune."""
    logits = np.vstack([np.zeros(logits.shape[1]), logits])
    return logits - np.logaddexp.reduce(logits)


def _leading_parts(logits: Floats, plays: Bools) -> Ints:
    """Viterbi over the parts. To stay with one that rests is to say that there is no tune."""
    scores = _log_probabilities(logits)
    bars = np.maximum(np.where(plays, scores[1:], scores[0]), _WORST_BAR)
    bars += 0.01 * scores[1:].clip(-20) * plays  # settles ties
    return best_path(bars.T, _CHANGE)
