"""From a model's onsets and lengths to notes that keep their order, their grid and their loop."""

import numpy as np

from stylebridge.engine.models.performance.clip import Prediction
from stylebridge.engine.models.performance.heads import ONSET_UNIT, Head
from stylebridge.engine.models.performance.shaping import LEAST_FREEDOM, local_mean
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Notes, ends
from stylebridge.engine.music.events import BEND, PROGRAM, is_kind

FURTHEST_ONSET = 0.1  # seconds from the written place
LENGTH_RANGE = -3, 1  # log2 of played over written
_GRIDS = BEAT // 16, BEAT // 12, BEAT // 10
_ON_GRID = 2  # ticks, for files of a coarser resolution
_PLAYED_FROM = 0.15, 0.6  # the share of nearby onsets that lie off every grid
_FURTHEST_MEAN = 0.008  # seconds by which a whole clip may push or lay back
_CLOSEST = 5  # two onsets keep at least a fifth of their written distance
_STACKED = 0.3 * BEAT  # two strokes come a third of this apart
_LENGTH_LEVEL = 0.5  # of a pianist's mean shortening, much of which a hall would hide
_LONGEST_OVERLAP = 0.12  # seconds past the written end
_SHORTEST = 0.045  # seconds; a shorter note hardly speaks
_KEY_RETURN = 0.012  # seconds that a key is up before it is struck again


def ticks_per_second(clip: Clip) -> float:
    return clip.tempo * BEAT / 60


def timing_freedom(onsets: Ints) -> Floats:
    """The share of its timing that a model keeps at each note: less where the user played it."""
    times, time_of_note = np.unique(onsets, return_inverse=True)
    off_grid = ((times[:, None] + _ON_GRID) % _GRIDS > 2 * _ON_GRID).all(1)
    played = local_mean(off_grid.astype(float), 16)
    return np.interp(played, _PLAYED_FROM, (1, LEAST_FREEDOM))[time_of_note]


def predicted_offsets(prediction: Prediction, written: Clip) -> Floats:
    """Each note's seconds after its written place, before any widening."""
    seconds = prediction.by_note(Head.ONSET) * ONSET_UNIT
    if not written.drums:
        return seconds
    # Quantising stacks the strokes of a flam or a drag on one place. They are played in turn.
    notes = written.notes
    places = (notes["voice"].astype(np.int64) * 128 + notes["pitch"]) << 32 | notes["onset"]
    order = places.argsort(kind="stable")
    first, stop = (places[order].searchsorted(places, side) for side in ("left", "right"))
    share = (order.argsort() - first + 1) / (stop - first + 1) - 0.5
    return seconds + share * _STACKED / ticks_per_second(written)


def onset_offsets(seconds: Floats, gain: float) -> Floats:
    """Widened about their mean, which stays near the grid."""
    mean = seconds.mean()
    lean = np.clip(mean * min(gain, 1), -_FURTHEST_MEAN, _FURTHEST_MEAN)
    offsets = gain * (seconds - mean) + lean
    return FURTHEST_ONSET * np.tanh(offsets / FURTHEST_ONSET)


def length_ratios(octaves: Floats, gain: float) -> Floats:
    """Log2 of played over written, widened about the mean."""
    mean = octaves.mean()
    return np.clip(gain * (octaves - mean) + min(gain, 1) * _LENGTH_LEVEL * mean, *LENGTH_RANGE)


def moved_onsets(part: Clip, offsets: Floats, others: Notes) -> Ints:
    """`offsets` are in seconds. A note stays inside the clip, and never reaches the next onset,
    whether the part's or one of the clip's `others`."""
    onsets = part.notes["onset"].astype(np.int64)
    latest = np.maximum(ends(part.notes) - 1, onsets)
    latest = np.where(onsets < part.length, np.minimum(latest, part.length - 1), latest)
    wanted = onsets + np.rint(offsets * ticks_per_second(part)).astype(int)
    wanted = np.append(
        np.clip(wanted, _last_change_of_sound(part, others), latest), others["onset"]
    )
    moved = np.append(onsets, others["onset"])
    order = moved.argsort(kind="stable")
    times, firsts, time = np.unique(moved[order], return_index=True, return_inverse=True)
    moved, wanted, apart = moved[order], wanted[order], np.diff(times) // _CLOSEST + 1
    # Neighbours share the room between them. A run that moves together makes more for itself.
    for _ in range(3):
        first, last = np.minimum.reduceat(moved, firsts), np.maximum.reduceat(moved, firsts)
        room = np.concatenate([[1 << 40], (first[1:] - last[:-1] - apart) // 2, [1 << 40]])
        moved = np.clip(wanted, (first - room[:-1])[time], (last + room[1:])[time])
    return moved[order.argsort()][: len(onsets)]


def moved_ends(part: Clip, onsets: Ints, octaves: Floats) -> Ints:
    """Where the notes end, once they start at `onsets` and are longer by `octaves`."""
    written, second = part.notes["length"], ticks_per_second(part)
    shortest, longest = np.minimum(written, _SHORTEST * second), written + _LONGEST_OVERLAP * second
    return onsets + np.rint(np.clip(written * 2**octaves, shortest, longest)).astype(int)


def channels(part: Clip) -> Ints:
    """For each note, a number that it shares with those on its MIDI channel: one instrument's."""
    voices, voice = np.unique(part.notes["voice"], return_inverse=True)
    tracks = enumerate(map(part.track, voices.tolist()))
    places = [(t.port, -1 - n if t.channel is None else t.channel) for n, t in tracks]
    numbers = {place: number for number, place in enumerate(places)}
    return np.array([numbers[place] for place in places])[voice]


def playable(part: Clip, onsets: Ints, releases: Ints) -> Notes:
    """The part's notes at these times, but ending within the clip and before their key's next."""
    notes = part.notes.copy()
    releases = np.minimum(releases, np.maximum(ends(notes), part.length))
    key = channels(part) * 128 + notes["pitch"]
    struck_at = onsets if part.drums else notes["onset"]  # a pianist's unison is one stroke
    strikes, strike = np.unique(key << 32 | struck_at, return_inverse=True)
    struck = np.full(len(strikes) + 1, 1 << 40)
    np.minimum.at(struck, strike, onsets)
    again = np.append(np.diff(strikes >> 32) == 0, False)[strike]
    following = np.where(again, struck[strike + 1], 1 << 40)
    gap = np.minimum(round(_KEY_RETURN * ticks_per_second(part)), (following - onsets) // 4)
    length = np.minimum(releases, following - gap) - onsets
    notes["onset"], notes["length"] = onsets, np.maximum(length, notes["length"] > 0)
    return notes


def _last_change_of_sound(part: Clip, others: Notes) -> Ints:
    """For each note, its voice's last program change, bend or keyswitch, which must come first."""
    table = part.events.table
    changes = table[is_kind(table, PROGRAM) | is_kind(table, BEND)]
    changes = changes[changes["time"] > 0]
    last = np.zeros(len(part.notes), np.int64)
    for voice in np.unique(part.notes["voice"]).tolist() if len(changes) + len(others) else ():
        own = part.notes["voice"] == voice
        sent = np.rint(changes["time"][part.reaches(changes, voice)])
        ticks = np.sort(np.concatenate([[0], sent, others["onset"][others["voice"] == voice]]))
        last[own] = ticks[ticks.searchsorted(part.notes["onset"][own], "right") - 1]
    return last
