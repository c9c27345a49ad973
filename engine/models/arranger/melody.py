"""The tune of an arrangement: the user's own in a fitting octave, or a new one."""

import numpy as np

from stylebridge.engine.models.arranger.counterpoint import RANGES, parallel
from stylebridge.engine.models.arranger.kept import Kept
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.models.arranger.tune import SLACK, beats_of, pitches_at
from stylebridge.engine.models.style import Style
from stylebridge.engine.music.clip import Notes
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.lines import legato, top_line
from stylebridge.engine.music.register import folded, octaves_into

_OVER_CHORDS = (64, 96, 48)  # the tune's range over a keyboard or a band, and its floor
_HIGHEST = 108


def own_tune(source: Source, style: Style) -> Notes:
    """The user's tune, or the top of their chords. A bass line has none."""
    melody, chords = source.parts.melody.copy(), source.parts.accompaniment
    if not len(melody) and not len(source.parts.bass):
        melody = chords[top_line(chords)]
        if style.texture == "voices":  # singers hold what a keyboard stabs
            stops = np.array([*(span.end for span in source.chords), 0])
            held = stops[source.spans_at(melody["onset"] + SLACK)] - melody["onset"]
            melody["length"] = np.maximum(melody["length"], held)
        melody = legato(melody)
    melody["voice"] = 0
    return melody


def in_range(melody: Notes, style: Style) -> tuple[Notes, int]:
    """The tune moved as a whole to leave room beneath, and by how many octaves. A note that is
    still too low moves alone."""
    ranges, melody = RANGES.get(style.ranges), melody.copy()
    low, high, floor = (ranges.low[0], ranges.high[0], ranges.floor) if ranges else _OVER_CHORDS
    shift = octaves_into(melody["pitch"], low, high)
    melody["pitch"] = folded(melody["pitch"] + shift, floor, _HIGHEST)
    return melody, shift // 12


def fitted(new: Notes, old: Notes, sheet: LeadSheet, kept: Kept) -> Notes:
    """A new tune in the bars that are rewritten, and the old one in the others."""
    new["voice"] = new["velocity"] = 0
    if kept.rewritten.all():
        return new
    old_goes, new_comes = (kept.rewritten[beats_of(tune, sheet.beats)] for tune in (old, new))
    return legato(np.sort(np.concatenate([old[~old_goes], new[new_comes]])))


def out_of_parallels(melody: Notes, bass: Notes, sheet: LeadSheet) -> Notes:
    """A note that would move in fifths or octaves with the bass goes to another chord tone."""
    melody, onsets = melody.copy(), [span.onset for span in sheet.chords]
    basses = pitches_at(bass, melody["onset"][:, None] + np.array([-SLACK, SLACK])).tolist()
    spans = np.searchsorted(onsets, melody["onset"] + SLACK, "right") - 1
    for note in range(1, len(melody)):
        was, now = melody["pitch"][note - 1 : note + 1].tolist()
        near = now + np.array([0, -1, 1, -2, 2, -3, 3, -4, 4, -5, 5])
        fits = np.isin(near % 12, sheet.chords[spans[note]].chord.tones) | (near == now)
        melody["pitch"][note] = near[np.argmax(fits & ~parallel(was, near, *basses[note]))]
    return melody
