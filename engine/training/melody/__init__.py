"""Trains the melody finder on corpus pieces, remixed into the clips and files that users bring."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from stylebridge.engine.models.melody.network import NoteNetwork, PartNetwork
from stylebridge.engine.models.melody.note_features import NEIGHBOURS, NOTE_FEATURES
from stylebridge.engine.models.melody.part_features import PART_FEATURES
from stylebridge.engine.training.export import export_graph, load_weights, save_weights
from stylebridge.engine.training.loop import Run, Schedule, fit
from stylebridge.engine.training.melody.notes import note_batch, note_loss
from stylebridge.engine.training.melody.parts import PartExamples, part_loss
from stylebridge.engine.training.melody.pieces import STYLE_SHARES, Pieces

_NOTE_STEPS, _PART_STEPS = 6_000, 3_500
_ARRANGEMENTS_A_STEP = 6
_VALID_BATCHES = 40


def train_finder(run: Run, styles: Sequence[str] = tuple(STYLE_SHARES)) -> None:
    torch.manual_seed(run.seed)
    notes, parts = load_finder(run.start_from) if run.start_from else (NoteNetwork(), PartNetwork())
    train, valid = (Pieces(run.corpus, styles, split) for split in ("train", "valid"))

    def fit_one(
        name: str,
        network: nn.Module,
        loss: Callable[[nn.Module, list[Tensor]], Tensor],
        batches: list[Callable[[np.random.Generator], list[Tensor]]],
        steps: int,
    ) -> None:
        checks = [batches[1](np.random.default_rng(i)) for i in range(min(_VALID_BATCHES, steps))]
        fit(
            network,
            lambda random: loss(network, batches[0](random)),
            lambda model: {"loss": float(np.mean([loss(model, batch).item() for batch in checks]))},
            Schedule(steps, rate=3e-3, check_every=1000),
            run.out / f"{name}.checkpoint",
            run.seed,
        )

    note_batches = [lambda r: note_batch(train, r), lambda r: note_batch(valid, r)]
    fit_one("melody", notes, note_loss, note_batches, run.steps or _NOTE_STEPS)
    steps, random = run.steps or _PART_STEPS, np.random.default_rng(run.seed)
    examples = [
        PartExamples(train, _ARRANGEMENTS_A_STEP * steps, random),
        PartExamples(valid, steps // 6, random),
    ]
    fit_one("melody-parts", parts, part_loss, [each.batch for each in examples], steps)
    export_finder(notes, parts, run.out)


def export_finder(notes: NoteNetwork, parts: PartNetwork, folder: Path) -> None:
    save_weights(nn.ModuleList([notes, parts]), folder / "melody.safetensors", {})
    inputs = {
        "features": torch.zeros(4, 1, NOTE_FEATURES),
        "neighbours": torch.zeros(4, 1, NEIGHBOURS, dtype=torch.int64),
        "relations": torch.zeros(4, 1, NEIGHBOURS, dtype=torch.int64),
    }
    export_graph(notes, inputs, {name: [0] for name in inputs}, folder / "melody.onnx")
    inputs = {"features": torch.zeros(1, 2, 4, PART_FEATURES)}
    export_graph(parts, inputs, {"features": [1, 2]}, folder / "melody-parts.onnx", quantise=False)


def load_finder(folder: Path) -> tuple[NoteNetwork, PartNetwork]:
    networks = NoteNetwork(), PartNetwork()
    nn.ModuleList(networks).eval().load_state_dict(load_weights(folder / "melody.safetensors")[0])
    return networks
