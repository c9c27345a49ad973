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

from stylebridge.bridge.bench import capture
from stylebridge.bridge.bench.loopback_ports import LoopbackPorts, Part
from stylebridge.bridge.bench.material import mixed_messages, strokes, tune
from stylebridge.bridge.bench.processes import PYTHON
from stylebridge.bridge.bench.rig import Rig
from stylebridge.bridge.cli.tables import Table
from stylebridge.bridge.midi.messages import DRUM_CHANNEL, NOTE_OFF, NOTE_ON, Bytes, kind_of
from stylebridge.bridge.midi.state import Wiring
from stylebridge.bridge.osc.client import Client
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.live_harmony.harmoniser import LINGER
from stylebridge.engine.music.clip import BEAT, Clip
from stylebridge.engine.options import Options

_log = logging.getLogger(__name__)
_SECONDS_A_BEAT = 0.25
_DENSER = 5
_LINE_SECONDS = 0.4  # a note; any quicker, and not each would get a chord
_SOAKED_WITH_HARMONY = ("sent", "added", "stuck", "MB gained")  # a shared key merges notes
_SPREAD_SECONDS = 0.02  # of a chord's notes under a hand


def measure(rig: Rig, seed: int, notes: int, soak: int) -> dict[str, Table]:
    if not rig.loopback:
        return {}
    random = np.random.default_rng(seed)
    part = _part(random, notes)
    _log.info("Playing %d notes: alone, through a plain wire, and beside transfers.", notes)
    inside, between = {}, {}
    with _plain_wire(rig.api) as loopback:  # open for both, since every client slows a MIDI server
        between["through the engine"] = _port_to_port(rig.loopback, part)
        between["plain pass-through"] = _port_to_port(loopback, part)
    inside["alone"] = rig.timing()
    with _transfers(rig, tune(random, 256)):
        _port_to_port(rig.loopback, part)
    inside["while 256-bar transfers run"] = rig.timing()
    if "drums" in rig.client.styles("live"):
        rig.client.ask("live/set", style="drums")
        _port_to_port(rig.loopback, [(when, [m[0] | DRUM_CHANNEL, *m[1:]]) for when, m in part])
        inside["as drums"] = rig.timing()
        rig.client.ask("live/set", style=rig.client.styles("live")[0])
    _port_to_port(rig.loopback, [(when / _DENSER, message) for when, message in part])
    inside[f"{_DENSER} times as dense"] = rig.timing()
    tables = {"Live, in the engine": inside, "Live, port to port": between}
    _log.info("Playing a line to live harmony, and phrases to capture.")
    tables["Live harmony, in the engine"] = _harmony(rig, rig.loopback, random, notes // 4 + 1)
    tables["Capture"] = capture.measure(rig, rig.loopback, random, notes // 200 + 1)
    if soak:
        _log.info("Sending %d mixed messages.", soak)
        messages = mixed_messages(random, soak)
        tables["Soak"] = {"mixed messages": _soak(rig, rig.loopback, messages)}
        rig.client.ask("live/set", harmony="bach")
        with_harmony = _soak(rig, rig.loopback, messages)
        rig.client.ask("live/set", harmony="off")
        tables["Soak with harmony"] = {
            "mixed messages": {name: with_harmony[name] for name in _SOAKED_WITH_HARMONY}
        }
    return tables


def _part(random: np.random.Generator, notes: int) -> Part:
    played = tune(random, notes // 16 + 1).notes
    played = played[np.argsort(played["onset"], kind="stable")][:notes]
    spread = round(_SPREAD_SECONDS / _SECONDS_A_BEAT * BEAT)
    played["onset"] += random.integers(spread, size=len(played))
    played["length"] -= spread
    played["velocity"] = random.integers(50, 100, size=len(played))
    return [(tick / BEAT * _SECONDS_A_BEAT, bytes_) for tick, bytes_ in strokes(Clip(played, 0))]


def _harmony(rig: Rig, loopback: LoopbackPorts, random: np.random.Generator, notes: int) -> Table:
    line = capture.melody(random, notes)[:notes]
    line["onset"], line["length"] = np.arange(len(line)) * BEAT, BEAT
    part = [(tick / BEAT * _LINE_SECONDS, message) for tick, message in strokes(Clip(line, 0))]
    rig.timing()
    rig.client.ask("live/set", harmony="bach")
    loopback.play(part)
    table = {"the played note": rig.timing(), "its last voice": rig.timing("voices")}
    with _transfers(rig, tune(random, 256)):
        loopback.play(part)
    table["the played note, while transfers run"] = rig.timing()
    table["its last voice, while transfers run"] = rig.timing("voices")
    rig.client.ask("live/set", harmony="off")
    return table


def _port_to_port(loopback: LoopbackPorts, part: Part) -> dict[str, float]:
    sent = loopback.play(part)
    if len(loopback.heard) != len(sent):
        raise StylebridgeError(
            "no_midi", f"{len(sent)} messages went out; {len(loopback.heard)} came back."
        )
    delays = [
        heard - when
        for when, (heard, message) in zip(sent, loopback.heard, strict=True)
        if kind_of(message) == NOTE_ON
    ]
    median, p99 = np.percentile(delays, [50, 99]) * 1000
    return {"notes": len(delays), "median ms": median, "p99 ms": p99}


@contextmanager
def _transfers(rig: Rig, clip: Clip) -> Iterator[None]:
    done = threading.Event()

    def keep_busy() -> None:
        with Client(rig.engine.port) as client:
            options = Options(client.styles("transfer")[0])
            while not done.is_set():
                client.run("transfer", clip, options)

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(keep_busy)
        try:
            yield
        finally:
            done.set()
        busy.result()


@contextmanager
def _plain_wire(api: str | None) -> Iterator[LoopbackPorts]:
    with closing(LoopbackPorts(api)) as loopback:
        wiring = json.dumps(asdict(Wiring(api, loopback.keyboard, loopback.synthesiser)))
        command = [*PYTHON, "stylebridge.bridge.bench.through", wiring]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as wire:
            assert wire.stdout
            wire.stdout.readline()
            time.sleep(0.2)  # JACK makes a connection in a later period
            yield loopback


def _soak(rig: Rig, loopback: LoopbackPorts, messages: Sequence[Bytes]) -> dict[str, float]:
    """Memory is read after a tenth, by when every channel's player exists, and at the end."""
    heard: list[Bytes] = []
    megabytes, tenth = [], len(messages) // 10
    for stretch in (messages[:tenth], messages[tenth:]):
        loopback.play([(place / 1000, message) for place, message in enumerate(stretch)])
        time.sleep(2 * LINGER)
        heard += [message for _, message in loopback.heard]
        megabytes.append(rig.engine.megabytes())
    sent, got = list(map(_unstyled, messages)), list(map(_unstyled, heard))
    sounding: Counter[tuple[int, int]] = Counter()
    for message in heard:
        if (kind := kind_of(message)) in (NOTE_ON, NOTE_OFF):
            sounding[message[0] & 0x0F, message[1]] += 1 if kind == NOTE_ON else -1
    return {
        "sent": len(sent),
        "lost": (Counter(sent) - Counter(got)).total(),
        "added": (Counter(got) - Counter(sent)).total(),
        "out of place": sum(a != b for a, b in zip(sent, got, strict=False)),
        "stuck": (+sounding).total(),
        "MB gained": megabytes[1] - megabytes[0],
    }


def _unstyled(message: Bytes) -> tuple[int, ...]:
    return tuple(message[:2] if kind_of(message) == NOTE_ON else message)
