"""The music that a style was learned from, kept as a zip of MIDI files to learn it again."""

import io
import zipfile
from functools import partial
from pathlib import Path

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.midi.file import clip_file, parse_clip
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.training.fine_tuning.folder import Material, Progress, read_files


def pack(material: Material) -> bytes:
    """The zip's comment is the role that the files were given."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = material.role.encode()
        for number, source in enumerate(material.usable):
            name = zipfile.ZipInfo(f"{number:03}.mid")
            archive.writestr(name, clip_file(source.clip), zipfile.ZIP_DEFLATED)
    return file.getvalue()


def read_packed(path: Path, finder: MelodyFinder, role: str, progress: Progress) -> Material:
    try:
        with zipfile.ZipFile(path) as archive:
            role = archive.comment.decode() if role == "auto" else role
            data = {name: archive.read(name) for name in archive.namelist()}
    except Exception as error:  # the errors of zipfile and zlib share no base class
        raise StylebridgeError(
            "bad_file", f"{path} is damaged. Name a folder of MIDI files to learn from."
        ) from error
    return read_files(
        [(name, partial(parse_clip, data[name])) for name in data], finder, Material(role), progress
    )
