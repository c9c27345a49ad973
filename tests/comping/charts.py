"""Lead sheets for the comping tests."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.models.comping.accompaniment import accompany
from stylebridge.engine.music.chord_symbols import parse_chords
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.metre import find_beats

NO_NOTES = make_notes([], 0, 0)
CHANGES = "Cmaj7 | A7 | Dm7 | G7 | Em7 A7b9 | Dm7 G7 | C6/E | F#m7b5 B7"


def sheet_of(chords, bars=8, tune=None, metre=(4, 4), key="C", pickup=0, **fields):
    """`tune` has rows of onset and length in beats, and pitch. By default it is each chord's
    third, held."""
    metre, key = Metre(*metre), Key.parse(key)
    clip = Clip(NO_NOTES, pickup + bars * metre.bar_ticks, metres=(metre,), pickup=pickup)
    beats = find_beats(clip)
    spans = parse_chords(chords, beats)
    if tune is None:
        rows = [(onset, end - onset, 67 + (c.tones[1] - 67) % 12) for onset, end, c in spans]
    else:
        rows = [(round(onset * BEAT), round(length * BEAT), pitch) for onset, length, pitch in tune]
    melody = make_notes(*np.array(rows, int).reshape(-1, 3).T)
    sheet = LeadSheet(
        melody=melody,
        chords=spans,
        beats=beats,
        scales=KEY_SCALES[np.full(len(beats.onset), key.number)],
        phrase_ends=melody["onset"][-1:],
        tempo=120,
        loop=False,
        ending=False,
        own_chords=True,
        fixed=NO_NOTES,
        free=np.ones((3, len(beats.onset)), bool),
        modal=key.modal,
    )
    return replace(sheet, **fields)


def play(sheet, style, density=0.5, seed=0):
    return accompany(sheet, {style: 1.0}, density, seed)


def in_bar(notes, bar, ticks=4 * BEAT):
    """A bar's onsets, counted from its start, and pitches."""
    notes = notes[notes["onset"] // ticks == bar]
    return list(zip((notes["onset"] % ticks).tolist(), notes["pitch"].tolist(), strict=True))
