"""A phrase as the paper writes it: each note a pitch, the time since the last, and a duration."""

from functools import lru_cache

import numpy as np

from stylebridge.engine.music.clip import BEAT, Ints, Metre, Notes, ends
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.lines import legato
from stylebridge.engine.music.metre import beat_lengths

BARS = 4
STEP = BEAT // 8  # the paper cuts a whole note into 32, so triplets are rounded
LONGEST = 32  # steps, for a gap or a duration
LOWEST = 21  # the piano's bottom A is class 0
END = 88  # the silent pitch that closes a phrase
CLASSES = (END + 1, LONGEST + 1, LONGEST + 1)
PITCH, DT, DURATION = range(3)
START = (END, 0, 0)  # what the decoder takes for the note before the first

SLOTS = 4 * BARS  # a felt beat each; a bar with more than four shares them out
PHASES = 12  # steps within a beat; a dotted one has this many
METRES = 8  # one to four slots in a bar, plain or dotted
NO_KEY = 24  # the others are the major and minor keys' numbers


def trained_key(key: Key) -> int:
    """The number of the major or minor key that has the same tonic and third."""
    return key.tonic + 12 * key.minor


def to_tokens(notes: Notes) -> Ints:
    """[note + 1, 3], by onset and then pitch, closed by END. Pitches fold onto the piano."""
    onset = np.rint(notes["onset"] / STEP).astype(int)
    duration = np.clip(np.rint(ends(notes) / STEP) - onset, 1, LONGEST)
    pitch = notes["pitch"] - LOWEST
    pitch = np.where(pitch < 0, pitch % 12, np.where(pitch < END, pitch, 76 + (pitch - 76) % 12))
    order = np.lexsort((duration, pitch, onset))
    dt = np.minimum(np.diff(onset[order], prepend=0), LONGEST)
    rows = np.column_stack([pitch[order], dt, duration[order]])
    return np.vstack([rows, [END, 0, 0]]).astype(np.int64)


def on_sixteenths(tune: Notes) -> Notes:
    """A played line as it would be written down. Of two notes that meet, the later stays."""
    grid, tune = 2 * STEP, tune.copy()
    onset, release = (np.rint(ticks / grid) * grid for ticks in (tune["onset"], ends(tune)))
    tune["onset"], tune["length"] = onset, np.maximum(release - onset, grid)
    return legato(tune[np.diff(onset, append=np.inf) > 0])


def padded(phrases: list[Ints]) -> Ints:
    """[note, phrase, 3], with END repeated after the shorter ones."""
    tokens = np.zeros((max(map(len, phrases)), len(phrases), 3), np.int64)
    tokens[..., PITCH] = END
    for column, phrase in enumerate(phrases):
        tokens[: len(phrase), column] = phrase
    return tokens


@lru_cache(32)
def places(metre: Metre) -> Ints:
    """[step, 4] through a phrase: its slot, the next beat's slot, its phase, and the metre."""
    lengths = np.array(beat_lengths(metre))
    count = len(lengths)
    onsets = np.append(0, np.tile(lengths, BARS).cumsum())
    beats = np.arange(len(onsets))
    slots = beats // count * 4 + beats % count * min(count, 4) // count
    ticks = np.arange(0, onsets[-1], STEP)
    beat = np.searchsorted(onsets, ticks, "right") - 1
    phase = np.minimum((ticks - onsets[beat]) // STEP, PHASES - 1)
    kind = min(count, 4) - 1 + 4 * (lengths[0] > BEAT)
    return np.column_stack([slots[beat], slots[beat + 1], phase, np.full(len(ticks), kind)])


def locate(tokens: Ints, metres: list[Metre]) -> Ints:
    """[note, phrase, 4]: the `places` of padded tokens."""
    steps = tokens[..., DT].cumsum(0).T
    found = [places(m).take(at, 0, mode="clip") for m, at in zip(metres, steps, strict=True)]
    return np.stack(found, 1)
