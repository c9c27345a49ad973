import numpy as np
import pytest
import torch

from stylebridge.engine.evaluation.melody import evaluate
from stylebridge.engine.midi.file import clip_file
from stylebridge.engine.models.melody.finder import MelodyFinder
from stylebridge.engine.models.melody.note_features import note_features
from stylebridge.engine.models.melody.part_features import part_features
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import BEAT, Clip, make_notes, named, repeated, time_order
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.training.loop import Run
from stylebridge.engine.training.melody import load_finder, train_finder
from stylebridge.engine.training.melody.pieces import STYLE_SHARES
from stylebridge.weights import SHIPPED


@pytest.fixture(scope="module")
def song():
    onsets = np.array([0, 2, 3, 4, 7, 8, 10, 12, 16, 17, 18, 20, 22, 24]) * BEAT // 2
    tune = make_notes(onsets, BEAT // 2, [76, 74, 72, 74, 76, 77, 76, 72, 71, 72, 74, 79, 74, 72])
    triads = [48, 52, 55, 53, 57, 60, 55, 59, 62, 48, 52, 55]
    chords = make_notes(np.arange(4).repeat(3) * 4 * BEAT, 4 * BEAT, triads, voice=1)
    notes = repeated(np.concatenate([tune, chords]), 12, 16 * BEAT)
    return Clip(notes[time_order(notes)], 192 * BEAT, tracks=named("Melody", "Piano"))


@pytest.fixture(scope="module")
def corpus(song, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for style in STYLE_SHARES:
        for split in ("train", "valid"):
            (folder / style / split).mkdir(parents=True)
            (folder / style / split / "song.mid").write_bytes(clip_file(song))
    return folder


def test_the_shipped_networks_agree_with_torch(song):
    notes, beats = song.notes[:80], find_beats(song)
    inputs = (
        [each[:, None] for each in note_features(notes, beats)],
        [part_features(notes, notes["voice"], beats)[None]],
    )
    names = ("melody.onnx", "melody-parts.onnx")
    for network, name, arrays in zip(load_finder(SHIPPED), names, inputs, strict=True):
        with torch.no_grad():
            expected = network(*map(torch.from_numpy, arrays)).softmax(-1 if "-" not in name else 1)
        found = torch.from_numpy(Graph(SHIPPED / name)(*arrays)[0])
        assert np.allclose(found.softmax(-1 if "-" not in name else 1), expected, atol=0.03)


def test_fine_tuning_writes_weights_that_the_finder_runs(song, corpus, tmp_path):
    train_finder(Run(corpus, tmp_path, steps=2, start_from=SHIPPED), ["pop", "folk"])
    found = MelodyFinder(tmp_path).find(Clip(song.notes, song.length), find_beats(song))
    assert found.melody.tolist() == song.notes[song.notes["voice"] == 0].tolist()


def test_evaluation_buries_the_tune(corpus):
    rows = evaluate(corpus, "valid", SHIPPED)
    assert rows["buried, named"]["tune kept"] == 1
    assert rows["buried, unmarked"]["clips"] == 2
    assert rows["pop in one track"]["melody found"] > 0.9
