"""A lead sheet in; chords and a bass out."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from random import Random

import numpy as np

from stylebridge.engine.models.comping.bossa import bossa_bass, bossa_strokes, guitar_size
from stylebridge.engine.models.comping.chart import BASS, CHORDS, LONG, Chart, Note
from stylebridge.engine.models.comping.colour import with_sevenths
from stylebridge.engine.models.comping.folk import folk_part, folk_voicings
from stylebridge.engine.models.comping.jazz import comping_size, jazz_strokes
from stylebridge.engine.models.comping.strokes import Stroke
from stylebridge.engine.models.comping.voice_leading import lead_voices
from stylebridge.engine.models.comping.voicings import Instrument, Voicing
from stylebridge.engine.models.comping.walking_bass import walking_bass
from stylebridge.engine.music.clip import BEAT, Bools, Notes, ends, make_notes, time_order
from stylebridge.engine.music.lead_sheet import LeadSheet
from stylebridge.engine.music.lines import TOGETHER

COMPING_STYLES = ("jazz", "bossa", "folk")
_PHRASE = 4  # bars
_HIGHEST_BASS = 55


def accompany(
    sheet: LeadSheet, styles: Mapping[str, float], density: float = 0.5, seed: int = 0
) -> Notes:
    """New notes with velocity 0: chords on track 1 and the bass on 2, or for folk alone both on 1.

    In a blend the largest share strikes the chords, and the next plays the bass in its share of
    the phrases: all of them, at half and half. Sevenths are added unless folk has most of it.
    """
    if not sheet.chords:
        return make_notes([], [], [])
    total = sum(styles.values())
    ranked = sorted((name for name in styles if styles[name]), key=lambda name: -styles[name])
    chart = Chart(sheet)
    plain = styles.get("folk", 0) > total / 2
    if not plain:
        chart.set_spans(with_sevenths(chart))

    strokes, bass = _rhythm(chart, ranked[0], density, seed)
    if len(ranked) > 1:
        other = _rhythm(chart, ranked[1], density, seed)[1]
        bass = _in_turns(chart, bass, other, 2 * styles[ranked[1]] / total)
    if plain:
        voicings = folk_voicings(chart, strokes, density, seed)
    else:
        piano = ranked[0] == "jazz"
        size = comping_size(density) if piano else guitar_size(density)
        sizes = [int(size + (0.5 + stroke.span * 0.618) % 1) for stroke in strokes]
        instrument = Instrument.PIANO if piano else Instrument.JAZZ_GUITAR
        voicings = lead_voices(chart, strokes, sizes, instrument, Random(seed))

    chords = _chord_notes(chart, strokes, voicings, spare_tune=not plain)
    bass_track = CHORDS if ranked == ["folk"] else BASS
    rows = np.array([*chords, *bass]).reshape(-1, 3).T
    tracks = np.repeat([CHORDS, bass_track], [len(chords), len(bass)])
    notes = make_notes(rows[0], rows[1] - rows[0], rows[2], 0, tracks)
    notes = _around_fixed(sheet, notes, np.arange(len(notes)) >= len(chords))
    notes = _one_key_at_a_time(notes, sheet.fixed)
    return notes[time_order(notes)]


def _rhythm(chart: Chart, style: str, density: float, seed: int) -> tuple[list[Stroke], list[Note]]:
    if style == "folk":
        return folk_part(chart, density, seed)
    random = Random(f"{style} {seed}")
    if style == "bossa":
        return bossa_strokes(chart, density, seed), bossa_bass(chart, density, random)
    return jazz_strokes(chart, density, random), walking_bass(chart, density, random)


def _in_turns(chart: Chart, first: list[Note], second: list[Note], share: float) -> list[Note]:
    """One bass line from two, of which the second plays `share` of the phrases."""

    def is_seconds(note: Note) -> bool:
        bar = bisect_right(chart.bar_lines, note.onset) - 1 - (chart.bar_lines[0] < 0)
        phrase = max(bar, 0) // _PHRASE
        return int((phrase + 1) * share + 0.5) > int(phrase * share + 0.5)

    line = sorted([n for n in first if not is_seconds(n)] + [n for n in second if is_seconds(n)])
    limits = [note.onset for note in line[1:]] + [line[-1].end] if line else []
    return [note._replace(end=min(note.end, end)) for note, end in zip(line, limits, strict=True)]


def _chord_notes(
    chart: Chart, strokes: list[Stroke], voicings: list[Voicing], spare_tune: bool
) -> list[Note]:
    """With `spare_tune`, no note lies a semitone or minor ninth under a long tune note."""
    notes, counts = [], Counter(stroke.span for stroke in strokes)
    for (onset, end, span, strings), voicing in zip(strokes, voicings, strict=True):
        held = [n for n in chart.tune_within(onset, end) if spare_tune and n.end - n.onset >= LONG]
        for pitch in voicing[strings] or voicing[-1:]:
            start, stop = onset, end
            for sung in held:
                if (sung.pitch - pitch) % 12 == 1 and sung.pitch > pitch:
                    if sung.onset >= start + BEAT // 2:
                        stop = min(stop, sung.onset)
                    else:  # it waits for the tune to move on, unless another stroke will play it
                        start = sung.end if counts[span] == 1 else end
            if stop - start >= min(BEAT // 2, end - onset):
                notes.append(Note(start, stop, pitch))
    return notes


def _around_fixed(sheet: LeadSheet, notes: Notes, is_bass: Bools) -> Notes:
    """The notes that are wanted: those in free beats, and none at or under a bass that is kept."""
    beats, wanted = sheet.beats, np.ones(len(notes), bool)
    for track in (CHORDS, BASS)[: len(sheet.free) - 1]:
        own, free = notes["voice"] == track, sheet.free[track]
        if not free.all():
            wanted &= ~own | free[beats.at(notes["onset"])]
            closed = np.append(beats.onset[~free], np.iinfo(np.int32).max)
            stop = closed[closed.searchsorted(notes["onset"][own])]
            notes["length"][own] = np.minimum(ends(notes[own]), stop) - notes["onset"][own]
    # Where one track has both parts, a kept bass lies in beats that are still free.
    fixed = sheet.fixed[time_order(sheet.fixed)]
    fixed = fixed[(fixed["voice"] == CHORDS) & (fixed["pitch"] <= _HIGHEST_BASS)]
    fixed = fixed[sheet.free[CHORDS, beats.at(fixed["onset"] + TOGETHER)]]
    if len(fixed):
        line = fixed[np.diff(fixed["onset"], prepend=-BEAT) > TOGETHER]
        last = line[np.maximum(line["onset"].searchsorted(notes["onset"] + TOGETHER) - 1, 0)]
        near = np.abs(notes["onset"] - last["onset"]) < last["length"] + 2 * BEAT
        under = is_bass | (notes["pitch"] <= last["pitch"])
        wanted &= ~(near & under & (notes["voice"] == CHORDS))
    return notes[wanted]


def _one_key_at_a_time(notes: Notes, fixed: Notes) -> Notes:
    """Each note is let go before its key is struck again, and none is struck over a kept one."""
    every = np.concatenate([fixed, notes])
    order = np.lexsort((every["onset"], every["pitch"], every["voice"]))
    every, new = every[order], order >= len(fixed)
    key = (every["voice"].astype(np.int64) * 128 + every["pitch"]) << 32
    start = key + every["onset"]
    covered = np.maximum.accumulate(np.where(new, 0, start + every["length"])) > start
    every["length"][:-1] = np.minimum(every["length"][:-1], np.diff(start))
    return every[new & ~covered & (every["length"] > 0)]
