"""Scores `generate`, `vary`, `morph` and `classify`."""

from itertools import combinations
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation.measures import distance
from stylebridge.engine.evaluation.phrases import Phrase, read_phrases
from stylebridge.engine.evaluation.transfer import style_scores, train_judge
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.vae.tokens import DT, PITCH, on_sixteenths, to_tokens
from stylebridge.engine.music.clip import Clip, Ints, make_notes
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.options import Options
from stylebridge.engine.training.vae.examples import read_tunes

_GENERATED, _VARIED, _CLASSIFIED = 100, 15, 150  # phrases of each style
_AMOUNTS = (0.1, 0.3, 0.5, 0.7, 0.9)


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    engine = Engine(weights)
    styles = engine.registry.shipped_phrase_styles()
    judge = train_judge(corpus, styles)
    known = {_outline(tune) for style in styles for tune in read_tunes(corpus, style, "train")}
    rows = {}
    for style in styles:
        keys = [Key(seed * 7 % 12, Mode(seed % 4 == 3)) for seed in range(_GENERATED)]
        clips = [
            engine.run_on_part(
                "generate", Clip(make_notes([], 0, 0), 0, key=key), Options(style, seed=seed)
            )
            for seed, key in enumerate(keys)
        ]
        rows[f"generate {style}"] = style_scores(clips, style, judge) | _novelty(clips, keys, known)
    phrases = {style: read_phrases(corpus, style, split, _CLASSIFIED) for style in styles}
    for style, own in phrases.items():
        rows[f"classify {style}"] = {
            "phrases": len(own),
            "style hit": _named(engine, [p.merged(p.clip.notes) for p in own], style),
            "from the tune alone": _named(engine, [p.merged(p.melody) for p in own], style),
        }
    few = [phrase for own in phrases.values() for phrase in own[:: -(-len(own) // _VARIED)]]
    return rows | _distances(engine, few)


def _outline(tokens: Ints) -> bytes:
    """What stays the same when a tune is transposed or its notes are held longer."""
    return np.stack([np.diff(tokens[:-1, PITCH]), tokens[1:-1, DT]]).tobytes()


def _novelty(clips: list[Clip], keys: list[Key], known: set[bytes]) -> dict[str, float]:
    tunes = [clip.notes[clip.notes["voice"] == 0] for clip in clips]
    outlines = [_outline(to_tokens(on_sixteenths(tune))) for tune in tunes]
    in_key = [
        KEY_SCALES[key.number, clip.notes["pitch"] % 12].mean()
        for key, clip in zip(keys, clips, strict=True)
    ]
    in_c = [
        make_notes(tune["onset"], 1, (tune["pitch"] - key.tonic) % 12)
        for key, tune in zip(keys, tunes, strict=True)
    ]
    return {
        "in key": float(np.mean(in_key)),
        "repeats": len(outlines) - len(set(outlines)),
        "nearest pair": min(distance(*pair) for pair in combinations(in_c, 2)),
        "copies": sum(outline in known for outline in outlines),
    }


def _named(engine: Engine, clips: list[Clip], style: str) -> float:
    return float(np.mean([next(iter(engine.run("classify", clip))) == style for clip in clips]))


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
