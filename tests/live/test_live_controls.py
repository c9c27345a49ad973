"""Live play's settings over OSC, by requests and by a control surface's plain messages."""

import subprocess

import pytest
from pythonosc.udp_client import SimpleUDPClient

from stylebridge.bridge.bench.loopback_ports import wait_until
from stylebridge.bridge.bench.processes import COMMAND, EngineProcess
from stylebridge.bridge.osc.client import Client
from stylebridge.engine.errors import StylebridgeError


@pytest.fixture(scope="module")
def port():
    with EngineProcess("--no-midi", "--harmony", "hymn", "--split", "55") as engine:
        yield engine.port


@pytest.fixture
def settings(port):
    with Client(port, patience=60) as client:
        yield lambda: client.ask("status") | client.ask("live/settings")


def test_settings_come_from_the_command_line_and_from_live_set(port, settings):
    assert (settings()["harmony"], settings()["split"]) == ("hymn", 55)
    changes = {"key": "E phrygian", "capture": "pop:1,ragtime:2", "bars": 8, "metre": "6/8"}
    with Client(port) as client:
        client.ask("live/set", **changes)
    assert changes.items() <= settings().items()


@pytest.mark.parametrize(
    "change",
    [{"harmony": "pop"}, {"key": "H"}, {"capture": "polka"}, {"metre": "4/5"}, {"bars": 0}],
)
def test_a_bad_setting_is_refused_and_changes_nothing(port, settings, change):
    before = settings()
    with Client(port) as client, pytest.raises(StylebridgeError) as refusal:
        client.ask("live/set", amount=0.123, **change)
    assert refusal.value.code in ("bad_value", "unknown_style")
    assert settings() | {"id": 0} == before | {"id": 0}


@pytest.mark.parametrize(
    ("name", "sent", "value"),
    [
        ("amount", 0.25, 0.25),
        ("bypass", 1.0, 1),
        ("style", "Pop", "pop"),
        ("harmony", 3, "quartet"),
        ("capture", 1.0, "bach"),
        ("split", 47.6, 48),
    ],
)
def test_a_plain_message_sets_one_value(port, settings, name, sent, value):
    SimpleUDPClient("127.0.0.1", port).send_message(f"/stylebridge/live/{name}", sent)
    assert wait_until(lambda: settings()[name] == value)


def test_a_button_acts_when_it_is_pressed_and_not_when_it_is_let_go(port, settings):
    surface, seed = SimpleUDPClient("127.0.0.1", port), settings()["seed"]
    for value in (1.0, 0.0, []):
        surface.send_message("/stylebridge/live/take", value)
    assert settings()["seed"] == seed + 2


def test_a_bad_plain_value_is_answered_where_it_came_from(port):
    surface = SimpleUDPClient("127.0.0.1", port)
    surface.send_message("/stylebridge/live/amount", 7)
    assert next(surface.get_messages(30)).params[:2] == [-1, "bad_value"]


@pytest.mark.parametrize("option", [("--capture", "polka"), ("--key", "H")])
def test_serve_refuses_what_it_cannot_play(option):
    command = [*COMMAND, "serve", "--port", "0", "--no-midi", *option]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, option[1] in done.stderr) == (1, True)
