"""Copies the device to where Live's browser finds it."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import platformdirs

from stylebridge.engine.errors import StylebridgeError
from stylebridge.max4live import DEVICE

IN_LIBRARY = Path("Presets", "MIDI Effects", "Max MIDI Effect", "Stylebridge")
_NAME_A_FOLDER = "name a folder: stylebridge install-device FOLDER"


def install_device(folder: Path | None) -> Path:
    """Install in `folder`, or in Live's User Library. Returns the installed .amxd."""
    folder = folder or user_library(sys.platform) / IN_LIBRARY
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # In one step, since a running Live reloads a device that changes.
        partial = folder / f".{DEVICE.name}.part"
        partial.write_bytes(DEVICE.read_bytes())
        partial.replace(folder / DEVICE.name)
    except OSError as error:
        raise StylebridgeError(
            "bad_value",
            f"Cannot install in {folder}: {error.strerror}. Mend that, or {_NAME_A_FOLDER}",
        ) from error
    return folder / DEVICE.name


def user_library(platform: str) -> Path:
    """The User Library of the Live whose preferences were saved last, or else the usual one."""
    if platform == "darwin":
        preferences = (Path.home() / "Library/Preferences/Ableton").glob("Live */Library.cfg")
        usual = Path.home() / "Music"
    elif platform == "win32":
        ableton = platformdirs.user_data_path("Ableton", appauthor=False, roaming=True)
        preferences = ableton.glob("Live */Preferences/Library.cfg")
        usual = platformdirs.user_documents_path()  # OneDrive often moves it
    else:
        raise StylebridgeError(
            "bad_value", f"Live runs on macOS and Windows. Here, {_NAME_A_FOLDER}"
        )
    newest_first = sorted(preferences, key=lambda file: file.stat().st_mtime, reverse=True)
    named = filter(None, map(_library_named_in, newest_first))
    library = next(named, usual / "Ableton" / "User Library")
    if not library.is_dir():
        raise StylebridgeError(
            "bad_value",
            f"Live's User Library is not at {library}. Open Live once, connect the drive that "
            f"holds the library, or {_NAME_A_FOLDER}",
        )
    return library


def _library_named_in(preferences: Path) -> Path | None:
    try:
        root = ElementTree.parse(preferences)
    except (OSError, ElementTree.ParseError):
        return None
    values = {
        element.tag: element.get("Value", "")
        for element in root.iterfind(".//UserLibrary/LibraryProject/*")
    }
    if not values.get("ProjectPath"):
        return None
    return Path(values["ProjectPath"], values.get("ProjectName") or "User Library")
