"""What the arranger is told, frame by frame: the melody, the harmony guide, the key and metre."""

import numpy as np
from numpy.typing import NDArray

from stylebridge.engine.music.clip import Floats, Ints, Notes, ends
from stylebridge.engine.styles.format1.grid import Grid
from stylebridge.engine.styles.format1.harmony import SCALES, Chords, spread
from stylebridge.engine.styles.format1.voicings import Setting

FRAME = np.dtype(
    [
        ("melody", np.int16),  # pitch as the frame starts, 0 in a rest
        ("melody_last", np.int16),  # pitch as it ends
        ("strike", np.bool_),  # a melody note starts with the frame
        ("ceiling", np.int16),  # the accompaniment stays below this pitch
        ("step", np.int16),  # place in the beat, and how many frames the beat has
        ("stress", np.int16),  # the beat's stress, and how many beats the bar has
        ("key", np.int16),
        ("tones", np.bool_, 12),  # the guide's pitch classes
        ("bass", np.int16),  # its bass, -1 if free
        ("change", np.bool_),  # a new chord starts
        ("purity", np.float16),  # share of the accompaniment that keeps to the guide
        ("cadence", np.int16),  # 0, CADENCE or ENDING
        ("full", np.bool_),  # this bar opens with a chord of three pitch classes
        ("density", np.float16, 2),  # how often notes are struck, and the bass moves, hereabouts
        ("setting", np.int16),
    ]
)
Content = NDArray[np.void]
CADENCE, ENDING = 1, 2
_MOST = 8  # beats with more frames, and bars with more beats, share a symbol

# The network's inputs: one symbol of each kind, pitch-class rows, and plain numbers.
_SYMBOL_KINDS = (144, 144, 144, _MOST * _MOST, _MOST * 4, 24, 12, 3, max(Setting) + 1)
_SYMBOL_STARTS = np.cumsum([0, *_SYMBOL_KINDS[:-1]])
SYMBOLS = sum(_SYMBOL_KINDS)
ROWS, NUMBERS = 5, 7
_ONE_HOT = np.eye(13, 12, dtype=np.float32)  # row 12, or -1, is empty


def describe(grid: Grid, melody: Notes, keys: Ints, chords: Chords, setting: Setting) -> Content:
    """The frames of a melody, which is one line in time order. The caller sets the rest."""
    content = np.zeros(len(grid), FRAME)
    beats, beat = grid.beats, grid.beat
    frames_in_beat = np.minimum(np.bincount(beat), _MOST)[beat]
    beats_in_bar = np.minimum(np.bincount(beats.bar), _MOST)[grid.bar]
    content["step"] = (frames_in_beat - 1) * _MOST + np.minimum(grid.step, _MOST - 1)
    content["stress"] = (beats_in_bar - 1) * 4 + beats.stress[beat]
    content["key"] = keys[beat]
    content["tones"] = chords.tones[beat]
    content["bass"] = chords.bass[beat]
    content["change"] = chords.change[beat] & (grid.step == 0) & content["tones"].any(1)
    content["purity"] = (chords.heard * chords.tones).sum(1)[beat]
    content["setting"] = setting
    if len(melody):
        content["melody"], content["melody_last"], content["strike"] = follow(grid, melody)
        content["ceiling"] = _ceiling(grid, melody)
    return content


def follow(grid: Grid, line: Notes) -> tuple[Ints, Ints, NDArray[np.bool_]]:
    """A line's pitch as each frame starts and as it ends (0 in rests), and where it is struck."""
    slack = np.minimum(np.diff(grid.edges) // 2, 110)  # played notes come a little early or late
    start, finish = grid.edges[:-1] + slack, grid.edges[1:] - slack
    first, last = (np.searchsorted(line["onset"], at, "right") - 1 for at in (start, finish))
    strike = (first >= 0) & (line["onset"][first] > grid.edges[:-1] - slack)
    sounds = strike | (first >= 0) & (ends(line)[first] > start)
    last = np.maximum(first, last)
    return (
        np.where(sounds, line["pitch"][first], 0),
        np.where(sounds | (last > first), line["pitch"][last], 0),
        strike,
    )


def _ceiling(grid: Grid, melody: Notes) -> Ints:
    """The melody's lowest pitch in each frame; in a rest, the higher of the notes on each side."""
    low = int(melody["pitch"].min())
    roll = spread(melody, grid.edges, melody["pitch"] - low, int(np.ptp(melody["pitch"])) + 1) > 0
    after = np.searchsorted(melody["onset"], grid.edges[:-1])
    sides = melody["pitch"][np.clip([after - 1, after], 0, len(melody) - 1)]
    return np.where(roll.any(1), low + roll.argmax(1), sides.max(0))


def home_shift(content: Content) -> Ints:
    """The semitones, -6 to 5, that take each frame's key to C major or A minor."""
    key = content["key"].astype(int)
    return (6 - key - 3 * (key >= 12)) % 12 - 6


def encode(content: Content, shift: Ints) -> tuple[Ints, Floats, Floats]:
    """The network's inputs, with pitches moved by `shift`. Any leading axes are kept.

    It is told the shift, so that it knows the real register.
    """
    key = content["key"] // 12 * 12 + (content["key"] + shift) % 12
    lines = [content[name] for name in ("melody", "melody_last", "ceiling")]
    symbols = [np.where(line > 0, line + shift + 6, 0) for line in lines]
    symbols += [content["step"], content["stress"], key, shift + 6]
    symbols += [content["cadence"], content["setting"]]
    tones = np.take_along_axis(content["tones"], (np.arange(12) - shift[..., None]) % 12, -1)
    pitches = (content["bass"], *lines[:2])
    rows = [tones, SCALES[key], *(_ONE_HOT[np.where(p > 0, (p + shift) % 12, -1)] for p in pitches)]
    numbers = [content[name] for name in ("strike", "change", "full")]
    numbers += [
        tones.max(-1),
        3 * content["purity"],
        4 * content["density"][..., 0],
        6 * content["density"][..., 1],
    ]
    return (
        np.stack(symbols, -1) + _SYMBOL_STARTS,
        np.stack(rows, -2, dtype=np.float32),
        np.stack(numbers, -1, dtype=np.float32),
    )
