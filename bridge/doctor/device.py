"""Whether Live has the device of this release."""

import sys
from collections.abc import Iterator
from pathlib import Path

from stylebridge.bridge.doctor import Finding
from stylebridge.engine.errors import StylebridgeError
from stylebridge.max4live import DEVICE, install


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
    copy = folder / DEVICE.name
    if not copy.is_file():
        yield Finding("note", f"It is not in {folder}. To use it in Live, run {command}.")
    elif copy.read_bytes() == DEVICE.read_bytes():
        yield Finding("ok", f"It is up to date, in {folder}")
    else:
        yield Finding(
            "FAULT",
            f"The one in {folder} is out of date. Run {command}, then reopen your Set.",
        )
