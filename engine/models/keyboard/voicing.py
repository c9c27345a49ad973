"""Gives each slot's voices their pitches: a beam search up each chord, then a path through them."""

from dataclasses import dataclass

import numpy as np

from stylebridge.engine.models.keyboard.figures import HEIGHTS
from stylebridge.engine.models.keyboard.layout import Slot
from stylebridge.engine.models.keyboard.voices import CEILING, CHORD, ROOT, SCALE, TUNE, Voices
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import Bools, Floats, Ints

REACH = 24  # semitones each way in the tables of counts
BASS_RANGE = (28, 60)
MUD_BELOW, MUD_INTERVAL = 45, 4  # a third or less, over a note under A2
_OCTAVES, _BEAM = 2, 2  # of the bass, and voicings kept over each
_BATCH = 256  # slots at once, so that memory stays small
_RULED_OUT, _MISSING, _NO_ROOM = -1000.0, -100.0, -12.0
# Above each pitch: a fourth in the bass, and no second under F3.
_LEAST_INTERVAL = np.repeat([MUD_INTERVAL + 1, 3, 1], [MUD_BELOW, 53 - MUD_BELOW, 128])
_HEIGHT = np.arange(HEIGHTS)
_CLASS = _HEIGHT % 12
_ONE_HOT = np.eye(12, dtype=np.float32)[_CLASS]


@dataclass(frozen=True)
class Voicer:
    """The tables are log probabilities, counted in the corpus, by semitones from -REACH."""

    network: Graph
    register: Floats  # the bass, from the figure's register
    bass_motion: Floats
    top_motion: Floats  # [whether the chord stays, interval]

    def pitches(
        self, slots: list[Slot], voices: Voices, own_chords: bool, joins: dict[int, tuple[int, int]]
    ) -> Ints:
        """One for each row of `voices`; a voice with no room doubles the one below.

        `joins` has, for slots next to notes that stay, the bass and top of those notes.
        """
        allowed = _allowed_classes(voices, own_chords)
        sizes = np.diff(voices.first, append=len(allowed))
        found = np.zeros((len(slots), _OCTAVES * _BEAM, sizes.max()), int)
        scores = np.zeros(found.shape[:2])
        order = np.argsort(-sizes, kind="stable")
        for start in range(0, len(slots), _BATCH):
            part = order[start : start + _BATCH]
            chosen = [slots[index] for index in part]
            found[part], scores[part] = self._search(
                chosen, voices, voices.first[part], sizes[part], allowed, sizes.max()
            )
        for index, (bass, top) in joins.items():
            scores[index] += _look_up(self.bass_motion, found[index, :, 0] - bass)
            scores[index] += _look_up(self.top_motion[0], found[index, :, -1] - top)
        path = self._best_path(found, scores, np.diff([slot.span for slot in slots]) == 0)
        # A slot that comes again in the same bar of a section is voiced as it was.
        seen: dict[object, int] = {}
        for index, slot in enumerate(slots):
            key = slot.place, found[index].tobytes()
            path[index] = path[seen.setdefault(key, index)]
        return found[np.arange(len(slots)), path][np.arange(sizes.max()) < sizes[:, None]]

    def _search(
        self,
        slots: list[Slot],
        voices: Voices,
        first: Ints,
        sizes: Ints,
        allowed: Bools,
        width: int,
    ) -> tuple[Ints, Floats]:
        """For slots with falling numbers of voices: [slot, candidate, voice] pitches, in which
        the top voice is repeated to the width, and [slot, candidate] scores."""
        count, each = len(slots), _OCTAVES * _BEAM
        classes, register = np.array([(slot.bass, slot.figure.register) for slot in slots]).T
        lowest = np.minimum(register, voices.marks[first, CEILING] - 12) - 12
        lowest = lowest.clip(BASS_RANGE[0], BASS_RANGE[1] - 23)
        octaves = (lowest + (classes - lowest) % 12)[:, None] + 12 * np.arange(_OCTAVES)
        bass, slot = octaves.ravel().repeat(_BEAM), np.arange(count).repeat(each)
        scores = _look_up(self.register, bass - register[slot])
        scores += _RULED_OUT * (np.arange(len(bass)) % _BEAM > 0)
        required = np.zeros((count, 12), bool)
        for number, one in enumerate(slots):
            required[number, [(tone - one.bass) % 12 for tone in one.required]] = True
        heights = np.zeros((len(bass), width), int)
        used = _ONE_HOT[heights[:, 0]]
        roof = voices.marks[first + sizes - 1, CEILING][slot] - bass

        for voice in range(1, sizes[0]):
            live = slice(each * np.count_nonzero(sizes > voice))
            row, low, below = first[slot[live]] + voice, bass[live], heights[live, voice - 1]
            marks = voices.marks[row]
            (gain,) = self.network(
                voices.classes[row], voices.numbers[row], marks, low, below, used[live]
            )
            least = below + _LEAST_INTERVAL[low + below]
            most = marks[:, CEILING] - low
            fits = (
                allowed[row][:, _CLASS] & (least[:, None] <= _HEIGHT) & (most[:, None] >= _HEIGHT)
            )
            gain[~fits] = _RULED_OUT
            # Each required class must be left a voice, and a place under the tune.
            missing = required[slot[live]] & (used[live] == 0)
            lost = _lost(missing, roof[live], sizes[slot[live]] - 1 - voice)
            gain[np.arange(len(row)), below] = _NO_ROOM
            totals = (scores[live, None] + gain).reshape(-1, _BEAM * HEIGHTS)
            ranked = totals + _MISSING * lost.reshape(totals.shape)
            best = np.argpartition(-ranked, _BEAM, axis=1)[:, :_BEAM]
            group = np.arange(len(best))[:, None]
            parent, height = (_BEAM * group + best // HEIGHTS).ravel(), best.ravel() % HEIGHTS
            scores[live] = totals[group, best].ravel()
            heights[live] = heights[parent]
            heights[live, voice:] = height[:, None]
            used[live] = np.maximum(used[parent], _ONE_HOT[height])
        scores += _MISSING * (required[slot] & (used == 0)).sum(1)
        return (heights + bass[:, None]).reshape(count, each, width), scores.reshape(count, each)

    def _best_path(self, found: Ints, scores: Floats, stays: Bools) -> list[int]:
        """The candidates that are likeliest, each by itself and in how the outer voices move."""
        bass, top = (found[1:, :, None, end] - found[:-1, None, :, end] for end in (0, -1))
        moves = _look_up(self.bass_motion, bass) + scores[1:, :, None]
        moves += self.top_motion[stays.astype(int)[:, None, None], top.clip(-REACH, REACH) + REACH]
        totals, back = scores[0], []
        for move in moves:
            joined = move + totals
            back.append(joined.argmax(1))
            totals = joined.max(1)
        path = [int(totals.argmax())]
        for before in reversed(back):
            path.append(int(before[path[-1]]))
        return path[::-1]


def _look_up(table: Floats, intervals: Ints) -> Floats:
    return table[intervals.clip(-REACH, REACH) + REACH]


def _lost(missing: Bools, roof: Ints, voices_left: Ints) -> Ints:
    """[row, height]: how many of the missing classes the voices above could no longer supply."""
    highest = roof[:, None] - (roof[:, None] - np.arange(12)) % 12
    passed = np.where(missing, highest, HEIGHTS).min(1)[:, None] < _HEIGHT
    too_many = (missing.sum(1) - voices_left)[:, None] - missing[:, _CLASS]
    return np.maximum(too_many, passed)


def _allowed_classes(voices: Voices, own_chords: bool) -> Bools:
    """[row, 12]: the chord's notes. Where the figure had another, also those of the key that rub
    neither with the chord nor with the tune; over the user's chords, only the ninth."""
    classes = voices.classes > 0
    heard = classes[:, CHORD] | classes[:, TUNE] | classes[:, TUNE + 1]
    foreign = heard & ~classes[:, SCALE] | classes[:, TUNE] | classes[:, TUNE + 1]
    added = classes[:, SCALE] & ~heard[:, _CLASS[11:23]] & ~foreign[:, _CLASS[1:13]]
    if own_chords:
        added &= classes[:, ROOT][:, _CLASS[10:22]]
    return classes[:, CHORD] | added & (voices.numbers[:, 3, None] > 0)
