"""The launchers of macOS, Linux and Windows. None restarts an engine that refused to start."""

import json
import os
import platform
import plistlib
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import platformdirs
import psutil

from stylebridge.bridge.login.start import Launcher, Start, engine_processes, run
from stylebridge.engine.errors import StylebridgeError


def find_launcher() -> Launcher:
    kinds: dict[str, type[Launcher]] = {"Darwin": Launchd, "Windows": RunKey}
    return kinds.get(platform.system(), Systemd)()


class Launchd(Launcher):
    _LABEL = "stylebridge.engine"

    def __init__(self) -> None:
        self.entry = Path.home() / "Library" / "LaunchAgents" / f"{self._LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"

    def contents(self, start: Start) -> bytes:
        agent = {
            "Label": self._LABEL,
            "ProgramArguments": start.command,
            "EnvironmentVariables": start.environment,
            "RunAtLoad": True,
            "KeepAlive": {"Crashed": True},
            "ProcessType": "Interactive",  # any other agent is throttled, and notes would be late
        }
        return plistlib.dumps(agent)

    def parse(self, contents: bytes) -> Start:
        agent = plistlib.loads(contents)
        return Start(agent["ProgramArguments"], agent["EnvironmentVariables"])

    def enable(self) -> None:
        run("launchctl", "bootstrap", self._domain, str(self.entry))

    def disable(self) -> None:
        run("launchctl", "bootout", f"{self._domain}/{self._LABEL}", check=False)


class Systemd(Launcher):
    # With `mixed`, the engine alone is told to stop, and has its live process release held notes.
    _UNIT = """{comment}
[Unit]
Description=Stylebridge engine
StartLimitIntervalSec=60
StartLimitBurst=5

[Service]
ExecStart=:/bin/sh -c 'exec "$0" "$@"' {command}
Environment={environment}
Restart=on-abnormal
KillMode=mixed

[Install]
WantedBy=default.target
"""

    def __init__(self) -> None:
        self.entry = platformdirs.user_config_path("systemd") / "user" / "stylebridge.service"

    def contents(self, start: Start) -> bytes:
        """The colon keeps `$` as it is. Through sh, the program's path may hold any character."""
        command, environment = (
            " ".join(json.dumps(word, ensure_ascii=False).replace("%", "%%") for word in words)
            for words in (start.command, map("=".join, start.environment.items()))
        )
        comment = start.as_comment()
        return self._UNIT.format(comment=comment, command=command, environment=environment).encode()

    def enable(self) -> None:
        run("systemctl", "--user", "daemon-reload")
        run("systemctl", "--user", "reset-failed", self.entry.name, check=False)
        run("systemctl", "--user", "enable", "--now", self.entry.name)

    def disable(self) -> None:
        run("systemctl", "--user", "disable", "--now", self.entry.name, check=False)


class RunKey(Launcher):
    """The pythonw.exe of some virtual environments opens a console after all. So that of Python
    itself runs a script, which starts the engine with a console that is hidden."""

    _KEY, _NAME = r"Software\Microsoft\Windows\CurrentVersion\Run", "Stylebridge"
    _LONGEST = 260  # characters in a command of that key
    _SCRIPT = """{comment}
import os
import subprocess

subprocess.Popen(
    {command!a},
    env=os.environ | {environment!a},
    cwd=os.path.expanduser("~"),
    creationflags=subprocess.CREATE_NO_WINDOW,
)
"""

    def __init__(self) -> None:
        self.entry = platformdirs.user_data_path("Stylebridge", False) / "login.pyw"
        self._registry = import_module("winreg")

    def contents(self, start: Start) -> bytes:
        return self._SCRIPT.format(comment=start.as_comment(), **vars(start)).encode()

    def enable(self) -> None:
        windowless = Path(vars(sys)["_base_executable"]).with_name("pythonw.exe")
        line, registry = f'"{windowless}" -I "{self.entry}"', self._registry
        if len(line) > self._LONGEST:
            raise StylebridgeError(
                "no_launcher", f"Windows cannot start {windowless}. Give Python a shorter path."
            )
        with registry.CreateKey(registry.HKEY_CURRENT_USER, self._KEY) as key:
            registry.SetValueEx(key, self._NAME, 0, registry.REG_SZ, line)
        nowhere = subprocess.DEVNULL
        subprocess.run([windowless, "-I", self.entry], stdout=nowhere, stderr=nowhere, check=True)

    def disable(self) -> None:
        registry = self._registry
        with (
            registry.CreateKey(registry.HKEY_CURRENT_USER, self._KEY) as key,
            suppress(FileNotFoundError),
        ):
            registry.DeleteValue(key, self._NAME)
        for process in engine_processes():
            with suppress(psutil.NoSuchProcess):
                process.terminate()  # its live process releases held notes, and follows
