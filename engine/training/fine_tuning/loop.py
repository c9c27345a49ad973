"""Fine-tunes a shipped network, and takes its numbers as a style's file holds them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from torch import Tensor, nn

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.styles.file import LARGEST_WEIGHT, Arrays, shapes
from stylebridge.engine.training.fine_tuning.folder import Progress
from stylebridge.engine.training.loop import Schedule, Trainer

OWN = "+"  # stands for the style's name, which its file does not hold


@dataclass(frozen=True)
class FineTuning:
    weights: Path  # the folder of models to start from
    progress: Progress
    seed: int = 0
    effort: float = 1.0  # a factor on the number of steps

    def tune(
        self,
        stage: str,
        model: nn.Module,
        loss: Callable[[np.random.Generator], Tensor],
        schedule: Schedule,
    ) -> None:
        schedule = replace(schedule, steps=math.ceil(schedule.steps * self.effort))
        trainer = Trainer(model, loss, schedule, self.seed)
        for step in self.progress(range(schedule.steps), stage):
            trainer.step(step)
        trainer.finish()


def stored(part: str, tensors: dict[str, Tensor]) -> Arrays:
    """At half precision, so that what is scored is what is saved."""
    wanted = shapes()[part]
    if any(name not in tensors or list(tensors[name].shape) != wanted[name] for name in wanted):
        raise StylebridgeError(
            "bad_weights", "These weights are of other sizes than a learned style's."
        )
    arrays = {name: tensors[name].half().float().cpu().numpy() for name in wanted}
    if not all(np.abs(array).max() <= LARGEST_WEIGHT for array in arrays.values()):
        raise StylebridgeError(
            "internal", "Learning went astray, and nothing was saved. Try another --seed."
        )
    return arrays
