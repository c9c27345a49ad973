"""The folder of learned styles. Every call looks at it afresh, so no process needs a restart.

It imports no model runtime, since the live process uses it too.
"""

import io
import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.saving import write_whole
from stylebridge.engine.styles.file import read_style
from stylebridge.engine.styles.names import objection

SUFFIX = ".stylebridge"
MOST_STYLES = 40  # with the built-in ones, their names fit one OSC datagram
JOB_PARTS = {"transfer": "arranger", "dynamics": "touch", "live": "live"}


class Stamp(NamedTuple):
    """One state of a style's file. It changes when the file is replaced."""

    path: Path
    modified_ns: int
    size: int
    inode: int


def folder() -> Path:
    home = os.environ.get("STYLEBRIDGE_HOME")
    return Path(home or platformdirs.user_data_path("Stylebridge", False), "styles").expanduser()


def stamps() -> dict[str, Stamp]:
    """The styles by name, in order, whether sound or damaged. No file is opened."""
    found: dict[str, Stamp] = {}
    for path in files():
        name = path.stem.lower()
        with suppress(OSError):  # removed meanwhile
            if not objection(name) and len(found) < MOST_STYLES:
                status = path.stat()
                found[name] = Stamp(path, status.st_mtime_ns, status.st_size, status.st_ino)
    return found


def files() -> list[Path]:
    """Whatever looks like a style, though it may have been put there by hand under any name."""
    try:
        paths = [path for path in folder().iterdir() if path.suffix == SUFFIX]
    except OSError:
        return []
    return sorted((path for path in paths if path.name[0] != "."), key=lambda p: p.stem.lower())


def find(name: str) -> Stamp | None:
    """A built-in style's name costs no look at the disk."""
    return None if objection(name) else stamps().get(name)


def names(job: str) -> tuple[str, ...]:
    """The styles that can do one of JOB_PARTS. One whose header is damaged can do none."""
    return tuple(name for name, stamp in stamps().items() if JOB_PARTS[job] in _parts(stamp))


@lru_cache(2 * MOST_STYLES)
def _parts(stamp: Stamp) -> tuple[str, ...]:
    try:
        return tuple(read_style(stamp.path, ()).metadata)
    except StylebridgeError:
        return ()


def live_model(name: str) -> bytes | None:
    """The style's live touch in the form of `live.npz`, if there is such a style and it has one."""
    stamp = find(name)
    style = read_style(stamp.path, ["live"]) if stamp else None
    if not style or "live" not in style.arrays:
        return None
    file, spreads = io.BytesIO(), [style.metadata["live"]["spread"]]
    np.savez(file, allow_pickle=False, styles=[name], spreads=spreads, **style.arrays["live"])
    return file.getvalue()


def place_for(name: str, replace: bool) -> Path:
    """Where to write a style, once it is certain that nothing would be lost there."""
    known = stamps()
    if name in known and not replace:
        raise _taken(name)
    if name not in known and len(known) >= MOST_STYLES:
        raise StylebridgeError(
            "too_large",
            f"There are {MOST_STYLES} learned styles, which is the limit. "
            "Make room with `stylebridge styles remove NAME`.",
        )
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
    if not (folder().is_dir() and os.access(folder(), os.R_OK | os.W_OK)):
        raise StylebridgeError(
            "bad_file", f"{folder()} cannot be written. Set STYLEBRIDGE_HOME to a folder that can."
        )
    return known[name].path if name in known else folder() / f"{name}{SUFFIX}"


def save(name: str, data: bytes, replace: bool, passages: bytes | None = None) -> Path:
    """Of two runs that race for a name, one fails. `passages` are what it was learned from."""
    path = place_for(name, replace)
    try:
        written = write_whole(path, data, force=replace)
    except StylebridgeError as error:
        raise _taken(name) if error.code == "exists" else error from None
    if not (written or replace):
        raise _taken(name)
    if passages:
        write_whole(passages_path(name), passages)
    elif written:
        passages_path(name).unlink(missing_ok=True)  # they were another style's
    return path


def remove(path: Path) -> None:
    passages_path(path.stem.lower()).unlink(missing_ok=True)
    path.unlink()


def passages_path(name: str) -> Path:
    """The user's own music, so it is kept apart from the files that they share."""
    return folder().with_name("passages") / f"{name}.zip"


def _taken(name: str) -> StylebridgeError:
    return StylebridgeError(
        "bad_value", f"There is a style called {name}. Choose another name, or add --replace."
    )
