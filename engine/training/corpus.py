"""Folders of MIDI files, laid out as `<style>/<split>/`."""

import logging
from collections.abc import Iterator
from pathlib import Path

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.music.clip import Clip
from stylebridge.engine.music.tracks import pitched_part

PHRASE_STYLES = ("bach", "folk", "pop", "ragtime")
MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi")
_log = logging.getLogger(__name__)


def split_files(corpus: Path, style: str, split: str) -> list[Path]:
    folder = corpus / style / split
    paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in MIDI_SUFFIXES)
    if not paths:
        raise StylebridgeError(
            "bad_file", f"{folder} has no MIDI files. Lay them out as STYLE/{split}/."
        )
    return paths


def read_clips(corpus: Path, style: str, split: str) -> Iterator[Clip]:
    """The pitched notes of every usable file of one style's split. The others are logged."""
    for path in split_files(corpus, style, split):
        try:
            clip = pitched_part(read_clip(path))
            clip.check()
        except StylebridgeError as error:
            _log.warning("Skipped %s: %s", path, error)
        else:
            yield clip
