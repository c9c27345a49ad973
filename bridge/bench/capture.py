"""Times capture against a real stream of MIDI clock."""

import numpy as np

from stylebridge.bridge.bench.loopback_ports import LoopbackPorts, Part
from stylebridge.bridge.bench.material import strokes, tune
from stylebridge.bridge.bench.rig import Rig
from stylebridge.bridge.cli.tables import Table
from stylebridge.bridge.midi.clock import PULSE_TICKS
from stylebridge.bridge.midi.messages import CLOCK, NOTE_ON, START, STOP, Bytes, kind_of
from stylebridge.engine.music.clip import BEAT, Clip, Notes

_STYLES = ("bach", "pop", "jazz")  # jazz swings, so its notes fall between the pulses
_BARS, _TEMPO = 2, 150
_LENGTH = _BARS * 4 * BEAT


def melody(random: np.random.Generator, bars: int) -> Notes:
    """A made-up tune without its accompaniment."""
    notes = tune(random, bars).notes
    notes = notes[np.lexsort((-notes["pitch"], notes["onset"]))]
    line = [0]
    for index, onset in enumerate(notes["onset"].tolist()):
        if onset >= notes["onset"][line[-1]] + notes["length"][line[-1]]:
            line.append(index)
    return notes[line]


def measure(rig: Rig, loopback: LoopbackPorts, random: np.random.Generator, phrases: int) -> Table:
    """Each phrase is heard once and played back once. A first beat is missed unless the tune comes
    back on its very pulse, and with an accompaniment in that bar."""
    table, known = {}, rig.client.styles("transfer")
    for style in filter(known.__contains__, _STYLES):
        rig.client.ask("live/set", capture=style, bars=_BARS, channels=1)
        loopback.play(_part(random, phrases))
        pulse, tune_pulses, arranged_bars = -1, set(), set()
        for _, message in loopback.heard:
            pulse += message[0] == CLOCK
            if kind_of(message) == NOTE_ON:
                if message[0] == NOTE_ON:
                    tune_pulses.add(pulse * PULSE_TICKS)
                else:
                    arranged_bars.add(pulse * PULSE_TICKS // (4 * BEAT) * 4 * BEAT)
        downbeats = set(range(_LENGTH, 2 * _LENGTH * phrases, 2 * _LENGTH))
        missed = len(downbeats - (tune_pulses & arranged_bars))
        table[style] = rig.timing("playback") | {"phrases": phrases, "first beats missed": missed}
    rig.client.ask("live/set", capture="off", channels=0)
    return table


def _part(random: np.random.Generator, phrases: int) -> Part:
    end = 2 * _LENGTH * phrases
    timed: list[tuple[int, Bytes]] = [(0, [START])]
    timed += [(tick, [CLOCK]) for tick in range(0, end, PULSE_TICKS)]
    for start in range(0, end, 2 * _LENGTH):
        timed += [
            (start + tick, bytes_) for tick, bytes_ in strokes(Clip(melody(random, _BARS), 0))
        ]
    timed = [*sorted(timed, key=lambda pair: pair[0]), (end, [STOP])]
    return [(tick / BEAT * 60 / _TEMPO, message) for tick, message in timed]
