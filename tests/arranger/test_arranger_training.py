"""Training, export and evaluation, on a tiny corpus that the shipped arranger writes."""

import numpy as np
import pytest
import torch
from tunes import EXAMPLES, STYLES, example, transposed, voice

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.transfer import evaluate
from stylebridge.engine.jobs import Engine
from stylebridge.engine.midi.file import read_song
from stylebridge.engine.models.melody.features import note_features
from stylebridge.engine.models.melody.network import load_finder
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.clip import time_order
from stylebridge.engine.music.lines import top_line
from stylebridge.engine.music.metre import find_beats
from stylebridge.engine.options import Options
from stylebridge.engine.styles.format1.decoder import Graphs
from stylebridge.engine.styles.format1.voicings import TOKENS, Setting
from stylebridge.engine.training.format1.export import load_arranger
from stylebridge.engine.training.format1.recipe import train_arranger
from stylebridge.engine.training.format1.sampler import Syllabus
from stylebridge.engine.training.loop import Run
from stylebridge.engine.training.melody import train_finder
from stylebridge.weights import SHIPPED


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, transfer):
    root = tmp_path_factory.mktemp("corpus")
    song = read_song(EXAMPLES / "ode-to-joy.mid")
    for style in STYLES:
        for split, seeds in (("train", (0, 1, 2)), ("valid", (3,))):
            (root / style / split).mkdir(parents=True)
            for seed in seeds:
                result = transfer(transposed(song.clip, seed), style, seed=seed)
                (root / style / split / f"{seed}.mid").write_bytes(song.with_arrangement(result))
    return root


@pytest.mark.parametrize("setting", list(Setting))
def test_the_shipped_arranger_agrees_with_torch(corpus, setting):
    syllabus = Syllabus(corpus, STYLES, "valid", varied=False)
    course = next(course for course in syllabus.courses if course.setting is setting)
    batch = syllabus.batch(1, np.random.default_rng(0), course)
    network, _ = load_arranger(SHIPPED)
    with torch.no_grad():
        expected = network(
            *(
                [torch.from_numpy(array) for array in part]
                for part in (batch.content, batch.history)
            ),
            torch.from_numpy(batch.lanes),
            torch.from_numpy(batch.asked),
        ).exp()

    graphs, exported = Graphs.load(SHIPPED), []
    context = graphs.read(*batch.content)
    state = [np.zeros((1, 1, network.sizes.writer), np.float32)] * 2
    for frame, (lanes, asked) in enumerate(zip(batch.lanes, batch.asked, strict=True)):
        last, bar_before = (part[frame : frame + 1] for part in batch.history)
        now = [part[frame : frame + 1] for part in context]
        odds, intent, leaning, *state = graphs.start(*now, last, bar_before, last[0, :, 0], *state)
        for lane in np.flatnonzero(asked):
            if lane:
                odds, intent = graphs.stack(intent, leaning, lanes[:, lane - 1], last[0, :, lane])
            exported.append(np.exp(odds[0]))
    # The export's LSTM weights are integers, which moves a little of each distribution.
    moved = np.abs(exported - expected.numpy()).sum(1) / 2
    assert moved.mean() < 0.02
    assert moved.max() < 0.15
    # The network knows its own output: untrained, it would give each token about 1 in 50.
    assert expected[range(len(expected)), batch.lanes[batch.asked] % TOKENS].mean() > 0.5


def test_the_shipped_melody_finder_agrees_with_torch():
    clip = example("greensleeves")
    notes = clip.notes[time_order(clip.notes)]
    features = note_features(notes, find_beats(clip), top_line(notes))[:, None]
    with torch.no_grad():
        expected = load_finder(SHIPPED)(torch.from_numpy(features))
    exported = Graph(SHIPPED / "melody.onnx")(features)[0]
    assert np.allclose(np.exp(exported), expected.exp(), atol=0.02)


def test_fine_tuning_adds_a_style_that_the_engine_plays(corpus, tmp_path):
    (corpus / "hymn").symlink_to(corpus / "bach")
    run = Run(corpus, tmp_path, steps=2, start_from=SHIPPED)
    train_arranger(run, ["folk", "hymn"])
    train_finder(run, ["folk", "hymn"])
    with pytest.raises(StylebridgeError, match="other styles"):
        train_arranger(run, ["folk"])
    (tmp_path / "touch.onnx").symlink_to(SHIPPED / "touch.onnx")
    studio = Engine(tmp_path)
    assert studio.styles()["transfer"] == ("folk", "hymn")
    assert len(voice(studio.transfer(example("amazing-grace"), Options("hymn")), 3)) > 10


def test_evaluation_scores_every_style(corpus):
    rows = evaluate(corpus, "valid", SHIPPED)
    kinds = ("real", "to", "bare to", "vae to")
    assert list(rows) == [f"{kind} {style}" for style in STYLES for kind in kinds]
    assert rows["bare to bach"]["melody kept"] == 1
    assert rows["to bach"]["parallels"] == 0
