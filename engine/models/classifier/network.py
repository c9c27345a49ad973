"""The classifier's network: [passage, feature] to a logit for each style."""

import torch
from torch import Tensor, nn

_WIDTH, _DROPOUT = 192, 0.3


class StyleNetwork(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, features: int, styles: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("deviation", torch.ones(features))
        self.layers = nn.Sequential(
            *(nn.Dropout(_DROPOUT / 2), nn.Linear(features, _WIDTH), nn.GELU()),
            *(nn.Dropout(_DROPOUT), nn.Linear(_WIDTH, _WIDTH // 2), nn.GELU()),
            nn.Linear(_WIDTH // 2, styles),
        )

    def forward(self, rows: Tensor) -> Tensor:
        return self.layers(((rows - self.mean) / self.deviation).clamp(-5, 5))
