"""MPE: one player whose notes each have a channel, and so their own bend and pressure."""

import numpy as np

from stylebridge.engine.music.clip import Bools, Ints
from stylebridge.engine.music.events import (
    BEND,
    CONTROL,
    NONE,
    PRESSURE,
    SYSEX,
    TIMBRE,
    Table,
    is_strike,
)

_DATA_ENTRY, _RPN_LOW, _RPN_HIGH = 6, 100, 101


def find_zones(events: Table, tracks: int) -> Ints:
    """By track and channel, the manager channel of its MPE zone, or NONE."""
    zones = np.full((tracks, 16), NONE, np.int8)
    zones[_plays_mpe(events, tracks)] = 0
    for manager in (0, 15):
        # The MPE Configuration Message: registered parameter 6, set to the number of members.
        controls = events[events["status"] == CONTROL | manager]
        said = controls["first"].astype(np.int32) << 7 | controls["second"]
        chosen = np.sort([np.roll(said, 1), np.roll(said, 2)], axis=0).T
        asked = (chosen == (_RPN_LOW << 7 | 6, _RPN_HIGH << 7)).all(1)
        sizes = controls[asked & (controls["first"] == _DATA_ENTRY) & (controls["second"] > 0)]
        entry, channel = (abs(np.arange(16) - manager) <= sizes["second"][:, None]).nonzero()
        zones[sizes["track"][entry], channel] = manager
    return zones


def _plays_mpe(events: Table, tracks: int) -> Bools:
    """A recording seldom has the configuration message. It shows in each note having a channel to
    itself, on which its bend, pressure or timbre is set just before it starts."""
    played = events[events["status"] < SYSEX]
    part = played["track"].astype(np.int32) << 4 | played["status"] & 15
    struck = is_strike(played)
    channels = np.bincount(np.unique(part[struck]) >> 4, minlength=tracks)
    if channels.max() < 3:
        return np.zeros(tracks, bool)
    played = played[part.argsort(kind="stable")]
    kind, struck = played["status"] & 0xF0, is_strike(played)
    shapes = np.isin(kind, (BEND, PRESSURE)) | ((kind == CONTROL) & (played["first"] == TIMBRE))
    prepared = np.bincount(played["track"][struck & np.roll(shapes, 1)], minlength=tracks)
    return (channels >= 3) & (prepared > 0.9 * np.bincount(played["track"][struck], None, tracks))
