"""A learned style as one file: a zip of `style.json` and, for each part, its numbers.

It holds no code and no graph, and every number is checked, so all that a stranger's file can do
is sound bad. docs/learn.md describes the formats, which every later release has to open.
"""

import io
import json
import math
import zipfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.music.clip import Floats
from stylebridge.engine.styles.builtin import STYLES
from stylebridge.engine.styles.format2 import phrase_style
from stylebridge.engine.styles.names import PLAIN

VERSION = 2
FORMAT = Path(__file__).parent / "format1"  # its touch and textures are format 2's too
PARTS = ("arranger", "textures", "touch", "live")
DENSITIES = ("keyboard pace", "voices pace", "tune pace")
SHARES = ("voiced", "rests", "thin")
_VECTOR = 32  # numbers in a row of the arranger's codebook
LARGEST_WEIGHT, _LARGEST_NUMBER = 100, 60_000  # the shipped weights stay below 3
_HEADER = "style.json"
_MOST_BYTES, _MOST_HEADER_BYTES = 8 << 20, 1 << 16
_HALF = np.dtype("<f2")

Arrays = dict[str, Floats]


@dataclass(frozen=True)
class LearnedStyle:
    """Both are by part. A phrase style is `arranger` and `textures`, a touch `touch` and `live`."""

    metadata: dict[str, dict[str, Any]]
    arrays: dict[str, Arrays]
    version: int = VERSION

    def to_bytes(self) -> bytes:
        _check(self.version, self.metadata)
        members = {_HEADER: json.dumps({"version": self.version, "parts": self.metadata}).encode()}
        for part, arrays in self.arrays.items():
            numbers = np.concatenate([arrays[name].ravel() for name in _shapes(self, part)])
            members[part] = numbers.astype(_HALF).tobytes()
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, data in members.items():  # undated, so that equal styles are equal files
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return file.getvalue()


@cache
def shapes() -> dict[str, dict[str, list[int]]]:
    """For each part, its arrays in the order in which they are stored."""
    return json.loads((FORMAT / "shapes.json").read_bytes())


def _shapes(style: LearnedStyle, part: str) -> dict[str, list[int]]:
    if (style.version, part) == (2, "arranger"):
        return phrase_style.array_shapes(style.metadata[part])
    return shapes()[part]


def read_style(path: Path, parts: Collection[str] = PARTS) -> LearnedStyle:
    """All the metadata, and the arrays of those of `parts` that the style has."""
    try:
        if not path.is_file() or path.stat().st_size > _MOST_BYTES:
            raise ValueError("no file of a style's size")
        with zipfile.ZipFile(path) as archive:
            header = json.loads(_member(archive, _HEADER, _MOST_HEADER_BYTES))
            if header["version"] > VERSION:
                raise StylebridgeError(
                    "bad_weights",
                    f"{path.name} is from a newer Stylebridge (format {header['version']:g}; this "
                    f"one reads up to format {VERSION}). Update Stylebridge to use it.",
                )
            style = LearnedStyle(header["parts"], {}, header["version"])
            _check(style.version, style.metadata)
            wanted = [part for part in parts if part in style.metadata]
            return replace(style, arrays={part: _arrays(archive, style, part) for part in wanted})
    except StylebridgeError:
        raise
    except OSError as error:
        if error.filename:
            raise StylebridgeError(
                "bad_weights", f"{path} cannot be read: {error.strerror}."
            ) from error
        raise _damaged(path) from error
    except Exception as error:  # the errors of zipfile, zlib and json share no base class
        raise _damaged(path) from error


def _damaged(path: Path) -> StylebridgeError:
    return StylebridgeError(
        "bad_weights",
        f"{path.name} is damaged, or is not a style. Learn it again, or get another copy.",
    )


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    entry = archive.getinfo(name)
    # zipfile unpacks the other methods whole, however little is asked for.
    if entry.file_size > most or entry.compress_type > zipfile.ZIP_DEFLATED:
        raise ValueError(f"{name} may be a zip bomb")
    with archive.open(entry) as file:
        return file.read(most + 1)


def _arrays(archive: zipfile.ZipFile, style: LearnedStyle, part: str) -> Arrays:
    wanted, weights = _shapes(style, part), part != "textures"
    figures = wanted is not shapes()[part]
    stops = np.cumsum([math.prod(shape) for shape in wanted.values()])
    data = _member(archive, part, int(stops[-1]) * _HALF.itemsize)
    numbers = np.frombuffer(data, _HALF).astype(np.float32)
    pieces = np.split(numbers, stops[:-1])
    if not np.abs(numbers).max() <= (
        LARGEST_WEIGHT if weights and not figures else _LARGEST_NUMBER
    ):
        raise ValueError(f"{part} holds what is too large, or no number")
    arrays = {name: piece.reshape(wanted[name]) for name, piece in zip(wanted, pieces, strict=True)}
    if figures:
        phrase_style.check_arrays(arrays)
    return arrays


def _check(version: int, metadata: dict[str, dict[str, Any]]) -> None:
    if version not in (1, 2) or set(metadata) not in ({*PARTS}, {*PARTS[:2]}, {*PARTS[2:]}):
        raise ValueError("no such version, or parts are missing")
    if "arranger" in metadata:
        (_check_network if version == 1 else phrase_style.check_metadata)(metadata["arranger"])
    if "touch" in metadata:
        _check_numbers(metadata["touch"]["spread"], 3, -20, 20)
        _check_numbers(metadata["live"]["spread"], 2, 0.001, 127)
        if performance := metadata["touch"].get("performance"):
            _check_numbers([performance["swing"]], 1, 0, 1)
            if performance["base"] not in STYLES:
                raise ValueError("no such touch")


def _check_network(metadata: dict[str, Any]) -> None:
    """Of a phrase style in format 1."""
    if not all(map(PLAIN.fullmatch, metadata["kin"])):
        raise ValueError("a name is not plain")
    for style in (metadata["own"], *metadata["kin"].values()):
        _check_numbers(style["vector"], _VECTOR, -100, 100)
        _check_numbers([style[share] for share in SHARES], len(SHARES), 0, 1)
        for name in DENSITIES:
            _check_numbers(style[name], 2, 0, 1)


def _check_numbers(values: list[float], count: int, low: float, high: float) -> None:
    if len(values) != count or not all(low <= value <= high for value in values):
        raise ValueError("a figure is out of range")
