"""A tune as the phrase and plan networks read it: one row of numbers for each beat."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Bools, Floats, Ints, Notes
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.metre import Beats

SLACK = BEAT // 10  # played notes come this early or late
PITCH_CLASS = np.eye(13, 12, dtype=np.float32)  # one-hot rows; that of -1 is empty
TUNE_WIDTH, PHRASE_WIDTH = 6 * 12 + 32, 11
CLOSES, PAUSES, FINAL = 0, 5, 6  # columns of the phrase features
_TO_C = np.array([-Key.from_number(n).relative_major.tonic % 12 for n in range(12 * len(Mode))])


@dataclass(frozen=True)
class BeatFeatures:
    """Rows that turn with the key, and numbers that do not."""

    rows: Floats  # [beat, row, 12]
    numbers: Floats  # [beat, number]

    def __getitem__(self, beats: slice | Ints) -> "BeatFeatures":
        return BeatFeatures(self.rows[beats], self.numbers[beats])

    def transposed(self, shift: Ints) -> Floats:
        """[beat, feature], with each beat moved up by its own number of semitones."""
        rows = np.take_along_axis(self.rows, (np.arange(12) - shift[:, None, None]) % 12, 2)
        return np.concatenate([rows.reshape(len(rows), -1), self.numbers], 1, dtype=np.float32)


def shift_to_c(keys: Ints) -> Ints:
    """The semitones that take each key to no sharps or flats."""
    return _TO_C[keys]


def one_hot(values: Ints, count: int) -> Bools:
    """Values outside the count have an empty row."""
    return values[..., None] == np.arange(count)


def pitches_at(line: Notes, ticks: Ints, ring: int = 0) -> Ints:
    """A line's pitch at each tick, or -1. A short note is heard for `ring` ticks at least."""
    if not len(line):
        return np.full(ticks.shape, -1)
    note = np.searchsorted(line["onset"], ticks, "right") - 1
    sounds = (note >= 0) & (ticks < (line["onset"] + np.maximum(line["length"], ring))[note])
    return np.where(sounds, line["pitch"][note], -1)


def beats_of(line: Notes, beats: Beats) -> Ints:
    """The beat in which each note is struck."""
    return beats.at(line["onset"] + SLACK)


def melodic_moves(line: Notes) -> tuple[Ints, Ints]:
    """The interval by which each note is reached, and that by which its pitch is next left."""
    came = np.diff(line["pitch"], prepend=line["pitch"][:1])
    moves = np.flatnonzero(came)
    return came, np.append(came[moves], 0)[np.searchsorted(moves, np.arange(len(line)), "right")]


def by_step(line: Notes) -> Bools:
    """The notes that are reached and left by step, and so may pass over any chord."""
    moves = line["pitch"][1:] - line["pitch"][:-1]
    passing = np.zeros(len(line), bool)
    passing[1:-1] = (np.abs(moves[:-1]) <= 2) & (np.abs(moves[1:]) <= 2)
    return passing


def tune_features(melody: Notes, beats: Beats) -> BeatFeatures:
    """`melody` is one line in time order, and may be empty."""
    count = len(beats.onset)
    edges = np.append(beats.onset, beats.bar_lines[-1])
    quarters = beats.onset[:, None] + beats.length[:, None] * np.arange(4) // 4
    pitches = pitches_at(melody, quarters + SLACK, ring=BEAT)
    heard = melody.copy()  # staccato and legato have the same harmony
    gaps = np.diff(melody["onset"], append=edges[-1])
    heard["length"] = np.maximum(np.minimum(np.maximum(melody["length"], BEAT), gaps), 0)
    times = [
        chroma(part, edges) / beats.length[:, None] for part in (heard, heard[~by_step(heard)])
    ]
    classes = PITCH_CLASS[np.where(pitches >= 0, pitches % 12, -1)]

    struck = np.zeros((count, 4), bool)
    cell = np.searchsorted(quarters.ravel(), melody["onset"] + SLACK, "right") - 1
    struck.ravel()[cell] = True
    longest = np.zeros(count)
    np.maximum.at(longest, cell // 4, gaps / BEAT)
    top, middle = pitches.max(1), np.median(melody["pitch"]) if len(melody) else 0
    move = np.diff(pitches[:, 0], prepend=-1) * (pitches[:, 0] >= 0)
    move *= np.abs(move) <= 12
    first = cell[0] // 4 if len(melody) else 0
    first_bar = beats.bar[first] + (beats.place[first] > 1)  # after a pickup
    numbers = [
        struck,
        pitches[:, ::2] < 0,
        (top >= 0) * (top - middle) / 8,
        move / 5,
        np.abs(move) > 2,
        np.log2(1 + np.minimum(longest, 8)),
        one_hot(beats.stress, 4),
        one_hot(np.minimum(np.bincount(beats.bar)[beats.bar], 5) - 2, 4),
        beats.length > BEAT,
        one_hot((beats.bar - first_bar) % 4, 4),
        one_hot((np.arange(count) - first) % 8, 8),
        np.arange(count) == first,
    ]
    return BeatFeatures(
        np.concatenate([np.stack(times, 1), classes], 1, dtype=np.float32),
        np.column_stack(numbers).astype(np.float32),
    )


def beats_until(marked: Bools) -> Ints:
    """For each beat, how many more there are until a marked one; very many if none follows."""
    places = np.where(marked, np.arange(len(marked)), 1 << 20)
    return np.minimum.accumulate(places[::-1])[::-1] - np.arange(len(marked))


def phrase_features(melody: Notes, beats: Beats, phrase_ends: Ints, ending: bool) -> Bools:
    """[beat, PHRASE_WIDTH]: whether a phrase ends here, is still pausing, or ends soon, and the
    same for the end of the piece. `phrase_ends` are the onsets of melody notes."""
    count = len(beats.onset)
    closes, final = np.zeros((2, count), bool)
    closing = np.searchsorted(melody["onset"], phrase_ends)
    starts = np.append(landing_beats(melody, beats), count)
    closes[starts[closing]] = True
    pause = np.zeros(count + 1, int)
    np.add.at(pause, starts[closing], 1)
    np.add.at(pause, np.append(beats_of(melody, beats), count)[closing + 1], -1)
    if ending and len(melody):
        final[starts[-2] :] = True
    return np.column_stack(
        [
            one_hot(beats_until(closes), 5),
            pause[:-1].cumsum() > 0,
            one_hot(beats_until(final), 5),
        ]
    )


def landing_beats(line: Notes, beats: Beats) -> Ints:
    """The beat to which each note belongs: the next one, if the note is held over it."""
    beat = beats_of(line, beats)
    off_beat = line["onset"] - beats.onset[beat] > SLACK
    next_beat = beats.onset[beat] + beats.length[beat]
    held = np.append(line["onset"][1:], beats.bar_lines[-1]) > next_beat + SLACK
    return beat + (off_beat & held)
