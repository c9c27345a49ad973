"""The `analyse` job: says what the other jobs hear in a clip."""

from pathlib import Path
from textwrap import wrap
from typing import Any

import numpy as np

from stylebridge.engine.models.arranger.phrases.finder import PhraseFinder
from stylebridge.engine.models.arranger.source import Source
from stylebridge.engine.music.chord_symbols import chords_by_bar
from stylebridge.engine.music.clip import BEAT, Clip, Ints
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import main_key
from stylebridge.engine.music.metre import Beats
from stylebridge.engine.music.tracks import track_numbers
from stylebridge.engine.options import Options
from stylebridge.engine.styles.registry import Registry

Report = dict[str, Any]
_BARS_A_LINE = 4
_LABEL_WIDTH = 13


def analyse(registry: Registry, clip: Clip, options: Options) -> Report:
    """Plain values, fit for JSON. Bars and beats count from 1, and a pickup is bar 0."""
    clip.check(drums=True)
    metre, numbers = clip.metres[0], track_numbers(clip)
    names = {number: clip.track(voice).name for voice, number in enumerate(numbers)}
    report: Report = {
        "tune": "none, only drums",
        "tune_tracks": [],
        "tune_notes": 0,
        "key": None,
        "key_changes": [],
        "metre": f"{metre.numerator}/{metre.denominator}",
        "tempo": round(clip.tempo, 2),
        "first_bar": 1,
        "chords": [],
        "phrase_ends": [],
        "tracks": [{"number": number, "name": names[number]} for number in sorted(names)],
        "drums": sorted({n for voice, n in enumerate(numbers) if clip.track(voice).drums}),
    }
    if clip.drums:
        return report
    source = Source.of(clip, options, registry.finder)
    beats, keys, melody = source.beats, source.keys, source.parts.melody
    first_bar = int(beats.onset[0] >= 0)
    closing = registry.model(_phrase_finder).find(melody, beats, keys, clip.fermatas)
    changes = np.flatnonzero(np.diff(keys, prepend=-1) * np.ptp(keys))
    return report | {
        "tune": source.parts.description,
        "tune_tracks": _commonest_first(np.array(numbers)[melody["voice"]]),
        "tune_notes": len(melody),
        "key": str(main_key(keys)),
        "key_changes": [
            {"bar": int(beats.bar[beat]) + first_bar, "key": str(Key.from_number(int(keys[beat])))}
            for beat in changes
        ],
        "first_bar": first_bar,
        "chords": chords_by_bar(source.chords, beats, keys) if source.chords else [],
        "phrase_ends": _places(closing, beats, first_bar),
    }


def report_lines(report: Report) -> list[str]:
    """The report as the command prints it."""
    chords, first = report["chords"], report["first_bar"]
    keys = ", ".join(f"{each['key']} from bar {each['bar']}" for each in report["key_changes"])
    names = {track["number"]: _label(track) for track in report["tracks"]}
    rows = {
        "Tracks": [", ".join(names.values())],
        "Tune": [report["tune"]],
        "Key": [f"{report['key']} ({keys})" if keys else report["key"]],
        "Time": [f"{report['metre']} at {report['tempo']:g} BPM"],
        "Chords": [
            f"{first + bar:>{len(str(len(chords)))}} | "
            f"{' | '.join(chords[bar : bar + _BARS_A_LINE])} |"
            for bar in range(0, len(chords), _BARS_A_LINE)
        ],
        "Phrase ends": wrap(", ".join(f"{e['bar']}:{e['beat']:g}" for e in report["phrase_ends"])),
        "Drums": [", ".join(f"track {names[number]}" for number in report["drums"])],
    }
    return [
        f"{'' if number else f'{label}:':<{_LABEL_WIDTH}}{text or 'none'}"
        for label, texts in rows.items()
        for number, text in enumerate(texts or [""])
    ]


def _phrase_finder(weights: Path, _: Registry) -> PhraseFinder:
    return PhraseFinder(weights)


def _label(track: Report) -> str:
    name = "".join(filter(str.isprintable, track["name"][:40])).strip()
    return f"{track['number']} ({name})" if name else str(track["number"])


def _commonest_first(numbers: Ints) -> list[int]:
    counts = np.bincount(numbers)
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()


def _places(ticks: Ints, beats: Beats, first_bar: int) -> list[Report]:
    """To the nearest quarter of a beat."""
    beat = beats.at(ticks + BEAT // 8)
    within = np.rint((ticks - beats.onset[beat]).clip(0) / beats.length[beat] * 4) / 4
    return [
        {"bar": bar + first_bar, "beat": place + 1}
        for bar, place in zip(
            beats.bar[beat].tolist(), (beats.place[beat] + within).tolist(), strict=True
        )
    ]
