"""The paper's three networks and its loss. Needs the `train` extra."""

from itertools import pairwise
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from stylebridge.engine.models.velocity_networks.features import KEYS

ALPHA = 0.01  # the weight of the silent keys in the loss


def _dense(*widths: int) -> nn.Sequential:
    """Layers with ReLU. He's initialisation keeps a sparse roll from fading out on the way."""
    layers = nn.Sequential()
    for narrow, wide in pairwise(widths):
        linear = nn.Linear(narrow, wide)
        nn.init.kaiming_normal_(linear.weight, nonlinearity="relu")
        layers.extend([linear, nn.ReLU()])
    return layers


class RollNetwork(nn.Module):
    """From a binary roll to velocities from 0 to 1, both [frames, clips, keys]."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.keys = nn.Linear(width, KEYS)

    def hear(self, down: Tensor) -> Tensor:
        """Every layer but the last: [frames, clips, width]."""
        raise NotImplementedError

    def forward(self, down: Tensor) -> Tensor:
        return self.keys(self.hear(down)).float().sigmoid()

    def start_at(self, level: float) -> None:
        """Begin as a constant guess, from which even a short run has only the music to learn."""
        nn.init.constant_(self.keys.bias, torch.tensor(level).logit(0.01).item())

    def load_export(self, path: Path) -> None:
        """An export holds every weight under its own name, so no second copy has to ship."""
        stored = onnx.load(path, load_external_data=False).graph.initializer
        arrays = {t.name.removesuffix("_half"): onnx.numpy_helper.to_array(t) for t in stored}
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


class G2(RollNetwork):
    def __init__(self) -> None:
        super().__init__(256)
        self.chords = _dense(KEYS, 512, 256, 128)
        self.encoder = nn.GRU(128, 256)
        self.styler = nn.GRU(256, 256)
        self.output = _dense(256, 512, 256)

    def hear(self, down: Tensor) -> Tensor:
        return self.output(self.styler(self.encoder(self.chords(down))[0])[0])


class CnnLstm2(RollNetwork):
    def __init__(self) -> None:
        super().__init__(64)
        self.pairs = nn.Conv1d(KEYS, 128, kernel_size=2, padding=1)
        nn.init.normal_(self.pairs.weight, std=0.3)  # only about 8 of its 256 inputs are ever on
        self.encoder = nn.LSTM(128, 128)
        self.styler = nn.LSTM(128, 64)

    def hear(self, down: Tensor) -> Tensor:
        # Each frame is paired with the one before, which tells a strike from a held note.
        pairs = self.pairs(down.permute(1, 2, 0))[..., :-1].permute(2, 0, 1)
        return self.styler(self.encoder(pairs.relu())[0])[0]


class Dense(RollNetwork):
    """Ten layers that see one frame at a time, with about as many weights as G2."""

    def __init__(self) -> None:
        super().__init__(384)
        self.layers = _dense(KEYS, *[384] * 9)

    def hear(self, down: Tensor) -> Tensor:
        return self.layers(down)


NETWORKS: dict[str, type[G2 | CnnLstm2 | Dense]] = {"g2": G2, "cnn-lstm2": CnnLstm2, "dense": Dense}


def weighted_loss(output: Tensor, real: Tensor) -> Tensor:
    """Each frame's mean squared error on its sounding keys, plus ALPHA of that on the others."""
    down = real > 0
    sounding = down.sum(-1, keepdim=True)
    weight = torch.where(down, 1 / sounding.clamp(min=1), ALPHA / (KEYS - sounding).clamp(min=1))
    return (weight * (output - real) ** 2).sum(-1).mean()
