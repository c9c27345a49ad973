"""Shows that the installed product names no address but 127.0.0.1: `python .ci/offline.py TUNE`.

strace sees every system call, so it covers ONNX Runtime's native code and the live process too.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from stylebridge.bridge.bench.loopback_ports import wait_until
from stylebridge.bridge.bench.processes import EngineProcess, jack_server
from stylebridge.bridge.osc.client import Client

JOBS = (
    "transfer {tune} --to bach -o {out}.mid",
    "transfer {tune} --to romantic --density 0.8 -n 2 -o {out}/",
    "transfer {tune} --to jazz --chords D|A7|Bm|G -o {out}.mid",
    "transfer {tune} --to hymn --live -o {out}.mid",
    "perform {tune} --to classical -o {out}.mid",
    "analyse {tune}",
    "transfer {tune} --to folk --model vae -o {out}.mid",
    "dynamics {tune} --to jazz -o {out}.mid",
    "dynamics {tune} --to jazz --live -o {out}.mid",
    "dynamics {tune} --to jazz --model g2 -o {out}.mid",
    "dynamics {tune} --to drums -o {out}.mid",
    "generate --style pop -n 2 -o {out}",
    "vary {tune} -o {out}/",
    "morph {tune} {tune} -o {out}/",
    "classify {tune}",
    "plot {tune} -o {out}.png",
    "styles",
)


def use_everything(tune: str, folder: str) -> None:
    def run(line: str, out: str) -> None:
        words = [word.format(tune=tune, out=Path(folder, out)) for word in line.split()]
        subprocess.run(["stylebridge", *words], check=True, stdout=subprocess.DEVNULL)

    with EngineProcess("--midi-api", "jack") as engine, Client(engine.port) as client:
        assert wait_until(lambda: client.ask("status")["midi"] == "open")
        for number, job in enumerate(JOBS):
            run(job, f"here-{number}")
            run(f"{job} --engine {engine.port}", f"there-{number}")
        client.ask("live/note", pitch=60, velocity=80)
        client.ask("live/set", harmony="bach")
        client.ask("live/set", harmony="off", capture="pop")
        run("play {tune} --midi-api jack --midi-out Stylebridge", "")
        run("install-device {out}", "device")
        run(f"doctor --port {engine.port} --device {{out}}", "device")
    run(f"doctor --port {engine.port} --midi-api jack", "")


def watch(tune: str) -> None:
    os.environ.pop("ORT_DISABLE_TELEMETRY", None)  # the product has to see to that itself
    with tempfile.TemporaryDirectory() as folder, jack_server():
        trace = Path(folder, "trace")
        strace = ["strace", "-fqq", "--seccomp-bpf", "-e", "trace=%network,execve", "-o", trace]
        subprocess.run([*strace, sys.executable, __file__, tune, folder], check=True)
        calls = trace.read_text(errors="replace")
    assert '"stylebridge.bridge.midi.process"' in calls, "the live process was not watched"
    families = set(re.findall(r"\bsocket(?:pair)?\((\w+)", calls))
    assert families <= {"AF_INET", "AF_UNIX"}, families
    hosts = Counter(re.findall(r'inet_(?:addr\(|pton\(AF_INET6, )"(.*?)"', calls))
    assert set(hosts) == {"127.0.0.1"}, hosts
    assert not re.search(r'htons\(53\)|sun_path="[^"]*resolve', calls), "a name was looked up"
    print(f"{calls.count('execve(')} programs named {hosts.total()} addresses, all 127.0.0.1.")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        watch(*sys.argv[1:])
    else:
        use_everything(*sys.argv[1:])
