"""Cuts an excerpt from a lesson, and withholds what a user's clip might lack."""

from typing import NamedTuple

import numpy as np

from stylebridge.engine.music.clip import Bools, Ints
from stylebridge.engine.styles.format1.features import FRAME, Content, home_shift
from stylebridge.engine.styles.format1.voicings import (
    END,
    RESTRUCK,
    SAME,
    SUSTAINED,
    WIDTH,
    Setting,
    lane_starts,
    transposed,
)
from stylebridge.engine.training.format1.examples import Example, pace

FRAMES = 80  # five bars of sixteenths


class Excerpt(NamedTuple):
    """By frame. Voicings are shifted, and numbered by lane."""

    content: Content
    shift: Ints
    last: Ints
    bar_before: Ints
    lanes: Ints
    asked: Bools


def cut_excerpt(
    lesson: Example, setting: Setting, strays: float, random: np.random.Generator
) -> Excerpt:
    """`strays` is how often it is shown away from C major or A minor."""
    start = random.choice(lesson.starts)
    # A clip stops anywhere, so excerpts do too; the frames after that are blank.
    wanted = FRAMES if random.random() < 0.85 else random.integers(8, FRAMES)
    count = min(len(lesson.content) - start, wanted)
    window = slice(start, start + count)
    content, voicings = np.zeros(FRAMES, FRAME), np.zeros((FRAMES + 1, WIDTH), int)
    content[:count], voicings[:count] = lesson.content[window], lesson.voicings[window]
    voicings[0] = RESTRUCK[voicings[0]]

    content["pace"] = pace(voicings[:count], setting)
    if random.random() < 0.35:  # a bare melody, or one whose accompaniment drops out
        bare = (
            slice(0, FRAMES)
            if random.random() < 0.8
            else slice(*np.sort(random.integers(FRAMES, size=2)))
        )
        for name in ("tones", "change", "purity", "bass"):
            content[name][bare] = 0
    elif random.random() < 0.5:
        content["bass"] = 0
    if random.random() < 0.05:  # the key's estimate is a fifth out, or the user's is
        content["key"] = content["key"] // 12 * 12 + (content["key"] + random.choice([5, 7])) % 12
    shift = home_shift(content)
    if random.random() < strays:
        shift = np.full(FRAMES, random.integers(-6, 6))

    # Index -1 is the blank row after the last frame.
    earlier = np.full(FRAMES, -1)
    if setting is not Setting.VOICES:
        earlier[:count] = np.maximum(lesson.bar_before[window] - start, -1)
    now, last, bar_before = (
        transposed(voicings[frames], shift[:, None])
        for frames in (np.arange(FRAMES), np.arange(FRAMES) - 1, earlier)
    )
    asked = (np.arange(WIDTH) < setting.width) & (np.arange(FRAMES) < count)[:, None]
    if setting is Setting.VOICES:
        asked &= now != END
    else:
        same = (now == SUSTAINED[last]).all(1)
        asked[:, 1:] &= (now[:, :-1] != END) & ~same[:, None]
        now[same, 0] = SAME
    starts = lane_starts(setting)
    return Excerpt(content, shift, last + starts, bar_before + starts, now + starts, asked)
