"""What `perform` writes for small clips. Record it as test_golden.py says.

Its times come from integer LSTMs, which processors round differently, so they have a tolerance.
"""

import os
from pathlib import Path

import numpy as np
import pytest

import stylebridge as sb
from stylebridge.engine.midi.file import read_clip
from stylebridge.engine.music.clip import BEAT
from stylebridge.engine.music.pedal import pedal_spans

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
CASES = {
    "jazz": (EXAMPLES / "oh-susanna.mid", "jazz", {}),
    "classical": (EXAMPLES / "greensleeves.mid", "classical", {"rubato": True}),
    "pop": (HERE / "inputs/chords.mid", "pop", {"amount": 0.8, "pedal_as_lengths": True}),
    "drums": (HERE / "inputs/beat.mid", "drums-funk", {"swing": 0.5}),
}
TOLERANCES = {"pitch": 0, "voice": 0, "velocity": 2, "onset": BEAT / 100}


@pytest.mark.parametrize("name", CASES)
def test_the_performance_is_as_recorded(name, tmp_path):
    (source, style, options), path = CASES[name], HERE / "outputs" / f"perform-{name}.mid"
    target = path if os.environ.get("RECORD_GOLDEN") else tmp_path / "made.mid"
    sb.perform(source, style, **options).save(target, force=True)
    made, golden = read_clip(target), read_clip(path)

    notes, recorded = (np.sort(c.notes, order=["voice", "pitch", "onset"]) for c in (made, golden))
    for field, tolerance in TOLERANCES.items():
        assert notes[field] == pytest.approx(recorded[field], abs=tolerance)
    assert notes["length"] == pytest.approx(recorded["length"], rel=0.04, abs=BEAT / 50)
    assert pedal_spans(made) == pytest.approx(pedal_spans(golden), abs=BEAT / 50)
    assert made.tempo_map[1] == pytest.approx(golden.tempo_map[1], rel=0.02)
