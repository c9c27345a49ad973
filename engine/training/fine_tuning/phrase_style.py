"""Learns a phrase style: the user's figures, or their four parts, and the chords that they use."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.keyboard.figures import Codebook
from stylebridge.engine.music.clip import Clip, Notes, ends, repeated, time_order
from stylebridge.engine.music.events import Events
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PHRASE_STYLES, PREFIX, STYLES
from stylebridge.engine.styles.file import LearnedStyle
from stylebridge.engine.styles.format2.arranger import describe, with_learned
from stylebridge.engine.styles.format2.phrase_style import (
    MOST_FIGURES,
    MOST_NOTES,
    PhraseStyle,
    check_arrays,
)
from stylebridge.engine.styles.likeness import (
    accompanied_passages,
    evenly,
    keep_textures,
    likeness,
)
from stylebridge.engine.styles.registry import Registry
from stylebridge.engine.styles.texture import texture
from stylebridge.engine.training.fine_tuning.chords import ChordUse
from stylebridge.engine.training.fine_tuning.folder import Source, hold_out
from stylebridge.engine.training.fine_tuning.loop import OWN, FineTuning
from stylebridge.engine.training.keyboard.extraction import codebook_of, find_passages
from stylebridge.engine.training.keyboard.pieces import make_piece
from stylebridge.engine.training.keyboard.selection import select_own

_LEAST_BARS = 8
_HARMONISED, _COMPARED, _JUDGED = 32, 16, 40  # passages
_DENSITIES = (0.2, 0.5, 0.8)


@dataclass(frozen=True)
class PhraseScore:
    files: int
    held_out: int
    voices: str | None  # the built-in style that sings it, if it is part-writing
    passages: int  # of the held-out files, whose tunes and chords were arranged anew
    alike: int  # those whose texture came out nearer to the user's than to any built-in style's
    chords: float  # the overlap of its use of chords with theirs, from 0 to 1
    nearest: str  # the built-in style whose chords it starts from
    nearest_chords: float


def learn_phrasing(
    sources: list[Source], fine_tuning: FineTuning
) -> tuple[LearnedStyle, PhraseScore]:
    registry, progress = Registry(fine_tuning.weights), fine_tuning.progress
    train, held = hold_out(sources, fine_tuning.seed)
    pieces, unseen = list(map(_in_parts, train)), list(map(_in_parts, held))
    style = PhraseStyle(_collect_figures(list(progress(pieces, "Finding the figures"))), "pop", {})
    check_arrays(style.arrays())  # never save what could not be opened
    compared = _passages(pieces, _COMPARED)
    if _is_part_writing(train):
        style = _nearest_voices(style, compared, registry)
    nearest = ChordUse(_passages(pieces, _HARMONISED, _LEAST_BARS), registry)
    style = nearest.fit(style, progress)

    others = [
        registry.transfer(passage, Options(PREFIX + name, seed=seed))
        for name in progress(PHRASE_STYLES, "Comparing")
        for seed, passage in enumerate(compared)
    ]
    textures = keep_textures(_passages(pieces, 96), others)
    tunes = _passages(unseen, _JUDGED)
    takes = [arrange(style, tune, registry, seed) for seed, tune in enumerate(tunes)]
    use = ChordUse(_passages(unseen, _HARMONISED, _LEAST_BARS), registry)
    score = PhraseScore(
        len(train),
        len(held),
        style.voices,
        len(takes),
        sum(likeness(take, textures) > 0.5 for take in takes),
        use.overlap(style),
        style.harmony,
        use.overlap(replace(style, chord_bias={})),
    )
    metadata = {"arranger": style.metadata(), "textures": {}}
    return LearnedStyle(metadata, {"arranger": style.arrays(), "textures": textures}), score


def arrange(style: PhraseStyle, clip: Clip, registry: Registry, seed: int = 0) -> Clip:
    blend = {describe(OWN, style): 1.0}
    arranger = with_learned(
        registry.built_in_arranger, lambda: registry.keyboard, {OWN: style}, blend
    )
    return arranger.transfer(clip, blend, Options(OWN, seed=seed), registry.built_in_touch)


def _in_parts(source: Source) -> Clip:
    """The tune as voice 0 and the accompaniment as voice 1. A loop is played round a few times."""
    clip, melody, backing = source.clip, source.melody.copy(), source.accompaniment.copy()
    melody["voice"], backing["voice"] = 0, 1
    notes = np.concatenate([melody, backing])
    lines = find_beats(replace(clip, length=0)).bar_lines  # to the last note that is struck
    if len(lines) <= _LEAST_BARS:
        rounds, length = -(-_LEAST_BARS // (len(lines) - 1)), int(lines[-1] - lines[0])
        notes["length"] = np.minimum(ends(notes), lines[-1]) - notes["onset"]
        notes = repeated(notes, rounds, length)
        clip = replace(clip, length=int(lines[0]) + rounds * length)
    return replace(clip, notes=notes[time_order(notes)], tracks=(), events=Events())


def _collect_figures(pieces: list[Clip]) -> Codebook:
    found = select_own(
        [
            passage
            for piece in pieces
            for passage in find_passages(make_piece(piece, *(_part(piece, v) for v in (0, 1))))
        ]
    )
    if not found:
        raise StylebridgeError(
            "empty", "No file has four bars of accompaniment in one metre. Add some that do."
        )
    codebook = codebook_of(evenly(found, min(len(found), MOST_FIGURES)))
    while len(codebook.notes) > MOST_NOTES:
        codebook = codebook_of(evenly(found, len(codebook) // 2))
    return codebook


def _part(piece: Clip, voice: int) -> Notes:
    return piece.notes[piece.notes["voice"] == voice]


def _passages(pieces: list[Clip], count: int, bars: int = 4) -> list[Clip]:
    """Up to `count` passages with their accompaniment, from all over the pieces."""
    each = -(-count // len(pieces))
    found = [cut for piece in pieces for cut in accompanied_passages(piece, each, bars)]
    return evenly(found, min(count, len(found))) or pieces[:count]


def _is_part_writing(sources: list[Source]) -> bool:
    """Whether nearly always three notes sound under the tune: on three tracks, or moving apart."""
    counts, together, tracks = [], [], []
    for source in sources:
        notes = source.accompaniment
        onsets, struck = np.unique(notes["onset"], return_counts=True)
        counts.append(struck.cumsum() - np.searchsorted(np.sort(ends(notes)), onsets, "right"))
        together.append(struck == 3)
        tracks.append(len(np.unique(notes["voice"])) == 3 and len(source.melody) > 0)
    in_parts = np.mean(tracks) > 0.5 or np.concatenate(together).mean() < 0.7
    return bool(in_parts and (np.concatenate(counts) == 3).mean() > 0.85)


def _nearest_voices(style: PhraseStyle, passages: list[Clip], registry: Registry) -> PhraseStyle:
    """With the four-part style and density whose settings of the passages are most like theirs."""
    own = np.array(list(map(texture, passages)))

    def distance(candidate: PhraseStyle) -> float:
        made = [texture(arrange(candidate, passage, registry)) for passage in passages]
        return float((((own - made).mean(0) / (own.std(0) + 0.02)) ** 2).sum())

    singers = [name for name in PHRASE_STYLES if STYLES[name].texture == "voices"]
    return min(
        (
            replace(style, harmony=name, voices=name, density=density)
            for name, density in product(singers, _DENSITIES)
        ),
        key=distance,
    )
