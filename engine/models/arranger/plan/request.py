"""What the plan network is asked, and the rules that its answer must keep."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import FORBIDDEN, parallel
from stylebridge.engine.models.arranger.plan import vocabulary
from stylebridge.engine.models.arranger.plan.decoder import PlanRequest
from stylebridge.engine.models.arranger.plan.features import find_repeats, plan_features
from stylebridge.engine.models.arranger.plan.vocabulary import AT_REST, ROOT, SEVENTH, TONES
from stylebridge.engine.models.arranger.tune import (
    CLOSES,
    SLACK,
    BeatFeatures,
    beats_of,
    landing_beats,
    melodic_moves,
    phrase_features,
    pitches_at,
    shift_to_c,
)
from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.metre import Beats

_OUTSIDE = (~TONES).T.astype(np.float32)  # [pitch class, symbol]
_TONES = TONES.T.astype(np.float32)
_ROOT_POSITION = ROOT == vocabulary.BASS
# What is a second or a seventh from one of the chord's tones, and is not among them.
_CLASHES = _OUTSIDE * (sum(np.roll(_TONES, step, 0) for step in (-2, -1, 1, 2)) > 0)
_SEVENTHS = (np.arange(12)[:, None] == SEVENTH).astype(np.float32)
_LEFT_OUT = 6.0  # the cost of each fixed note that is not in the chord
_MISHANDLED = 3.0  # in part-writing, of each note of the tune that leaps to or from a dissonance
_UNLIKE_BEFORE = 3.0  # of each beat whose chord is not the one that the same bars had before
_UNSTABLE_BASS = 5.0  # of a given chord whose bass goes on to its fifth or seventh
_FOREIGN_OPENING = 4.0  # of each note outside the key in the first chord
_OTHER_MODE = 3.0
_WEAK_CADENCE, _MAYBE_WEAK = (
    8.0,
    2.5,
)  # of ending a phrase on no root-position triad of its last note


@dataclass(frozen=True)
class Known:
    """What is settled before chords are planned. All by beat."""

    tones: Bools  # [beat, 12] pitch classes that the chord must have
    bass: Ints  # its bass, or -1
    only: Bools  # the chord has no other tones


def make_request(
    sheet: LeadSheet,
    tune: BeatFeatures,
    keys: Ints,
    key_given: bool,
    wanted: Bools,
    known: Known,
    in_voices: bool,
) -> PlanRequest:
    melody, beats = sheet.melody, sheet.beats
    phrases = phrase_features(melody, beats, sheet.phrase_ends, sheet.ending)
    repeats, match = find_repeats(melody, beats)
    features = plan_features(tune, phrases, keys % 12, key_given, known.tones, known.bass, match)
    cost = _LEFT_OUT * (known.tones @ _OUTSIDE + (known.only[:, None] & ~known.tones) @ _TONES)
    cost += FORBIDDEN / 2 * ((known.bass[:, None] != vocabulary.BASS) & (known.bass[:, None] >= 0))
    cost[known.only] += _UNSTABLE_BASS * ((vocabulary.BASS - ROOT) % 12 > 4)
    if sheet.modal:
        cost += FORBIDDEN * (~(sheet.scales | known.tones | (tune.rows[:, 0] > 0)) @ _TONES)
    closes = phrases[:, CLOSES]
    if key_given:
        cost += _other_mode(keys, tune) * ~(closes | known.only)[:, None]
    planned = np.flatnonzero(wanted)
    cost[planned[0]] += _FOREIGN_OPENING * (~sheet.scales[planned[0]] @ _TONES)
    restart = None
    if sheet.loop:  # a pickup is played only once
        restart = int(planned[np.argmax(beats.bar[planned] >= (beats.onset[0] < 0))])
    parallels = None
    if in_voices:
        parallels = _parallels(sheet, restart)
        cost += _MISHANDLED * _dissonances(melody, beats) + np.float32(FORBIDDEN) * _at_joins(
            sheet, parallels
        )
        weights = _WEAK_CADENCE * np.isin(melody["onset"], sheet.phrase_ends)
        weights += _MAYBE_WEAK * np.isin(melody["onset"], sheet.possible_ends)
        ends = np.flatnonzero(weights)
        at_rest = AT_REST & TONES.T[melody["pitch"][ends] % 12]
        cost[landing_beats(melody, beats)[ends]] += weights[ends, None] * ~at_rest
    if sheet.ending and len(melody):
        last = landing_beats(melody, beats)[-1]
        cost[last:] += _ending_cost(int(melody["pitch"][-1]), int(keys[-1]), key_given, in_voices)
    alike = (match > 1) & (phrases == phrases[repeats]).all(1) & ~known.only
    return PlanRequest(
        features,
        shift_to_c(keys),
        planned,
        closes,
        repeats,
        np.float32(_UNLIKE_BEFORE) * alike,
        cost,
        parallels,
        restart,
        most_drafts=3 if known.only[planned].all() else 99,  # only inversions are left to choose
    )


def _around_beats(line: Notes, beats: Beats, restart: int | None) -> Ints:
    """[2, beat + 1]: the pitch just before each beat and on it. The last is where a loop turns."""
    ticks = np.append(beats.onset, beats.bar_lines[-1]) + np.array([[-SLACK], [SLACK]])
    ticks[1, -1] = ticks[1, restart or 0]
    return pitches_at(line, ticks, ring=4 * BEAT)  # parallels are heard across a rest


def _parallels(sheet: LeadSheet, restart: int | None) -> Bools:
    """See PlanRequest. The bass moves against the tune, and any inner voice that is fixed."""
    lines = [sheet.melody, *(sheet.fixed[sheet.fixed["voice"] == voice] for voice in (1, 2))]
    found = np.zeros((len(sheet.beats.onset) + 1, 13, 12), bool)
    for line in filter(len, lines):
        was, now = _around_beats(line, sheet.beats, restart)[..., None, None]
        found[:, :12] |= parallel(was, now, np.arange(12)[:, None], np.arange(12))
    return found


def _at_joins(sheet: LeadSheet, parallels: Bools) -> Bools:
    """[beat, symbol]: parallels in leaving the last fixed bass note, or in reaching the next."""
    bass = _around_beats(sheet.fixed[sheet.fixed["voice"] == 3], sheet.beats, None)
    was, now = np.where(bass < 0, -1, bass % 12)
    beat = np.arange(len(was) - 1)
    found = parallels[beat, was[:-1]] | (parallels[beat + 1, :12, now[1:]] & (now[1:, None] >= 0))
    return (found & sheet.free[-1][:, None])[:, vocabulary.BASS]


def _dissonances(melody: Notes, beats: Beats) -> Floats:
    """[beat, symbol]: the tune's notes that would be dissonances, and neither pass nor resolve."""
    came, left = melodic_moves(melody)
    falls = (left == -1) | (left == -2)
    passes = (np.abs(came) <= 2) & (came != 0) & (np.abs(left) <= 2) | (came == 0) & falls
    beat, pitch_class = beats_of(melody, beats), melody["pitch"] % 12
    leaping, hanging = np.zeros((2, len(beats.onset), 12), np.float32)
    np.add.at(leaping, (beat, pitch_class), ~passes)
    np.add.at(hanging, (beat, pitch_class), ~passes & ~falls)
    # A note that is held over a beat is a chord tone there, or else a suspension.
    held = np.searchsorted(melody["onset"] + SLACK, beats.onset) - 1
    over = np.flatnonzero((pitches_at(melody, beats.onset + SLACK) >= 0) & (held >= 0))
    over = over[np.append(melody["onset"], 1 << 30)[held[over] + 1] > beats.onset[over] + SLACK]
    for counts in (leaping, hanging):
        counts[over, pitch_class[held[over]]] += ~falls[held[over]]
    return leaping @ _CLASHES + hanging @ _SEVENTHS


def _other_mode(keys: Ints, tune: BeatFeatures) -> Floats:
    """[beat, symbol]: a tonic chord with the third that the key lacks, unless the tune has that."""
    tonic, beat = keys % 12, np.arange(len(keys))
    third = (tonic + 3 + KEY_SCALES[keys, (tonic + 3) % 12]) % 12
    wrong = TONES.T[third] & (tonic[:, None] == ROOT) & (tune.rows[beat, 0, third] == 0)[:, None]
    return np.float32(_OTHER_MODE) * wrong


def _ending_cost(pitch: int, key: int, key_given: bool, in_voices: bool) -> Floats:
    """The last chord has the last note and stands on its root: the tonic, if the tune is home."""
    closes = TONES[:, pitch % 12] & (AT_REST if in_voices else _ROOT_POSITION)
    degree = (pitch - key) % 12
    if degree == 0 or (key_given and degree in (3, 4, 7)):
        closes = closes & (key % 12 == ROOT)
    return np.float32(FORBIDDEN / 3) * ~closes
