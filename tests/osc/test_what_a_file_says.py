"""Tracks, pedal, markers and words reach a running engine, and its summary comes back."""

from dataclasses import replace

import numpy as np
import pytest
from osc_peer import TUNE
from pythonosc.osc_message_builder import OscMessageBuilder

import stylebridge as sb
from stylebridge.bridge.osc import clips, protocol
from stylebridge.bridge.osc.request_reader import read_request
from stylebridge.bridge.osc.request_writer import write_request
from stylebridge.engine.jobs import JOBS
from stylebridge.engine.music.clip import BEAT, Clip, Track, make_notes
from stylebridge.engine.music.events import BEND, NONE, SUSTAIN, Text, make_events
from stylebridge.engine.music.pedal import with_pedal
from stylebridge.engine.options import Options

VOCAL = [60, 62, 64, 65, 67, 65, 62, 60]
BEATS = np.arange(8) * BEAT


def band():
    """A sung part under a riff, with a pad and drums, as it comes back from a file."""
    notes = np.concatenate(
        [
            make_notes(np.arange(16) * BEAT // 2, BEAT // 4, [84, 79] * 8, voice=0),
            make_notes(BEATS, BEAT // 2, VOCAL, voice=1),
            make_notes([0] * 3 + [4 * BEAT] * 3, BEAT, [48, 52, 55, 43, 47, 50], voice=2),
            make_notes(BEATS, BEAT // 4, 36, voice=3),
        ]
    )
    tracks = (Track("Riff", 27), Track("Sång ♪", 73), Track("Pad", 89), Track("Kit", drums=True))
    clip = Clip(notes, 8 * BEAT, 97, tracks=tracks).with_tempo_map([0, 6 * BEAT], [97, 80])
    clip = with_pedal(clip, [[10, 4 * BEAT - 10]], [2])
    bends = make_events(BEATS, BEND, second=64, voice=1, channel=NONE)
    clip = replace(clip, events=clip.events.plus(bends))
    words = [Text(int(tick), "là" * 60, 1) for tick in BEATS.repeat(8)]
    clip = clip.with_texts([Text(3 * BEAT, "fermata", 0)], words)
    return sb.Clip.from_bytes(sb.Clip.of(clip).to_bytes())


BAND = band()


def test_all_that_a_job_can_hear_survives_the_wire():
    values, chunks = write_request(JOBS["transfer"], BAND, Options("bach"))
    request = {option.name: option.default for option in protocol.REQUESTS["open"].options} | values
    tables = {}
    for kind, rows in chunks:
        assert sum(len(v.encode()) for v in rows if isinstance(v, str)) <= protocol.CHUNK_TEXT_BYTES
        tables.setdefault(kind, []).extend(rows)
    heard, _ = read_request(request | {"job": "transfer", "key": "auto"}, tables, {})
    assert (heard.tracks, heard.words, heard.fermatas) == (BAND.tracks, BAND.words, [3 * BEAT])
    assert np.array_equal(heard.controller(SUSTAIN, 2), BAND.controller(SUSTAIN, 2))
    assert np.allclose(heard.tempo_map, BAND.tempo_map)


@pytest.mark.parametrize(
    "job",
    [
        lambda **engine: sb.transfer(BAND, "bach", **engine),
        lambda **engine: sb.transfer(BAND, "pop", melody=1, keep="pad", amount=0.6, **engine),
        lambda **engine: sb.dynamics(BAND, "jazz", keep=["Riff", 3], **engine),
        lambda **engine: sb.dynamics(BAND, "drums", **engine),
        lambda **engine: sb.perform(BAND, "jazz", keep="Riff", **engine),
        lambda **engine: sb.perform(sb.generate("pop"), "classical", rubato=True, **engine),
        lambda **engine: sb.transfer(sb.generate("bach"), "bach", lock="bass", seed=1, **engine),
        lambda **engine: sb.vary(BAND, melody="sång ♪", **engine),
        lambda **engine: sb.morph(sb.generate("pop"), BAND, steps=1, **engine)[0],
    ],
)
def test_a_running_engine_gives_the_same_file_and_summary(client, job):
    here, there = job(), job(engine=client)
    assert (here.to_bytes(), here.summary) == (there.to_bytes(), there.summary)


def test_a_kept_track_and_the_drums_come_back_untouched():
    result = sb.transfer(BAND, "bach", keep="Pad")
    assert [track.name for track in result.tracks[4:]] == ["Pad", "Kit"]
    for old, new in ((2, 4), (3, 5)):
        before = [note[:4] for note in BAND.to_notes() if note.voice == old]
        assert [note[:4] for note in result.to_notes() if note.voice == new] == before
    assert np.array_equal(result.controller(SUSTAIN, 4), BAND.controller(SUSTAIN, 2))


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"melody": "Tuba"}, r"no track 'Tuba'.* 3 \(Pad\)"),
        ({"keep": 9}, "no track '9'"),
        ({"keep": [1, 2, 3]}, "Every track is kept"),
        ({"melody": "Riff", "keep": 1}, "both the melody and kept"),
    ],
)
def test_a_bad_choice_of_tracks_is_named(options, named):
    with pytest.raises(sb.StylebridgeError, match=named):
        sb.transfer(BAND, "bach", **options)


def test_a_script_names_its_tracks_and_keeps_one(peer):
    ticket = peer.ask("open", 1, 0, "dynamics", "jazz", 2, "keep", "Pad", "keep", 3)[2]
    pitched = replace(BAND, notes=BAND.notes[BAND.notes["voice"] < 3])
    peer.ask("notes", 1, 0, ticket, 0, *clips.note_rows(pitched.notes))
    peer.ask("tracks", 1, 0, ticket, 1, 0, "Pad", 89, 1, "Vocal", -1)
    assert peer.ask("run", 1, 0, ticket)[0] == "result"
    changed = np.array(peer.ask("fetch", 1, 0, ticket, 0)[4:]) != pitched.notes["velocity"]
    assert set(pitched.notes["voice"][changed]) == {1}
    peer.ask("close", 1, 0, ticket)


def test_a_short_request_can_ask_what_was_heard(peer):
    assert (
        peer.ask("transfer", 1, 0, "bach", "key", "C", "summary", True, *TUNE)[0] == "arrangement"
    )
    name, _, _, line = peer.receive()
    assert name == "summary"
    assert "C major" in line


def test_doubles_booleans_and_an_early_start_are_read_as_meant(peer):
    message = OscMessageBuilder("/stylebridge/transfer")
    for value in (1, 0, "bach", "loop", True, "drums", False, "seed"):
        message.add_arg(value)
    message.add_arg(2, "h")
    for value in (64, -0.02, 1.02, 90, *TUNE[4:]):
        message.add_arg(value, "d")
    peer.send_bytes(message.build().dgram)
    assert peer.receive() == peer.ask("transfer", 1, 0, "bach", "loop", 1, "seed", 2, *TUNE)


def test_generate_refuses_a_length_that_it_would_not_give(peer):
    assert "16 beats, not 32" in peer.ask("generate", 1, 0, "bach", "length", 32)[3]
    assert peer.ask("generate", 1, 0, "bach", "length", 16)[0] == "arrangement"
