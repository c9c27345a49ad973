"""New tunes in modes, and over given chords."""

from dataclasses import replace

import numpy as np
import pytest

from stylebridge.engine.generate.context import ChordTones
from stylebridge.engine.generate.top_line import write_top_line
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.music.chord_symbols import parse_chords
from stylebridge.engine.music.clip import BEAT, Clip, Metre, ends, make_notes
from stylebridge.engine.music.key import Key
from stylebridge.engine.music.key_finding import KEY_SCALES
from stylebridge.engine.music.metre import MID_BAR, find_beats
from stylebridge.engine.options import Options

ENGINE = Engine()
CODEC = Codec.load(ENGINE.weights)
BLANK = Clip(make_notes([], 0, 0), 0)


def top_line(chart, bars, key="C", metre=(4, 4), loop=False, seed=0, pickup=0):
    metre = Metre(*metre)
    beats = find_beats(
        Clip(BLANK.notes, bars * metre.bar_ticks + pickup, metres=(metre,), pickup=pickup)
    )
    chords, scales = (
        parse_chords(chart, beats),
        KEY_SCALES[[Key.parse(key).number] * len(beats.bar)],
    )
    return (
        write_top_line(CODEC, chords, beats, scales, loop, {"pop": 1}, 1.0, seed),
        ChordTones(chords),
        beats,
    )


@pytest.mark.parametrize(
    ("chart", "bars", "key", "metre"),
    [
        ("Am F C G", 4, "Am", (4, 4)),
        ("Am Dm E7 Am", 9, "Am", (3, 4)),
        ("Dm7 G | Dm7 G", 2, "D dorian", (6, 8)),
        ("C A7 | Dm7 G7 | C | N.C. | F Fm | C", 6, "C", (4, 4)),
        ("G", 1, "G mixolydian", (7, 8)),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_top_line_is_singable_and_suits_its_chords(chart, bars, key, metre, seed):
    line, tones, beats = top_line(chart, bars, key, metre, seed=seed, pickup=BEAT * (seed == 2))
    assert 60 <= line["pitch"].min() <= line["pitch"].max() <= 81
    assert (ends(line)[:-1] <= line["onset"][1:]).all()
    in_chord = tones.at(line["onset"])[np.arange(len(line)), line["pitch"] % 12]
    assert (in_chord | KEY_SCALES[Key.parse(key).number, line["pitch"] % 12]).all()
    assert in_chord[-1]
    for tick in beats.onset[beats.stress <= MID_BAR]:
        sounding = line["pitch"][(line["onset"] <= tick) & (tick < ends(line))]
        chord = tones.at(np.array([tick]))[0]
        assert len(sounding) == chord.any()
        assert chord[sounding % 12].all() or tick not in line["onset"]


def test_a_top_line_comes_back_with_its_chords():
    line, _, _ = top_line("C G Am F", 16, loop=True)
    halves = np.split(line["pitch"], 2)
    assert halves[0].tolist() == halves[1].tolist()


@pytest.mark.parametrize(
    ("key", "own_note"),
    [
        ("D dorian", 11),
        ("E phrygian", 5),
        ("F lydian", 11),
        ("G mixolydian", 5),
        ("A aeolian", 7),
        ("B locrian", 5),
    ],
)
def test_a_modal_tune_sounds_its_mode_and_ends_on_its_final(key, own_note):
    key = Key.parse(key)
    phrase = ENGINE.run("generate", replace(BLANK, key=key), Options("folk", seed=1))
    classes = phrase.notes["pitch"][phrase.notes["voice"] == 0] % 12
    assert set(classes) <= set(key.scale)
    assert own_note in classes
    assert classes[-1] == key.tonic
