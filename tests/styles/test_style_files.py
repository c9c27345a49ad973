"""The stored format: version 1 plays for good, and no other file does harm."""

import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sketches import VERSION_1, skank

import stylebridge as sb
from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.jobs import Engine
from stylebridge.engine.music.clip import BEAT, Clip, make_notes
from stylebridge.engine.styles.file import PARTS, read_style
from stylebridge.engine.styles.texture import texture

# The file's weights are a made-up wave, so that it is small. The figures below are what it gave
# when the format was introduced. If one moves, users' styles have changed: undo that.
MELODY = make_notes(np.arange(8) * BEAT, BEAT, [72, 74, 76, 79, 77, 76, 74, 72], 80)
CHORDS = make_notes(np.repeat([0, 4 * BEAT], 3), 3 * BEAT, [48, 52, 55, 43, 50, 59], 80, 1)
CLIP = Clip(np.concatenate([MELODY, CHORDS]), 8 * BEAT)


@pytest.fixture
def old(home):
    home.mkdir(parents=True)
    (home / "old.stylebridge").write_bytes(VERSION_1.read_bytes())
    return "old"


def rewritten(path, change_header=None, method=zipfile.ZIP_DEFLATED, **changes):
    with zipfile.ZipFile(VERSION_1) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    if change_header:
        header = json.loads(members["style.json"])
        change_header(header)
        members["style.json"] = json.dumps(header)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, changes.get(name, lambda same: same)(data))
    return path


def test_a_version_1_touch_plays_as_it_did(old):
    clips, live = (sb.dynamics(CLIP, old, live=live).notes["velocity"] for live in (False, True))
    assert clips.tolist() == pytest.approx(
        [79, 86, 55, 65, 81, 74, 63, 80, 83, 92, 86, 99, 99, 77], abs=2
    )
    assert live.tolist() == pytest.approx(
        [114, 106, 111, 106, 104, 109, 106, 95, 114, 113, 112, 105, 97, 101], abs=1
    )


def test_a_version_1_file_knows_its_textures_as_it_did(old):
    registry = Engine().registry
    first = read_style(VERSION_1).arrays["textures"]["others"][0]
    assert texture(CLIP) == pytest.approx(first, rel=0.002)
    assert registry.resemblance(skank(0))[old] > 0.9
    assert registry.resemblance(CLIP)[old] < 0.1
    assert registry.resemblance(replace(CLIP, notes=MELODY)) == {old: 0}


def test_a_version_1_file_arranges_a_tune(old):
    notes = sb.transfer(CLIP, old).notes
    assert notes["pitch"][notes["voice"] == 0].tolist() == MELODY["pitch"].tolist()
    assert notes["voice"].any()


def test_a_version_1_file_takes_the_newer_controls(old):
    first = sb.transfer(CLIP, old, chords="Am F")
    again = sb.transfer(first, old, bars=2, seed=1).notes
    assert np.array_equal(*(notes[notes["onset"] < 4 * BEAT] for notes in (first.notes, again)))
    assert len(sb.transfer(CLIP, old, no_melody=True).tracks) == 1


def test_a_newer_version_asks_for_an_update(tmp_path):
    path = rewritten(tmp_path / "new", lambda header: header.update(version=3, parts=None))
    with pytest.raises(StylebridgeError, match=r"newer.*format 3.*Update Stylebridge"):
        read_style(path)


@pytest.mark.parametrize(
    "harm",
    [
        {"arranger": lambda data: data[:-2]},
        {"arranger": lambda data: data + bytes(20 << 20)},
        {"touch": lambda data: np.float16("nan").tobytes() + data[2:]},
        {"style.json": lambda data: data + b" " * (1 << 20)},
        {"style.json": lambda data: b"[" * 60_000},
        {"method": zipfile.ZIP_BZIP2} | dict.fromkeys(PARTS, lambda data: bytes(len(data))),
        {"change_header": lambda header: header["parts"].pop("live")},
        {"change_header": lambda header: header["parts"]["live"].update(spread=[0, 10])},
        {"change_header": lambda header: header["parts"]["arranger"]["own"].update(voiced="1")},
        {"change_header": lambda h: h["parts"]["touch"].update(performance={"swing": "1"})},
        {"change_header": lambda h: h["parts"]["arranger"]["kin"].update({"\x1b[2J": {}})},
    ],
)
def test_a_file_that_is_not_as_the_format_says_is_refused(tmp_path, harm):
    with pytest.raises(StylebridgeError, match="damaged"):
        read_style(rewritten(tmp_path / "bad", **harm))


@settings(max_examples=25)
@given(st.integers(0, VERSION_1.stat().st_size - 1), st.integers(1, 255), st.booleans())
def test_a_damaged_byte_is_refused_or_changes_nothing(tmp_path_factory, place, flip, cut_short):
    data, path = bytearray(VERSION_1.read_bytes()), tmp_path_factory.getbasetemp() / "damaged"
    data[place] ^= flip
    path.write_bytes(data[:place] if cut_short else data)
    try:
        style = read_style(path)
    except StylebridgeError as error:
        assert error.code == "bad_weights"
    else:
        assert style.to_bytes() == read_style(VERSION_1).to_bytes()
