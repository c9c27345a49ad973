"""Training, export and evaluation, on a tiny corpus that the shipped arranger writes."""

import numpy as np
import pytest
import torch
from tunes import example, transposed, voice

from stylebridge.engine.evaluation import arrangement
from stylebridge.engine.evaluation import transfer as transfer_evaluation
from stylebridge.engine.evaluation.realism import told_apart
from stylebridge.engine.jobs import Engine
from stylebridge.engine.models.arranger.counterpoint import RANGES
from stylebridge.engine.models.arranger.plan.network import PlanNetwork, PlanSizes
from stylebridge.engine.models.arranger.plan.vocabulary import CHORDS
from stylebridge.engine.models.arranger.voicing.network import VoicingNetwork, VoicingSizes
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.music.chords import Chord
from stylebridge.engine.options import Options
from stylebridge.engine.training.arranger import recipe
from stylebridge.engine.training.arranger.pieces import make_piece
from stylebridge.engine.training.arranger.plan import PlanExample, plan_nll
from stylebridge.engine.training.arranger.voices import voicing_examples, voicing_nll
from stylebridge.engine.training.loop import Run
from stylebridge.weights import SHIPPED

TUNES = ("ode-to-joy", "amazing-grace", "greensleeves", "oh-susanna")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, transfer):
    root = tmp_path_factory.mktemp("corpus")
    for style in ("bach", "folk", "pop", "ragtime", "quartet"):
        for split, seeds in (("train", (0, 1, 2)), ("valid", (3,))):
            for seed in seeds:
                result = transfer(transposed(example("ode-to-joy"), seed), style, seed=seed)
                result.save(root / style / split / f"{seed}.mid")
    return root


@pytest.fixture(scope="module")
def piece(transfer):
    return make_piece(transfer(example("ode-to-joy"), "bach"), in_voices=True)


def test_a_setting_is_labelled_with_its_chords(piece):
    assert CHORDS[piece.chords[14]] == Chord(9, (0, 4, 7), 9)
    assert CHORDS[piece.chords[30]] == Chord(2, (0, 4, 7), 2)


@torch.no_grad()
def test_the_shipped_networks_know_what_their_exports_write(piece):
    random = np.random.default_rng(0)
    plan = recipe.load_network(SHIPPED, "plan", PlanNetwork, PlanSizes, ["bach"]).eval()
    assert (
        plan_nll(plan, [[PlanExample.of(piece)]], [1], 128, random, [False]) < 1.8
    )  # 5.8 untrained
    voicing = recipe.load_network(SHIPPED, "voicing", VoicingNetwork, VoicingSizes, ["bach"]).eval()
    examples = voicing_examples(recipe.settings_of([piece]), RANGES["choir"])
    assert voicing_nll(voicing, [examples], [1], 4, random) < 1.5


@torch.no_grad()
def test_the_voicing_graph_agrees_with_torch(piece):
    network = recipe.load_network(SHIPPED, "voicing", VoicingNetwork, VoicingSizes, ["bach"]).eval()
    (found,) = voicing_examples(recipe.settings_of([piece]), RANGES["choir"])
    kinds = (np.float32, *[np.int64] * 4, np.int32)
    inputs = [each[:, None].astype(kind) for each, kind in zip(found.inputs, kinds, strict=True)]
    exported = Graph(SHIPPED / "voicing.onnx")(network.codebook.numpy(), *inputs)
    for ours, theirs in zip(
        exported, network(network.codebook, *map(torch.from_numpy, inputs)), strict=True
    ):
        assert np.allclose(ours, theirs, atol=1e-3)


def test_fine_tuning_writes_weights_that_the_engine_plays(corpus, tmp_path):
    recipe.train_arranger(
        Run(corpus, tmp_path, steps=2, start_from=SHIPPED), ["bach", "quartet", "pop"]
    )
    for path in SHIPPED.glob("*.*"):
        if not (tmp_path / path.name).exists():
            (tmp_path / path.name).symlink_to(path)
    assert not (tmp_path / "plan-read.onnx").is_symlink()
    for style in ("bach", "quartet"):
        result = Engine(tmp_path).run("transfer", example("amazing-grace"), Options(style))
        assert len(voice(result, 3)) > 10


def test_evaluation_scores_the_styles(corpus):
    rows = transfer_evaluation.evaluate(corpus, "valid", SHIPPED)
    assert rows["bare to bach"]["melody kept"] == 1
    assert rows["to bach"]["parallels"] == 0
    rows = arrangement.evaluate(corpus, "train,valid", SHIPPED)
    assert rows["to bach"]["pieces"] == 4
    assert rows["to bach"]["same chord"] > 0.5


def test_a_forest_tells_one_style_from_another_but_not_from_itself(transfer):
    tunes = [example(name) for name in TUNES]
    for tune in tunes[:]:  # backwards, they are other tunes
        backwards = transposed(tune, 0)
        backwards.notes["pitch"] = backwards.notes["pitch"][::-1]
        tunes.append(backwards)
    bach, again, hymn = (
        [transfer(tune, style, seed=seed) for tune in tunes]
        for style, seed in (("bach", 0), ("bach", 1), ("hymn", 0))
    )
    assert told_apart(list(zip(bach, hymn, strict=True))) > 0.8
    assert told_apart(list(zip(bach, again, strict=True))) < 0.75
