"""A first run on Windows, in a folder with a tune and a learned style. `.ci/windows` starts it."""

import socket
import subprocess
import sys
import time
import winreg
from pathlib import Path

import mido

from stylebridge.bridge.osc.client import Client

TUNE = "ode-to-joy.mid"
AWKWARD = "♪ 歓喜の歌.mid"  # in no Windows code page that has the other


def run(*words: object, status: int = 0) -> str:
    """Its output is piped, so Python writes it in the system's code page."""
    command = [sys.executable, "-P", "-m", "stylebridge.bridge", *map(str, words)]
    done = subprocess.run(command, input=b"", capture_output=True, timeout=300)
    said = (done.stdout + done.stderr).decode("ascii", "backslashreplace")
    assert done.returncode == status, f"{words!a} gave {done.returncode}: {said}"
    return said


def free_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as trial:
        trial.bind(("127.0.0.1", 0))
        return trial.getsockname()[1]


def struck(file: str) -> list[tuple[int, int]]:
    notes = [message for message in mido.MidiFile(file) if message.type == "note_on"]
    return [(note.note, note.velocity) for note in notes if note.velocity]


def main_jobs() -> None:
    run("transfer", TUNE, "--to", "bach", "-o", "chorale.mid")
    assert len(mido.MidiFile("chorale.mid").tracks) == 4
    assert "--force" in run("transfer", TUNE, "--to", "pop", "-o", "chorale.mid", status=1)
    for job in ("dynamics", "perform"):
        run(job, "chorale.mid", "--to", "jazz", "-o", f"{job}.mid")
        assert struck(f"{job}.mid") != struck("chorale.mid")
    run("transfer", TUNE, "--to", "jazz", "-o", "jazz.mid")
    run("transfer", TUNE, "--to", "hymn", "--live", "-o", "live.mid")
    run("generate", "--style", "pop", "-o", "new.mid")
    run("vary", "new.mid", "-o", "varied.mid")
    assert all(struck(f"{name}.mid") for name in ("jazz", "live", "new", "varied"))
    assert "bach" in run("classify", "chorale.mid")
    assert "major" in run("analyse", TUNE)


def names_outside_the_code_page() -> None:
    Path(AWKWARD).write_bytes(Path(TUNE).read_bytes())
    assert "\\u266a" in run("transfer", AWKWARD, "--to", "bach", "-o", "♪/")
    assert len(list(Path("♪").glob("*.mid"))) == 1
    assert "Please report" not in run("classify", "♪ missing.mid", status=1)


def learned_styles() -> None:
    run("styles", "add", "version-1.stylebridge")
    assert "version-1" in run("styles", "list")
    run("transfer", TUNE, "--to", "version-1", "-o", "learned.mid")
    assert len(struck("learned.mid")) > len(struck(TUNE))


def a_missing_runtime() -> None:
    """As on a Windows that never had it. Wine is told not to stand in with its own."""
    copies = list(Path(sys.prefix).rglob("msvcp140.dll"))
    hidden = [copy.rename(copy.with_suffix(".hidden")) for copy in copies]
    try:
        transfer = run("transfer", TUNE, "--to", "bach", "-o", "never.mid", status=1)
        for said in (transfer, run("doctor", "--port", free_port(), status=1)):
            assert "Visual C++" in said and "Please report" not in said, said
    finally:
        for file in hidden:
            file.rename(file.with_suffix(".dll"))


def starts_at_login() -> bool:
    path = r"Software\Microsoft\Windows\CurrentVersion\Run"
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, path) as key:
        names = [winreg.EnumValue(key, index)[0] for index in range(winreg.QueryInfoKey(key)[1])]
    return "Stylebridge" in names


def login_serve_and_doctor() -> None:
    port = free_port()
    try:
        assert "It is running" in run("login", "on", "--port", port)
        assert starts_at_login()
        run("transfer", TUNE, "--to", "bach", "--engine", port, "-o", "served.mid")
        assert struck("served.mid") == struck("chorale.mid")
        with Client(port, patience=60) as client:
            assert "version-1" in client.styles("transfer")
            played = {client.ask("live/note", pitch=p, velocity=80)["velocity"] for p in (40, 90)}
            assert played != {80}
        run("install-device", "device")
        said = run("doctor", "--device", "device")
        assert "did a job" in said and "No faults" in said, said
    finally:
        run("login", "off")
    assert not starts_at_login()
    assert f"port {port} is free" in run("doctor", "--port", port)


if __name__ == "__main__":
    assert sys.platform == "win32"
    for check in (
        main_jobs,
        names_outside_the_code_page,
        learned_styles,
        a_missing_runtime,
        login_serve_and_doctor,
    ):
        started = time.monotonic()
        check()
        print(f"On Windows: {check.__name__} passed in {time.monotonic() - started:.0f} s.")
