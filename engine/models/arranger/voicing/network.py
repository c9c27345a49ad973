"""The voicing network: the scores of a conditional random field over each step's voicings."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from stylebridge.engine.models.arranger.layers import summed
from stylebridge.engine.models.arranger.voicing.candidates import OPTIONS
from stylebridge.engine.models.arranger.voicing.features import (
    STEP_WIDTH,
    VOICE_SYMBOLS,
    VOICING_SYMBOLS,
)

_FARTHEST = 13  # semitones; wider leaps are scored alike
_MOVES = 2 * _FARTHEST + 1


@dataclass(frozen=True)
class VoicingSizes:
    style: int = 8
    width: int = 64
    reader: int = 32
    rank: int = 8
    dropout: float = 0.3


class VoicingNetwork(nn.Module):
    def __init__(self, styles: int, sizes: VoicingSizes) -> None:
        super().__init__()
        width = sizes.width
        self.codebook = nn.Parameter(torch.randn(styles, sizes.style))
        self.features = nn.Linear(STEP_WIDTH + sizes.style, width)
        self.reader = nn.LSTM(width, sizes.reader, bidirectional=True)
        self.context = nn.Linear(width + 2 * sizes.reader, width)
        self.voices = nn.Parameter(0.1 * torch.randn(VOICE_SYMBOLS, width))
        self.voicings = nn.Parameter(0.1 * torch.randn(VOICING_SYMBOLS, width))
        self.hidden = nn.Linear(width, width)
        self.own = nn.Linear(width, 1)
        self.moves = nn.Linear(width, 2 * 3 * _MOVES)  # of each voice, leaving and arriving
        self.affinity = nn.Linear(width, 2 * sizes.rank)
        self.motions = nn.Parameter(torch.zeros(81, 1))
        self.faults = nn.Parameter(torch.zeros(16))
        self.drop = nn.Dropout(sizes.dropout)
        self.sizes = sizes

    def forward(
        self,
        style: Tensor,
        steps: Tensor,
        voices: Tensor,
        voicings: Tensor,
        options: Tensor,
        choices: Tensor,
        relations: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Takes style vectors [clip, style], and `VoicingInputs` with clips as a second axis.
        Scores each voicing [step, clip, voicing], and each move [step - 1, clip, voicing, next]."""
        style = style.expand(steps.shape[0], -1, -1)
        steps = self.drop(self.features(torch.cat([steps, style], -1)).relu())
        context = self.context(torch.cat([steps, self.drop(self.reader(steps)[0])], -1))
        chosen = (choices.unsqueeze(-1) == torch.arange(OPTIONS, device=choices.device)).float()
        pitches = (chosen * options.unsqueeze(2)).sum(-1, keepdim=True).long()
        chosen = chosen.flatten(3)  # [step, clip, voicing, voice * option]
        hidden = chosen @ summed(voices, self.voices).flatten(2, 3) + summed(
            voicings, self.voicings
        )
        hidden = self.hidden((hidden + self.drop(context).unsqueeze(2)).relu()).relu()

        def towards(moves: Tensor, these: Tensor, others: Tensor) -> Tensor:
            intervals = (others.unsqueeze(2) - these).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
            return moves.gather(4, intervals).flatten(3)

        moves = self.moves(hidden).reshape(*hidden.shape[:3], 6, _MOVES)
        affinity, rank = self.affinity(hidden), self.sizes.rank
        leaves = towards(moves[:-1, :, :, :3], pitches[:-1], options[1:])
        arrives = towards(moves[1:, :, :, 3:], pitches[1:], options[:-1])
        before = torch.cat([leaves, chosen[:-1], affinity[:-1, ..., :rank]], -1)
        after = torch.cat([chosen[1:], arrives, affinity[1:, ..., rank:]], -1)
        table = 4 * (self.motions + self.faults).flatten()
        related = table.index_select(0, relations.flatten()).reshape(relations.shape)
        return self.own(hidden)[..., 0], before @ after.transpose(2, 3) + related
