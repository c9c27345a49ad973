"""Trains and exports the velocity networks. Needs the `train` extra."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from stylebridge.engine.evaluation.dynamics import mean_r
from stylebridge.engine.evaluation.velocity_networks import rmse
from stylebridge.engine.models.velocity_networks.clip import RollTouch, export_path
from stylebridge.engine.models.velocity_networks.features import KEYS, LOUDEST, WINDOW, Roll
from stylebridge.engine.models.velocity_networks.network import NETWORKS, RollNetwork, weighted_loss
from stylebridge.engine.music.clip import Clip, Floats
from stylebridge.engine.training.export import export_graph
from stylebridge.engine.training.loop import DEVICE, Run, Schedule, fit
from stylebridge.engine.training.performance.pieces import phrases, read_pieces

SCHEDULES = {
    "g2": Schedule(steps=2000, rate=2e-3, weight_decay=0),
    "cnn-lstm2": Schedule(steps=5000, rate=4e-3, weight_decay=0, check_every=1000),
    "dense": Schedule(steps=2000, rate=1e-3, weight_decay=0),
}
_BATCH = 16
_TRANSPOSE = 5  # semitones either way


def train_rolls(model: str, run: Run, styles: Sequence[str] = ("jazz",)) -> None:
    """Write one network for each style into `run.out`."""
    for style in styles:
        _train(model, run, style)


train_g2 = partial(train_rolls, "g2", styles=("jazz", "classical"))
train_cnn_lstm2 = partial(train_rolls, "cnn-lstm2")
train_dense = partial(train_rolls, "dense")


def _train(model: str, run: Run, style: str) -> None:
    train, valid = (read_pieces(run.corpus, style, split) for split in ("train", "valid"))
    rolls = [Roll(piece.notes) for piece in train]
    chances = np.sqrt([len(piece.notes) for piece in train])
    schedule = replace(SCHEDULES[model], steps=run.steps or SCHEDULES[model].steps)
    torch.manual_seed(run.seed)
    network = NETWORKS[model]()
    if run.start_from:
        network.load_export(_nearest_export(run.start_from, model, style))
        schedule = replace(schedule, rate=schedule.rate / 4)
    else:
        network.start_at(np.mean([piece.notes["velocity"].mean() for piece in train]) / LOUDEST)

    def loss(random: Generator) -> Tensor:
        drawn = random.choice(len(rolls), _BATCH, p=chances / chances.sum())
        real = torch.from_numpy(np.stack([_window(rolls[n], random) for n in drawn], 1)).to(DEVICE)
        return weighted_loss(network((real > 0).float()), real)

    path = export_path(run.out, model, style)
    fit(
        network,
        loss,
        partial(_validate, valid),
        schedule,
        path.with_suffix(".checkpoint"),
        run.seed,
    )
    _export(network, train, path)


def _nearest_export(folder: Path, model: str, style: str) -> Path:
    """The style's own network, or else the first that the folder has."""
    known = RollTouch(folder, model).styles
    return export_path(folder, model, style if style in known else known[0])


def _window(roll: Roll, random: Generator) -> Floats:
    """Placed around a note, so that none is empty."""
    start = max(random.choice(roll.onset) - random.integers(WINDOW), 0)
    return roll.window(int(start), int(random.integers(-_TRANSPOSE, _TRANSPOSE + 1)))


def _validate(pieces: list[Clip], network: nn.Module) -> dict[str, float]:
    def play(down: Floats) -> Floats:
        return network(torch.from_numpy(down).to(DEVICE)).cpu().numpy()

    results = [
        (np.rint(Roll(piece.notes).played_by(play)).astype(int), piece.notes["velocity"])
        for piece in pieces
    ]
    return {"RMSE": rmse(results), "r": mean_r(results)}


def _export(network: RollNetwork, pieces: list[Clip], path: Path) -> None:
    """With the usual size and spread of a phrase and of a piece, for `dynamics` to widen to."""
    cuts = [phrase for piece in pieces for phrase in phrases(piece)] or pieces
    metadata = {
        "notes": [np.mean([len(clip.notes) for clip in clips]) for clips in (cuts, pieces)],
        "spreads": [
            np.mean([c.notes["velocity"].std() for c in clips]) for clips in (cuts, pieces)
        ],
    }
    inputs = {"down": torch.zeros(8, 1, KEYS)}
    export_graph(network.half().float(), inputs, {"down": [0]}, path, metadata, quantise=False)
