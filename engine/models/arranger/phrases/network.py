"""The phrase network: for each beat, whether a phrase ends on the note that lands there."""

from dataclasses import dataclass

from torch import Tensor, nn

from stylebridge.engine.models.arranger.phrases.features import PHRASE_INPUT_WIDTH


@dataclass(frozen=True)
class PhraseSizes:
    width: int = 48
    dropout: float = 0.25


class PhraseNetwork(nn.Module):
    def __init__(self, sizes: PhraseSizes) -> None:
        super().__init__()
        self.features = nn.Linear(PHRASE_INPUT_WIDTH, 2 * sizes.width)
        self.readers = nn.ModuleList(
            nn.LSTM(2 * sizes.width, sizes.width, bidirectional=True) for _ in range(2)
        )
        self.out = nn.Linear(2 * sizes.width, 1)
        self.drop = nn.Dropout(sizes.dropout)
        self.sizes = sizes

    def forward(self, features: Tensor) -> Tensor:
        """[beat, clip, PHRASE_INPUT_WIDTH] -> logits [beat, clip]."""
        beats = self.features(self.drop(features)).relu()
        for reader in self.readers:
            beats = beats + reader(self.drop(beats))[0]
        return self.out(self.drop(beats))[..., 0]
