"""Times live play through real MIDI ports, and checks a long stream for losses."""

import json
import logging
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict

import numpy as np

from stylebridge.bridge.bench.loopback_ports import LoopbackPorts, wait_until
from stylebridge.bridge.bench.material import mixed_messages, strokes, tune
from stylebridge.bridge.bench.processes import PYTHON
from stylebridge.bridge.bench.rig import Rig
from stylebridge.bridge.cli.tables import Table
from stylebridge.bridge.midi.messages import NOTE_OFF, NOTE_ON, Bytes, kind_of
from stylebridge.bridge.midi.state import Wiring
from stylebridge.bridge.osc.client import Client
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.parts import DRUM_CHANNEL
from stylebridge.engine.music.clip import BEAT, Clip
from stylebridge.engine.options import Options

_log = logging.getLogger(__name__)
_SECONDS_A_BEAT = 0.25
_DENSER = 5
_SPREAD_SECONDS = 0.02  # of a chord's notes under a hand
Part = Sequence[tuple[float, Bytes]]  # seconds from the start, and what to send


def measure(rig: Rig, seed: int, notes: int, soak: int) -> dict[str, Table]:
    if not rig.stand:
        return {}
    random = np.random.default_rng(seed)
    part = _part(random, notes)
    _log.info("Playing %d notes: alone, through a plain wire, and beside transfers.", notes)
    inside, between = {}, {}
    with _plain_wire(rig.api) as stand:  # open for both, since every client slows a MIDI server
        between["through the engine"] = _port_to_port(rig.stand, part)
        between["plain pass-through"] = _port_to_port(stand, part)
    inside["alone"] = _time_inside(rig)
    with _transfers(rig, tune(random, 256)):
        _port_to_port(rig.stand, part)
    inside["while 256-bar transfers run"] = _time_inside(rig)
    if "drums" in rig.client.styles("live"):
        rig.client.ask("live/set", style="drums")
        _port_to_port(rig.stand, [(when, [m[0] | DRUM_CHANNEL, *m[1:]]) for when, m in part])
        inside["as drums"] = _time_inside(rig)
        rig.client.ask("live/set", style=rig.client.styles("live")[0])
    _port_to_port(rig.stand, [(when / _DENSER, message) for when, message in part])
    inside[f"{_DENSER} times as dense"] = _time_inside(rig)
    tables = {"Live, in the engine": inside, "Live, port to port": between}
    if soak:
        _log.info("Sending %d mixed messages.", soak)
        tables["Soak"] = _soak(rig, rig.stand, mixed_messages(random, soak))
    return tables


def _part(random: np.random.Generator, notes: int) -> Part:
    played = tune(random, notes // 16 + 1).notes
    played = played[np.argsort(played["onset"], kind="stable")][:notes]
    spread = round(_SPREAD_SECONDS / _SECONDS_A_BEAT * BEAT)
    played["onset"] += random.integers(spread, size=len(played))
    played["length"] -= spread
    played["velocity"] = random.integers(50, 100, size=len(played))
    return [(tick / BEAT * _SECONDS_A_BEAT, bytes_) for tick, bytes_ in strokes(Clip(played, 0))]


def _play(stand: LoopbackPorts, part: Part) -> list[float]:
    """When each message was sent. `stand.heard` then has what came back."""
    stand.heard.clear()
    started, sent = time.perf_counter(), []
    for seconds, message in part:
        time.sleep(max(started + seconds - time.perf_counter(), 0))
        sent.append(stand.send(message))
    wait_until(lambda: len(stand.heard) >= len(part), 5)
    return sent


def _port_to_port(stand: LoopbackPorts, part: Part) -> dict[str, float]:
    sent = _play(stand, part)
    if len(stand.heard) != len(sent):
        raise StylebridgeError(
            "no_midi", f"{len(sent)} messages went out; {len(stand.heard)} came back."
        )
    delays = [
        heard - when
        for when, (heard, message) in zip(sent, stand.heard, strict=True)
        if kind_of(message) == NOTE_ON
    ]
    median, p99 = np.percentile(delays, [50, 99]) * 1000
    return {"notes": len(delays), "median ms": median, "p99 ms": p99}


def _time_inside(rig: Rig) -> dict[str, float]:
    timing = rig.client.ask("live/timing")
    return {"notes": timing["notes"], "median ms": timing["median"], "p99 ms": timing["p99"]}


@contextmanager
def _transfers(rig: Rig, clip: Clip) -> Iterator[None]:
    done = threading.Event()

    def keep_busy() -> None:
        with Client(rig.engine.port) as client:
            take = Options(client.styles("transfer")[0])
            while not done.is_set():
                client.transfer(clip, take)

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            yield
        finally:
            done.set()
        busy.result()


@contextmanager
def _plain_wire(api: str | None) -> Iterator[LoopbackPorts]:
    with closing(LoopbackPorts(api)) as stand:
        wiring = json.dumps(asdict(Wiring(api, stand.keyboard, stand.synthesiser)))
        command = [*PYTHON, "stylebridge.bridge.bench.through", wiring]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as wire:
            assert wire.stdout
            wire.stdout.readline()
            time.sleep(0.2)  # JACK makes a connection in a later period
            yield stand


def _soak(rig: Rig, stand: LoopbackPorts, messages: Sequence[Bytes]) -> Table:
    """Memory is read after a tenth, by when every channel's player exists, and at the end."""
    heard: list[Bytes] = []
    megabytes, tenth = [], len(messages) // 10
    for stretch in (messages[:tenth], messages[tenth:]):
        _play(stand, [(place / 1000, message) for place, message in enumerate(stretch)])
        heard += [message for _, message in stand.heard]
        megabytes.append(rig.engine.megabytes())
    sent, got = list(map(_unstyled, messages)), list(map(_unstyled, heard))
    sounding: Counter[tuple[int, int]] = Counter()
    for message in heard:
        if (kind := kind_of(message)) in (NOTE_ON, NOTE_OFF):
            sounding[message[0] & 0x0F, message[1]] += 1 if kind == NOTE_ON else -1
    figures = {
        "sent": len(sent),
        "lost": (Counter(sent) - Counter(got)).total(),
        "added": (Counter(got) - Counter(sent)).total(),
        "out of place": sum(a != b for a, b in zip(sent, got, strict=False)),
        "stuck": (+sounding).total(),
        "MB gained": megabytes[1] - megabytes[0],
    }
    return {"mixed messages": figures}


def _unstyled(message: Bytes) -> tuple[int, ...]:
    return tuple(message[:2] if kind_of(message) == NOTE_ON else message)
