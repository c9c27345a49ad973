"""Trains the style classifier on real passages and on the engine's own arrangements."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stylebridge.engine.models.classifier.network import StyleNetwork
from stylebridge.engine.music.clip import Floats, Ints
from stylebridge.engine.training.classifier.examples import arranged_examples, real_examples
from stylebridge.engine.training.export import export_graph, save_weights
from stylebridge.engine.training.loop import DEVICE, Run, Schedule, fit

STYLES = ("bach", "folk", "pop", "ragtime", "hymn", "romantic", "quartet")
_REAL, _ARRANGED, _VALID = 4000, 200, 300  # examples of each style
_STEPS, _BATCH = 3000, 256


def train_classifier(run: Run, styles: tuple[str, ...] = ()) -> None:
    random, styles = np.random.default_rng(run.seed), styles or STYLES
    rows, labels, tunes = real_examples(run.corpus, styles, "train", _REAL, random)
    made_rows, made_labels = arranged_examples(tunes, styles, _ARRANGED, random)
    if len(made_rows):
        rows, labels = np.concatenate([rows, made_rows]), np.concatenate([labels, made_labels])
    valid = real_examples(run.corpus, styles, "valid", _VALID, random)[:2]
    fit_classifier(run, styles, (rows, labels), valid)


def fit_classifier(
    run: Run, styles: Sequence[str], train: tuple[Floats, Ints], valid: tuple[Floats, Ints]
) -> None:
    torch.manual_seed(run.seed)
    rows, labels = (torch.as_tensor(each, device=DEVICE) for each in train)
    model = StyleNetwork(rows.shape[1], len(styles))
    model.mean, model.deviation = rows.mean(0), rows.std(0) + 0.02

    def loss(random: np.random.Generator) -> Tensor:
        batch = random.integers(len(rows), size=_BATCH)
        return functional.cross_entropy(model(rows[batch]), labels[batch], label_smoothing=0.01)

    def validate(averaged: nn.Module) -> dict[str, float]:
        named = averaged(torch.as_tensor(valid[0], device=DEVICE)).argmax(1).cpu().numpy()
        return {name: float((named == n)[valid[1] == n].mean()) for n, name in enumerate(styles)}

    schedule = Schedule(run.steps or _STEPS, weight_decay=0.2, check_every=1000)
    fit(model, loss, validate, schedule, run.out / "classifier.checkpoint", run.seed)
    metadata = {"styles": list(styles), "steps": schedule.steps}
    save_weights(model, run.out / "classifier.safetensors", metadata)
    example = {"rows": rows[:2].cpu()}
    export_graph(
        model, example, {"rows": [0]}, run.out / "classifier.onnx", metadata, quantise=False
    )
