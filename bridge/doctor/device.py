"""Whether Live has the device of this release."""

import sys
from collections.abc import Iterator
from pathlib import Path

from stylebridge.bridge.doctor import Finding
from stylebridge.engine.errors import StylebridgeError
from stylebridge.max4live import DEVICE, SCRIPT, install


def check_device(folder: Path | None) -> Iterator[Finding]:
    command = (
        f'`stylebridge install-device "{folder}"`' if folder else "`stylebridge install-device`"
    )
    try:
        folder = folder or install.user_library(sys.platform) / install.IN_LIBRARY
    except StylebridgeError:
        yield Finding(
            "note",
            "Live's User Library was not found. If you use Live, open it once and run "
            f"{command}. To check a copy elsewhere, add --device FOLDER.",
        )
        return
    copies = {folder / source.name: source for source in (DEVICE, SCRIPT)}
    if not any(copy.exists() for copy in copies):
        yield Finding("note", f"It is not in {folder}. To use it in Live, run {command}.")
    elif all(c.is_file() and c.read_bytes() == s.read_bytes() for c, s in copies.items()):
        yield Finding("ok", f"It is up to date, in {folder}")
    else:
        yield Finding(
            "FAULT",
            f"The one in {folder} is out of date or incomplete. Run {command}, then reopen "
            "your Set.",
        )
