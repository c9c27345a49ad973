"""What is run at login, and what each system's launcher has to do about it."""

import json
import os
import subprocess
import sys
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import platformdirs
import psutil

from stylebridge.engine.errors import StylebridgeError

_MODULE = "stylebridge.bridge"
_SERVE = ("-P", "-m", _MODULE, "serve")
_MODULE_WORD = 1 + _SERVE.index(_MODULE)  # in a command


def log_path() -> Path:
    return platformdirs.user_log_path("Stylebridge", False) / "engine.log"


def _log_option() -> str:
    return f"--log={log_path()}"


def engine_processes() -> list[psutil.Process]:
    """Ours, of any release, known by its log. An engine in a terminal is never among them."""
    words, found = {*_SERVE, _log_option()} - {_MODULE}, []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # another user's, or one that is starting or ending
            if words <= set(process.cmdline()):
                found.append(process)
    return found


@dataclass(frozen=True)
class Start:
    command: list[str]
    environment: dict[str, str]

    @classmethod
    def with_options(cls, options: list[str]) -> Self:
        """A launcher has no shell, so it is told where the learned styles are."""
        home = os.environ.get("STYLEBRIDGE_HOME")
        environment = {"STYLEBRIDGE_HOME": str(Path(home).expanduser().absolute())} if home else {}
        return cls([sys.executable, *_SERVE, _log_option(), *options], environment)

    @property
    def options(self) -> list[str]:
        return self.command[len(_SERVE) + 2 :]

    @property
    def is_ours(self) -> bool:
        """Whether it runs this installation, and not another."""
        return Path(self.command[0]).parent == Path(sys.executable).parent

    def updated(self) -> Self:
        """Release 0.2.0 ran `-m bridge`, which no later one has."""
        command = list(self.command)
        command[_MODULE_WORD] = _MODULE
        return replace(self, command=command)

    def option(self, name: str) -> str | None:
        return dict(word.partition("=")[::2] for word in self.options).get(name)

    def as_comment(self) -> str:
        return f"# {json.dumps(asdict(self))}"


class Launcher(ABC):
    """Start at login is on while `entry` exists."""

    entry: Path

    @abstractmethod
    def contents(self, start: Start) -> bytes:
        """Of the entry."""

    @abstractmethod
    def enable(self) -> None:
        """Have the system run the entry, now and at every login."""

    @abstractmethod
    def disable(self) -> None:
        """Stop the engine too. It is no fault if there is none."""

    def parse(self, contents: bytes) -> Start:
        """An entry's first line is `Start.as_comment`."""
        return Start(**json.loads(contents.splitlines()[0].removeprefix(b"#")))

    def read(self) -> Start | None:
        if not self.entry.exists():
            return None
        try:
            return self.parse(self.entry.read_bytes())
        except Exception as error:  # the errors of plistlib and json share no base class
            raise StylebridgeError(
                "bad_file", f"{self.entry} is damaged. Run `stylebridge login on` again."
            ) from error

    def read_if_sound(self) -> Start | None:
        with suppress(StylebridgeError):
            return self.read()
        return None


def run(*command: str, check: bool = True) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        failure = done.returncode and (done.stderr.strip() or f"status {done.returncode}")
    except FileNotFoundError:
        failure = "this computer has no such program"
    if failure and check:
        raise StylebridgeError(
            "no_launcher",
            f"{command[0]} failed: {failure.rstrip('.')}. "
            "Add `stylebridge serve` to your desktop's startup programs instead.",
        )
