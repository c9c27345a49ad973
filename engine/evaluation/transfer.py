"""Transfers held-out phrases into every other style, and scores the results."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation import measures
from stylebridge.engine.evaluation.judge import Judge
from stylebridge.engine.evaluation.phrases import Phrase, read_phrases
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.options import Options

Transfer = Callable[[Clip, Options], Clip]
PHRASES = 150  # of each source style, at most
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
    """For each style: its real phrases, transfers into it, and transfers of bare melodies."""
    studio = Engine(weights)
    styles = studio.registry.shipped_phrase_styles()
    judge = train_judge(corpus, styles)
    phrases = {style: read_phrases(corpus, style, split, PHRASES) for style in styles}
    rows = {}
    for style in styles:
        sources = [phrase for other in styles if other != style for phrase in phrases[other]]
        real = [_as_written(phrase) for phrase in phrases[style]]
        rows[f"real {style}"] = style_scores(real, style, judge)
        rows[f"to {style}"] = score_transfers(studio.transfer, sources, Options(style), judge)
        bare = [phrase.merged(phrase.melody) for phrase in sources]
        outputs = _transfers(studio.transfer, bare, Options(style))
        kept = _average(measures.melody_kept, [phrase.melody for phrase in sources], bare, outputs)
        rows[f"bare to {style}"] = {"melody kept": kept} | style_scores(outputs, style, judge)
        # Only pop hides its tune: elsewhere the top line is the melody.
        rows[f"to {style}"]["melody found"] = _found(studio, phrases.get("pop", sources), style)
        if (weights / "vae-write.onnx").exists():
            take = Options(style, model="vae")
            rows[f"vae to {style}"] = score_transfers(studio.transfer, sources, take, judge)
    return rows


def train_judge(corpus: Path, styles: tuple[str, ...]) -> Judge:
    real = {style: read_phrases(corpus, style, "train", _JUDGE_PHRASES) for style in styles}
    return Judge({style: list(map(_as_written, phrases)) for style, phrases in real.items()})


def _transfers(transfer: Transfer, clips: list[Clip], take: Options) -> list[Clip]:
    """Each with a seed of its own."""
    seeded = enumerate(clips, take.seed)
    return [transfer(clip, replace(take, seed=seed)) for seed, clip in seeded]


def score_transfers(
    transfer: Transfer, sources: list[Phrase], take: Options, judge: Judge
) -> dict[str, float]:
    whole = [phrase.merged(phrase.clip.notes) for phrase in sources]
    outputs, others = (_transfers(transfer, whole, replace(take, seed=n)) for n in (0, 1))
    return {
        "melody kept": _average(measures.melody_kept, [p.melody for p in sources], whole, outputs),
        "harmony kept": _average(measures.harmony_kept, whole, outputs),
        "takes differ": _average(measures.takes_differ, outputs, others),
    } | style_scores(outputs, take.style, judge)


def _found(studio: Engine, phrases: list[Phrase], style: str) -> float:
    """A second line is as good a tune as the melody, so this is measured without it."""
    clips = [
        p.merged(p.melody, p.accompaniment, p.doublings[p.doublings["voice"] == 0]) for p in phrases
    ]
    outputs = [studio.transfer(clip, Options(style)) for clip in clips]
    return _average(measures.melody_found, [phrase.melody for phrase in phrases], outputs)


def _as_written(phrase: Phrase) -> Clip:
    return replace(phrase.clip, notes=np.concatenate([phrase.melody, phrase.accompaniment]))


def style_scores(clips: list[Clip], style: str, judge: Judge) -> dict[str, float]:
    in_four_parts = np.median([len(np.unique(clip.notes["voice"])) for clip in clips]) == 4
    chosen = _OF_ANY_STYLE | (_OF_CHORALES if in_four_parts else {})
    scores = {name: _average(measure, clips) for name, measure in chosen.items()}
    return {"phrases": len(clips), "style hit": judge.hit_rate(clips, style)} | scores


def _average(measure: Callable[..., float], *columns: list[Clip] | list[np.ndarray]) -> float:
    return float(np.nanmean([measure(*row) for row in zip(*columns, strict=True)]))
