"""Scores `generate`, `vary`, `morph` and `classify`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation.measures import distance
from stylebridge.engine.evaluation.phrases import Phrase, read_phrases
from stylebridge.engine.evaluation.transfer import style_scores, train_judge
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.classifier.classifier import StyleClassifier
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.tokens import DT, PITCH, on_sixteenths, to_tokens
from stylebridge.engine.music.clip import Clip, Ints, make_notes
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.key_finding import KEY_SCALES, estimate_keys, main_key
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PHRASE_STYLES, PREFIX, plain_name
from stylebridge.engine.training.corpus import read_clips
from stylebridge.engine.training.vae.examples import read_tunes

_GENERATED, _VARIED, _CLASSIFIED, _ARRANGED = 48, 6, 150, 5  # phrases of each style
_AMOUNTS = (0.1, 0.3, 0.5, 0.7, 0.9)
_BLANK = Clip(make_notes([], 0, 0), 0)


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    engine = Engine(weights)
    styles = PHRASE_STYLES
    real = tuple(style for style in StyleClassifier(weights).styles if (corpus / style).is_dir())
    judge, learned = train_judge(corpus, real), Codec.load(weights).styles
    known = {_outline(tune) for style in learned for tune in read_tunes(corpus, style, "train")}
    rows = {}
    keys = [Key(seed * 7 % 12, Mode(seed // 12 % 2)) for seed in range(_GENERATED)]
    for style in styles:
        clips = _generated(engine, keys, [style])
        rows[f"generate {style}"] = _novelty(clips, keys, known) | _in_key(clips, keys)
        if style in real:
            rows[f"generate {style}"] |= style_scores(clips, style, judge)
    modes = [Key(seed * 7 % 12, Mode(2 + seed % 6)) for seed in range(_GENERATED)]
    rows["generate in modes"] = _in_key(_generated(engine, modes, styles), modes)

    phrases = {style: read_phrases(corpus, style, split, _CLASSIFIED) for style in real}
    tunes = [phrase.merged(phrase.melody) for phrase in _spread(phrases, _ARRANGED)]
    for style, own in phrases.items():
        arranged = [engine.run("transfer", tune, Options(PREFIX + style)) for tune in tunes]
        rows[f"classify {style}"] = {
            "phrases": len(own),
            "style hit": _named(engine, [p.merged(p.clip.notes) for p in own], style),
            "from the tune alone": _named(engine, [p.merged(p.melody) for p in own], style),
            "whole pieces": _named(engine, list(read_clips(corpus, style, split)), style),
            "arrangements": _named(engine, arranged, style),
        }
    return rows | _distances(engine, _spread(phrases, _VARIED))


def _spread(phrases: dict[str, list[Phrase]], count: int) -> list[Phrase]:
    return [phrase for own in phrases.values() for phrase in own[:: -(-len(own) // count)]]


def _generated(engine: Engine, keys: list[Key], styles: Sequence[str]) -> list[Clip]:
    """One in each key, in the styles by turns. Every other one loops."""
    return [
        engine.run_on_part(
            "generate",
            replace(_BLANK, key=key, loop=seed % 2 == 1),
            Options(PREFIX + styles[seed % len(styles)], seed=seed),
        )
        for seed, key in enumerate(keys)
    ]


def _in_key(clips: list[Clip], keys: list[Key]) -> dict[str, float]:
    pairs = list(zip(keys, clips, strict=True))
    inside = [KEY_SCALES[key.number, clip.notes["pitch"] % 12].mean() for key, clip in pairs]
    heard = [main_key(estimate_keys(c.notes, find_beats(c))).tonic == key.tonic for key, c in pairs]
    return {"in key": float(np.mean(inside)), "tonic heard": float(np.mean(heard))}


def _outline(tokens: Ints) -> bytes:
    """What stays the same when a tune is transposed or its notes are held longer."""
    return np.stack([np.diff(tokens[:-1, PITCH]), tokens[1:-1, DT]]).tobytes()


def _novelty(clips: list[Clip], keys: list[Key], known: set[bytes]) -> dict[str, float]:
    tunes = [clip.notes[clip.notes["voice"] == 0] for clip in clips]
    outlines = [_outline(to_tokens(on_sixteenths(tune))) for tune in tunes]
    in_c = [
        make_notes(tune["onset"], 1, (tune["pitch"] - key.tonic) % 12)
        for key, tune in zip(keys, tunes, strict=True)
    ]
    return {
        "repeats": len(outlines) - len(set(outlines)),
        "nearest pair": min(distance(*pair) for pair in combinations(in_c, 2)),
        "copies": sum(outline in known for outline in outlines),
    }


def _named(engine: Engine, clips: list[Clip], style: str) -> float:
    likeliest = [next(iter(engine.run("classify", clip))) for clip in clips]
    return float(np.mean([plain_name(name) == style for name in likeliest]))


def _distances(engine: Engine, phrases: list[Phrase]) -> dict[str, dict[str, float]]:
    """From the source at each amount, and how often a clip's own distances never fall."""
    rows = {}
    others = np.random.default_rng(0).permutation(len(phrases))
    for kind, clips in (
        ("phrases", [phrase.merged(phrase.clip.notes) for phrase in phrases]),
        ("tunes", [phrase.merged(phrase.melody) for phrase in phrases]),
    ):
        for job in ("vary", "morph"):
            found = np.zeros((len(clips), len(_AMOUNTS)))
            for seed, place in np.ndindex(found.shape):
                target = clips[others[others.tolist().index(seed) - 1]]
                options = Options("", _AMOUNTS[place], seed, target=target)
                result = engine.run_on_part(job, clips[seed], options)
                found[seed, place] = distance(clips[seed].notes, result.notes)
            means = {f"at {a}": mean for a, mean in zip(_AMOUNTS, found.mean(0), strict=True)}
            rising = (np.diff(found) >= 0).all(1).mean()
            rows[f"{job} {kind}"] = {"phrases": len(clips)} | means | {"never falls": rising}
    return rows
