"""The performance networks. Needs the `train` extra.

All take rows (notes, batch, inputs) and a style for each passage (batch). For each note they give
its loudness, in standard deviations from its piece's mean, and then logits for its voice.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import relu

from stylebridge.engine.models.performance.heads import VOICES, Head


@dataclass(frozen=True)
class Sizes:
    inputs: int
    width: int
    hidden: int
    layers: int
    dropout: float
    timing_inputs: int = 0  # further columns of a row, which only the timing heads read
    timing_dropout: tuple[float, float] = (0, 0)  # further shares, of their rows and encoding


class TouchNetwork(nn.Module):
    """All styles share every weight but their own row of the codebook."""

    def __init__(self, sizes: Sizes, styles: int) -> None:
        super().__init__()
        self.sizes = sizes
        self.codebook = nn.Embedding(styles, 3 * sizes.width)
        nn.init.normal_(self.codebook.weight, std=0.1)
        self.read = nn.Linear(sizes.inputs, sizes.width)
        self.mix = nn.Linear(sizes.width, sizes.width)

    def _drop(self, values: Tensor, strength: float = 1) -> Tensor:
        return self._drop_share(values, self.sizes.dropout * strength)

    def _drop_share(self, values: Tensor, share: float) -> Tensor:
        """Drops a channel for a whole passage: an LSTM would average a per-note mask away."""
        if not self.training:
            return values
        return values * nn.functional.dropout(torch.ones_like(values[:1]), share)


class ClipNetwork(TouchNetwork):
    """Reads a passage forwards and backwards."""

    def __init__(self, sizes: Sizes, styles: int) -> None:
        super().__init__(sizes, styles)
        self.memory = nn.ModuleList(
            nn.LSTM(2 * sizes.hidden if layer else sizes.width, sizes.hidden, bidirectional=True)
            for layer in range(sizes.layers)
        )
        self.weigh = nn.Linear(2 * sizes.hidden + sizes.width, sizes.width)
        self.decide = nn.Linear(sizes.width, 1 + VOICES)

    def forward(self, rows: Tensor, style: Tensor) -> Tensor:
        return self.encode(rows, style)[0]

    def encode(self, rows: Tensor, style: Tensor) -> tuple[Tensor, Tensor]:
        """The output, and the encoding of each note in its context."""
        read = relu(self.read(self._drop(rows, 1 / 3)))
        before, after, gain = self.codebook(style).to(read.dtype).chunk(3, -1)
        context = note = relu(self.mix(self._drop(read)) + before)
        for layer, lstm in enumerate(self.memory):
            output = lstm(self._drop(context))[0]
            context = context + output if layer else output
        encoding = torch.cat([self._drop(context), note], -1)
        return self.decide(relu(self.weigh(encoding) + after) * (1 + gain)), encoding


class PerformanceNetwork(ClipNetwork):
    """The clip network with more heads, whose outputs come first, in the order of `Head`.

    They share a small LSTM of their own, which also sees the rows: what decides a note's length is
    not all kept by an encoder that serves its velocity.
    """

    def __init__(self, sizes: Sizes, styles: int) -> None:
        super().__init__(sizes, styles)
        width, hidden = sizes.hidden, sizes.hidden // 2
        self.head_codebook = nn.Embedding(styles, 2 * width)
        nn.init.normal_(self.head_codebook.weight, std=0.1)
        self.head_input = nn.Linear(sizes.inputs + 2 * sizes.hidden + sizes.width, width)
        self.head_lstm = nn.LSTM(width, hidden, bidirectional=True)
        self.head_hidden = nn.Linear(2 * hidden + width, width)
        self.heads = nn.Linear(width, len(Head) - 1)
        if sizes.timing_inputs:
            self.head_details = nn.Sequential(
                nn.Linear(sizes.timing_inputs, width),
                nn.ReLU(),
                nn.Linear(width, 2 * width, bias=False),
            )

    def forward(self, rows: Tensor, style: Tensor) -> Tensor:
        touch, encoding = self.encode(rows[..., : self.sizes.inputs], style)
        return torch.cat([touch[..., :1], self.timing(rows, style, encoding), touch[..., 1:]], -1)

    def timing(self, rows: Tensor, style: Tensor, encoding: Tensor) -> Tensor:
        """Every head but loudness."""
        biases = self.head_codebook(style).to(encoding.dtype)
        if self.sizes.timing_inputs:
            biases = biases + self.head_details(rows[..., self.sizes.inputs :])
            # With all of these to read, the heads would learn each piece by heart.
            of_rows, of_encoding = self.sizes.timing_dropout
            rows = self._drop_share(rows[..., : self.sizes.inputs], of_rows)
            encoding = self._drop_share(encoding, of_encoding)
        before, after = biases.chunk(2, -1)
        note = relu(self.head_input(torch.cat([self._drop(rows, 1 / 3), encoding], -1)) + before)
        context = self.head_lstm(self._drop(note, 1 / 2))[0]
        return self.heads(relu(self.head_hidden(torch.cat([context, note], -1)) + after))


class LiveNetwork(TouchNetwork):
    """Decides a note from its own row and the memory of the notes before it.

    So the LSTM, which is most of the work, can take a note in after it has been sent.
    """

    def __init__(self, sizes: Sizes, styles: int) -> None:
        super().__init__(sizes, styles)
        self.memory = nn.LSTM(sizes.width, sizes.hidden, sizes.layers)
        self.expect = nn.Linear(sizes.hidden, 2 * sizes.width, bias=False)
        self.decide = nn.Linear(sizes.width, 1 + VOICES)

    def forward(self, rows: Tensor, style: Tensor) -> Tensor:
        read = self.read(self._drop(rows, 1 / 3))
        before, after, gain = self.codebook(style).to(read.dtype).chunk(3, -1)
        note = read + before
        context = self.memory(self._drop(relu(note)))[0]
        context = torch.cat([torch.zeros_like(context[:1]), context[:-1]])
        first, second = self.expect(self._drop(context)).chunk(2, -1)
        mixed = relu(self.mix(self._drop(relu(note + first))) + second + after)
        return self.decide(mixed * (1 + gain))

    def export(self) -> dict[str, Tensor]:
        """The arrays that `NumpyLstm` runs, with biases and styles folded together."""
        before, after, gain = self.codebook.weight.chunk(3, -1)
        arrays = {
            "read": self.read.weight,
            "mix": self.mix.weight,
            "expect": self.expect.weight,
            "before": before + self.read.bias,
            "after": after + self.mix.bias,
            "decide": self.decide.weight[0] * (1 + gain),
            "offset": self.decide.bias[0],
        }
        lstm = self.memory.state_dict()
        for n in range(self.sizes.layers):
            arrays[f"gates{n}"] = torch.cat([lstm[f"weight_ih_l{n}"], lstm[f"weight_hh_l{n}"]], 1)
            arrays[f"biases{n}"] = lstm[f"bias_ih_l{n}"] + lstm[f"bias_hh_l{n}"]
        return {name: array.detach() for name, array in arrays.items()}
