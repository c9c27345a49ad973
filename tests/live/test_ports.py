"""The running engine on real ports, of a JACK server that these tests start."""

import json
import signal
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import pytest
from midi_rig import PHRASE, shelve

from stylebridge.bridge.bench.loopback_ports import LoopbackPorts, wait_until
from stylebridge.bridge.bench.material import mixed_messages
from stylebridge.bridge.bench.processes import COMMAND, jack_server
from stylebridge.bridge.midi.ports import Ports, close_clients, open_clients
from stylebridge.bridge.midi.state import Wiring
from stylebridge.bridge.osc.client import Client

JACK = "UNIX_JACK"
HELD = [[0x91, 60, 90], [0xB1, 64, 127]]
RELEASED = [[0x81, 60, 64], [0xB1, 64, 0]]


@pytest.fixture(scope="module", autouse=True)
def jack(require):
    require("jackd")
    with jack_server(period=512):
        yield


@pytest.fixture
def stand():
    with closing(LoopbackPorts(JACK)) as opened:
        yield opened


def connect(source, target):
    ports = subprocess.run(["jack_lsp"], capture_output=True, text=True).stdout.splitlines()
    ends = [next(port for port in ports if port.endswith(end)) for end in (source, target)]
    subprocess.run(["jack_connect", *ends], check=True)


def status(engine, request="status", **values):
    with Client(engine.port, patience=60) as client:
        return client.ask(request, **values)


def reach(engine, state):
    assert wait_until(lambda: status(engine)["midi"] == state, 60), status(engine)
    return status(engine)


def heard(stand):
    return [message for _, message in stand.heard]


def send(stand, messages, gap=0.001):
    stand.heard.clear()
    for message in messages:
        stand.send(message)
        time.sleep(gap)
    assert wait_until(lambda: len(stand.heard) >= len(messages))
    return heard(stand)


def await_signal(stand):
    """JACK makes a connection in a later period, so knock until something comes through."""
    stand.heard.clear()
    assert wait_until(lambda: stand.send([0xFE]) and not time.sleep(0.1) and stand.heard)
    stand.send([0xF6])
    assert wait_until(lambda: [0xF6] in heard(stand))


def play(stand):
    notes = [[0x90, pitch, velocity] for pitch in PHRASE for velocity in (80, 0)]
    return {message[2] for message in send(stand, notes, gap=0.01)[::2]}


def attach(start_engine, stand, *options):
    ports = "--midi-in", stand.keyboard.upper(), "--midi-out", stand.synthesiser[3:]
    engine = start_engine("--midi-api", "jack", *ports, *options)
    reach(engine, "open")
    await_signal(stand)
    return engine


@pytest.fixture
def virtual(start_engine, stand):
    engine = start_engine("--midi-api", "jack")
    reach(engine, "open")
    connect(stand.keyboard, "Stylebridge In")
    connect("Stylebridge Out", stand.synthesiser)
    await_signal(stand)
    return engine


def test_the_virtual_ports_style_notes_and_status_says_that_they_arrive(virtual, stand):
    before = status(virtual)
    assert (before["arriving"], before["notes"], before["style"]) == (0, 0, "jazz")
    assert (before["input"], before["output"]) == ("Stylebridge In", "Stylebridge Out")
    assert len(play(stand)) > 2
    assert wait_until(lambda: status(virtual)["notes"] == len(PHRASE))
    assert wait_until(lambda: play(stand) and status(virtual)["arriving"])
    assert wait_until(lambda: not status(virtual)["arriving"])


def test_a_mixed_stream_passes_whole_and_in_order(virtual, stand):
    def unstyled(messages):
        return [[*m[:2], m[2] > 0] if m[0] >> 4 == 9 else m for m in messages]

    messages = [*mixed_messages(np.random.default_rng(0), 1500), [0xF0, *[1] * 2000, 0xF7]]
    assert unstyled(send(stand, messages)) == unstyled(messages)


def test_settings_change_over_osc_and_by_controller(virtual, stand):
    assert status(virtual, "live/set", bypass=1, style="pop", cc_bypass=20)["style"] == "pop"
    assert play(stand) == {80}
    send(stand, [[0xB0, 20, 0]])
    assert play(stand) != {80}
    assert wait_until(lambda: status(virtual)["bypass"] == 0)


def test_a_learned_style_comes_and_goes_without_a_restart(home, start_engine, stand):
    engine = attach(start_engine, stand)
    path = shelve("mine", like="pop")
    assert status(engine, "live/set", style="mine")["style"] == "mine"
    assert len(play(stand)) > 2
    path.unlink()
    assert wait_until(lambda: status(engine)["style"] == "jazz")
    assert len(play(stand)) > 2


@pytest.mark.parametrize("how", ["panic", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_held_notes_and_the_pedal_are_released(start_engine, stand, how):
    engine = attach(start_engine, stand)
    live = engine.family()[1]
    send(stand, HELD)
    if how == "panic":
        status(engine, "live/panic")
    else:
        engine.process.send_signal(getattr(signal, how))
        assert wait_until(lambda: has_ended(live))
    assert wait_until(lambda: heard(stand)[2:4] == RELEASED)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_live_process_comes_back_with_its_settings_and_silences_the_past(
    start_engine, stand
):
    engine = attach(start_engine, stand, "--live-style", "classical")
    status(engine, "live/set", amount=0.5)
    send(stand, HELD)
    engine.family()[1].kill()
    assert wait_until(lambda: [0xB1, 123, 0] in heard(stand), 60)
    after = reach(engine, "open")
    assert (after["style"], after["amount"]) == ("classical", 0.5)
    await_signal(stand)
    assert play(stand) != {80}


def test_out_wired_into_in_is_stopped_and_reported(virtual, stand):
    connect("Stylebridge Out", "Stylebridge In")
    stand.send([0x90, 60, 80])
    assert "wired back" in reach(virtual, "feedback")["sentence"]
    assert wait_until(lambda: [0x80, 60, 64] in heard(stand))


def test_named_ports_are_awaited_and_attached_again_when_they_come_back(start_engine, stand):
    ports = "--midi-in", "piano keyboard", "--midi-out", stand.synthesiser
    engine = start_engine("--midi-api", "jack", *ports)
    assert wait_until(lambda: "'piano keyboard'" in status(engine)["sentence"])
    for _ in range(2):
        with closing(LoopbackPorts(JACK, "stage piano")) as piano:
            piano.heard = stand.heard
            reach(engine, "open")
            await_signal(piano)
            send(piano, HELD)
        reach(engine, "waiting")
        assert wait_until(lambda: heard(stand)[2:] == RELEASED)


def test_an_output_is_attached_again_when_it_comes_back(start_engine, stand):
    ports = "--midi-in", stand.keyboard, "--midi-out", "rack synthesiser"
    engine = start_engine("--midi-api", "jack", *ports)
    for _ in range(2):
        with closing(LoopbackPorts(JACK, "rack")) as rack:
            rack.send = stand.send
            reach(engine, "open")
            await_signal(rack)
            assert play(rack) != {80}
        reach(engine, "waiting")


def test_without_virtual_ports_it_points_to_loopmidi_and_attaches_to_its_ports():
    class LikeWindows:
        def __init__(self, client):
            self.client = client

        def __getattr__(self, name):
            return getattr(self.client, name)

        def open_virtual_port(self, _):
            raise NotImplementedError

    with closing(Ports(Wiring(), list(map(LikeWindows, open_clients(JACK))))) as ports:
        state = ports.tend(ports.send, None)
        assert state.midi == "unavailable"
        assert "loopMIDI" in state.sentence
        loop_midi = open_clients(JACK, "loopMIDI")
        loop_midi[0].open_virtual_port("Stylebridge Out")
        loop_midi[1].open_virtual_port("Stylebridge In")
        assert ports.tend(ports.send, None).midi == "open"
        close_clients(*loop_midi)


def test_osc_works_where_no_midi_system_answers(start_engine, monkeypatch):
    monkeypatch.setenv("JACK_DEFAULT_SERVER", f"stylebridge-none-{time.time_ns()}")
    engine = start_engine("--midi-api", "jack")
    assert "OSC works" in reach(engine, "unavailable")["sentence"]
    assert status(engine, "live/set", bypass=1)["bypass"] == 1
    assert status(engine, "live/note", pitch=60, velocity=77)["velocity"] == 77


def test_the_bench_measures_clips_and_live_play():
    options = "--json --midi-api jack --repeats 1 --job vary --job jazz --notes 8 --soak 200"
    command = [*COMMAND, "bench", Path(__file__).parents[2] / "examples/greensleeves.mid"]
    tables = json.loads(subprocess.check_output([*command, *options.split()]))
    assert list(tables["Over OSC, median ms"]) == ["notes", "vary", "dynamics to jazz"]
    assert all(min(row.values()) > 20 for row in tables["Cold command line, peak MB"].values())
    assert [row["notes"] for row in tables["Live, in the engine"].values()] == [8, 8, 8, 8]
    soak = tables["Soak"]["mixed messages"]
    assert [soak[name] for name in ("sent", "lost", "out of place", "stuck")] == [200, 0, 0, 0]
    assert tables["Engine"]["processes"]["measured"] == 2
