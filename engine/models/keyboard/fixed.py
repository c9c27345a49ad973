"""Fits new notes round those that the user keeps: whole bars, or a bass line."""

import numpy as np

from stylebridge.engine.models.keyboard.features import texture
from stylebridge.engine.models.keyboard.grid import Grid
from stylebridge.engine.models.keyboard.voicing import MUD_BELOW, MUD_INTERVAL
from stylebridge.engine.music.clip import BEAT, Floats, Ints, Notes, ends, time_order
from stylebridge.engine.music.lead_sheet import LeadSheet

TRACK = 1
_HIGHEST_BASS, _HIGHEST_REGISTER = 60, 52
_EARLY = BEAT // 10  # a played note may be this far ahead of its beat


def fixed_texture(sheet: LeadSheet, grid: Grid) -> Floats | None:
    """The texture of the bars that stay, which the new ones continue."""
    fixed = sheet.fixed[time_order(sheet.fixed)]
    fixed = fixed[~sheet.free[TRACK, sheet.beats.at(fixed["onset"] + _EARLY)]]
    if len(fixed) < 4:
        return None
    onset, end = np.rint(grid.steps(np.stack([fixed["onset"], ends(fixed)]))).astype(int)
    played = np.isin(sheet.beats.bar, sheet.beats.bar[sheet.beats.at(fixed["onset"] + _EARLY)])
    beats = int(np.count_nonzero(played & ~sheet.free[TRACK]))
    return texture(onset, np.maximum(end - onset, 1), fixed["pitch"], beats)


def fixed_register(sheet: LeadSheet) -> int | None:
    """The pitch round which the bass of the notes that stay lies."""
    if not len(sheet.fixed):
        return None
    lowest = np.full(sheet.beats.bar[-1] + 1, 128)
    bars = sheet.beats.bar[sheet.beats.at(sheet.fixed["onset"] + _EARLY)]
    np.minimum.at(lowest, bars, sheet.fixed["pitch"])
    return min(round(lowest[lowest < 128].mean()), _HIGHEST_REGISTER)


def joins(sheet: LeadSheet, starts: Ints) -> dict[int, tuple[int, int]]:
    """For the slots that follow or lead into kept bars: the bass and top of the nearest notes."""
    if not len(sheet.fixed):
        return {}
    fixed, beats, found = sheet.fixed[time_order(sheet.fixed)], sheet.beats, {}
    free, onsets = sheet.free[TRACK], fixed["onset"] + _EARLY
    for beat in np.flatnonzero(np.diff(free)) + 1:
        edge = beats.onset[beat]
        window = (edge - 2 * BEAT, edge) if free[beat] else (edge, edge + 2 * BEAT)
        near = fixed["pitch"][slice(*onsets.searchsorted(window))]
        slot = int(starts.searchsorted(edge)) - (not free[beat])
        if len(near) and 0 <= slot < len(starts):
            found[slot] = int(near.min()), int(near.max())
    return found


def around_fixed(sheet: LeadSheet, notes: Notes) -> Notes:
    """The notes that are wanted: in free beats, above a bass that stays, and on no kept key."""
    free, beats = sheet.free[TRACK], sheet.beats
    if not free.all():
        closed = np.append(beats.onset[~free], np.iinfo(np.int32).max)
        notes = notes[free[beats.at(notes["onset"])]]
        stop = closed[closed.searchsorted(notes["onset"])]
        notes["length"] = np.minimum(ends(notes), stop) - notes["onset"]
    if not len(sheet.fixed):
        return notes
    fixed = sheet.fixed[time_order(sheet.fixed)]
    line = fixed[free[beats.at(fixed["onset"] + _EARLY)] & (fixed["pitch"] <= _HIGHEST_BASS)]
    line = line[np.diff(line["onset"], prepend=-BEAT) > _EARLY]
    if len(line):
        latest = line[
            np.maximum(line["onset"].searchsorted(notes["onset"] + _EARLY, "right") - 1, 0)
        ]
        near = np.abs(notes["onset"] - latest["onset"]) < latest["length"] + 4 * BEAT
        floor = latest["pitch"] + MUD_INTERVAL * (latest["pitch"] < MUD_BELOW)
        notes = notes[~near | (notes["pitch"] > floor)]

    # One key cannot sound twice at once.
    fixed = sheet.fixed[sheet.fixed["voice"] == TRACK]
    keys = np.sort(
        (fixed["pitch"].astype(np.int64) << 32) + np.stack([fixed["onset"], ends(fixed)])
    )
    start = (notes["pitch"].astype(np.int64) << 32) + notes["onset"]
    struck = keys[0].searchsorted(start, "right")
    notes["length"] = np.minimum(notes["length"], np.append(keys[0], 1 << 40)[struck] - start)
    return notes[struck == keys[1].searchsorted(start, "right")]
