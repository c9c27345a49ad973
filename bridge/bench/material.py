"""Music to time: the user's files, or seeded tunes over a bass line and broken chords."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import mido
import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.music.clip import BEAT, Clip, make_notes, time_order
from stylebridge.engine.music.lines import top_line
from stylebridge.engine.music.tracks import pitched_part

BARS = (4, 64, 1024)
_BAR = 4 * BEAT
_SCALE = (0, 2, 4, 5, 7, 9, 11)
_NEXT_CHORDS = {0: (3, 4, 5, 1), 1: (4,), 3: (4, 0, 1), 4: (0, 5), 5: (3, 1)}  # by scale degree
_RHYTHMS = (  # of a bar of melody, in sixteenths
    (4, 4, 4, 4),
    (2, 2, 2, 2, 4, 4),
    (6, 2, 4, 2, 2),
    (2, 2, 2, 2, 2, 2, 2, 2),
    (3, 3, 2, 1, 1, 2, 4),
)


@dataclass(frozen=True)
class Music:
    short: dict[str, list[Clip]]  # by name; these are timed many times
    long: dict[str, list[Clip]]


def size_name(bars: int, dense: bool) -> str:
    return f"{bars:,} {'dense' if dense else 'sparse'}"


def made_up(seed: int, count: int) -> Music:
    """Sparse clips are the tunes of dense ones, alone. The long ones open alike."""
    random, music = np.random.default_rng(seed), Music({}, {})
    longest = tune(random, BARS[-1])
    for bars in BARS:
        if bars == BARS[0]:
            named, clips = music.short, [tune(random, bars) for _ in range(min(count, 100))]
        else:
            opening = longest.notes[longest.notes["onset"] < bars * _BAR]
            named, clips = music.long, [replace(longest, notes=opening, length=bars * _BAR)]
        named[size_name(bars, dense=True)] = clips
        named[size_name(bars, dense=False)] = [_bare(clip) for clip in clips]
    return music


def _bare(clip: Clip) -> Clip:
    notes = clip.notes[time_order(clip.notes)]
    return replace(clip, notes=notes[top_line(notes)])


def from_files(paths: Sequence[Path]) -> Music:
    music = Music({}, {})
    for path in paths:
        try:
            clip = pitched_part(read_clip(path))
            clip.check()
        except StylebridgeError as error:
            raise StylebridgeError(error.code, f"{path}: {error}") from error
        (music.short if clip.length <= 16 * _BAR else music.long)[str(path)] = [clip]
    return music


def tune(random: np.random.Generator, bars: int) -> Clip:
    """One track at one velocity, as a clip drawn in Live is: 60 to 120 notes in four bars."""
    onset, length, step = np.array(list(_notes(random, bars))).T
    pitch = 55 + random.integers(10) + step // 7 * 12 + np.take(_SCALE, step % 7)
    tempo = float(random.integers(70, 150))
    return Clip(make_notes(onset, length, pitch), bars * _BAR, tempo)


def _notes(random: np.random.Generator, bars: int) -> Iterator[tuple[int, int, int]]:
    """Onset, length and scale steps above the tonic."""
    root, step, sixteenth = 0, 9, BEAT // 4
    block_chords = random.random() < 0.5
    for start in range(0, bars * _BAR, _BAR):
        chord = sorted((root + third + 2) % 7 - 2 for third in (0, 2, 4))
        step = min((7 + (root + third) % 7 for third in (0, 2, 4)), key=lambda s: abs(s - step))
        onset = start
        for count in _RHYTHMS[random.integers(len(_RHYTHMS))]:
            yield onset, count * sixteenth, step
            onset += count * sixteenth
            step = int(np.clip(step + random.choice((-2, -1, -1, 1, 1, 2)), 6, 14))
        for beat in range(4):
            onset = start + beat * BEAT
            yield onset, BEAT, root - 14 + 4 * (beat % 2)
            if block_chords:
                yield from ((onset, BEAT, tone) for tone in chord)
            else:
                for half in (0, 1):
                    yield onset + half * BEAT // 2, BEAT // 2, chord[(2 * beat + half) % 3]
        root = int(random.choice(_NEXT_CHORDS[root]))


def strokes(clip: Clip) -> list[tuple[int, list[int]]]:
    """The tick and bytes of each note-on and note-off, in order."""
    events = []
    for onset, length, pitch, velocity, _ in clip.notes.tolist():
        events.append((onset, mido.Message("note_on", note=pitch, velocity=velocity).bytes()))
        events.append((onset + max(length, 1), mido.Message("note_off", note=pitch).bytes()))
    return sorted(events)


def mixed_messages(random: np.random.Generator, count: int) -> list[list[int]]:
    """Notes, pedal, bend, pressure, SysEx and clock on all channels. Every note is released."""
    messages: list[list[int]] = []
    held: list[tuple[int, int]] = []
    while len(messages) + len(held) < count:
        channel, low, high, kind = random.integers((16, 128, 128, 10)).tolist()
        room = count - len(messages) - len(held)
        if kind < 3 and room > 1 and len(held) < 24 and (channel, low) not in held:
            held.append((channel, low))
            messages.append([0x90 | channel, low, max(high, 1)])
        elif kind < 6 and held:
            channel, pitch = held.pop(low % len(held))
            messages.append(
                [0x80 | channel, pitch, high] if low % 2 else [0x90 | channel, pitch, 0]
            )
        else:
            others = [
                [0xB0 | channel, 64, high],
                [0xB0 | channel, 1, high],
                [0xE0 | channel, low, high],
                [0xA0 | channel, low, high],
                [0xD0 | channel, high],
                [0xC0 | channel, high],
                [0xF0, 0x7D, low, high, 0xF7],
                [0xF8],
            ]
            messages.append(others[random.integers(len(others))])
    return messages + [[0x80 | channel, pitch, 64] for channel, pitch in held]
