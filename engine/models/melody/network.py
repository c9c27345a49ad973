"""The melody finder's network."""

from pathlib import Path

import torch
from torch import Tensor, nn

from stylebridge.engine.models.melody.features import FEATURES
from stylebridge.engine.training.export import export_graph, load_weights, save_weights

_WIDTH = 64


class FinderNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.note = nn.Sequential(nn.Linear(FEATURES, 2 * _WIDTH), nn.ReLU())
        self.context = nn.LSTM(2 * _WIDTH, _WIDTH, num_layers=2, bidirectional=True, dropout=0.1)
        self.out = nn.Sequential(nn.Linear(4 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 3))

    def forward(self, features: Tensor) -> Tensor:
        """[note, clip, FEATURES] -> log probabilities [note, clip, 3] of what each note does."""
        notes = self.note(features)
        return self.out(torch.cat([notes, self.context(notes)[0]], -1)).log_softmax(-1)


def export_finder(network: FinderNetwork, folder: Path) -> None:
    save_weights(network, folder / "melody.safetensors", {})
    example = {"features": torch.zeros(4, 1, FEATURES)}
    export_graph(network, example, {"features": [0]}, folder / "melody.onnx")


def load_finder(folder: Path) -> FinderNetwork:
    network = FinderNetwork()
    network.load_state_dict(load_weights(folder / "melody.safetensors")[0])
    return network.eval()
