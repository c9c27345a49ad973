import io
import struct
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import clip_file, parse_clip, read_clip
from stylebridge.engine.music.arrangement import join_arrangement
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes, named
from stylebridge.engine.music.tracks import drum_part, pitched_part, with_part

CONFORMANCE = Path(__file__).parents[3] / "shared" / "midi-conformance"
END = b"\x00\xff\x2f\x00"
TWO_NOTES = b"\x00\x90\x3c\x40\x60\x80\x3c\x00\x00\x90\x3e\x50\x60\x80\x3e\x00"


def chunk(name, data):
    return name + struct.pack(">L", len(data)) + data


def smf(*tracks, ticks=96, file_type=1, between=b""):
    header = chunk(b"MThd", struct.pack(">hhh", file_type, len(tracks), ticks))
    return header + between + b"".join(chunk(b"MTrk", track + END) for track in tracks)


def played(data):
    return [note[:4] for note in pitched_part(parse_clip(data)).notes.tolist()]


CLEAN = [(0, BEAT, 60, 64), (BEAT, BEAT, 62, 80)]


def unchanged(data):
    return clip_file(parse_clip(data))


def as_arrangement(clip):
    return clip_file(join_arrangement(clip, pitched_part(clip)))


def with_name(name, events):
    return b"\x00\xff\x03" + bytes([len(name)]) + name + events


def within(events):
    """Two notes, with these events between them."""
    return smf(TWO_NOTES[:8] + events + TWO_NOTES[8:])


def riff(data):
    body = b"RMIDdata" + struct.pack("<L", len(data)) + data + b"LIST\x04\0\0\0INFO"
    return b"RIFF" + struct.pack("<L", len(body)) + body


SOUND = {
    "type 0": smf(TWO_NOTES, file_type=0),
    "conductor track": smf(b"", TWO_NOTES),
    "type 2": smf(TWO_NOTES[:8], TWO_NOTES[8:], file_type=2),
    "running status": smf(b"\x00\x90\x3c\x40\x60\x3c\x00\x00\x3e\x50\x60\x3e\x00"),
    "unknown chunk": smf(TWO_NOTES) + chunk(b"XFIH", b"abc"),
    "impossible key": within(b"\x00\xff\x59\x02\x0c\xff"),
    "impossible metre": within(b"\x00\xff\x58\x04\x00\x09\x18\x08"),
    "no tempo in a tempo": within(b"\x00\xff\x51\x03\0\0\0\x00\xff\x51\x01\x07"),
    "foreign text": smf(with_name(b"\x83\x81\xe9", TWO_NOTES)),
    "long SysEx": within(b"\x00\xf0\x81\x01" + bytes(128) + b"\xf7\x00\xf7\x01\xf8"),
    "unknown meta": smf(TWO_NOTES.replace(b"\x60\x80\x3c", b"\x60\xff\x4b\x01\x07\x00\x80\x3c")),
    "stray release": smf(b"\x00\x80\x3c\x00\x00\xc0\x05" + TWO_NOTES),
    "SMPTE": smf(TWO_NOTES, ticks=-24 << 8 | 8),
    "SMPTE with a tempo": smf(b"\x00\xff\x51\x03\x0f\x42\x40" + TWO_NOTES, ticks=-24 << 8 | 4),
    "late end": smf(TWO_NOTES + b"\xff\xff\xff\x7f\xff\x01\x00"),
}
MENDED = {
    "chunk before the track": smf(TWO_NOTES, between=chunk(b"XFIH", b"abc")),
    "RIFF": riff(smf(TWO_NOTES)),
    "last byte lost": smf(TWO_NOTES)[:-1],
    "padding": smf(TWO_NOTES + END + bytes(7))[:-4] + bytes(40),
    "gap before the track": smf(TWO_NOTES, between=bytes(3)),
    "no End of Track": smf(b"")[:14] + chunk(b"MTrk", TWO_NOTES),
    "early End of Track": within(END),
    "system messages": within(b"\x00\xf8\x00\xf2\x01\x02\x00\xf4"),
    "byte over 127": within(b"\x00\xb0\x07\xc8"),
    "running past SysEx": smf(b"\x00\x90\x3c\x40\x60\xf0\x01\xf7\x00\x3c\x00" + TWO_NOTES[8:]),
}


@pytest.mark.parametrize("kind", SOUND)
def test_files_as_programs_save_them_read_alike_and_are_written_back_whole(kind):
    assert played(SOUND[kind]) == CLEAN
    assert unchanged(SOUND[kind]) == SOUND[kind]


@pytest.mark.parametrize("kind", MENDED)
def test_damage_that_costs_no_music_is_mended(kind):
    assert played(MENDED[kind]) == CLEAN
    track = mido.MidiFile(file=io.BytesIO(unchanged(MENDED[kind]))).tracks[0]
    assert [m.note for m in track if m.type == "note_on" and m.velocity] == [60, 62]


@pytest.mark.parametrize("kind", [*SOUND, *MENDED])
def test_an_arrangement_of_any_such_file_is_in_time(kind):
    clip = parse_clip((SOUND | MENDED)[kind])
    again = parse_clip(as_arrangement(clip))
    assert not clip.repairs
    assert again.notes.tolist() == clip.notes.tolist()
    assert (again.length, again.tempo, again.metres) == (2 * BEAT, clip.tempo, (Metre(),))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a MIDI file"),
        (smf(TWO_NOTES)[:10], "header"),
        (smf(TWO_NOTES, ticks=0), "no ticks"),
        (smf(TWO_NOTES)[:25], "middle of a track"),
        (smf(b"", TWO_NOTES)[:26], "1 of its 2 tracks"),
        (smf(b"\x00\x3c\x40"), "no message"),
        (smf(b"\xff" * 9), "four bytes"),
        (smf(b"\x00\xff\x01\xff\xff\xff\x7f"), "middle of a track"),
        (smf(b"\xff\xff\xff\x7f\x90\x3c\x40"), "beats long"),
        (smf(b"\x00\x90\x3c\x40" * 100_001), "100,000 notes"),
        (smf(b"") + chunk(b"MTrk", b"") * 40_000, "32,767 tracks"),
        (smf(b"\x01\xff\x58\x04\x03\x02\x18\x08" * 20_000), "16,384 bars"),
        (smf(bytes(8 << 20)), "8 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(StylebridgeError, match=cause):
        parse_clip(data)


@pytest.mark.parametrize(
    ("data", "notes", "cause"),
    [
        (smf(TWO_NOTES)[:-4], CLEAN, "middle of a track"),
        (smf(TWO_NOTES)[:-10], CLEAN[:1], "middle of a track"),
        (smf(TWO_NOTES, b"")[:-12], CLEAN, "1 of its 2 tracks"),
        (smf(b"") + chunk(b"MTrk", TWO_NOTES + END), CLEAN, "2 tracks where its header says 1"),
        (smf(b"\x8f\xff\xff\xff" + TWO_NOTES), CLEAN, "Live 9"),
        (smf(TWO_NOTES + b"\xff" * 9), CLEAN, "four bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_read_as_far_as_it_is_whole(data, notes, cause):
    (line,) = parse_clip(data).repairs
    assert cause in line
    assert played(data) == played(unchanged(data)) == notes
    assert not parse_clip(unchanged(data)).repairs


@pytest.mark.parametrize("size", [0, 5, 30, 1 << 30])
def test_a_track_whose_length_is_given_wrongly_loses_nothing(size):
    data = smf(TWO_NOTES, TWO_NOTES)
    assert played(data[:18] + struct.pack(">L", size) + data[22:]) == 2 * CLEAN


@pytest.mark.skipif(not CONFORMANCE.is_dir(), reason="the conformance files are not here")
def test_every_conformance_file_that_is_midi_is_read():
    for path in CONFORMANCE.glob("*.mid"):
        if path.stem in ("test-empty-file", "test-not-a-midi-file"):
            with pytest.raises(StylebridgeError, match="not a MIDI file"):
                read_clip(path)
        elif path.stem.split("-")[1] in ("corrupt", "illegal", "non", "running", "vlq"):
            assert read_clip(path).notes["pitch"].tolist() == [60, 62, 64, 65, 67, 69, 71, 72]
        else:
            assert played(unchanged(path.read_bytes())) == played(path.read_bytes())


@given(st.integers(0, 45), st.binary(min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused(place, damage):
    data = smf(b"\x00\xff\x58\x04\x03\x02\x18\x08" + TWO_NOTES)
    try:
        clip = parse_clip(data[:place] + damage + data[place + len(damage) :])
        clip.check()
    except StylebridgeError as error:
        assert str(error).endswith(".")
    else:
        assert played(clip_file(clip))
        assert played(as_arrangement(clip))


def test_an_unended_note_lasts_to_the_end_of_its_track():
    assert played(smf(b"\x00\x90\x3c\x40\x60\xb0\x07\x40")) == CLEAN[:1]


@pytest.mark.parametrize(
    ("keys", "spans"),
    [
        pytest.param("v.v.^.^", [(0, 2), (1, 2)], id="overlapping"),
        pytest.param("v.v^.^", [(0, 1), (1, 1)], id="struck before it is released"),
        pytest.param("v^.v.^", [(0, 0), (1, 1)], id="no length"),
        pytest.param("v.v.^.v.^", [(0, 1), (1, 1), (3, 1)], id="one release lost"),
        pytest.param("^^v.^^.v.^", [(0, 1), (2, 1)], id="too many releases"),
    ],
)
def test_notes_on_one_key_are_paired(keys, spans):
    signs = {"v": b"\x00\x90\x7f\x40", "^": b"\x00\x80\x7f\x40", ".": b"\x60\xb0\x07\x40"}
    notes = played(smf(b"".join(signs[sign] for sign in keys), TWO_NOTES))
    assert [(onset / BEAT, length / BEAT) for onset, length, *_ in notes[:-2]] == spans


def test_tempo_and_metre_changes_are_read():
    slow, three_four = b"\x00\xff\x51\x03\x0f\x42\x40", b"\x60\xff\x58\x04\x03\x02\x18\x08"
    clip = parse_clip(smf(slow + three_four, TWO_NOTES))
    assert (clip.tempo, clip.metres) == (60, (Metre(3, 4),))


@pytest.mark.parametrize("drums", [b"\x00\x99\x24\x70", b"\x00\xff\x03\x05Drums\x00\x90\x24\x70"])
def test_drums_are_no_part_of_the_clip(drums):
    assert played(smf(TWO_NOTES, drums)) == CLEAN
    assert parse_clip(smf(drums)).drums


@pytest.mark.parametrize("ticks", [24, 96, 100, 128, 480, 1000, 1024])
def test_an_arrangement_keeps_its_triplets_and_the_drums(ticks):
    clip = parse_clip(smf(TWO_NOTES, b"\x10\x99\x24\x70\x10\x89\x24\x00", ticks=ticks))
    notes = make_notes([0, BEAT // 3, 0], BEAT // 3, [72, 72, 48], 90, [0, 0, 1])
    data = clip_file(
        join_arrangement(clip, Clip(notes, 4 * BEAT, tracks=named("Melody", "Accompaniment")))
    )
    midi = mido.MidiFile(file=io.BytesIO(data))
    assert [track.name for track in midi.tracks] == ["Melody", "Accompaniment", "Drums"]
    assert midi.tracks[2][1].time / midi.ticks_per_beat == 16 / ticks
    assert np.array_equal(pitched_part(parse_clip(data)).notes, notes)
    assert parse_clip(data).length == 4 * BEAT


@pytest.mark.parametrize("as_type_0", [False, True])
def test_only_the_drums_of_a_band_get_a_drum_style(as_type_0):
    kick = b"\x00\x99\x24\x70"
    data = smf(kick + TWO_NOTES, file_type=0) if as_type_0 else smf(TWO_NOTES, kick)
    clip = parse_clip(data)
    kit = drum_part(clip)
    softer = replace(kit, notes=make_notes(*kit.notes.tolist()[0][:3], 33, kit.notes["voice"]))
    assert clip_file(with_part(clip, kit, softer)) == data.replace(kick, kick[:3] + b"\x21")


def test_a_lone_track_is_taken_for_drums_but_one_of_several_must_be_marked():
    assert len(drum_part(parse_clip(smf(b"", TWO_NOTES))).notes) == 2
    with pytest.raises(StylebridgeError, match="channel 10"):
        drum_part(parse_clip(smf(TWO_NOTES, TWO_NOTES)))


@pytest.mark.parametrize(
    ("opening", "bends", "voices"),
    [
        pytest.param(b"\x00\xb0\x65\x00\x00\x64\x06\x00\x06\x0f", False, 1, id="lower zone"),
        pytest.param(b"\x00\xbf\x64\x06\x00\x65\x00\x00\x06\x0e", False, 1, id="upper zone"),
        pytest.param(b"", True, 1, id="recorded"),
        pytest.param(b"\x00\xb0\x65\x00\x00\x64\x00\x00\x06\x0c", False, 12, id="a band"),
    ],
)
def test_an_mpe_zone_is_one_voice_with_no_drums(opening, bends, voices):
    notes = (bytes([0, 0xE0 | n, 0, 64] * bends + [9, 0x90 | n, 60, 80]) for n in range(1, 13))
    clip = pitched_part(parse_clip(smf(opening + b"".join(notes))))
    assert (len(clip.voice_names), len(clip.notes)) == (voices, 12 if voices == 1 else 11)


def test_a_new_file_holds_its_clip():
    notes = make_notes(np.arange(12) * BEAT // 3, 50, 60, 90, np.arange(12))
    clip = Clip(notes, 9 * BEAT, 100, (Metre(3, 4), Metre(6, 8, 3 * BEAT)), tracks=named(*"A" * 12))
    again = parse_clip(clip_file(clip))
    assert again.notes.tolist() == notes.tolist()
    assert (again.length, again.tempo, again.metres) == (clip.length, 100, clip.metres)
