"""All of a split's lessons, and the batches of excerpts that are drawn from them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Floats, Ints
from stylebridge.engine.styles.format1.features import encode
from stylebridge.engine.styles.format1.voicings import Setting
from stylebridge.engine.training.corpus import read_split
from stylebridge.engine.training.format1.augmentation import (
    ACCOMPANIMENT,
    in_another_metre,
    ornamented,
    regrouped,
    with_melody_moved,
)
from stylebridge.engine.training.format1.examples import (
    Example,
    corpus_piece,
    is_part_writing,
    make_lesson,
    pace,
)
from stylebridge.engine.training.format1.excerpts import cut_excerpt

_PLENTY = 150_000  # beats. A style with fewer is varied more, and shown more often in other keys
# Every style learns every setting a little, so that any two can be blended. For the settings that
# are not its own: their share beside its own, and one piece in how many a large style gives them.
SIDE_SHARE = {Setting.KEYBOARD: 0.1, Setting.VOICES: 0.1, Setting.TUNE: 0.25}
_SIDE_STRIDE = {Setting.KEYBOARD: 2, Setting.VOICES: 4, Setting.TUNE: 2}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    """One style's lessons in one setting."""

    style: int
    setting: Setting
    lessons: list[Example]
    share: float  # of the batches, before normalising
    strays: float  # see cut_excerpt


@dataclass(frozen=True)
class Batch:
    """Arrays are [frame, excerpt, ...], as ArrangerNetwork.forward takes them."""

    content: tuple[Ints, Floats, Floats, Floats]
    history: tuple[Ints, Ints]
    lanes: Ints
    asked: Bools


class Syllabus:
    def __init__(self, corpus: Path, styles: Sequence[str], split: str, varied: bool) -> None:
        self.courses: list[Dataset] = []
        self.habits: dict[str, dict[str, Any]] = {}  # by style: what the engine asks of it
        self._varied, self._random = varied, np.random.default_rng(0)
        for style in styles:
            _log.info("Reading %s/%s", style, split)
            pieces = [corpus_piece(song) for song in read_split(corpus, style, split)]
            pieces = [piece for piece in pieces if (piece.notes["voice"] == ACCOMPANIMENT).any()]
            if not pieces:
                raise StylebridgeError(
                    "bad_file", f"No file of {style}/{split} has an accompaniment under its melody."
                )
            voiced = is_part_writing(pieces)
            habits: dict[str, Any] = {"voiced": float(voiced)}
            for setting in Setting:
                own = setting is (Setting.VOICES if voiced else Setting.KEYBOARD)
                habits[f"{setting.name.lower()} pace"] = self._add_course(pieces, setting, own)
            self.habits[style] = habits

    def batch(self, size: int, random: np.random.Generator, course: Dataset | None = None) -> Batch:
        """Excerpts from one course, or from all by their shares."""
        return draw_batch([course] if course else self.courses, len(self.habits), size, random)

    def _add_course(self, pieces: list[Clip], setting: Setting, own: bool) -> list[float]:
        """Add the next style's course in this setting, and give its usual pace."""
        beats, random = sum(piece.length for piece in pieces) / BEAT, self._random
        large = beats > _PLENTY / 4
        pieces = pieces[:: _SIDE_STRIDE[setting] if large and not own else 1]
        lessons = [make_lesson(piece, setting, 1.0) for piece in pieces]
        played = [each.voicings[each.voicings.any(1)] for each in lessons if len(each.starts)]
        if not played:
            return [0.0, 0.0]
        usual = np.median([pace(voicings, setting) for voicings in played], 0)
        copies = int(min(1.4 * _PLENTY / beats, 9) + 0.5) * self._varied
        for piece in pieces * (copies if own else min(copies, 2) - 1):
            lessons.append(varied_lesson(piece, setting, random))
        # A style that seldom strikes a note has little to teach in each excerpt.
        share = beats**0.25 * usual[0] ** 0.3 * (1 if own else SIDE_SHARE[setting])
        strays = (0.25 if large else 0.8) * self._varied
        lessons = [lesson for lesson in lessons if len(lesson.starts)]
        self.courses.append(Dataset(len(self.habits), setting, lessons, share, strays))
        return usual.round(3).tolist()


def draw_batch(
    courses: Sequence[Dataset], styles: int, size: int, random: np.random.Generator
) -> Batch:
    """Excerpts from the courses by their shares, for a codebook of so many `styles`."""
    shares = np.array([each.share for each in courses])
    drawn = [courses[index] for index in random.choice(len(shares), size, p=shares / shares.sum())]
    excerpts = [
        cut_excerpt(c.lessons[random.integers(len(c.lessons))], c.setting, c.strays, random)
        for c in drawn
    ]
    content, shift, last, bar_before, lanes, asked = (
        np.stack(parts, 1) for parts in zip(*excerpts, strict=True)
    )
    blend = np.eye(styles, dtype=np.float32)[[each.style for each in drawn]]
    return Batch((*encode(content, shift), blend), (last, bar_before), lanes, asked)


def varied_lesson(piece: Clip, setting: Setting, random: np.random.Generator) -> Example:
    varied = _varied(piece, setting, random)
    return make_lesson(varied, setting, patience=2 ** random.uniform(-1, 2.5))


def _varied(piece: Clip, setting: Setting, random: np.random.Generator) -> Clip:
    in_voices = setting is Setting.VOICES
    if setting is not Setting.TUNE:
        if random.random() < (0.8 if in_voices else 0.3):
            piece = ornamented(piece, random)
        if random.random() < 0.35:
            piece = with_melody_moved(piece, 12 if in_voices else -12, random)
    if random.random() < 0.4:
        return in_another_metre(piece, random)
    in_common_time = piece.metres[0][:2] == (4, 4)
    return regrouped(piece) if random.random() < (0.1 if in_common_time else 0.7) else piece
