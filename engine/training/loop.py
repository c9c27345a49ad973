"""The training loop that all models share: progress, validation, checkpoints and resume."""

import json
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from tqdm import tqdm

from stylebridge.engine.errors import StylebridgeError

_log = logging.getLogger(__name__)
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


@dataclass(frozen=True)
class Run:
    """What `stylebridge train` asks of every model."""

    corpus: Path
    out: Path  # receives the weights, and the checkpoint from which a run resumes
    steps: int | None = None  # None: as many as the shipped model had
    seed: int = 0
    start_from: Path | None = None  # a folder of weights to fine-tune


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 2e-3
    weight_decay: float = 0.05
    check_every: int = 500
    warm_up: int = 200  # steps

    def rate_at(self, step: int) -> float:
        warm = min(1.0, (step + 1) / min(self.warm_up, self.steps))
        return self.rate * warm * (0.02 + 0.49 * (1 + math.cos(math.pi * step / self.steps)))


class Trainer:
    """Trains `model` on DEVICE, a step at a time. `loss` draws a batch and scores `model` on it."""

    def __init__(
        self,
        model: nn.Module,
        loss: Callable[[np.random.Generator], Tensor],
        schedule: Schedule,
        seed: int = 0,
    ) -> None:
        self._model, self._loss, self._schedule, self._seed = model, loss, schedule, seed
        model.to(DEVICE).train()
        self.average = AveragedModel(
            model, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / max(schedule.steps / 30, 1))
        )
        self.optimiser = torch.optim.AdamW(
            model.parameters(), betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True
        )

    def step(self, step: int) -> Tensor:
        self.optimiser.param_groups[0]["lr"] = self._schedule.rate_at(step)
        # Seeding every step makes a resumed run equal to an unbroken one.
        random = np.random.default_rng([self._seed, step])
        torch.manual_seed(int(random.integers(1 << 31)))
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=_has_bfloat16()):
            value = self._loss(random)
        self.optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        self.optimiser.step()
        self.average.update_parameters(self._model)
        return value

    def finish(self) -> None:
        """Leave the model on the CPU, with a running average of its weights."""
        self._model.load_state_dict(self.average.module.state_dict())
        self._model.cpu().eval()


def fit(
    model: nn.Module,
    loss: Callable[[np.random.Generator], Tensor],
    validate: Callable[[nn.Module], dict[str, float]],
    schedule: Schedule,
    checkpoint: Path,
    seed: int = 0,
) -> None:
    """Run a `Trainer` to its end, or resume it. `validate` scores the averaged model."""
    trainer = Trainer(model, loss, schedule, seed)
    parts: dict[str, nn.Module] = {"model": model, "average": trainer.average}
    done = _resume(checkpoint, parts, trainer.optimiser) if checkpoint.exists() else 0
    steps = range(done, schedule.steps)
    for step in tqdm(steps, checkpoint.stem, schedule.steps, initial=done, mininterval=2):
        value = trainer.step(step)
        if (step + 1) % schedule.check_every == 0 or step + 1 == schedule.steps:
            _save(checkpoint, parts, trainer.optimiser, step + 1)
            with torch.no_grad():
                scores = validate(trainer.average.module.eval())
            figures = ", ".join(f"{name} {score:.4f}" for name, score in scores.items())
            _log.info("Step %d: loss %.4f; valid %s", step + 1, value.item(), figures)
    trainer.finish()


def _has_bfloat16() -> bool:
    if DEVICE.type == "cuda":
        return torch.cuda.is_bf16_supported()
    return torch.cpu._is_avx512_bf16_supported()


def _save(
    path: Path, parts: dict[str, nn.Module], optimiser: torch.optim.Optimizer, step: int
) -> None:
    states = {name: part.state_dict() for name, part in parts.items()}
    states |= {str(index): state for index, state in optimiser.state_dict()["state"].items()}
    tensors = {f"{part}/{k}": v.clone() for part, state in states.items() for k, v in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, {"step": json.dumps(step)})
    partial.replace(path)


def _resume(path: Path, parts: dict[str, nn.Module], optimiser: torch.optim.Optimizer) -> int:
    states: dict[str, dict[str, Tensor]] = {}
    for name, tensor in load_file(path).items():
        part, key = name.split("/")
        states.setdefault(part, {})[key] = tensor
    try:
        for name, module in parts.items():
            module.load_state_dict(states.pop(name))
    except RuntimeError as error:
        raise StylebridgeError(
            "bad_weights", f"{path} is from a run with other styles or sizes. Choose another -o."
        ) from error
    moments = {int(index): state for index, state in states.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    with safe_open(path, "pt") as file:
        step = json.loads(file.metadata()["step"])
    _log.info("Resuming %s from step %d", path, step)
    return step
