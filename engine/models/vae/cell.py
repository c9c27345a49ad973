"""The HyperLSTM of Ha, Dai and Le: a small LSTM rescales a large one's weights at every step."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

_EMBEDDING = 8  # through which the small LSTM sets each of its twelve vectors


def _lstm(gates: Tensor, cell: Tensor, norm: Tensor, kept: Tensor | None) -> tuple[Tensor, Tensor]:
    """One layer-normalised step. gates: [..., 4, size]; norm: gains, then biases."""
    size = norm.shape[-1:]
    gates = functional.layer_norm(gates.float(), size) * norm[:, :, :4] + norm[:, :, 5:9]
    enter, forget, leave, news = gates.unbind(2)
    news = news.tanh() if kept is None else news.tanh() * kept
    cell = cell * (forget + 1).sigmoid() + enter.sigmoid() * news
    shown = functional.layer_norm(cell, size) * norm[:, :, 4] + norm[:, :, 9]
    return leave.sigmoid() * shown.tanh(), cell


def _step(
    inputs: Tensor, hidden: Tensor, cell: Tensor, kept: Tensor | None, weights: dict[str, Tensor]
) -> tuple[Tensor, Tensor]:
    """The states hold the large LSTM's units, then the small one's, if there is one."""
    size, (lines, batch) = weights["norm"].shape[-1], inputs.shape[:2]
    fed = inputs @ weights["feed"]
    gates = fed[..., : 4 * size].reshape(lines, batch, 4, size)
    echo = (hidden[..., :size] @ weights["echo"]).reshape(lines, batch, 4, size)
    if "hyper_echo" not in weights:
        output, cell = _lstm(gates + echo, cell, weights["norm"], kept)
        return output.to(hidden.dtype), cell
    small = (fed[..., 4 * size :] + hidden @ weights["hyper_echo"]).reshape(lines, batch, 4, -1)
    hyper, hyper_cell = _lstm(small, cell[..., size:], weights["hyper_norm"], None)
    hyper = hyper.to(hidden.dtype)
    embedded = (hyper @ weights["embed"]).reshape(lines, batch, 12, _EMBEDDING).transpose(1, 2)
    on_input, on_echo, bias = (embedded @ weights["widen"]).transpose(1, 2).float().split(4, 2)
    gates = gates * (1 + on_input) + echo * (1 + on_echo) + bias
    output, cell = _lstm(gates, cell[..., :size], weights["norm"], kept)
    return torch.cat([output.to(hidden.dtype), hyper], -1), torch.cat([cell, hyper_cell], -1)


class Recurrence(nn.Module):
    """`lines` independent cells side by side, such as two directions. hyper=0: plain LSTMs."""

    def __init__(self, inputs: int, size: int, hyper: int, lines: int, dropout: float) -> None:
        super().__init__()
        self.size, self.width, self.dropout = size, size + hyper, dropout

        def drawn(*shape: int, gain: float = 1.0) -> Tensor:
            return torch.randn(lines, *shape) * gain / shape[-2] ** 0.5

        def norm(width: int) -> Tensor:
            return (torch.arange(10) < 5).float()[:, None].repeat(lines, 1, 1, width)

        weights = {"feed": drawn(inputs, 4 * self.width), "echo": drawn(size, 4 * size)}
        weights["norm"] = norm(size)
        if hyper:
            weights["hyper_echo"] = drawn(self.width, 4 * hyper)
            weights["hyper_norm"] = norm(hyper)
            weights["embed"] = drawn(hyper, 12 * _EMBEDDING)
            weights["widen"] = drawn(12, _EMBEDDING, size, gain=0.1)
        self.weights = nn.ParameterDict(weights)
        self._step: Callable[..., tuple[Tensor, Tensor]] = _step

    def fuse(self) -> None:
        """Compile the step, which needs a C++ compiler. Most of its time is in small operations."""
        self._step = torch.compile(_step, dynamic=False)

    def step(self, inputs: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """All are [line, batch, width]."""
        return _step(inputs, hidden, cell, None, dict(self.weights))

    def forward(self, inputs: Tensor, hidden: Tensor, cell: Tensor) -> Tensor:
        """[note, line, batch, inputs] -> the hidden states, [note, line, batch, width]."""
        device = inputs.device.type
        kind = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else cell.dtype
        weights = {
            name: weight if name.endswith("norm") else weight.to(kind)
            for name, weight in self.weights.items()
        }
        hidden, cell = hidden.to(kind).contiguous(), cell.float().contiguous()
        step, states = self._step if self.training else _step, []
        for now in inputs.to(kind).contiguous().unbind():
            kept = None
            if self.training and self.dropout:
                kept = functional.dropout(torch.ones_like(cell[..., : self.size]), self.dropout)
            hidden, cell = step(now, hidden, cell, kept, weights)
            states.append(hidden)
        return torch.stack(states)
