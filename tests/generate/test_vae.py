"""The paper's model: its tokens, its cell, its variants, and training on a tiny corpus."""

from pathlib import Path

import numpy as np
import pytest
import torch

from stylebridge.engine.evaluation import generation, vae
from stylebridge.engine.jobs import Engine
from stylebridge.engine.midi.file import clip_file, read_clip
from stylebridge.engine.models.classifier.classifier import StyleClassifier
from stylebridge.engine.models.vae.cell import Recurrence
from stylebridge.engine.models.vae.codec import Codec
from stylebridge.engine.models.vae.design import CONTENT, SIZES, VARIANTS
from stylebridge.engine.models.vae.network import Vae
from stylebridge.engine.models.vae.samplers import Sampler
from stylebridge.engine.models.vae.stages import eager_codec
from stylebridge.engine.models.vae.tokens import CLASSES, END, locate, padded, to_tokens
from stylebridge.engine.music.clip import BEAT, Metre, make_notes
from stylebridge.engine.options import Options
from stylebridge.engine.training.classifier.recipe import train_classifier
from stylebridge.engine.training.loop import Run
from stylebridge.engine.training.vae.batches import Shuffler, gather
from stylebridge.engine.training.vae.examples import Kind, read_examples
from stylebridge.engine.training.vae.export import load_vae
from stylebridge.engine.training.vae.recipe import batch_loss, reconstruct, train_vae
from stylebridge.weights import SHIPPED

EXAMPLES = Path(__file__).parents[2] / "examples"
STYLES = ["bach", "folk", "pop", "ragtime"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    root, engine = tmp_path_factory.mktemp("corpus"), Engine()
    for split, name in (("train", "ode-to-joy"), ("valid", "amazing-grace")):
        clip = read_clip(EXAMPLES / f"{name}.mid")
        for style in STYLES:
            (root / style / split).mkdir(parents=True)
            arranged = clip_file(engine.run("transfer", clip, Options(style)))
            (root / style / split / "tune.mid").write_bytes(arranged)
    return root


@pytest.fixture(scope="module")
def examples(corpus):
    return read_examples(corpus, STYLES[:2], "valid")


def test_a_chord_rises_with_no_time_between_its_notes():
    notes = make_notes([BEAT, 0, 0], [BEAT // 2, 9 * BEAT, BEAT], [72, 64, 21])
    assert to_tokens(notes).tolist() == [[0, 0, 8], [43, 0, 32], [51, 8, 4], [END, 0, 0]]
    assert CLASSES == (89, 33, 33)


def test_pitches_off_the_piano_keep_their_names():
    pitches = to_tokens(make_notes([0, BEAT], BEAT, [0, 127]))[:2, 0] + 21
    assert pitches.tolist() == [24, 103]


def test_the_small_lstm_changes_what_the_large_one_does():
    torch.manual_seed(0)
    cell, inputs, blank = Recurrence(5, 8, 4, 1, 0), torch.randn(3, 1, 2, 5), torch.zeros(1, 2, 12)
    cell(inputs, blank, blank)[-1, ..., :8].square().sum().backward()
    assert all(weight.grad.abs().sum() > 0 for weight in cell.weights.values())


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_phrase_is_heard_the_same_in_any_batch_and_note_by_note(examples, variant):
    model = Vae(STYLES[:2], "small", variant).eval()
    phrases, metres = [one.heard for one in examples], [one.metre for one in examples]
    tokens = padded(phrases)
    with torch.no_grad():
        mean = model.encode(torch.tensor(tokens), torch.tensor(locate(tokens, metres)))[0]
    alone = eager_codec(model).encode(phrases[-1:], metres[-1:]).content
    assert len(phrases[-1]) < len(tokens)
    assert alone[0] == pytest.approx(mean[-1].numpy(), abs=1e-3)


def test_the_papers_size_trains(examples):
    torch.manual_seed(0)
    model, batch = Vae(STYLES[:2], "paper", "proposed"), gather(examples[-2:])
    optimiser, losses = torch.optim.Adam(model.parameters(), SIZES["paper"].rate), []
    for _ in range(3):
        optimiser.zero_grad()
        losses.append(batch_loss(model, batch))
        losses[-1].backward()
        optimiser.step()
    assert (model.decoder.size, model.decoder.width) == (512, 768)
    assert model.codebook.shape == (2, 80)
    assert losses[-1] < losses[0]


def test_the_shipped_export_agrees_with_torch(examples):
    results = []
    for codec in (Codec.load(SHIPPED), eager_codec(load_vae(SHIPPED / "vae.safetensors"))):
        heard = codec.encode([one.heard for one in examples], [one.metre for one in examples])
        samplers = [Sampler(one.metre, np.random.default_rng(0), 0.2) for one in examples]
        codec.decode(heard.content, heard.styles, samplers)
        results.append((heard.content, [sampler.notes().tolist() for sampler in samplers]))
    assert results[0][0].shape == (len(examples), CONTENT)
    assert results[0][0] == pytest.approx(results[1][0], abs=1e-3)
    assert results[0][1] == results[1][1]


def test_the_shipped_model_reconstructs_phrases_that_it_never_met(examples):
    chorales = [one for one in examples if STYLES[one.style] == "bach"]
    scores = reconstruct(load_vae(SHIPPED / "vae.safetensors"), chorales)
    assert scores["pitch"] > 0.6
    assert scores["dt"] > 0.9


def test_only_a_guided_model_has_other_examples_than_copying(corpus, examples):
    assert {one.kind for one in read_examples(corpus, STYLES, "train", guided=True)} == set(Kind)
    batch = Shuffler(examples, guided=False).draw(np.random.default_rng(0), 8)
    assert (batch.heard == batch.written).all()
    assert not batch.noise.any()


def test_training_writes_what_the_engine_and_the_papers_tables_read(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("stylebridge.engine.training.vae.recipe._BATCH", 4)
    monkeypatch.setattr(vae, "_SAMPLES", 3)
    for variant in ("guided", "one-hot"):
        train_vae(Run(corpus, tmp_path, steps=2), size="small", variant=variant)
    heard = Codec.load(tmp_path).encode([to_tokens(make_notes([0], BEAT, 60))], [Metre()])
    assert heard.styles.sum() == pytest.approx(1, abs=0.01)
    report = vae.evaluate(corpus, "valid", tmp_path)
    assert all("one-hot (small, 2 steps)" in table for table in report.tables.values())
    assert report.tables["Table 1: reconstruction"]["paper: proposed"]["pitch"] == 0.82
    assert len(report.pictures) == 3
    assert all(picture.startswith(b"\x89PNG") for picture in report.pictures.values())


def test_evaluation_scores_every_job_that_invents(corpus, monkeypatch):
    monkeypatch.setattr(generation, "_GENERATED", 3)
    monkeypatch.setattr(generation, "_VARIED", 1)
    monkeypatch.setattr(generation, "_ARRANGED", 1)
    rows = generation.evaluate(corpus, "valid", SHIPPED)
    assert rows["generate bach"]["repeats"] == rows["generate bach"]["copies"] == 0
    assert rows["vary tunes"]["at 0.1"] < rows["vary tunes"]["at 0.9"]
    assert np.mean([rows[f"classify {style}"]["whole pieces"] for style in STYLES]) >= 0.5


def test_training_a_classifier_writes_one_that_the_engine_reads(corpus, tmp_path, monkeypatch):
    for name in ("_REAL", "_ARRANGED", "_VALID"):
        monkeypatch.setattr(f"stylebridge.engine.training.classifier.recipe.{name}", 6)
    train_classifier(Run(corpus, tmp_path, steps=60), ("bach", "ragtime"))
    shares = StyleClassifier(tmp_path).shares(read_clip(corpus / "bach" / "valid" / "tune.mid"))
    assert shares["bach"] > shares["ragtime"]
