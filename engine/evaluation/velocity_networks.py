"""Scores the velocity networks beside the clip model and two baselines, all on the same notes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.evaluation.dynamics import Results, mean_r, play_flat
from stylebridge.engine.models.performance.clip import CLIP_MODEL, ClipTouch
from stylebridge.engine.models.velocity_networks.clip import RollTouch, trained_styles
from stylebridge.engine.music.clip import Clip, Floats, Ints
from stylebridge.engine.training.performance.pieces import read_pieces
from stylebridge.weights import SHIPPED

_NAMES = {"dense": "Dense", "cnn-lstm2": "CNN-LSTM2", "g2": "G2"}
_SAMPLED_PIECES = 60  # of `train`, to score
Player = Callable[[Clip], Ints | Floats]


def evaluate(corpus: Path, split: str, weights: Path) -> dict[str, dict[str, float]]:
    """A row for each style and player, with its errors on `train` and on `split`.

    No player knows how loud a piece was: each goes in flat, at the mean velocity of `train`.
    """
    networks = {
        name: RollTouch(weights, m) for m, name in _NAMES.items() if trained_styles(weights, m)
    }
    if not networks:
        raise StylebridgeError(
            "bad_weights",
            f"{weights} has no velocity network. Name a folder that `train g2` wrote.",
        )
    touch = ClipTouch(weights if (weights / f"{CLIP_MODEL}.onnx").exists() else SHIPPED)
    table: dict[str, dict[str, float]] = {}
    for style in dict.fromkeys(style for each in networks.values() for style in each.styles):
        train = read_pieces(corpus, style, "train")
        notes = np.concatenate([piece.notes for piece in train])
        level = round(notes["velocity"].mean())
        players = _baselines(np.polyfit(notes["pitch"], notes["velocity"], 1))
        for name, network in networks.items():
            if style in network.styles:
                players[name] = partial(network.predict, style=style)
                if name != "Dense":
                    players[f"{name} through dynamics"] = partial(network.velocities, style=style)
        if style in touch.styles:
            players["Default model through dynamics"] = partial(touch.velocities, style=style)
        sample = train[:: max(len(train) // _SAMPLED_PIECES, 1)]
        for column, pieces in {"train": sample, split: read_pieces(corpus, style, split)}.items():
            for name, player in players.items():
                results = play_flat(pieces, partial(_rounded, player), level)
                figures = {f"RMSE, {column}": rmse(results), f"r, {column}": mean_r(results)}
                table.setdefault(f"{style}: {name}", {}).update(figures)
    return table


def rmse(results: Results) -> float:
    """In velocity steps, over the notes of all pieces together."""
    return float(np.sqrt(np.mean(np.concatenate([given - real for given, real in results]) ** 2)))


def _baselines(line: Floats) -> dict[str, Player]:
    return {
        "Constant": lambda clip: clip.notes["velocity"],
        "Pitch alone": lambda clip: np.polyval(line, clip.notes["pitch"]),
    }


def _rounded(player: Player, clip: Clip) -> Ints:
    return np.clip(np.rint(player(clip)), 1, 127).astype(np.int32)
