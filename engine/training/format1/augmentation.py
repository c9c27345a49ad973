"""Copies of a training piece with what users bring and the corpus lacks: other metres, and
melodies with runs, rests and syncopation."""

from dataclasses import dataclass, replace

import numpy as np

from stylebridge.engine.music.clip import BEAT, Clip, Ints, Metre, Notes, ends, make_notes
from stylebridge.engine.music.lines import legato
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.styles.format1.harmony import SCALES, find_keys

MELODY, ACCOMPANIMENT, FERMATA = range(3)  # the voices of a piece's clip
_EIGHTH = BEAT // 2


@dataclass(frozen=True)
class _Warp:
    """Turns a bar into one of `metre`: eighth `source[i]` moves to eighth `target[i]`."""

    metre: tuple[int, int]
    source: tuple[int, ...]
    target: tuple[int, ...]


def _lilt(beats: int) -> _Warp:
    """Each beat's two eighths become long and short."""
    source = tuple(2 * beat + part for beat in range(beats) for part in (0, 1))
    target = tuple(3 * beat + part for beat in range(beats) for part in (0, 2))
    return _Warp((3 * beats, 8), (*source, 2 * beats), (*target, 3 * beats))


_WARPS = {
    (4, 4): (
        _lilt(4),
        _lilt(4),
        _lilt(4),
        _Warp((3, 4), (0, 6, 8), (0, 6, 6)),
        _Warp((3, 4), (0, 4, 6, 8), (0, 4, 4, 6)),
        _Warp((6, 8), (0, 3, 4, 7, 8), (0, 3, 3, 6, 6)),
        _Warp((7, 8), (0, 7, 8), (0, 7, 7)),
        _Warp((7, 8), (0, 7, 8), (0, 7, 7)),
        _Warp((5, 8), (0, 5, 8), (0, 5, 5)),
        _Warp((5, 4), (0, 2, 8), (0, 4, 10)),
    ),
    (3, 4): (_lilt(3), _Warp((7, 8), (0, 4, 5, 6), (0, 4, 6, 7))),
}
_REGROUPED = {(2, 4): (4, 4), (4, 4): (2, 4), (6, 8): (12, 8), (12, 8): (6, 8), (2, 2): (4, 4)}


def regrouped(clip: Clip) -> Clip:
    """The same notes in bars of twice or half the length."""
    metres = tuple(
        Metre(*_REGROUPED.get(metre[:2], metre[:2]), metre.onset) for metre in clip.metres
    )
    return replace(clip, metres=metres)


def in_another_metre(clip: Clip, random: np.random.Generator) -> Clip:
    """Every bar of the piece's first metre stretched or cut into another."""
    if clip.metres[0][:2] == (2, 4):
        clip = regrouped(clip)
    warps = _WARPS.get(clip.metres[0][:2])
    if not warps:
        return regrouped(clip)
    warp = warps[random.integers(len(warps))]
    lines = find_beats(clip).bar_lines.tolist()
    source, target, metres = [lines[0]], [0], []
    for start, length in zip(lines, np.diff(lines).tolist(), strict=False):
        now = target[-1]
        if length == clip.metres[0].bar_ticks:
            metres.append(Metre(*warp.metre, now))
            source += [start + _EIGHTH * eighth for eighth in warp.source[1:]]
            target += [now + _EIGHTH * eighth for eighth in warp.target[1:]]
        else:
            metres.append(Metre(max(length // BEAT, 1), 4, now))
            source.append(start + length)
            target.append(now + length)
    notes = clip.notes.copy()
    onset, just_after, release = (
        np.rint(np.interp(ticks, source, target))
        for ticks in (notes["onset"], notes["onset"] + BEAT // 8, ends(notes))
    )
    notes["onset"], notes["length"] = onset, release - onset
    clip = replace(clip, notes=notes[just_after > onset], length=target[-1], metres=tuple(metres))
    return regrouped(clip) if warp.metre == (12, 8) and random.random() < 0.7 else clip


def with_melody_moved(clip: Clip, semitones: int, random: np.random.Generator) -> Clip:
    """Stretches of the melody an octave away, where they stay in a tune's range."""
    notes = clip.notes.copy()
    melody = np.flatnonzero(notes["voice"] == MELODY)
    stretch = notes["onset"][melody] // (
        BEAT * random.choice([1, 2, 4] if semitones > 0 else [16, 32])
    )
    for number in np.unique(stretch):
        pitches = notes["pitch"][melody[stretch == number]] + semitones
        if (
            pitches.min() >= 55
            and pitches.max() <= 86
            and random.random() < (0.3 if semitones > 0 else 1)
        ):
            notes["pitch"][melody[stretch == number]] = pitches
    return replace(clip, notes=notes)


def ornamented(clip: Clip, random: np.random.Generator) -> Clip:
    """The melody broken into runs, pushed ahead of the beat, cut short and interrupted."""
    melody = clip.notes[clip.notes["voice"] == MELODY]
    beats = find_beats(clip)
    beat = beats.at(melody["onset"])
    scales = SCALES[find_keys(clip.notes, beats)[beat]]
    fermatas = set(clip.notes["onset"][clip.notes["voice"] == FERMATA].tolist())
    runs, pushes, rests, clipped = random.random(4) ** 2 * (1.0, 0.5, 0.15, 0.7)
    rows, silent_until = [], 0
    for index, (onset, length, pitch, _, _) in enumerate(melody.tolist()):
        if random.random() < rests:
            silent_until = onset + BEAT * random.choice([0.5, 1, 1, 2, 4])
        if onset < silent_until:
            continue
        if length >= _EIGHTH and onset not in fermatas and random.random() < runs:
            unit = _EIGHTH // 2 if length == _EIGHTH or random.random() < 0.5 else _EIGHTH
            goal = melody["pitch"][min(index + 1, len(melody) - 1)]
            run = _run(
                pitch, goal, length // unit, np.flatnonzero(np.tile(scales[index], 11)), random
            )
            kept = [0, *(step for step in range(1, len(run)) if random.random() < 0.8)]
            rows += [(onset + unit * step, length - unit * step, run[step]) for step in kept]
        else:
            early = random.choice([_EIGHTH // 2, _EIGHTH]) * (random.random() < pushes)
            early *= bool(rows) and onset - early > rows[-1][0]
            share = 0.5 if random.random() < clipped else 1
            rows.append((onset - early, early + length * share, pitch))
    if not rows:
        return clip
    line: Notes = legato(make_notes(*np.array(rows).T))
    return replace(clip, notes=np.concatenate([line, clip.notes[clip.notes["voice"] != MELODY]]))


def _run(pitch: int, goal: int, count: int, scale: Ints, random: np.random.Generator) -> list[int]:
    """`count` notes that start on `pitch`, wander near it in the scale and lean to `goal`."""
    home, target = np.searchsorted(scale, [pitch, goal])
    drift = np.linspace(0, target - home, count, endpoint=False) * random.random()
    degrees = np.rint(home + drift + random.choice([-2, -1, -1, 0, 1, 1, 2], count)).astype(int)
    return [pitch, *scale[degrees[1:].clip(0, len(scale) - 1)].tolist()]
