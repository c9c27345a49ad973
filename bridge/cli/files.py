"""Runs a job over files. Output is written whole or not at all, and never over an input."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import click

from stylebridge.bridge.faults import as_error
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.saving import write_whole

_HOPELESS = ("unknown_style", "no_engine", "bad_weights", "bad_version")  # for every other file too


@dataclass(frozen=True)
class Output:
    path: Path
    make: Callable[[], bytes]
    source: Path | None = None  # named if it fails. Without one, a failure ends the run


def is_folder(out: str, results: int) -> bool:
    if results > 1 and Path(out).is_file():
        raise StylebridgeError(
            "bad_file", f"{out} is a file. For several results, -o names a folder."
        )
    return results > 1 or Path(out).is_dir() or out.endswith(("/", os.sep))


def write_each(
    inputs: Sequence[Path],
    outputs: Iterable[Output],
    force: bool = False,
    saves: bool = True,
    then: Callable[[bytes], None] | None = None,
) -> None:
    """Report each bad file, do the rest, and exit with status 1 if any was bad.

    `then` gets the bytes of each result, whether or not it `saves` them.
    """
    protected: dict[tuple[int, int] | None, str] = {
        identity: "an input, and is never overwritten"
        for identity in map(_identity, inputs)
        if identity
    }
    failed = set[Path | None]()

    def save(target: Path, data: bytes) -> None:
        # Resolved first: `new/../in.mid` cannot be looked up, yet names an input.
        if reason := protected.get(_identity(Path(os.path.realpath(target)))):
            raise StylebridgeError("bad_file", f"{target} is {reason}. Choose another -o.")
        write_whole(target, data, force)
        protected[_identity(target.resolve())] = "the result of another input of the same name"
        click.echo(click.format_filename(target))

    for output in outputs:
        if output.source in failed:
            continue
        with reporting(output.source, failed):
            data = output.make()
            if saves:
                save(output.path, data)
        if then and output.source not in failed:
            then(data)
    if failed:
        raise click.exceptions.Exit(1)


@contextmanager
def reporting(source: Path | None, failed: set[Path | None]) -> Iterator[None]:
    """Turns a fault in one file into a line that names it, and adds the file to `failed`."""
    try:
        yield
    except Exception as error:
        error = as_error(error)
        if source is None or error.code in _HOPELESS or isinstance(error, BrokenPipeError):
            raise
        click.echo(f"{click.format_filename(source)}: {error}", err=True)
        failed.add(source)


def _identity(path: Path) -> tuple[int, int] | None:
    """What stays the same through links, and through a disk that ignores case."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
