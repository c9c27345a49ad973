"""Carries a figure to a new chord: scores each height for a voice, given the voices below."""

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from stylebridge.engine.models.keyboard.figures import HEIGHTS
from stylebridge.engine.models.keyboard.voices import CLASS_ROWS, NUMBERS, ROOT, TUNE

_WIDTH = 96
_REACH = 25  # each interval that a height is scored by has so many values
_INTERVALS = 4
_ROWS = CLASS_ROWS + 3


class VoicingNetwork(nn.Module):
    """A height's score is a sum of terms: for its pitch class, and for its intervals from the
    voice below, from where the figure had it, and from the tune."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Linear(12 * (CLASS_ROWS + 3) + NUMBERS + 6, _WIDTH),
            nn.ReLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.ReLU(),
        )
        self.classes = nn.Linear(_WIDTH, 12)
        self.gates = nn.Linear(_WIDTH, _ROWS + 1)
        self.intervals = nn.Linear(_WIDTH, _INTERVALS * _REACH)

    def forward(
        self,
        classes: Tensor,
        numbers: Tensor,
        marks: Tensor,
        bass: Tensor,
        below: Tensor,
        used: Tensor,
    ) -> Tensor:
        """The first three are rows of `Voices`. `bass` [row] is a pitch, `below` [row] the height
        of the voice beneath, and `used` [row, 12] the classes so far. Gives [row, HEIGHTS]."""
        height, anchor, ceiling, rise, role = marks.unbind(1)
        anchor, ceiling, heights = anchor - bass, ceiling - bass, torch.arange(HEIGHTS)
        room = (ceiling - below).clamp(max=24)
        scalars = torch.stack(
            [bass - 44, below - 12, height - below, anchor - below, room, rise], 1
        )
        hidden = self.body(
            torch.cat(
                [
                    classes.flatten(1),
                    used,
                    one_hot(role, 12).float(),
                    one_hot(below % 12, 12).float(),
                    numbers,
                    scalars.float() / 8,
                ],
                1,
            )
        )
        # Beside the given classes: those a semitone from the tune, and the figure's own role.
        root = classes[:, ROOT].argmax(1)
        sung = classes[:, TUNE]
        more = [used, sung.roll(1, 1), sung.roll(-1, 1), one_hot((root + role) % 12, 12).float()]
        rows = torch.cat([classes, torch.stack(more, 1)], 1)
        by_class = self.classes(hidden) + (self.gates(hidden)[:, None] @ rows)[:, 0]

        half = _REACH // 2
        origins = torch.stack([below, height - half, anchor - half, ceiling - _REACH + 1], 1)
        index = (heights - origins[..., None]).clamp(0, _REACH - 1)
        by_interval = self.intervals(hidden).view(-1, _INTERVALS, _REACH).gather(2, index).sum(1)
        scores = by_class.repeat(1, 5)[:, :HEIGHTS] + by_interval
        return (scores - 30 * (heights <= below[:, None])).log_softmax(1)
