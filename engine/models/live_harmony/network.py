"""The networks, for training. `model.py` runs what they export.

One scores every voicing, given the line and the last chords. The other names the triad from the
line alone: in play the last chords are the model's own, and an early wrong turn would otherwise
count as evidence about the tune.
"""

import torch
from torch import Tensor, nn

from stylebridge.engine.models.live_harmony.features import (
    CATEGORIES,
    DENSE,
    LINE_CATEGORIES,
    OF_THE_LINE,
)
from stylebridge.engine.models.live_harmony.voicings import OUTPUTS, TRIADS


class _Perceptron(nn.Module):
    def __init__(self, categories: int, sizes: tuple[int, int, int], dropout: float) -> None:
        super().__init__()
        wide, narrow, outputs = sizes
        self.dropout = dropout
        self.categories = nn.EmbeddingBag(categories, wide, mode="sum")
        self.dense = nn.Linear(DENSE, wide, bias=False)
        self.hidden = nn.Linear(wide, narrow)
        self.output = nn.Linear(narrow, outputs)
        nn.init.normal_(self.categories.weight, std=0.05)

    def forward(self, categories: Tensor, dense: Tensor) -> Tensor:
        """[note, category], [note, DENSE] -> [note, output]."""
        kept = torch.ones(categories.shape).to(dense)
        kept = nn.functional.dropout(kept, self.dropout / 2, self.training)
        state = self.categories(categories, per_sample_weights=kept) + self.dense(dense)
        state = nn.functional.dropout(state.relu(), self.dropout, self.training)
        outputs: Tensor = self.output(self.hidden(state).relu())
        return outputs


class HarmonyNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.voicing = _Perceptron(CATEGORIES, (192, 96, OUTPUTS), 0.35)
        self.triad = _Perceptron(LINE_CATEGORIES, (160, 64, TRIADS), 0.5)

    def forward(self, categories: Tensor, dense: Tensor) -> tuple[Tensor, Tensor]:
        """[note, OUTPUTS], and the logits of the triads, counted from the tonic."""
        return self.voicing(categories, dense), self.triad(categories[:, :OF_THE_LINE], dense)
