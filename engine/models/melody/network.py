"""The melody finder's networks: one chooses among parts, and one among the notes of a part."""

import torch
from torch import Tensor, nn

from stylebridge.engine.models.melody.note_features import NOTE_FEATURES, RELATIONS
from stylebridge.engine.models.melody.part_features import PART_FEATURES, SILENT

_WIDTH = 64
_EDGE_WIDTH = 48
_PART_WIDTH = 48


class NoteNetwork(nn.Module):
    """Reads the notes in time order, compares each with its neighbours, and reads them again."""

    def __init__(self) -> None:
        super().__init__()
        self.note = nn.Sequential(nn.Linear(NOTE_FEATURES, _WIDTH * 3 // 2), nn.ReLU())
        self.first = nn.LSTM(_WIDTH * 3 // 2, _WIDTH, bidirectional=True)
        self.mix = nn.Linear(_WIDTH * 7 // 2, 2 * _EDGE_WIDTH + _WIDTH)
        self.relation = nn.Embedding(RELATIONS, _EDGE_WIDTH)
        nn.init.normal_(self.relation.weight, std=0.3)
        self.second = nn.LSTM(_EDGE_WIDTH + _WIDTH, _WIDTH, bidirectional=True)
        self.out = nn.Sequential(
            nn.Linear(_EDGE_WIDTH + 3 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 3)
        )

    def forward(self, features: Tensor, neighbours: Tensor, relations: Tensor) -> Tensor:
        """`note_features`, each [note, clip, ...] -> log probabilities [note, clip, 3]."""
        notes = self.note(features)
        mixed = self.mix(torch.cat([notes, self.first(notes)[0]], -1))
        own, offered, kept = mixed.split([_EDGE_WIDTH, _EDGE_WIDTH, _WIDTH], -1)
        clips = features.shape[1]
        rows = neighbours * clips + torch.arange(clips, device=features.device)[:, None]
        others = nn.functional.embedding(rows, offered.flatten(0, 1))  # [note, clip, neighbour, :]
        edges = (others + self.relation(relations) + own[:, :, None]).relu()
        notes = torch.cat([kept.relu(), edges.sum(2) / 4], -1)
        return self.out(torch.cat([notes, self.second(notes)[0]], -1)).log_softmax(-1)


class PartNetwork(nn.Module):
    """Sets each part's bar beside its neighbouring bars, its whole part and the other parts."""

    def __init__(self) -> None:
        super().__init__()
        width = _PART_WIDTH
        self.bar = nn.Sequential(nn.Linear(PART_FEATURES, width), nn.ReLU(), nn.Dropout(0.1))
        self.nearby = nn.ModuleList(
            nn.Conv1d(width, width, 3, padding=reach, dilation=reach) for reach in (1, 2)
        )
        self.whole = nn.ModuleList(nn.Linear(width + 1, width) for _ in self.nearby)
        self.others = nn.ModuleList(nn.Linear(width, width) for _ in self.nearby)
        self.out = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, features: Tensor) -> Tensor:
        """[clip, part, bar, PART_FEATURES] -> logits [clip, part, bar] that the part has the
        tune there, against 0 for a bar with no tune."""
        plays = features[..., :1]
        bars = self.bar(features) * plays
        share = plays.mean(2, keepdim=True)
        for nearby, whole, others in zip(self.nearby, self.whole, self.others, strict=True):
            near = nearby(bars.flatten(0, 1).transpose(1, 2)).transpose(1, 2).reshape(bars.shape)
            usual = bars.mean(2, keepdim=True) / (share + 1e-4)
            context = whole(torch.cat([usual, share], -1)) + others(bars.amax(1, keepdim=True))
            bars = (bars + (near + context).relu()) * plays
        return (self.out(bars) * plays + SILENT * (1 - plays))[..., 0]
