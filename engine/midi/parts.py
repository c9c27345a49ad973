"""Who plays a file's events: each track's channels, its drums and its MPE zones."""

import re

import numpy as np

from stylebridge.engine.midi.events import (
    BEND,
    CONTROL,
    END_OF_TRACK,
    NOTE_OFF,
    NOTE_ON,
    PRESSURE,
    SYSEX,
    TRACK_NAME,
    Events,
    Smf,
)
from stylebridge.engine.music.clip import Bools, Ints

DRUM_CHANNEL = 9
NOBODY = -1
# A clip exported from Live is on channel 1 whatever it plays, so only its name says "drums". Every
# word must fit, since "Steel Drums" and "Kick Bass" are pitched.
_DRUM = r"drum(s|kit|rack|set)?|kit|perc(ussion|s)?|kicks?|snares?|(hi)?hats?|claps?|toms|cymbals?"
_BESIDE = (
    r"acoustic|bass(?=[\W\d_]*drum)|beat|closed|core|crash|electronic|fills?|hi|loop|main|midi|"
    r"open|pattern|rack|ride|set|standard|track"
)
_DATA_ENTRY, _RPN_LOW, _RPN_HIGH, _TIMBRE = 6, 100, 101, 74


def track_names(smf: Smf) -> list[str]:
    """Latin-1 keeps every byte, whatever the name's real encoding."""
    names = [""] * (smf.events["track"][-1] + 1)
    for index, body in reversed(list(smf.metas(TRACK_NAME))):
        names[smf.events["track"][index]] = body.decode("latin-1")
    return names


def find_parts(smf: Smf, names: list[str]) -> tuple[Ints, Bools]:
    """Each event's part, which is its track times 16 plus its channel, and whether it is drums."""
    events = smf.events
    track, channel = events["track"].astype(np.int32), events["status"] & 15
    zones = _zones(events, len(names))[track, channel]
    played = events["status"] < SYSEX
    named = np.array([_names_drums(name) for name in names])
    drums = played & (named[track] | ((channel == DRUM_CHANNEL) & (zones == NOBODY)))
    return np.where(played, track * 16 + np.where(zones == NOBODY, channel, zones), NOBODY), drums


def pair_notes(smf: Smf) -> tuple[Ints, Ints]:
    """The index of each note's strike, and that of the event that ends it.

    Of overlapping notes on one key, the first struck is the first released. On a key that is not
    released often enough, a note ends at the key's next event, or else with its track.
    """
    found = np.isin(smf.events["status"] & 0xF0, (NOTE_ON, NOTE_OFF)).nonzero()[0]
    events = smf.events[found]
    track = events["track"].astype(np.int32)
    key = (track << 4 | events["status"] & 15) << 7 | events["first"]
    order = key.argsort(kind="stable")
    found, key, track, down = found[order], key[order], track[order], _is_strike(events)[order]
    first = np.diff(key, prepend=-1) != 0
    last, group = np.roll(first, -1), first.cumsum() - 1

    # How many notes each key holds after each of its events. A release of none does not count.
    # The drop between keys makes one running minimum serve them all.
    step = np.where(down, 1, -1)
    count = (step - first * 2 * len(step)).cumsum()
    held = count - np.minimum.accumulate(np.minimum(count, count - step))
    ends_one = ~down & ~first & (np.roll(held, 1) > 0)
    balanced = (held[last] == 0)[group]

    releases = np.where(last, smf.is_meta(END_OF_TRACK).nonzero()[0][track], np.roll(found, -1))
    releases[down & balanced] = found[ends_one & balanced]
    as_written = found[down].argsort()
    return found[down][as_written], releases[down][as_written]


def _is_strike(events: Events) -> Bools:
    return (events["status"] & 0xF0 == NOTE_ON) & (events["second"] > 0)


def _names_drums(name: str) -> bool:
    words = re.sub(rf"(?<![^\W\d_])({_BESIDE})(?![^\W\d_])", " ", name[:200].lower())
    found = re.findall(r"[^\W\d_]+", words)
    return bool(found) and all(re.fullmatch(_DRUM, word) for word in found)


def _zones(events: Events, tracks: int) -> Ints:
    """By track and channel, the manager channel of its MPE zone, or NOBODY."""
    zones = np.full((tracks, 16), NOBODY, np.int8)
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


def _plays_mpe(events: Events, tracks: int) -> Bools:
    """A recording seldom has the configuration message. It shows in each note having a channel to
    itself, on which its bend, pressure or timbre is set just before it starts."""
    played = events[events["status"] < SYSEX]
    part = played["track"].astype(np.int32) << 4 | played["status"] & 15
    struck = _is_strike(played)
    channels = np.bincount(np.unique(part[struck]) >> 4, minlength=tracks)
    if channels.max() < 3:
        return np.zeros(tracks, bool)
    played = played[part.argsort(kind="stable")]
    kind, struck = played["status"] & 0xF0, _is_strike(played)
    shapes = np.isin(kind, (BEND, PRESSURE)) | ((kind == CONTROL) & (played["first"] == _TIMBRE))
    prepared = np.bincount(played["track"][struck & np.roll(shapes, 1)], minlength=tracks)
    return (channels >= 3) & (prepared > 0.9 * np.bincount(played["track"][struck], None, tracks))
