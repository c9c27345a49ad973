"""The plan network: it reads the whole tune both ways, then writes one chord after another."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from stylebridge.engine.models.arranger.plan import vocabulary
from stylebridge.engine.models.arranger.plan.features import PLAN_WIDTH
from stylebridge.engine.models.arranger.plan.vocabulary import SYMBOLS

_KINDS = SYMBOLS // 12
_TABLES = 3  # of chord changes, which hold in any key
State = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class PlanSizes:
    style: int = 16
    width: int = 160
    reader: int = 112
    dropout: float = 0.15


def _descriptions() -> Tensor:
    """[symbol, feature]: tones, root, bass and kind. The last row is that of no chord."""
    rows = [vocabulary.TONES, np.eye(12)[vocabulary.ROOT], np.eye(12)[vocabulary.BASS]]
    rows.append(np.eye(_KINDS).repeat(12, 0))
    return torch.tensor(np.pad(np.concatenate(rows, 1), ((0, 1), (0, 0))), dtype=torch.float32)


class PlanNetwork(nn.Module):
    descriptions: Tensor
    triads: Tensor

    def __init__(self, styles: int, sizes: PlanSizes) -> None:
        super().__init__()
        self.register_buffer("descriptions", _descriptions(), persistent=False)
        self.register_buffer("triads", torch.tensor([*vocabulary.TRIAD, -1]), persistent=False)
        width, described = sizes.width, self.descriptions.shape[1]
        self.codebook = nn.Parameter(torch.randn(styles, sizes.style))
        self.features = nn.Linear(PLAN_WIDTH + sizes.style, width)
        self.readers = nn.ModuleList(
            nn.LSTM(size, sizes.reader, bidirectional=True) for size in (width, 2 * sizes.reader)
        )
        self.context = nn.Linear(2 * sizes.reader + width + sizes.style, 2 * width)
        self.last = nn.Linear(described, width, bias=False)
        self.repeated = nn.Linear(described, width, bias=False)
        self.writer = nn.LSTM(width, width)
        self.hidden = nn.Linear(width, width)
        self.shared = nn.Linear(described, width, bias=False)
        self.own = nn.Parameter(0.02 * torch.randn(SYMBOLS, width))
        self.gates = nn.Linear(width, _TABLES + 4)
        self.changes = nn.Parameter(0.05 * torch.randn(_KINDS + 1, _TABLES, _KINDS, 12))
        self.sizes = sizes

    def _drop(self, values: Tensor) -> Tensor:
        """One mask for all of a clip's beats."""
        if not self.training:
            return values
        return values * nn.functional.dropout(torch.ones_like(values[:1]), self.sizes.dropout)

    def read(self, features: Tensor, style: Tensor) -> Tensor:
        """Features [beat, clip, PLAN_WIDTH] and vectors [clip, style] -> [beat, clip, 2 width]."""
        style = style.expand(features.shape[0], -1, -1)
        beats = self._drop(self.features(torch.cat([features, style], -1)).relu())
        both_ways = self.readers[0](beats)[0]
        both_ways = both_ways + self.readers[1](self._drop(both_ways))[0]
        return self.context(torch.cat([self._drop(both_ways), beats, style], -1))

    def write(
        self, context: Tensor, last: Tensor, repeated: Tensor, state: State | None
    ) -> tuple[Tensor, State]:
        """Log probabilities [beat, clip, SYMBOLS], after the chords `last` [beat, clip].
        `repeated` are the chords that the same bar of the tune had before."""
        cue, aim = context.split(self.sizes.width, -1)
        heard = nn.functional.embedding(last, self.last(self.descriptions))
        heard = heard + nn.functional.embedding(repeated, self.repeated(self.descriptions))
        memory, new_state = self.writer(self._drop(cue + heard), state)
        hidden = self._drop((self.hidden(self._drop(memory)) + aim).relu())
        logits = hidden @ (self.shared(self.descriptions[:-1]) + self.own).T
        patterns = [self._changes(last), self._likeness(last), self._likeness(repeated)]
        logits = logits + (self.gates(hidden).unsqueeze(-2) @ torch.cat(patterns, -2)).squeeze(-2)
        return logits.log_softmax(-1), new_state

    def _changes(self, last: Tensor) -> Tensor:
        """[..., table, SYMBOLS], by the two chords' kinds and the interval between their roots."""
        roots = torch.arange(12, device=last.device)
        table = self.changes[..., (roots - roots[:, None] + 12) % 12].permute(0, 3, 1, 2, 4)
        rows = nn.functional.embedding(last, 4 * table.reshape(-1, _TABLES * SYMBOLS))
        return rows.reshape(*last.shape, _TABLES, SYMBOLS)

    def _likeness(self, other: Tensor) -> Tensor:
        """[..., 2, SYMBOLS]: which chords are `other`, and which have its triad."""
        symbols = torch.arange(SYMBOLS + 1, device=other.device)
        same = [each[:, None] == each[:-1] for each in (symbols, self.triads)]
        return 2 * torch.stack(same, 1).float()[other]
