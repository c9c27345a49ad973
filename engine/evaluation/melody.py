"""How much of a known tune the melody finder finds, buried in a band or merged into one track."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation.phrases import read_phrases
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.music.clip import BEAT, Clip, Notes, Track, time_order
from stylebridge.engine.music.events import Text
from stylebridge.engine.music.lines import top_line
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.training.corpus import read_clips
from stylebridge.engine.training.melody.band import Band
from stylebridge.engine.training.melody.parts import bury
from stylebridge.engine.training.melody.pieces import Piece

_PHRASES = 300
_SONGS = 70  # of each style, at most
_FEWEST_PARTS = 5
_NEAR = BEAT // 8
_Case = tuple[Clip, Notes]  # and its true tune


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    """Every clip has flat velocities and no instruments, and its tracks are in random order."""
    finder, random = MelodyFinder(weights), np.random.default_rng(0)
    cases: dict[str, list[_Case]] = {}
    for style in ("pop", "romantic", "quartet"):
        for song in list(read_clips(corpus, style, split))[:_SONGS]:
            piece = Piece.of(song, style)
            parts = [song.notes[song.notes["voice"] == voice] for voice in range(4)]
            written = _in_tracks(song, parts, random)[0]
            cases.setdefault(f"{style} in its own tracks", []).append((written, piece.melody))
            if style != "quartet":
                for name, case in _buried(song, piece, random):
                    cases.setdefault(name, []).append(case)
    for style in ("pop", "romantic", "folk", "bach", "ragtime"):
        for phrase in read_phrases(corpus, style, split, _PHRASES):
            own, second = (phrase.doublings[(phrase.doublings["voice"] > 0) == b] for b in (0, 1))
            mixes = {f"{style} in one track": [own]}
            if style == "pop":
                mixes["pop in one track, with BRIDGE"] = [own, second]
            for name, more in mixes.items():
                clip = phrase.merged(phrase.melody, phrase.accompaniment, *more)
                clip.notes["velocity"] = 100
                cases.setdefault(name, []).append((clip, phrase.melody))
    return {name: _scores(finder, cases[name]) for name in sorted(cases)}


def _buried(song: Clip, piece: Piece, random: np.random.Generator) -> Iterator[tuple[str, _Case]]:
    """The whole song in a made-up band of five parts or more."""
    parts: list[Notes] = []
    while sum(len(part) > 0 for part in parts) < _FEWEST_PARTS or len(parts[0]) < 16:
        band = bury(piece, Band(piece, 0, int(piece.beats.bar[-1]), random), random)
        parts = [*band.tunes, *band.doublings, *band.seconds, *band.backing]
    tune = parts[0][top_line(parts[0])]
    clip, voice = _in_tracks(song, parts, random)
    yield "buried, unmarked", (clip, tune)
    merged = clip.notes.copy()
    merged["voice"] = 0
    yield "buried, in one track", (replace(clip, notes=merged, tracks=()), tune)
    tracks = tuple(Track("Vocal" if v == voice else "") for v in range(len(parts)))
    yield "buried, named", (replace(clip, tracks=tracks), tune)
    # Some notes share a syllable, and the words come early and unevenly.
    sung = tune["onset"][random.random(len(tune)) < 0.85]
    ticks = sung - random.uniform(0, BEAT / 4) + random.normal(0, BEAT / 16, len(sung))
    words = [Text(max(round(tick), 0), "la", 0) for tick in ticks.tolist()]
    yield "buried, with words", (clip.with_texts(words=words), tune)


def _in_tracks(song: Clip, parts: list[Notes], random: np.random.Generator) -> tuple[Clip, int]:
    """The clip, and the voice that the first part has in it."""
    voices = random.permutation(len(parts))
    notes = np.concatenate(parts)
    notes["voice"], notes["velocity"] = voices.repeat([len(part) for part in parts]), 100
    notes["onset"], notes["pitch"] = np.maximum(notes["onset"], 0), notes["pitch"].clip(0, 127)
    clip = Clip(notes[time_order(notes)], song.length, song.tempo, song.metres)
    return replace(clip, tracks=(Track(),) * len(parts)), int(voices[0])


def _scores(finder: MelodyFinder, cases: list[_Case]) -> dict[str, float]:
    rows = []
    for clip, tune in cases:
        found = finder.find(clip, find_beats(clip)).melody
        apart = tune["pitch"][:, None] - found["pitch"]
        # Another track may double the tune in octaves, and is then as good as the tune's own.
        same = apart % 12 == 0 if clip.notes["voice"].any() else apart == 0
        pairs = same & (abs(tune["onset"][:, None] - found["onset"]) <= _NEAR)
        hits = min(pairs.any(0).sum(), pairs.any(1).sum())
        rows.append(
            (hits / len(tune), hits / max(len(found), 1), 2 * hits / (len(tune) + len(found)))
        )
    kept, precision, f1 = np.mean(rows, 0).tolist()
    return {"clips": len(cases), "tune kept": kept, "precision": precision, "melody found": f1}
