import numpy as np
import pytest

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.music.key import Key, Mode
from stylebridge.engine.music.key_finding import estimate_keys, main_key
from stylebridge.engine.music.metre import find_beats


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("bb", "Bb major"),
        ("F#m", "F# minor"),
        ("E♭ Major", "Eb major"),
        ("D Dorian", "D dorian"),
        ("gmix", "G mixolydian"),
        ("B flat minor", "Bb minor"),
        ("F-sharp Phrygian", "F# phrygian"),
        ("A Harmonic Minor", "A minor"),
        ("C# Major Pentatonic", "Db major"),
        ("Eblues", "E mixolydian"),
        ("Abm", "G# minor"),
    ],
)
def test_keys_are_read_as_people_write_them(name, read):
    assert str(Key.parse(name)) == read


def test_every_key_survives_its_name_and_its_number():
    for key in (Key(tonic, mode) for tonic in range(12) for mode in Mode):
        assert Key.parse(str(key)) == Key.from_number(key.number) == key


@pytest.mark.parametrize("name", ["H moll", "C whole tone", ""])
def test_a_wrong_key_is_refused_with_the_modes(name):
    with pytest.raises(StylebridgeError, match=r"not a key.*dorian"):
        Key.parse(name)


def test_a_mode_knows_its_scale_and_signature():
    key = Key.parse("E dorian")
    assert key.scale == (4, 6, 7, 9, 11, 1, 2)
    assert (key.minor, key.modal, key.sharps, key.relative_major) == (True, True, 2, Key(2))


def keys_of(bars, shift=0):
    """Bars of four quarter notes, or of one chord given as a set."""
    rows = []
    for bar, pitches in enumerate(bars):
        for place, pitch in enumerate(pitches):
            held = isinstance(pitches, set)
            rows.append((4 * bar + place * (not held), 4 if held else 1, pitch + shift))
    onset, length, pitch = np.array(rows).T
    notes = make_notes(onset * BEAT, length * BEAT, pitch)
    return estimate_keys(notes, find_beats(Clip(notes, 4 * BEAT * len(bars))))


C, F, G, AM, DM = {48, 64, 67}, {41, 57, 60}, {43, 59, 62}, {45, 60, 64}, {50, 65, 69}
C7, F7, G7 = {48, 64, 67, 70}, {41, 57, 60, 63}, G | {65}


@pytest.mark.parametrize("shift", [0, 3, 7])
@pytest.mark.parametrize(
    ("bars", "name"),
    [
        ([(62, 65, 69, 71), (69, 67, 65, 67), (69, 71, 72, 69), (65, 64, 62, 62)], "D dorian"),
        ([(62, 65, 69, 70), (69, 67, 65, 67), (69, 70, 72, 69), (65, 64, 62, 62)], "D minor"),
        ([(62, 65, 69, 69), (69, 67, 65, 67), (69, 72, 72, 69), (65, 64, 62, 62)], "D minor"),
        ([(62, 65, 69, 69), (69, 71, 73, 74), (69, 67, 65, 64), (65, 64, 62, 62)], "D minor"),
        ([(67, 71, 74, 77), (76, 74, 71, 67), (65, 69, 72, 69), (71, 65, 67, 67)], "G mixolydian"),
        ([(67, 71, 74, 76), (76, 74, 71, 67), (69, 69, 72, 69), (71, 69, 67, 67)], "G major"),
        ([(60, 64, 67, 67), (69, 67, 65, 64), (65, 69, 72, 69), (71, 69, 67, 67)], "C major"),
        ([C, G, AM, F], "C major"),
        ([AM, F, C, G], "A minor"),
        ([DM, G, DM, G], "D dorian"),
        ([G, F, C, G], "G mixolydian"),
        ([DM, G, C, C], "C major"),
        ([DM | {60, 64}, G7 | {57, 64}, C | {59, 62}, {45, 55, 61, 65}], "C major"),
        ([C7, F7, C7, C7, F7, F7, C7, C7, G7, F7, C7, G7], "C mixolydian"),
    ],
)
def test_the_key_and_mode_are_heard(bars, name, shift):
    key = Key.parse(name)
    assert main_key(keys_of(bars, shift)) == Key((key.tonic + shift) % 12, key.mode)


def test_each_beat_has_the_key_of_its_section():
    verse = [C, F, G, C] * 2
    keys = keys_of(verse + [{pitch + 3 for pitch in chord} for chord in verse])
    assert keys.tolist() == [0] * 32 + [3] * 32
