"""A pianist whose figure has sevenths adds them to the minor triads of a plain chord chart."""

from dataclasses import replace

import numpy as np

from stylebridge.engine.models.keyboard.figures import Figure
from stylebridge.engine.models.keyboard.sections import Place
from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.lead_sheet import LeadSheet

_MINOR, _MINOR_SEVENTH = (0, 3, 7), (0, 3, 7, 10)


def with_sevenths(sheet: LeadSheet, places: list[Place], figures: dict[int, Figure]) -> LeadSheet:
    """Not to the user's chords, a last chord, or one whose seventh the key or the tune denies."""
    adds = {section for section, figure in figures.items() if _has_sevenths(figure)}
    if sheet.own_chords or not adds:
        return sheet
    chords, onsets = list(sheet.chords), np.array([span.onset for span in sheet.chords])
    sung = chroma(sheet.melody, np.append(onsets, chords[-1].end))
    for index, beat in enumerate(sheet.beats.at(onsets).tolist()[: len(chords) - sheet.ending]):
        root, intervals, bass = chord = chords[index].chord
        if (
            (intervals, bass) == (_MINOR, root)
            and places[sheet.beats.bar[beat]].section in adds
            and sheet.scales[beat, (root + 10) % 12]
            and not (sung[index, (root + 11) % 12] or sung[index, (root + 9) % 12])
        ):
            chords[index] = chords[index]._replace(chord=chord._replace(intervals=_MINOR_SEVENTH))
    return replace(sheet, chords=chords)


def _has_sevenths(figure: Figure) -> bool:
    return any(
        passing and (cell.bass + height) % 12 == 10
        for bar in figure.bars
        for cell in bar
        for height, passing in zip(cell.heights, cell.passing, strict=True)
    )
