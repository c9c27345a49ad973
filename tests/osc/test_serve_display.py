"""What `serve` shows, and that showing it never holds the engine up."""

import logging
import os
import re
import subprocess

import pytest
from osc_peer import TUNE, Peer

from stylebridge.bridge.bench.loopback_ports import wait_until
from stylebridge.bridge.bench.processes import COMMAND
from stylebridge.bridge.console import LOG_BYTES, printable
from stylebridge.bridge.osc.activity_log import Visitors
from stylebridge.bridge.osc.protocol import EXPIRY_SECONDS


def flood(peer, count):
    """Each is refused in a line of about 300 bytes."""
    for number in range(count):
        assert peer.ask("waltz", number, 0)[:2] == ["error", number]


def test_it_shows_clients_jobs_and_refusals_and_survives_its_terminal(start_engine):
    engine = start_engine()
    screen = engine.process.stdout
    with Peer(engine.port) as peer:
        start = rf"\d\d:\d\d:\d\d  127.0.0.1:{peer.port}  "
        peer.ask("status", 1, 0)
        assert re.fullmatch(start + "is here. Clients: 1\n", screen.readline())
        peer.ask("status", 2, 0)
        peer.ask("dynamics", 3, 0, "jazz", *TUNE)
        assert re.fullmatch(start + r"dynamics jazz: 3 notes in [\d,]+ ms\n", screen.readline())
        peer.ask("transfer", 4, 0, "\rbach\n", *TUNE)
        assert re.match(start + r"transfer \\rbach\\n: ", screen.readline())
        peer.ask("transfer", 5, 0, "polka", *TUNE)
        assert re.match(start + "refused: There is no transfer style", screen.readline())

        flood(peer, 2000)  # nobody reads: the pipe fills, and then the queue
        assert peer.ask("dynamics", 6, 0, "jazz", *TUNE)[0] == "velocities"
        screen.close()
        flood(peer, 10)
        assert peer.ask("dynamics", 7, 0, "jazz", *TUNE)[0] == "velocities"
    engine.stop()
    assert engine.process.returncode == 0


def test_it_quits_while_its_terminal_is_stalled(start_engine):
    engine = start_engine()
    with Peer(engine.port) as peer:
        flood(peer, 1000)
    engine.process.terminate()
    assert engine.process.wait(30) == 0


def test_no_text_can_steer_the_terminal():
    assert printable("é♪ \x1b[2J\x9b\u202e\a") == r"é♪ \x1b[2J\x9b\u202e\x07"


def test_a_client_goes_quiet_once(caplog):
    caplog.set_level(logging.INFO, "stylebridge")
    now = 0
    visitors = Visitors(lambda: now)
    for now in range(3 * EXPIRY_SECONDS):
        if now < EXPIRY_SECONDS:
            visitors.hear(("127.0.0.1", 7))
        visitors.expire()
    assert [line[13:] for line in caplog.messages] == [
        "is here. Clients: 1",
        "has gone quiet. Clients: 0",
    ]


@pytest.mark.skipif(os.name == "nt", reason="it needs a shell")
def test_the_log_is_bounded_and_needs_no_terminal(tmp_path):
    log = tmp_path / "new folder" / "engine.log"
    serve = [*COMMAND, "serve", "--port", "0", "--no-midi", "--log", log]
    with subprocess.Popen(["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", *serve]) as engine:
        try:
            assert wait_until(lambda: log.exists() and "Ready" in log.read_text(), 120)
            with Peer(int(re.search(r":(\d+)\.", log.read_text())[1])) as peer:
                flood(peer, 4500)
            assert wait_until(lambda: len(list(log.parent.iterdir())) == 2)
        finally:
            engine.terminate()
    assert max(file.stat().st_size for file in log.parent.iterdir()) <= LOG_BYTES
