"""Format 1, from a fixed melody and accompaniment to notes. If this fails, users' styles have
changed: undo the change. The recording is never made again."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from sketches import VERSION_1

from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.engine.styles.file import read_style
from stylebridge.engine.styles.format1.arranger import arrange
from stylebridge.engine.styles.format1.decoder import Graphs
from stylebridge.engine.styles.models import arranger_graphs

RECORDED = Path(__file__).parent / "version-1.json"


def line(pitches, step, length=None):
    return make_notes(np.arange(len(pitches)) * step, length or step, pitches)


def blocks(chords, step):
    onsets = [number * step for number, chord in enumerate(chords) for _ in chord]
    return make_notes(onsets, step, np.concatenate(chords))


NONE = make_notes([], [], [])
TUNE = line([76, 74, 72, 74, 76, 76, 79, 77, 74, 71, 74, 78, 79, 74, 71, 72], BEAT)
MINOR = line([69, 72, 76, 74, 72, 71, 68, 71, 76, 72, 71, 69], BEAT)
TRIPLETS = line([72, 74, 76, 79, 77, 76] * 4, BEAT // 3)
CHORDS = blocks([[48, 52, 55], [45, 52, 55, 60], [50, 54, 57, 60], [43, 50, 59]], 4 * BEAT)
BASS = line([36, 43, 45, 40, 41, 38, 43, 36], 2 * BEAT, BEAT)
KEYBOARD, VOICES = {"old": 1.0}, {"old": 0.4, "bach": 0.6}
CASES = {
    "bare tune": (KEYBOARD, (TUNE, NONE, NONE), {}),
    "tune and chords": (KEYBOARD, (TUNE, CHORDS, NONE), {}),
    "minor waltz": (KEYBOARD, (MINOR, NONE, NONE), {"metres": (Metre(3, 4),)}),
    "looped triplets": (KEYBOARD, (TRIPLETS, NONE, NONE), {"loop": True}),
    "chords alone": (KEYBOARD, (NONE, CHORDS, NONE), {}),
    "bass alone": (KEYBOARD, (NONE, NONE, BASS), {}),
    "voices": (VOICES, (TUNE, CHORDS, NONE), {}),
    "voices after a pickup": (VOICES, (MINOR, NONE, NONE), {"pickup": BEAT}),
}


def play(case, density=0.5):
    """The notes, and a checksum of all that the network was told: its weights here are a made-up
    wave, which might give the same notes where a trained network would not."""
    shares, parts, settings = CASES[case]
    graphs, told = arranger_graphs("old", read_style(VERSION_1)), []

    def read(*inputs):
        told.extend(np.rint(np.float64(each) * 64).astype("<i4").tobytes() for each in inputs)
        return graphs.read(*inputs)

    notes = np.concatenate(parts)
    clip = Clip(notes, int((notes["onset"] + notes["length"]).max()), **settings)
    watched = Graphs(read, graphs.start, graphs.stack, graphs.styles, graphs.memory)
    result = arrange(watched, shares, clip, parts, 1, density)
    rows = [part[["onset", "length", "pitch"]].tolist() for part in result[1:]]
    return {"inputs": zlib.crc32(b"".join(told)), "notes": json.loads(json.dumps(rows))}


@pytest.mark.parametrize("case", CASES)
def test_format_1_plays_as_recorded(case):
    assert play(case) == json.loads(RECORDED.read_text())[case]


def test_density_reaches_a_format_1_network():
    assert len({play("bare tune", density)["inputs"] for density in (0, 0.5, 1)}) == 3
