"""Arranges the bare tunes of held-out pieces, and compares each result with the real setting."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation.part_writing import marks
from stylebridge.engine.evaluation.realism import told_apart
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.chroma import chroma
from stylebridge.engine.music.clip import BEAT, Clip, Ints
from stylebridge.engine.music.key_finding import KEY_SCALES, estimate_keys, main_key
from stylebridge.engine.music.lines import legato, sounding, split_parts
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.music.passages import cut
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import PREFIX, STYLES
from stylebridge.engine.training.corpus import read_clips

_MOST_BEATS = 384
_TRIADS = np.array(
    [np.isin((np.arange(12) - root) % 12, (0, third, 7)) for third in (4, 3) for root in range(12)]
)
Table = dict[str, dict[str, float]]


def evaluate(corpus: Path, split: str, weights: Path) -> Table:
    """`split` may name several, with commas."""
    engine, rows = Engine(weights), {}
    settings = {
        name: [
            _real_setting(clip)
            for each in split.split(",")
            for clip in read_clips(corpus, name, each)
        ]
        for name, style in STYLES.items()
        if style.texture and style.harmony == name and (corpus / name).is_dir()
    }
    for name, real in settings.items():
        real, in_voices = (
            [clip for clip in real if clip.notes["voice"].any()],
            STYLES[name].texture == "voices",
        )
        made = [_arranged(engine, clip, name) for clip in real]
        pairs = list(zip(real, made, strict=True))
        same = np.concatenate([_same_triads(*pair, in_voices) for pair in pairs])
        rows[f"real {name}"] = _scores(real, real, in_voices)
        rows[f"to {name}"] = _scores(made, real, in_voices) | {"same chord": float(same.mean())}
        rows[f"to {name}"]["told apart"] = told_apart(pairs)
    if "folk" in settings:  # running tunes, which no chorale has
        tunes = settings["folk"]
        rows["folk tunes to bach"] = _scores(
            [_arranged(engine, clip, "bach") for clip in tunes], tunes, True
        )
    return rows


def _real_setting(clip: Clip) -> Clip:
    melody, accompaniment, _ = split_parts(clip)
    if clip.notes["voice"].max() != 3:
        accompaniment["voice"] = 1
    length = min(clip.length, _MOST_BEATS * BEAT)
    return replace(
        clip, notes=cut(np.concatenate([legato(melody), accompaniment]), 0, length), length=length
    )


def _arranged(engine: Engine, real: Clip, style: str) -> Clip:
    """From the tune alone: no fermatas, key or names."""
    tune = Clip(real.notes[real.notes["voice"] == 0], real.length, real.tempo, real.metres)
    return engine.run_on_part("transfer", tune, Options(PREFIX + style, role="melody"))


def _scores(clips: list[Clip], real: list[Clip], in_voices: bool) -> dict[str, float]:
    if not in_voices:
        repeats = [kept for clip in clips for kept in _repeats_kept(clip)]
        return {"pieces": len(clips), "repeats keep chords": float(np.mean(repeats or np.nan))}
    found = defaultdict(list)
    for clip, original in zip(clips, real, strict=True):
        key = main_key(estimate_keys(original.notes, find_beats(original)))
        for mark, value in marks(
            clip, original.fermatas, np.flatnonzero(KEY_SCALES[key.number]).tolist()
        ).items():
            found[mark].append(value)
    return {"pieces": len(clips)} | {mark: float(np.mean(values)) for mark, values in found.items()}


def _half_bars(clip: Clip) -> Ints:
    lines = find_beats(clip).bar_lines
    return np.union1d(lines, (lines[:-1] + lines[1:]) // 2)


def _triads(clip: Clip, edges: Ints, with_tune: bool) -> Ints:
    """The major or minor triad that covers most of each span, or -1. The bass decides a tie."""
    notes = clip.notes[(clip.notes["voice"] > 0) | with_tune]
    ticks, bass = chroma(notes, edges), sounding(notes, edges[:-1] + BEAT // 10).argmax(1) % 12
    cover = ticks / np.maximum(ticks.sum(1, keepdims=True), 1) @ _TRIADS.T
    cover += 0.1 * (bass[:, None] == np.arange(24) % 12)
    return np.where(ticks.any(1), cover.argmax(1), -1)


def _same_triads(real: Clip, made: Clip, by_beat: bool) -> Ints:
    edges = np.append(find_beats(real).onset, real.length) if by_beat else _half_bars(real)
    theirs, ours = (_triads(clip, edges, by_beat) for clip in (real, made))
    return (theirs == ours)[(theirs >= 0) & (ours >= 0)].astype(int)


def _repeats_kept(clip: Clip) -> list[bool]:
    """For each bar whose tune, of three notes or more, came before: whether its triads did too."""
    edges, tune = _half_bars(clip), clip.notes[clip.notes["voice"] == 0]
    triads, kept = _triads(clip, edges, with_tune=False).tolist(), []
    last: dict[bytes, list[int]] = {}
    for bar, (start, stop) in enumerate(pairwise(edges[::2].tolist())):
        notes, chords = cut(tune, start, stop), triads[2 * bar : 2 * bar + 2]
        if len(notes) >= 3 and max(chords) >= 0:
            content = np.array([np.rint(notes["onset"] * 4 / BEAT), notes["pitch"]]).tobytes()
            kept += [last[content] == chords] if content in last else []
            last[content] = chords
    return kept
