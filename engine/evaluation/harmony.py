"""How well keys and chords are heard, and how much of the user's harmony each style keeps."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from stylebridge.engine.evaluation.comping_measures import Tally, bass_at_changes, sevenths_kept
from stylebridge.engine.evaluation.standards import PLAYING, read_standards, with_backing
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.chord_finding import read_chords
from stylebridge.engine.music.chords import Progression
from stylebridge.engine.music.clip import BEAT, Bools, Clip, Notes
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.key_finding import estimate_keys, main_key
from stylebridge.engine.music.lines import split_parts
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.builtin import STYLES
from stylebridge.engine.training.corpus import read_clips

_BARS = 16  # of each standard, arranged in every style


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    tally, engine = Tally(), Engine(weights)
    for name, clip, key in _keyed(corpus, split):
        heard = main_key(estimate_keys(clip.notes, find_beats(clip)))
        tally.add(f"key of {name}", right=[heard == key], same_scale=[_scale(heard) == _scale(key)])
        tally.add(f"key of {name}", modal=[heard.modal])

    for number, (tune, chart, chords) in enumerate(read_standards(corpus, split)):
        for playing in PLAYING:
            _hear(tally, f"chords in {playing}", with_backing(tune, chords, playing), chords)
        tune = _opening(tune, _BARS)
        chords = [span._replace(end=min(span.end, tune.length)) for span in chords]
        chords = [span for span in chords if span.onset < span.end]
        played = with_backing(tune, chords, list(PLAYING)[number % len(PLAYING)])
        typed = "|".join(chart.split("|")[:_BARS])
        for style in (name for name in STYLES if STYLES[name].texture):
            for how, clip, text in (("played", played, ""), ("typed", tune, typed)):
                notes = engine.run("transfer", clip, Options(style=style, chords=text)).notes
                under = notes[notes["voice"] > 0]
                bass, sevenths = bass_at_changes(under, chords), sevenths_kept(notes, chords)
                tally.add(f"{how} chords to {style}", bass=bass, sevenths=sevenths)
    return tally.means()


def _scale(key: Key) -> set[int]:
    return set(key.scale)


def _opening(clip: Clip, bars: int) -> Clip:
    end = int(find_beats(clip).bar_lines[: bars + 1][-1])
    return replace(clip, notes=clip.notes[clip.notes["onset"] < end], length=end)


def _keyed(corpus: Path, split: str) -> Iterator[tuple[str, Clip, Key]]:
    """Pieces whose key is that of their last bass note and their commoner third. A major folk tune
    with its sevenths lowered is Mixolydian, and with its thirds lowered too, Dorian."""
    for style in ("folk", "hymn"):
        for clip in read_clips(corpus, style, split):
            tune, under, _ = split_parts(clip)
            if not len(under):
                continue
            tonic = int(under["pitch"][under["onset"] == under["onset"].max()].min()) % 12
            degrees = (tune["pitch"] - tonic) % 12
            if degrees[-1]:
                continue
            key = Key(tonic, Mode((degrees == 3).sum() > (degrees == 4).sum()))
            yield "whole pieces", clip, key
            yield "whole tunes", replace(clip, notes=tune), key
            yield "four bars", _opening(clip, 4), key
            yield "four bars of tune", _opening(replace(clip, notes=tune), 4), key
            if style == "folk" and not key.minor and {9, 11} <= set(degrees.tolist()):
                for mode, lowered in ((Mode.MIXOLYDIAN, [11]), (Mode.DORIAN, [4, 11])):
                    modal = _lowered(tune, np.isin(degrees, lowered))
                    yield "modal tunes", replace(clip, notes=modal), Key(tonic, mode)


def _lowered(notes: Notes, which: Bools) -> Notes:
    notes = notes.copy()
    notes["pitch"] -= which
    return notes


def _hear(tally: Tally, name: str, clip: Clip, chords: Progression) -> None:
    beats, lead = find_beats(clip), clip.notes["voice"] == 0
    heard = read_chords(
        clip.notes[~lead], clip.notes[lead], beats, estimate_keys(clip.notes, beats)
    )
    onsets = np.array([span.onset for span in heard])
    found = [heard[onsets.searchsorted(span.onset + BEAT // 2, "right") - 1] for span in chords]
    pairs = list(zip(chords, found, strict=True))
    tally.add(
        name,
        moment=[true.onset == span.onset for true, span in pairs],
        bass=[true.chord.bass == span.chord.bass for true, span in pairs],
        tones=[set(true.chord.tones) == set(span.chord.tones) for true, span in pairs],
        false_changes=~np.isin(onsets, [span.onset for span in chords]),
    )
