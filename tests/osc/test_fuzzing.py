"""Fuzzing, and what it and the storm have found."""

import gc
import threading
import weakref

import pytest
from osc_fuzz import Fuzzer, Wire
from osc_peer import TUNE, Peer
from pythonosc.osc_message_builder import build_msg

from stylebridge.bridge.bench import storm
from stylebridge.bridge.osc import protocol
from stylebridge.bridge.osc.workers import Lane, lane_number
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import BEAT, Clip, Metre, make_notes
from stylebridge.weights import SHIPPED

NOTE = [60, 0, 960, 90, 0]


@pytest.mark.parametrize(
    ("kind", "reached"),
    [
        ("one_message", {"error", "arrangement", "velocities", "shares", "status"}),
        ("chunked", {"error", "chunk"}),
        ("damaged", {"hello"}),
    ],
)
def test_whatever_is_sent_gets_a_sound_reply(local, kind, reached):
    fuzzer = Fuzzer(Wire(local), seed=1)
    assert {getattr(fuzzer, kind)() for _ in range(400)} >= reached


def test_a_storm_leaves_every_request_its_own_answer():
    counts = storm.measure(SHIPPED, 96, seed=0, long_bars=32)["Storm"]
    counts = {row: cells["count"] for row, cells in counts.items()}
    assert counts["right answers"] == 97
    assert min(counts[f"datagrams {fate}"] for fate in ("dropped", "repeated", "reordered")) > 20
    assert counts["bytes in the largest datagram"] <= protocol.MAX_DATAGRAM_BYTES


@pytest.mark.parametrize("pitches", [(42, 23, 49, 127), (127, 127, 127, 0)])
def test_a_tune_may_span_every_pitch(peer, pitches):
    rows = [value for beat, pitch in enumerate(pitches) for value in (pitch, beat, 1, 90)]
    assert peer.ask("vary", 1, 0, "role", "bass", *rows)[0] == "arrangement"


def test_a_late_close_spares_the_next_request_of_that_id(peer):
    old = peer.ask("open", 1, 0, "dynamics", "jazz", 1)[2]
    peer.ask("close", 1, 0, old)
    new = peer.ask("open", 1, 0, "dynamics", "jazz", 1)[2]
    peer.ask("close", 1, 0, old)
    assert peer.ask("notes", 1, 0, new, 0, *NOTE)[0] == "ack"


def test_close_takes_the_tickets_of_a_repeated_open_with_it(peer):
    first, twin = (peer.ask("open", 1, 0, "dynamics", "jazz", 1)[2] for _ in range(2))
    peer.ask("close", 1, 0, first)
    assert peer.ask("notes", 1, 0, twin, 0, *NOTE)[2] == "unknown_ticket"


def test_repeats_of_a_slow_short_request_are_one_job(local, monkeypatch):
    gate, jobs, play = threading.Event(), [], local.run_on_part
    monkeypatch.setattr(
        local, "run_on_part", lambda *job: (jobs.append(gate.wait()), play(*job))[1]
    )
    wire = Wire(local)
    for _ in range(2 * protocol.MAX_OPEN_PER_CLIENT):
        wire.send(build_msg("/stylebridge/dynamics", [1, 0, "jazz", *TUNE]).dgram)
    other = build_msg("/stylebridge/dynamics", [1, 0, "jazz", *TUNE[4:]]).dgram
    wire.send(other)
    assert wire.ask(build_msg("/stylebridge/status", [2, 0]).dgram, 2)[1]["requests"] == 2
    gate.set()
    wire.ask(build_msg("/stylebridge/dynamics", [3, 0, "jazz", *TUNE]).dgram, 3)
    assert len(jobs) == 3


def test_clients_take_turns():
    lane, gate, order = Lane(), threading.Event(), []
    lane.submit("greedy", gate.wait)
    clients = ["greedy"] * 5 + ["modest"]
    jobs = [lane.submit(name, lambda name=name: order.append(name)) for name in clients]
    gate.set()
    jobs[-2].result()
    assert order[0] == "modest"


def test_neither_a_cancelled_job_nor_a_failed_one_keeps_its_clip():
    lane, gate, clips = Lane(), threading.Event(), [Clip(make_notes([], 0, 0), 0) for _ in "ab"]
    lane.submit("a", gate.wait)
    cancelled, failed = (lane.submit("a", clip.check) for clip in clips)
    clips = [weakref.ref(clip) for clip in clips]
    assert cancelled.cancel()
    assert clips[0]() is None
    gate.set()
    lane.submit("a", gc.collect).result()
    assert isinstance(failed.exception(), StylebridgeError)
    assert clips[1]() is None


def test_tiny_bars_and_ringing_notes_do_not_pass_for_a_short_clip():
    note, drone = (make_notes([0], beats * BEAT, 60) for beats in (1, 2000))
    assert lane_number(Clip(note, 64 * BEAT)) == 0
    assert lane_number(Clip(note, 64 * BEAT, metres=(Metre(1, 64),))) == 1
    assert lane_number(Clip(drone, BEAT)) == 2


def test_long_clips_that_fill_the_engine_leave_room_for_short_ones(start_engine):
    with Peer(start_engine().port) as peer:
        for number in range(protocol.MAX_HELD_CHUNKS // protocol.MAX_CHUNKS):
            assert peer.ask("open", number, 0, "vary", "", protocol.MAX_CHUNKS)[0] == "opened"
        assert peer.ask("open", 5, 0, "vary", "", 100)[2] == "busy"
        assert peer.ask("open", 6, 0, "vary", "", 2)[0] == "opened"
        assert peer.ask("transfer", 7, 0, "bach", 60, 0, 16_000, 90)[2] == "busy"
        assert peer.ask("transfer", 8, 0, "bach", *TUNE)[0] == "arrangement"


def test_too_many_changes_of_metre_are_refused(peer):
    count = protocol.MAX_METRES // protocol.CHUNK_ROWS + 1
    ticket = peer.ask("open", 1, 0, "transfer", "bach", count)[2]
    for index in range(count):
        peer.ask("metres", 1, 0, ticket, index, *[3, 4, 960] * protocol.CHUNK_ROWS)
    assert "16,384 changes of metre" in peer.ask("run", 1, 0, ticket)[3]
    peer.ask("close", 1, 0, ticket)
