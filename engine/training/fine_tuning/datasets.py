"""The arranger's lessons in a user's style, and in the built-in styles that it must not forget."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from stylebridge.engine.music.clip import BEAT, Clip, Notes, ends, repeated
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.format1.voicings import Setting
from stylebridge.engine.styles.likeness import evenly, passages
from stylebridge.engine.styles.registry import Registry
from stylebridge.engine.training.fine_tuning.folder import Source
from stylebridge.engine.training.format1.augmentation import FERMATA
from stylebridge.engine.training.format1.examples import Example, as_piece, make_lesson, pace
from stylebridge.engine.training.format1.sampler import SIDE_SHARE, Dataset, varied_lesson

_LEAST_BARS = 8
_BEATS = 30_000  # of lessons in the style's own setting, counting varied copies
_MOST_COPIES = 8
_SIDE_BEATS = 4_000
_STRAYS = 0.5
_REHEARSED = 40  # passages in each built-in style
_REHEARSAL_SHARE = 0.3  # of all of them together, beside the style's own


def make_piece(source: Source, known: Registry) -> Clip:
    """A loop is played round a few times, and chords alone are given a tune to accompany."""
    clip, melody, backing = source.clip, source.melody, source.accompaniment
    lines = find_beats(replace(clip, length=0)).bar_lines  # to the last note that is struck
    if len(lines) <= _LEAST_BARS and len(clip.metres) == 1:
        times, length = -(-_LEAST_BARS // (len(lines) - 1)), int(lines[-1])
        melody, backing = (_looped(part, times, length) for part in (melody, backing))
        clip = replace(clip, length=times * length)
    if not len(melody):
        styles = known.shipped_phrase_styles()
        take = Options("pop" if "pop" in styles else styles[0], role="chords")
        notes = known.transfer(replace(clip, notes=backing), take).notes
        melody = notes[notes["voice"] == 0]
        # Clear of the chords, which would otherwise be taught an octave down.
        melody["pitch"] += 12 * (melody["pitch"] <= np.quantile(backing["pitch"], 0.9))
    return as_piece(clip, melody, backing, source.fermatas)


def _looped(notes: Notes, times: int, length: int) -> Notes:
    notes = notes.copy()
    notes["length"] = np.minimum(ends(notes), length) - notes["onset"]
    return repeated(notes, times, length)


def plain_lessons(pieces: list[Clip], setting: Setting) -> list[Example]:
    return _taught([make_lesson(piece, setting, 1.0) for piece in pieces])


def own_course(
    pieces: list[Clip], setting: Setting, main: bool, random: Generator
) -> tuple[Dataset, dict[str, Any]]:
    """The user's pieces in one setting, and the habits that they show in it."""
    beats = sum(piece.length for piece in pieces) / BEAT
    if not main:
        pieces = pieces[:: int(beats // _SIDE_BEATS) + 1]
    lessons = plain_lessons(pieces, setting)
    habits = _habits(lessons, setting)
    copies = min(round(_BEATS / beats) - 1, _MOST_COPIES) * main
    lessons += _taught([varied_lesson(piece, setting, random) for piece in pieces * copies])
    return Dataset(0, setting, lessons, 1 if main else SIDE_SHARE[setting], _STRAYS), habits


def _taught(lessons: list[Example]) -> list[Example]:
    return [lesson for lesson in lessons if len(lesson.starts)]


def _habits(lessons: list[Example], setting: Setting) -> dict[str, Any]:
    """Measured over the bars that are played, with their rests."""
    figures = []
    for lesson in lessons:
        opens_beat = lesson.content["step"] % 8 == 0
        bar = np.cumsum(opens_beat & (lesson.content["stress"] % 4 == 0))
        played = np.isin(bar, bar[lesson.starts])
        rests = ~lesson.voicings[played & opens_beat].any(1)
        thin = ~lesson.content["full"][lesson.starts]
        figures.append([*pace(lesson.voicings[played], setting), rests.mean(), thin.mean()])
    *usual, rests, thin = np.median(figures or [[0.0] * 4], 0).round(3).tolist()
    habits = {f"{setting.name.lower()} pace": usual}
    return habits | ({"rests": rests, "thin": thin} if setting is Setting.KEYBOARD else {})


def pick_passages(pieces: list[Clip], count: int, bars: int = 4) -> list[Clip]:
    """Up to `count` passages with their accompaniment, from all over the pieces."""
    plain = [replace(p, notes=p.notes[p.notes["voice"] != FERMATA]) for p in pieces]
    found = [cut for piece in plain for cut in passages(piece, -(-count // len(pieces)), bars)]
    return evenly(found, min(count, len(found))) or plain[:count]


def rehearsal(pieces: list[Clip], known: Registry, row: int) -> tuple[Dataset, list[Clip]]:
    """The user has no corpus, so a built-in style is kept up on its own arrangements of the
    user's tunes. Gives the course for this `row` of the codebook, and the arrangements."""
    styles = known.shipped_phrase_styles()
    style = styles[row - 1]
    arrangements = [
        known.transfer(cut, Options(style, seed=seed))
        for seed, cut in enumerate(pick_passages(pieces, _REHEARSED, _LEAST_BARS))
    ]
    setting = known.arranger(style).blend(style).setting
    taught = [
        as_piece(clip, clip.notes[clip.notes["voice"] == 0], clip.notes[clip.notes["voice"] > 0])
        for clip in arrangements
    ]
    share = _REHEARSAL_SHARE / len(styles)
    return Dataset(row, setting, plain_lessons(taught, setting), share, 0.25), arrangements
