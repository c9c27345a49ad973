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
from midi_rig import PHRASE, is_strike, keyed, pulses, still_down, store_style

from stylebridge.bridge.bench.loopback_ports import LoopbackPorts, wait_until
from stylebridge.bridge.bench.material import mixed_messages
from stylebridge.bridge.bench.processes import COMMAND, jack_server
from stylebridge.bridge.midi.ports import Ports, close_clients, open_clients
from stylebridge.bridge.midi.state import Wiring
from stylebridge.bridge.osc.client import Client
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.music.clip import BEAT, Clip, make_notes

JACK = "UNIX_JACK"
HELD = [[0x91, 60, 90], [0xB1, 64, 127]]
RELEASED = [[0x81, 60, 64], [0xB1, 64, 0]]


@pytest.fixture(scope="module", autouse=True)
def jack(require):
    require("jackd")
    with jack_server(period=512):
        yield


@pytest.fixture
def loopback():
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


def heard(loopback):
    return [message for _, message in loopback.heard]


def send(loopback, messages, gap=0.001):
    loopback.heard.clear()
    for message in messages:
        loopback.send(message)
        time.sleep(gap)
    assert wait_until(lambda: len(loopback.heard) >= len(messages))
    return heard(loopback)


def await_signal(loopback):
    """JACK makes a connection in a later period, so knock until something comes through."""
    loopback.heard.clear()
    assert wait_until(lambda: loopback.send([0xFE]) and not time.sleep(0.1) and loopback.heard)
    loopback.send([0xF6])
    assert wait_until(lambda: [0xF6] in heard(loopback))


def play(loopback):
    notes = [[0x90, pitch, velocity] for pitch in PHRASE for velocity in (80, 0)]
    return {message[2] for message in send(loopback, notes, gap=0.01)[::2]}


def attach(start_engine, loopback, *options):
    ports = "--midi-in", loopback.keyboard.upper(), "--midi-out", loopback.synthesiser[3:]
    engine = start_engine("--midi-api", "jack", *ports, *options)
    reach(engine, "open")
    await_signal(loopback)
    return engine


@pytest.fixture
def virtual(start_engine, loopback):
    engine = start_engine("--midi-api", "jack")
    reach(engine, "open")
    connect(loopback.keyboard, "Stylebridge In")
    connect("Stylebridge Out", loopback.synthesiser)
    await_signal(loopback)
    return engine


def test_the_virtual_ports_style_notes_and_status_says_that_they_arrive(virtual, loopback):
    before = status(virtual)
    assert (before["arriving"], before["notes"], before["style"]) == (0, 0, "jazz")
    assert (before["input"], before["output"]) == ("Stylebridge In", "Stylebridge Out")
    assert len(play(loopback)) > 2
    assert wait_until(lambda: status(virtual)["notes"] == len(PHRASE))
    assert wait_until(lambda: play(loopback) and status(virtual)["arriving"])
    assert wait_until(lambda: not status(virtual)["arriving"])


def test_a_mixed_stream_passes_whole_and_in_order(virtual, loopback):
    def unstyled(messages):
        return [[*m[:2], m[2] > 0] if m[0] >> 4 == 9 else m for m in messages]

    messages = [*mixed_messages(np.random.default_rng(0), 1500), [0xF0, *[1] * 2000, 0xF7]]
    assert unstyled(send(loopback, messages)) == unstyled(messages)


def test_settings_change_over_osc_and_by_controller(virtual, loopback):
    assert status(virtual, "live/set", bypass=1, style="pop", cc_bypass=20)["style"] == "pop"
    assert play(loopback) == {80}
    send(loopback, [[0xB0, 20, 0]])
    assert play(loopback) != {80}
    assert wait_until(lambda: status(virtual)["bypass"] == 0)


def test_a_learned_style_comes_and_goes_without_a_restart(home, start_engine, loopback):
    engine = attach(start_engine, loopback)
    path = store_style("mine", like="pop")
    assert status(engine, "live/set", style="mine")["style"] == "mine"
    assert len(play(loopback)) > 2
    path.unlink()
    assert wait_until(lambda: status(engine)["style"] == "jazz")
    assert len(play(loopback)) > 2


@pytest.mark.parametrize("how", ["panic", "SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_held_notes_and_the_pedal_are_released(start_engine, loopback, how):
    engine = attach(start_engine, loopback)
    live = engine.family()[1]
    send(loopback, HELD)
    if how == "panic":
        status(engine, "live/panic")
    else:
        engine.process.send_signal(getattr(signal, how))
        assert wait_until(lambda: has_ended(live))
    assert wait_until(lambda: heard(loopback)[2:4] == RELEASED)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_live_process_comes_back_with_its_settings_and_silences_the_past(
    start_engine, loopback
):
    engine = attach(start_engine, loopback, "--live-style", "classical")
    status(engine, "live/set", amount=0.5)
    send(loopback, HELD)
    engine.family()[1].kill()
    assert wait_until(lambda: [0xB1, 123, 0] in heard(loopback), 60)
    after = reach(engine, "open")
    assert (after["style"], after["amount"]) == ("classical", 0.5)
    await_signal(loopback)
    assert play(loopback) != {80}


def test_a_listener_that_reconnects_after_a_crash_has_its_notes_and_pedals_released(
    virtual, loopback
):
    status(virtual, "live/set", harmony="bach", channels=1)
    pedals = [[0xB0, pedal, 127] for pedal in (64, 66, 67)]
    send(loopback, [*pedals, [0x90, 72, 90]])
    assert wait_until(lambda: len(still_down(heard(loopback))) == 4)
    virtual.family()[1].kill()
    assert wait_until(lambda: status(virtual)["midi"] != "open")
    reach(virtual, "open")
    time.sleep(1)  # long after the new process's own panic
    connect("Stylebridge Out", loopback.synthesiser)
    assert wait_until(lambda: not still_down(heard(loopback)))
    lifted = [[0xB0 | channel, pedal, 0] for channel in range(4) for pedal in (64, 66, 67)]
    assert wait_until(lambda: all(message in heard(loopback) for message in lifted))


@pytest.mark.parametrize("how", ["key", "SIGTERM", "SIGKILL"])
def test_harmony_sounds_beneath_a_note_and_is_released(start_engine, loopback, how):
    engine = attach(start_engine, loopback, "--harmony", "hymn", "--key", "D dorian")
    send(loopback, [[0x90, 74, 90]])
    assert wait_until(lambda: len(still_down(heard(loopback))) == 4)
    assert heard(loopback)[0][1] == max(pitch for _, pitch in still_down(heard(loopback))) == 74
    if how == "key":
        loopback.send([0x80, 74, 0])
    else:
        engine.process.send_signal(getattr(signal, how))
    assert wait_until(lambda: not still_down(heard(loopback)))


def test_a_captured_phrase_comes_back_arranged_on_the_clocks_next_downbeat(start_engine, loopback):
    attach(start_engine, loopback, "--capture", "bach", "--bars", "2", "--channels")
    tune = [69, 67, 65, 67, 69, 72, 67, 65]
    part = [(0, [0xFA]), *pulses(17, tempo=150), *keyed(tune, 0.4, gate=0.9), (6.8, [0xFC])]
    loopback.play(sorted(part, key=lambda timed: timed[0]))
    counts = np.cumsum([message == [0xF8] for message in heard(loopback)]) - 1
    notes = [(at, *m[:2]) for at, m in zip(counts, heard(loopback), strict=True) if is_strike(m)]
    again = [(at, pitch) for at, status, pitch in notes if at >= 192 and status == 0x90]
    assert again == [(192 + 24 * beat, pitch) for beat, pitch in enumerate([*tune, tune[0]])]
    assert {status for at, status, _ in notes if at == 384} == {0x90, 0x91, 0x92, 0x93}
    assert wait_until(lambda: not still_down(heard(loopback)))


def test_a_controller_chooses_among_the_engines_phrase_styles(start_engine, loopback):
    engine = attach(start_engine, loopback, "--cc-capture", "20")
    last = status(engine, "styles", job="transfer")["rows"][-1]

    def turned():
        send(loopback, [[0xB0, 20, 127]], gap=0.1)
        return status(engine, "live/settings")["capture"] == last

    assert wait_until(turned)


def play_command(path, loopback):
    return [*COMMAND, "play", path, "--midi-api", "jack", "--midi-out", loopback.synthesiser]


def test_play_sends_a_file_in_time(tmp_path, loopback):
    clip = Clip(make_notes(np.arange(4) * BEAT, BEAT, [60, 62, 64, 65]), 4 * BEAT)
    clip = clip.with_tempo_map([0, 2 * BEAT], [240, 60]).with_controllers([0, 0, 64, 127])
    (path := tmp_path / "tune.mid").write_bytes(clip_file(clip))
    subprocess.run(play_command(path, loopback), check=True)
    times, pitches = zip(*((t, m[1]) for t, m in loopback.heard if is_strike(m)), strict=True)
    assert pitches == (60, 62, 64, 65)
    assert np.diff(times).argmax() == 2
    assert not still_down(heard(loopback))
    assert heard(loopback)[-1] == [0xB0, 64, 0]


def test_play_releases_its_notes_when_it_is_interrupted(tmp_path, loopback):
    clip = Clip(make_notes([0, 0], 400 * BEAT, [60, 64]), 400 * BEAT)
    (path := tmp_path / "long.mid").write_bytes(clip_file(clip))
    with subprocess.Popen(play_command(path, loopback)) as process:
        assert wait_until(lambda: len(still_down(heard(loopback))) == 2)
        process.terminate()
    assert wait_until(lambda: not still_down(heard(loopback)))


def test_out_wired_into_in_is_stopped_and_reported(virtual, loopback):
    connect("Stylebridge Out", "Stylebridge In")
    loopback.send([0x90, 60, 80])
    assert "wired back" in reach(virtual, "feedback")["sentence"]
    assert wait_until(lambda: [0x80, 60, 64] in heard(loopback))


def test_named_ports_are_awaited_and_attached_again_when_they_come_back(start_engine, loopback):
    ports = "--midi-in", "piano keyboard", "--midi-out", loopback.synthesiser
    engine = start_engine("--midi-api", "jack", *ports)
    assert wait_until(lambda: "'piano keyboard'" in status(engine)["sentence"])
    for _ in range(2):
        with closing(LoopbackPorts(JACK, "stage piano")) as piano:
            piano.heard = loopback.heard
            reach(engine, "open")
            await_signal(piano)
            send(piano, HELD)
        reach(engine, "waiting")
        assert wait_until(lambda: heard(loopback)[2:] == RELEASED)


def test_an_output_is_attached_again_when_it_comes_back(start_engine, loopback):
    ports = "--midi-in", loopback.keyboard, "--midi-out", "rack synthesiser"
    engine = start_engine("--midi-api", "jack", *ports)
    for _ in range(2):
        with closing(LoopbackPorts(JACK, "rack")) as rack:
            rack.send = loopback.send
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
    options = "--json --midi-api jack --repeats 1 --job vary --job cnn-lstm2 --notes 8 --soak 200"
    command = [*COMMAND, "bench", Path(__file__).parents[2] / "examples/greensleeves.mid"]
    tables = json.loads(subprocess.check_output([*command, *options.split()]))
    assert list(tables["Over OSC, median ms"]) == ["notes", "vary", "dynamics, cnn-lstm2"]
    assert all(min(row.values()) > 20 for row in tables["Cold command line, peak MB"].values())
    assert [row["notes"] for row in tables["Live, in the engine"].values()] == [8, 8, 8, 8]
    soak = tables["Soak"]["mixed messages"]
    assert [soak[name] for name in ("sent", "lost", "out of place", "stuck")] == [200, 0, 0, 0]
    assert tables["Soak with harmony"]["mixed messages"]["stuck"] == 0
    assert all(row["notes"] for row in tables["Live harmony, in the engine"].values())
    assert all(row["first beats missed"] == 0 for row in tables["Capture"].values())
    assert tables["Engine"]["processes"]["measured"] == 2
