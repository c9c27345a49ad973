"""Transfers held-out phrases into every other style, and scores the results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation import measures
from stylebridge.engine.evaluation.judge import Judge
from stylebridge.engine.evaluation.phrases import Phrase, read_phrases
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PHRASE_STYLES

Transfer = Callable[[Clip, Options], Clip]
SOURCES = ("bach", "folk", "pop", "ragtime")
PHRASES = 60  # of each source style, at most
_JUDGE_PHRASES = 1500
_OF_ANY_STYLE: dict[str, Callable[[Clip], float]] = {
    "bass changes": measures.bass_changes,
    "full chords": measures.full_chords,
    "tune fits": measures.tune_fits,
}
_OF_CHORALES: dict[str, Callable[[Clip], float]] = {
    "parallels": measures.parallels,
    "dissonance": measures.dissonance,
    "inner motion": measures.inner_motion,
}


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    """For each style: transfers into it from the others, of whole phrases and of bare tunes."""
    transfer = partial(Engine(weights).run_on_part, "transfer")
    judge = train_judge(corpus, SOURCES)
    phrases = {style: read_phrases(corpus, style, split, PHRASES) for style in SOURCES}
    rows = {}
    for style in PHRASE_STYLES:
        sources = [phrase for other in SOURCES if other != style for phrase in phrases[other]]
        if style in SOURCES:
            rows[f"real {style}"] = style_scores(
                list(map(_as_written, phrases[style])), style, judge
            )
        rows[f"to {style}"] = score_transfers(transfer, sources, Options(style), judge)
        bare = [phrase.merged(phrase.melody) for phrase in sources]
        outputs = _transfers(transfer, bare, Options(style, swing=0))
        kept = _average(measures.melody_kept, [phrase.melody for phrase in sources], bare, outputs)
        rows[f"bare to {style}"] = {"melody kept": kept} | style_scores(outputs, style, judge)
        if style in SOURCES and (weights / "vae-write.onnx").exists():
            rows[f"vae to {style}"] = score_transfers(
                transfer, sources, Options(style, model="vae"), judge
            )
    return rows


def train_judge(corpus: Path, styles: tuple[str, ...]) -> Judge:
    real = {style: read_phrases(corpus, style, "train", _JUDGE_PHRASES) for style in styles}
    return Judge({style: list(map(_as_written, phrases)) for style, phrases in real.items()})


def _transfers(transfer: Transfer, clips: list[Clip], options: Options) -> list[Clip]:
    """Each with a seed of its own."""
    seeded = enumerate(clips, options.seed)
    return [transfer(clip, replace(options, seed=seed)) for seed, clip in seeded]


def score_transfers(
    transfer: Transfer, sources: list[Phrase], options: Options, judge: Judge
) -> dict[str, float]:
    whole = [phrase.merged(phrase.clip.notes) for phrase in sources]
    # Swing moves the tune's off-beats on purpose, and is measured with `perform`.
    takes = (replace(options, seed=seed, swing=0) for seed in (0, 1))
    outputs, others = (_transfers(transfer, whole, take) for take in takes)
    return {
        "melody kept": _average(measures.melody_kept, [p.melody for p in sources], whole, outputs),
        "harmony kept": _average(measures.harmony_kept, whole, outputs),
        "takes differ": _average(measures.takes_differ, outputs, others),
    } | style_scores(outputs, options.style, judge)


def _as_written(phrase: Phrase) -> Clip:
    return replace(phrase.clip, notes=np.concatenate([phrase.melody, phrase.accompaniment]))


def style_scores(clips: list[Clip], style: str, judge: Judge) -> dict[str, float]:
    in_four_parts = np.median([len(np.unique(clip.notes["voice"])) for clip in clips]) == 4
    chosen = _OF_ANY_STYLE | (_OF_CHORALES if in_four_parts else {})
    scores = {name: _average(measure, clips) for name, measure in chosen.items()}
    return {"phrases": len(clips), "style hit": judge.hit_rate(clips, style)} | scores


def _average(measure: Callable[..., float], *columns: list[Clip] | list[np.ndarray]) -> float:
    return float(np.nanmean([measure(*row) for row in zip(*columns, strict=True)]))
