import random
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from osc_peer import TUNE, Peer, loopback
from pythonosc.osc_message_builder import build_msg

from stylebridge.bridge.bench.loopback_ports import wait_until
from stylebridge.bridge.osc import protocol

ROOT = Path(__file__).parents[2]
NAN = float("nan")


def test_a_short_tune_comes_back_in_one_reply_as_four_voices(peer):
    name, number, index, chunks, *rows = peer.ask("transfer", 7, 0, "bach", *TUNE)
    assert (name, number, index, chunks) == ("arrangement", 7, 0, 1)
    notes = np.reshape(rows, (-1, 5))
    assert set(notes[:, 4]) == {0, 1, 2, 3}
    melody = notes[notes[:, 4] == 0]
    assert sorted(zip(melody[:, 1], melody[:, 0] % 12, strict=True)) == [(0, 4), (1, 2), (2, 0)]


def test_a_larger_result_comes_in_numbered_messages(peer):
    scale = [value for beat in range(32) for value in (60 + beat % 2 * 2, beat, 1, 90)]
    first = peer.ask("transfer", 1, 0, "bach", *scale)
    rest = [peer.receive() for _ in range(first[3] - 1)]
    assert first[3] > 1
    assert [reply[2] for reply in (first, *rest)] == list(range(first[3]))


def test_whole_floats_count_as_integers(peer):
    floats = [float(value) for value in TUNE]
    assert peer.ask("dynamics", 3.0, 0.0, "jazz", "seed", 1.0, *floats) == peer.ask(
        "dynamics", 3, 0, "jazz", "seed", 1, *TUNE
    )


def test_amount_0_returns_the_velocities_in_the_order_of_the_request(peer):
    reply = peer.ask("dynamics", 1, 0, "pop", "amount", 0, 60, 2, 1, 30, 62, 0, 1, 99)
    assert reply == ["velocities", 1, 0, 1, 30, 99]


def test_the_reply_goes_to_the_port_that_the_request_names(engine, peer):
    with Peer(engine.port) as listener:
        peer.send("hello", 4711, listener.port)
        assert listener.receive()[:3] == ["hello", 4711, protocol.VERSION]


def test_a_restart_changes_the_instance(start_engine):
    instances, port = [], 0
    for _ in range(2):
        engine = start_engine(port=port)
        with Peer(port := engine.port) as peer:
            instances.append(peer.ask("hello", 1, 0)[3])
        engine.stop()
    assert instances[0] != instances[1]


@pytest.mark.parametrize(
    ("request_", "code", "named"),
    [
        (["transfer", 5, 0, "polka", *TUNE], "unknown_style", "bach"),
        (["dynamics", 5, 0, "polka", *TUNE], "unknown_style", "jazz"),
        (["live/set", 5, 0, "style", "polka"], "unknown_style", "jazz"),
        (["transfer", 5, 0, "bach"], "empty", "no notes"),
        (["transfer", 5, 0, "bach", "drums", 1, *TUNE], "drums", "drums"),
        (["transfer", 5, 0, "bach", "amount", NAN, *TUNE], "bad_value", "amount"),
        (["transfer", 5, 0, "bach", 60, NAN, 1, 90], "bad_value", "start"),
        (["transfer", 5, 0, "bach", 60, 1e9, 1, 90], "bad_value", "16,384"),
        (["transfer", 5, 0, "bach", 60.5, 0, 1, 90], "bad_value", "whole"),
        (["transfer", 5, 0, "bach", 128, 0, 1, 90], "bad_value", "127"),
        (["transfer", 5, 0, "bach", "metre", "4/5", *TUNE], "bad_value", "metre"),
        (["transfer", 5, 0, "bach", "metre", "waltz", *TUNE], "bad_value", "metre"),
        (["transfer", 5, 0, "bach", "key", "H", *TUNE], "bad_value", "key"),
        (["transfer", 5, 0, "bach", "protocol", 2, *TUNE], "bad_version", "version 1"),
        (["transfer", 5, 0, "bach", "polka", 1, *TUNE], "bad_message", "polka"),
        (["transfer", 5, 0, "bach", "amount"], "bad_message", "amount"),
        (["transfer", 5, 0, "bach", 60, 0, 1], "bad_message", "velocity"),
        (["transfer", 5, 0, "bach", 60, "soon", 1, 90], "bad_message", "start"),
        (["transfer", 5, 0, "bach", 60, 0, 1, b"blob"], "bad_message", "type"),
        (["transfer", 5, 0, "♪" * 2000, *TUNE], "too_large", "style"),
        (["transfer", 5, 0, *TUNE], "bad_message", "style"),
        (["transfer", 5], "bad_message", "port"),
        (["waltz", 5, 0], "bad_message", "transfer"),
        (["*", 5, 0], "bad_message", "no address"),
    ],
)
def test_a_bad_request_gets_an_error_that_names_the_cause(peer, request_, code, named):
    reply = peer.ask(*request_)
    assert reply[:3] == ["error", 5, code]
    assert named in reply[3]


@pytest.mark.parametrize("datagram", [b"hello", b"/\xff\xfe\0", b"/stylebridge/hello\0\0,ii\0\0"])
def test_a_malformed_packet_gets_an_error(peer, datagram):
    peer.send_bytes(datagram)
    assert peer.receive()[:3] == ["error", protocol.NO_ID, "bad_message"]


def test_a_reply_is_never_answered(peer):
    peer.send("reply/error", 1, "bad_message", "Are we arguing?")
    assert peer.ask("hello", 2, 0)[:2] == ["hello", 2]


def test_damaged_requests_never_cause_a_fault(start_engine):
    generator = random.Random(0)
    requests = [
        ("transfer", "pop", "metre", "3/4", "pickup", 1.0, "key", "Am", *TUNE),
        ("dynamics", "jazz", "tempo", 90.0, *TUNE),
        ("open", "transfer", "bach", 1, "length", 960),
        ("notes", 1, 0, 60, 0, 960, 90, 0),
        ("live/note", 60, 90, "beat", 1.5),
    ]
    with Peer(start_engine().port) as peer:
        for number in range(1 << 24, (1 << 24) + 400):
            name, *arguments = generator.choice(requests)
            whole = build_msg(f"/stylebridge/{name}", [number, 0, *arguments]).dgram
            # The id and reply port stay as they are, so that nothing else is ever addressed.
            body = whole.index(number.to_bytes(4) + bytes(4)) + 8
            datagram = bytearray(whole[: generator.choice([None, None, None, body])])
            for _ in range(generator.randint(1, 2) if len(datagram) > body else 0):
                datagram[generator.randrange(body, len(datagram))] = generator.randrange(256)
            peer.send_bytes(datagram)
            while (reply := peer.receive())[1] != number:
                pass
            assert reply[0] != "error" or reply[2] in set(protocol.ERRORS) - {"internal"}, reply


def test_a_script_gets_the_velocity_of_each_note(peer):
    velocities = []
    for pitch in (48, 64, 67, 84, 55, 72):
        velocities.append(peer.ask("live/note", 1, 0, pitch, 80)[2])
        assert peer.ask("live/note", 2, 0, pitch, 0) == ["velocity", 2, 0]
    assert len(set(velocities)) > 1
    assert all(1 <= velocity <= 127 for velocity in velocities)


def test_a_second_engine_on_the_port_says_so_and_the_first_keeps_serving(engine, peer):
    command = [
        sys.executable,
        "-m",
        "stylebridge.bridge",
        "serve",
        "--no-midi",
        "--port",
        str(engine.port),
    ]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert "running already" in second.stderr
    assert peer.ask("hello", 1, 0)[0] == "hello"


def test_the_commands_in_the_docs_work_with_liblo(start_engine, require):
    require("oscdump")
    engine = start_engine()
    with loopback() as free:
        port = free.getsockname()[1]
    page = (ROOT / "docs/osc.md").read_text("utf-8").replace("\\\n", "")
    page = page.replace("16850", str(engine.port)).replace("16851", str(port))
    with subprocess.Popen(["oscdump", "-L", str(port)], stdout=subprocess.PIPE, text=True) as dump:
        try:
            assert wait_until(lambda: psutil.Process(dump.pid).net_connections("udp"))
            replies = []
            for command in re.findall("^oscsend .*", page, re.MULTILINE):
                subprocess.run(shlex.split(command), check=True)
                replies.append(dump.stdout.readline().split()[1].rpartition("/")[2])
        finally:
            dump.terminate()
    assert replies == ["arrangement", "velocities", "status"]


def test_the_example_script_prints_a_chorale(engine):
    command = [sys.executable, ROOT / "examples/osc_client.py", str(engine.port)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert {line.split()[0] for line in lines} == {"soprano", "alto", "tenor", "bass"}


def test_capitals_in_a_style_count_as_small_letters(peer):
    assert peer.ask("dynamics", 1, 0, "Jazz", *TUNE) == peer.ask("dynamics", 1, 0, "jazz", *TUNE)
