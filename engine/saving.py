"""Writes a file whole or not at all, and never over other contents unless told to."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from stylebridge.engine.errors import StylebridgeError

_DRAFT = ".stylebridge-"


def write_whole(target: Path, data: bytes, force: bool = True) -> bool:
    """False if the file had these bytes already.

    Without `force`, a file that has other contents stays, even if it appears meanwhile.
    """
    final = Path(os.path.realpath(target))
    try:
        if any(path.exists() and not path.is_file() for path in (target, final)):
            raise StylebridgeError("bad_file", f"{target} is not a plain file. Choose another.")
        final.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_drafts(final.parent)
        if not _holds(final, data) and _publish(final, data, force):
            return True
        if not _holds(final, data):
            raise StylebridgeError(
                "exists",
                f"{target} exists, with other contents. To replace it, add --force "
                "(in Python, force=True).",
            )
        return False
    except (FileExistsError, NotADirectoryError) as error:
        raise StylebridgeError(
            "bad_file", f"{target} cannot be written: one of its folders is a file."
        ) from error
    except OSError as error:
        raise StylebridgeError(
            "bad_file", f"{target} cannot be written: {error.strerror}."
        ) from error


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _publish(final: Path, data: bytes, force: bool) -> bool:
    """False if another file has the name."""
    if not force and final.exists():
        return False
    with _draft(final.parent, data) as draft:
        try:
            os.link(draft, final)  # unlike a rename, it never replaces a file
        except OSError:  # the name is taken, or the disk has no links, as on a memory stick
            if not force and final.exists():
                return False
            draft.replace(final)
    return True


@contextmanager
def _draft(folder: Path, data: bytes) -> Iterator[Path]:
    path = folder / f"{_DRAFT}{os.getpid()}-{secrets.token_hex(4)}"
    try:
        if not _write_unnamed(path, data):
            with path.open("xb", buffering=0) as file:
                _write(file.fileno(), data)
        yield path
    finally:
        path.unlink(missing_ok=True)


def _write_unnamed(path: Path, data: bytes) -> bool:
    """Linux can name a file after it is written, so that a kill meanwhile leaves nothing."""
    with suppress(AttributeError, OSError):
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
        try:
            _write(descriptor, data)
            # Any `src_dir_fd` makes Python call linkat, which follows /proc's link to the file.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
            return True
        finally:
            os.close(descriptor)
    return False


def _write(descriptor: int, data: bytes) -> None:
    with open(descriptor, "wb", closefd=False) as file:
        file.write(data)
    os.fsync(descriptor)


@lru_cache(64)  # once for a folder, however many files go into it
def _remove_abandoned_drafts(folder: Path) -> None:
    for path in folder.glob(f"{_DRAFT}*-????????"):
        import psutil

        writer = path.name.split("-")[1]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            with suppress(OSError):
                path.unlink()
