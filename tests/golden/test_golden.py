"""Every job's output on small clips, note for note.

After a deliberate change of the music, look at the new output and record it:

    RECORD_GOLDEN=1 pytest tests/golden -k NAME
"""

import os
import shutil
from pathlib import Path

import mido
import numpy as np
import pytest
from click.testing import CliRunner

from stylebridge.bridge.cli import main

HERE = Path(__file__).parent
INPUTS = [*(HERE / "inputs").iterdir(), *(HERE.parents[1] / "examples").glob("*.mid")]
VERSION_1 = HERE.parent / "styles" / "version-1.stylebridge"
# Each file in commands/ has lines of `name: command`.
COMMANDS = dict(
    line.split(": ", 1)
    for path in sorted((HERE / "commands").iterdir())
    for line in path.read_text().splitlines()
)
VELOCITY_TOLERANCE = 2  # processors round integer LSTMs differently


def read(path):
    """Rows of track, tick, pitch and whether the key goes down; then the velocities."""
    rows = []
    for number, track in enumerate(mido.MidiFile(path).tracks):
        for tick, event in zip(np.cumsum([event.time for event in track]), track, strict=True):
            if event.type in ("note_on", "note_off"):
                velocity = event.velocity * (event.type == "note_on")
                rows.append((number, int(tick), event.note, velocity > 0, velocity))
    return [row[:4] for row in sorted(rows)], [row[4] for row in sorted(rows)]


@pytest.mark.parametrize("name", COMMANDS)
def test_output_is_as_recorded(name, tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    home.mkdir(parents=True)
    shutil.copy(VERSION_1, home / "mine.stylebridge")
    for path in INPUTS:
        shutil.copy(path, tmp_path)
    out = "out" if COMMANDS[name].startswith("morph") else "out/result.mid"
    result = CliRunner().invoke(main, f"{COMMANDS[name]} -o {out}", catch_exceptions=False)
    assert result.exit_code == 0, result.output
    (made,), golden = Path("out").iterdir(), HERE / "outputs" / f"{name}.mid"
    if os.environ.get("RECORD_GOLDEN"):
        shutil.copy(made, golden)
    (notes, velocities), (golden_notes, golden_velocities) = read(made), read(golden)
    assert notes == golden_notes
    assert velocities == pytest.approx(golden_velocities, abs=VELOCITY_TOLERANCE)


def test_classify_names_a_recorded_chorale_and_a_recorded_rag():
    for style in ("bach", "ragtime"):
        result = CliRunner().invoke(main, ["classify", str(HERE / f"outputs/transfer-{style}.mid")])
        assert f".mid: {style} " in result.output
