"""Passages of each style, changed in the ways that a user's clip differs from the corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.classifier.classifier import BARS, clip_features
from stylebridge.engine.music.clip import BEAT, Clip, Floats, Ints, Metre, Notes, make_notes
from stylebridge.engine.music.lines import split_parts
from stylebridge.engine.music.passages import bar_spans, excerpt
from stylebridge.engine.music.pedal import sustained
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PHRASE_STYLES, PREFIX
from stylebridge.engine.training.corpus import read_clips

_FEWEST_NOTES = 6
_BANDS = "pop"  # the style of band textures, which double its examples
_TUNE_ALONE, _NO_TUNE, _SHORT, _OTHER_NOTE_VALUES, _WITH_A_BAND = 0.25, 0.06, 0.1, 0.1, 0.5
_RHYTHMS = (  # of a band's parts, in sixteenths
    *(
        (0,),
        (0,),
        (0, 8),
        (0, 6),
        (0, 6, 12),
        (4, 12),
        (0, 4, 8, 12),
        (2, 6, 10, 14),
        (0, 6, 8, 14),
    ),
    *((0, 3, 6, 10, 12), (0, 4, 6, 10, 12, 14), range(0, 16, 2), range(0, 16, 2), range(16)),
)


def real_examples(
    corpus: Path, styles: Sequence[str], split: str, count: int, random: Generator
) -> tuple[Floats, Ints, list[Clip]]:
    """About `count` rows for each style, their styles, and the bare tunes of some passages."""
    rows, labels, tunes = [], [], []
    for label, style in enumerate(styles):
        pieces = [clip for clip in read_clips(corpus, style, split) if bar_spans(clip, BARS)]
        for piece in tqdm(pieces, style, mininterval=2):
            for passage in _passages(
                piece, -(-count * (2 if style == _BANDS else 1) // len(pieces)), random
            ):
                tune = split_parts(passage)[0]
                if len(tune) >= _FEWEST_NOTES:
                    tunes.append(replace(passage, notes=tune, tracks=()))
                rows.append(clip_features(_changed(passage, style, random, _TUNE_ALONE), 1)[0])
                labels.append(label)
    return np.array(rows), np.array(labels), tunes


def arranged_examples(
    tunes: Sequence[Clip], styles: Sequence[str], count: int, random: Generator
) -> tuple[Floats, Ints]:
    """The engine's arrangements of tunes from any style, so that a texture outweighs its tune."""
    engine, rows, labels = Engine(), [], []
    known = [style for style in styles if style in PHRASE_STYLES]
    for seed, style in zip(
        tqdm(range(count * len(known)), "arrangements"), cycle(known), strict=False
    ):
        options = Options(PREFIX + style, seed=seed, role="melody", density=random.beta(3, 3))
        try:
            arranged = engine.run_on_part(
                "transfer", tunes[int(random.integers(len(tunes)))], options
            )
        except StylebridgeError:
            continue
        for _ in range(2):
            rows.append(clip_features(_changed(arranged, style, random, 0), 1)[0])
            labels.append(styles.index(style))
    return np.array(rows), np.array(labels)


def _passages(piece: Clip, count: int, random: Generator) -> Iterator[Clip]:
    """A clip from Live has no pedal, so half of them are without."""
    spans, pedalled = bar_spans(piece, BARS, hop=1), replace(piece, notes=sustained(piece))
    for start, stop in random.choice(spans, count).tolist():
        passage = excerpt(pedalled if random.random() < 0.5 else piece, start, stop)
        if len(passage.notes) >= _FEWEST_NOTES:
            yield passage


def _changed(clip: Clip, style: str, random: Generator, tune_alone: float) -> Clip:
    """In another key, with a player's timing and gate, and at times with fewer parts or bars."""
    tune, accompaniment, doublings = split_parts(clip)
    if style == _BANDS and len(accompaniment) and random.random() < _WITH_A_BAND:
        doublings = np.concatenate([doublings, _band(clip, accompaniment, random)])
        if random.random() < 0.6:
            accompaniment, doublings = doublings, doublings[:0]
    elif random.random() < 0.4 and len(tune) + len(accompaniment) >= _FEWEST_NOTES:
        doublings = doublings[:0]
    draw = random.random()
    if draw < tune_alone and len(tune) >= _FEWEST_NOTES:
        notes = tune
    elif draw > 1 - _NO_TUNE and len(accompaniment) >= _FEWEST_NOTES:
        notes = accompaniment
    else:
        notes = np.concatenate([tune, accompaniment, doublings])
    if (
        random.random() < _SHORT
        and (early := notes["onset"] < clip.length // 2).sum() >= _FEWEST_NOTES
    ):
        notes = notes[early]

    metre = clip.metres[0]
    if random.random() < (0.4 if metre[:2] == (2, 4) else _OTHER_NOTE_VALUES) and metre[:2] in (
        (2, 4),
        (4, 4),
    ):
        factor = 2 if metre.numerator == 2 else 0.5
        notes["onset"], notes["length"] = notes["onset"] * factor, notes["length"] * factor
        metre = Metre(round(metre.numerator * factor), 4)
    notes["pitch"] = np.clip(notes["pitch"] + random.integers(-5, 6), 0, 127)
    if random.random() < 0.4:
        notes["onset"] = np.abs(notes["onset"] + random.normal(0, BEAT / 50, len(notes)))
        notes["length"] = notes["length"] * random.uniform(0.55, 1.05)
    return replace(clip, notes=notes, metres=(metre,))


def _band(clip: Clip, piano: Notes, random: Generator) -> Notes:
    """A bass, and pads, stabs or arpeggios, on the piano's chords: users' pop has a band."""
    bar = clip.metres[0].bar_ticks
    starts = np.arange(0, clip.length, bar)
    firsts = piano["onset"].searchsorted(starts - BEAT // 8).clip(max=len(piano) - 1)
    chords = piano["pitch"].take(firsts[:, None] + np.arange(4), mode="clip") % 12
    parts = []
    for part in range(random.integers(2, 5)):
        rhythm = np.array(_RHYTHMS[random.integers(len(_RHYTHMS))]) * BEAT // 4
        rhythm = rhythm[rhythm < max(bar, rhythm[0] + 1)]
        onsets = (starts[:, None] + rhythm).ravel()
        lengths = np.diff(onsets, append=onsets[-1] + bar - rhythm[-1]) * random.choice([0.5, 1])
        lowest = random.integers(50, 66) if part else random.integers(28, 40)
        pitches = np.repeat(lowest + (chords - lowest) % 12, len(rhythm), 0)
        turn = np.arange(len(onsets))
        if not part:
            pitches = pitches[:, :1] + 12 * (turn[:, None] % 2) * (random.random() < 0.2)
        elif len(rhythm) > 4 and random.random() < 0.5:
            pitches = np.sort(pitches)[turn, turn % 4][:, None]
        size = pitches.shape[1]
        parts.append(make_notes(onsets.repeat(size), lengths.repeat(size), pitches.ravel()))
    return np.concatenate(parts)
