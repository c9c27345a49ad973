"""Finding Live's User Library, and putting the device in it."""

import os
from pathlib import Path

import platformdirs
import pytest

from stylebridge.engine.errors import StylebridgeError
from stylebridge.max4live import DEVICE, install

PREFERENCES = {
    "darwin": "Library/Preferences/Ableton/Live {}/Library.cfg",
    "win32": "AppData/Roaming/Ableton/Live {}/Preferences/Library.cfg",
}
USUAL = {"darwin": "Music/Ableton/User Library", "win32": "Documents/Ableton/User Library"}
LIBRARY_CFG = """<?xml version="1.0" encoding="UTF-8"?>
<Ableton><ContentLibrary><UserLibrary><LibraryProject Id="0">
<ProjectLocation /><ProjectName Value="{name}" /><ProjectPath Value="{path}" />
</LibraryProject></UserLibrary></ContentLibrary></Ableton>"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(platformdirs, "user_documents_path", lambda: tmp_path / "Documents")
    roaming = tmp_path / "AppData/Roaming"
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name, **_: roaming / name)
    return tmp_path


def save_preferences(file, text, saved_at):
    file.parent.mkdir(parents=True)
    file.write_text(text, "utf-8")
    os.utime(file, (saved_at, saved_at))


def test_the_installed_file_replaces_an_older_one_and_runs(tmp_path, open_live, scripted):
    folder = tmp_path / "Mes périphériques"
    install.install_device(folder).write_bytes(b"older")
    installed = install.install_device(folder)
    assert {file.name for file in folder.iterdir()} == {DEVICE.name}
    live = open_live()
    device = live.add_device(live.addTrack("Piano"), scripted.port, file=installed)
    assert device.text("engine").endswith("is ready.")


@pytest.mark.parametrize("platform", USUAL)
def test_the_usual_library(home, platform, monkeypatch):
    (home / USUAL[platform]).mkdir(parents=True)
    monkeypatch.setattr(install.sys, "platform", platform)
    installed = install.install_device(None)
    monkeypatch.undo()
    assert installed == home / USUAL[platform] / install.IN_LIBRARY / "Stylebridge.amxd"


@pytest.mark.parametrize("platform", USUAL)
def test_a_moved_library_is_found_from_the_latest_readable_preferences(home, platform):
    for saved_at, (version, text) in enumerate(
        [
            ("11.3.4", LIBRARY_CFG.format(path=home, name="Old")),
            ("12.1", LIBRARY_CFG.format(path=home / "Sons &amp; Thé", name="Mine")),
            ("12.2", "<Ableton"),
        ]
    ):
        save_preferences(home / PREFERENCES[platform].format(version), text, saved_at)
    (home / USUAL[platform]).mkdir(parents=True)
    with pytest.raises(StylebridgeError, match="connect the drive"):
        install.user_library(platform)
    (home / "Sons & Thé/Mine").mkdir(parents=True)
    assert install.user_library(platform) == home / "Sons & Thé/Mine"


@pytest.mark.parametrize("platform", [*USUAL, "linux"])
def test_no_library(home, platform):
    with pytest.raises(StylebridgeError, match="install-device FOLDER"):
        install.user_library(platform)


def test_a_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StylebridgeError, match="Cannot install in"):
        install.install_device(tmp_path / "file")
