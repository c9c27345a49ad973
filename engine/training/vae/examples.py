"""The corpus as 4-bar phrases of tokens: what the encoder hears, and what the decoder writes."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np
from tqdm import tqdm

from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.vae.design import PAPER_STYLES
from stylebridge.engine.models.vae.tokens import (
    BARS,
    DT,
    LONGEST,
    on_sixteenths,
    to_tokens,
    trained_key,
)
from stylebridge.engine.music.clip import Clip, Ints, Metre
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import estimate_keys
from stylebridge.engine.music.lines import split_parts
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.passages import bar_spans, cut
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PHRASE_STYLES
from stylebridge.engine.training.corpus import read_clips

_FEWEST_NOTES, _MOST_NOTES = 8, 128


class Kind(IntEnum):
    """The paper has only the first. A guided model learns from all of them."""

    COPY = 0  # a phrase from itself
    RESTYLE = 1  # a phrase from the arranger's setting of it in another style
    HARMONISE = 2  # a phrase from its tune
    TUNE = 3  # a tune from itself
    EXTRACT = 4  # a tune from its phrase, in the styles whose phrases are too long to write


@dataclass(frozen=True)
class Example:
    kind: Kind
    heard: Ints
    heard_style: int
    written: Ints
    style: int
    metre: Metre
    key: int


def read_examples(
    corpus: Path, styles: list[str], split: str, hop: int = BARS, guided: bool = False
) -> list[Example]:
    """An example of each kind from every different phrase in one metre, `hop` bars apart."""
    engine, found = Engine(), {}
    arranged = [name for name in styles if name in PHRASE_STYLES]
    for style, name in enumerate(styles):
        # The paper's two styles meet each other as often as they meet all the rest.
        others = [o for o in (*arranged, *PAPER_STYLES) if o != name and o in arranged]
        for number, clip in enumerate(tqdm(read_clips(corpus, name, split), name, mininterval=2)):
            plans = [(Kind.COPY, clip.notes, style, clip.notes)]
            if guided:
                tune = on_sixteenths(split_parts(clip)[0])
                if name not in PAPER_STYLES:
                    plans = [(Kind.EXTRACT, clip.notes, style, tune)]
                elif others:
                    options = Options(others[number % len(others)], seed=number // len(others) * 2)
                    setting = engine.run_on_part("transfer", clip, options).notes
                    plans.append((Kind.RESTYLE, setting, styles.index(options.style), clip.notes))
                    plans.append((Kind.HARMONISE, tune, style, clip.notes))
                plans.append((Kind.TUNE, tune, style, tune))
            for start, stop, metre, key in _windows(clip, hop):
                for kind, source, heard_style, target in plans:
                    heard, written = (to_tokens(cut(n, start, stop)) for n in (source, target))
                    # The paper's examples keep a gap that was cut short; ours would be out of time.
                    in_time = kind is Kind.COPY or written[:, DT].max() < LONGEST
                    if len(written) > _FEWEST_NOTES and in_time:
                        heard = heard if kind is Kind.COPY else _shortened(heard)
                        example = Example(kind, heard, heard_style, written, style, metre, key)
                        found[kind, written.tobytes()] = example
    return list(found.values())


def read_tunes(corpus: Path, style: str, split: str) -> Iterator[Ints]:
    """Every 4-bar tune that a guided model could have been trained on."""
    for clip in read_clips(corpus, style, split):
        tune = on_sixteenths(split_parts(clip)[0])
        for start, stop, *_ in _windows(clip, hop=1):
            yield to_tokens(cut(tune, start, stop))


def _shortened(tokens: Ints) -> Ints:
    return np.delete(tokens, slice(_MOST_NOTES, -1), 0)


def _windows(clip: Clip, hop: int) -> Iterator[tuple[int, int, Metre, int]]:
    beats = find_beats(clip)
    keys = estimate_keys(clip.notes, beats)
    for start, stop in bar_spans(clip, BARS, hop):
        metre, key = clip.metre_at(start), keys[beats.at(np.array((start + stop) // 2))]
        if stop - start == BARS * metre.bar_ticks:
            yield start, stop, metre, trained_key(Key.from_number(int(key)))
