"""Examples, batches and the loss of the phrase network."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from stylebridge.engine.models.arranger.phrases.features import PHRASE_INPUT_WIDTH, phrase_input
from stylebridge.engine.models.arranger.phrases.network import PhraseNetwork
from stylebridge.engine.models.arranger.tune import BeatFeatures, landing_beats, shift_to_c
from stylebridge.engine.music.clip import Ints
from stylebridge.engine.training.arranger.plan import PlanExample
from stylebridge.engine.training.loop import DEVICE

_LONGEST = 72  # beats
_UNASKED = -1


@dataclass(frozen=True)
class PhraseExample:
    features: BeatFeatures
    shift: Ints
    labels: Ints  # by beat: 1 where a phrase ends, 0 on another note, else _UNASKED

    @classmethod
    def of(cls, example: PlanExample) -> "PhraseExample":
        melody, beats = example.piece.melody, example.piece.beats
        labels, landing = np.full(len(beats.onset), _UNASKED), landing_beats(melody, beats)
        labels[landing] = 0
        labels[landing[np.isin(melody["onset"], example.piece.phrase_ends)]] = 1
        features = phrase_input(example.tune, melody, beats)
        return cls(features, shift_to_c(example.tune_keys), labels)


def phrase_loss(
    network: PhraseNetwork,
    datasets: list[list[PhraseExample]],
    shares: list[float],
    clips: int,
    random: Generator,
) -> Tensor:
    features = np.zeros((_LONGEST, clips, PHRASE_INPUT_WIDTH), np.float32)
    labels = np.full((_LONGEST, clips), _UNASKED)
    styles = random.choice(len(datasets), clips, p=np.divide(shares, sum(shares)))
    for clip, style in enumerate(styles):
        example = datasets[style][random.integers(len(datasets[style]))]
        start = random.integers(max(len(example.labels) - _LONGEST, 0) + 1)
        span = slice(start, start + _LONGEST)
        shift = example.shift[span] + network.training * random.choice((0, 0, 0, 5, 7, 2, 10))
        features[: len(shift), clip] = example.features[span].transposed(shift)
        labels[: len(shift), clip] = example.labels[span]
    logits, wanted = (
        network(torch.from_numpy(features).to(DEVICE)),
        torch.from_numpy(labels).to(DEVICE),
    )
    asked = wanted != _UNASKED
    return torch.nn.functional.binary_cross_entropy_with_logits(
        logits[asked], wanted[asked].float()
    )
