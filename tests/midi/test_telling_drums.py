"""Which parts of a file are taken for drums."""

import pytest
from midi_files import BEAT_PATTERN, TUNE, control, file_of, line, sysex, track

from stylebridge.engine.midi.file import parse_clip

XG_ON, GS_RESET = sysex("43104c00007e00"), sysex("4110421240007f0041")
FEW_HITS = line([60, 62] * 4, length=0.2)


def drums(*tracks):
    found = parse_clip(file_of(*tracks)).tracks
    return [each.drums for each in sorted(found, key=lambda each: each.number)]


@pytest.mark.parametrize(
    "name",
    [
        "Trap Drums",
        "Drum Machine",
        "Drums copy",
        "Jazz Kit",
        "Floor Tom",
        "Snare Top",
        "EZdrummer",
        "2-808 Core Kit",
        "Hi-Hat open",
        "Bass Drum",
        "Ride",
        "Crash",
        "Tom 1",
        "Schlagzeug",
        "KickIn",
        "808 Kick",
        "TR-808",
        "Shaker",
    ],
)
def test_a_name_marks_drums(name):
    assert drums(track(line(TUNE), "Lead"), track(FEW_HITS, name)) == [False, True]


@pytest.mark.parametrize("name", ["Steel Drums", "Kick Bass", "Drawbar Perc Organ", "808", ""])
def test_a_name_for_something_pitched_does_not(name):
    assert drums(track(FEW_HITS, name)) == [False]


@pytest.mark.parametrize("name", ["Tom", "Ride of the Valkyries", "Little Drummer Boy", "Groove"])
def test_a_tune_is_not_drums_for_its_name(name):
    assert drums(track(line(TUNE), name)) == [False]


@pytest.mark.parametrize(
    ("setup", "channel", "expected"),
    [
        pytest.param([GS_RESET, sysex("41104212401a15020f")], 10, True, id="GS"),
        pytest.param([GS_RESET, sysex("41104212401015001b")], 9, False, id="GS, off"),
        pytest.param([XG_ON, control(0, 0, 127, 3)], 3, True, id="XG bank"),
        pytest.param([XG_ON, sysex("43104c08030702")], 3, True, id="XG part mode"),
        pytest.param([XG_ON, sysex("43104c08090700")], 9, False, id="XG, off"),
        pytest.param([control(0, 0, 120, 10)], 10, True, id="GM2"),
        pytest.param([control(0, 0, 121, 9)], 9, False, id="GM2, off"),
        pytest.param([GS_RESET, control(0, 0, 127, 3)], 3, False, id="Roland's bank 127"),
        pytest.param([], 9, True, id="General MIDI"),
    ],
)
def test_the_set_up_decides_whatever_the_notes(setup, channel, expected):
    assert drums(track(events=setup), track(line(TUNE), channel=channel)) == [expected]


def test_a_tenth_instrument_is_not_drums():
    assert drums(track(line(TUNE), "Violin 2", channel=9)) == [False]


def test_a_beat_with_no_name_is_known_by_its_notes():
    assert drums(track(line(TUNE)), track(BEAT_PATTERN, "MIDI 2")) == [False, True]
    apart = [track([hit for hit in BEAT_PATTERN if hit[2] == pitch]) for pitch in (36, 38, 42)]
    assert drums(track(line(TUNE)), *apart) == [False, True, True, True]


@pytest.mark.parametrize(
    "notes",
    [
        pytest.param(line([36] * 32, 0.5, 0.2), id="one-note bass"),
        pytest.param(line([38, 42, 40, 35, 38, 38, 45, 42] * 4, 0.5, 0.2), id="bass in D"),
        pytest.param([(n / 2, 0.2, p) for n in range(32) for p in (35, 42)], id="power chords"),
        pytest.param([(n, 0.4, p + n % 2 * 2) for n in range(16) for p in (36, 48)], id="octaves"),
    ],
)
def test_low_parts_on_a_kits_keys_are_not_drums(notes):
    assert drums(track(notes)) == [False]
