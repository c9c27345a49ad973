"""A user's folder, generated: loops in a style that no shipped model knows."""

from pathlib import Path

import numpy as np
from click.testing import CliRunner

from stylebridge.bridge.cli import main
from stylebridge.engine.midi.file import clip_file, read_clip
from stylebridge.engine.music.clip import BEAT, Clip, make_notes, named

VERSION_1 = Path(__file__).parent / "version-1.stylebridge"
VERSION_2 = Path(__file__).parent / "version-2.stylebridge"
TUNE_FILE = Path(__file__).parents[2] / "examples" / "oh-susanna.mid"
TUNE = read_clip(TUNE_FILE)
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11, 12, 14, 16, 17])


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def skank(seed, bars=4, tune=True, chords=True, played=True):
    """Short chords on the off-beats (voice 0) under a tune (voice 1). Low notes are the loudest."""
    random = np.random.default_rng(seed)
    key, rows = random.integers(-3, 4), []
    for bar, degree in enumerate(random.choice([0, 1, 3, 4, 5], bars)):
        triad = _SCALE[[degree, degree + 2, degree + 4]] + key
        for onset in BEAT * (4 * bar + np.arange(4)):
            if chords:
                rows += [(onset + BEAT // 2, BEAT // 4, 50 + (p - 2) % 12, 0) for p in triad]
            if tune:
                rows.append((onset, BEAT, 67 + (random.choice(triad) + 5) % 12, 1))
    onset, length, pitch, voice = np.array(rows).T
    velocity = 170 - 3 * pitch // 2 + random.integers(-2, 3, len(pitch)) if played else 100
    notes = make_notes(onset, length, pitch, velocity, voice)
    return Clip(notes, 4 * bars * BEAT, tracks=named("", ""))


def write_clips(folder, clips):
    folder.mkdir(parents=True, exist_ok=True)
    for number, clip in enumerate(clips):
        (folder / f"{number}.mid").write_bytes(clip_file(clip))
    return folder
