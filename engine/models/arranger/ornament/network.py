"""The ornament network: for one voice at one cell, whether it holds, rests or strikes, and what."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from stylebridge.engine.models.arranger.layers import summed
from stylebridge.engine.models.arranger.ornament.features import (
    CONTEXT_SYMBOLS,
    NUMBERS,
    PITCH_SYMBOLS,
)


@dataclass(frozen=True)
class OrnamentSizes:
    style: int = 8
    context: int = 128
    width: int = 48
    dropout: float = 0.1


class OrnamentNetwork(nn.Module):
    def __init__(self, styles: int, sizes: OrnamentSizes) -> None:
        super().__init__()
        self.codebook = nn.Parameter(torch.randn(styles, sizes.style))
        self.numbers = nn.Linear(NUMBERS + sizes.style, sizes.context)
        self.context = nn.Parameter(0.1 * torch.randn(CONTEXT_SYMBOLS, sizes.context))
        self.pitches = nn.Parameter(0.1 * torch.randn(PITCH_SYMBOLS, sizes.width))
        self.aim = nn.Linear(sizes.context, 2 * sizes.width + 2)
        self.hidden = nn.Linear(sizes.width, sizes.width)
        self.drop = nn.Dropout(sizes.dropout)
        self.sizes = sizes

    def forward(self, style: Tensor, numbers: Tensor, context: Tensor, pitches: Tensor) -> Tensor:
        """Style vectors [place or 1, style] and `OrnamentInputs` -> logits [place, CHOICES]."""
        numbers = torch.cat([numbers, style.expand(numbers.shape[0], -1)], 1)
        place = self.drop((self.numbers(numbers) + summed(context, self.context)).relu())
        cue, query, unpitched = self.aim(place).split([self.sizes.width, self.sizes.width, 2], 1)
        hidden = self.hidden((summed(pitches, self.pitches) + cue.unsqueeze(1)).relu()).relu()
        return torch.cat([(hidden @ query.unsqueeze(2))[..., 0], unpitched], 1)
