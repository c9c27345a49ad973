"""The VAE cut into the four stages that `Codec` calls, in torch or exported."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from stylebridge.engine.models.vae.codec import STAGES, Codec, Stage
from stylebridge.engine.models.vae.network import Vae
from stylebridge.engine.models.vae.samplers import Pen
from stylebridge.engine.models.vae.tokens import START
from stylebridge.engine.music.clip import Metre
from stylebridge.engine.training.export import export_graph, load_weights


class _Stages:
    def __init__(self, model: Vae) -> None:
        self.model = model

    def hear(self, tokens: Tensor, places: Tensor, hidden: Tensor, cell: Tensor) -> list[Tensor]:
        """One note in each direction."""
        return list(self.model.encoder.step(self.model.spell(tokens, places), hidden, cell))

    def sum(self, states: Tensor, tokens: Tensor, places: Tensor) -> list[Tensor]:
        mean, log_variance, logits = self.model.summarise(states, tokens, places)
        return [mean, (log_variance / 2).exp(), logits.log_softmax(1)]

    def begin(
        self, content: Tensor, category: Tensor, haze: Tensor, key: Tensor, tune_alone: Tensor
    ) -> list[Tensor]:
        return self.model.begin(content, self.model.style_vector(category), haze, key, tune_alone)

    def write(
        self, last: Tensor, places: Tensor, cues: Tensor, hidden: Tensor, cell: Tensor
    ) -> list[Tensor]:
        inputs = self.model.prompt(last, places, cues)[None]
        hidden, cell = self.model.decoder.step(inputs, hidden, cell)
        return [*(part.log_softmax(1) for part in self.model.predict(hidden[0])), hidden, cell]


class _Traced(nn.Module):
    def __init__(self, model: Vae, stage: str) -> None:
        super().__init__()
        self.model, self._run = model, getattr(_Stages(model), stage)

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return self._run(*inputs)


def load_vae(path: Path) -> Vae:
    state, metadata = load_weights(path)
    model = Vae(metadata["styles"], metadata["size"], metadata["variant"])
    model.load_state_dict(state)
    model.metadata = metadata
    return model.eval()


def eager_codec(model: Vae, seen: dict[str, list[Tensor]] | None = None) -> Codec:
    """Runs any variant in plain torch. `seen` receives each stage's last inputs."""

    def on_arrays(name: str, run: Callable[..., list[Tensor]]) -> Stage:
        @torch.inference_mode()
        def stage(*arrays: NDArray[Any]) -> list[NDArray[Any]]:
            inputs = list(map(torch.from_numpy, arrays))
            if seen is not None:
                seen[name] = inputs
            return [output.numpy() for output in run(*inputs)]

        return stage

    stages = _Stages(model.eval())
    return Codec([on_arrays(name, getattr(stages, name)) for name in STAGES], _facts(model))


def export_vae(model: Vae, folder: Path) -> None:
    seen: dict[str, list[Tensor]] = {}
    codec = eager_codec(model, seen)
    heard = codec.encode([np.array([(40, 0, 8), (44, 8, 8), START])] * 3, [Metre()] * 3)
    pens = [Pen(Metre(), np.random.default_rng(0), 1.0) for _ in range(3)]
    codec.decode(heard.content, heard.styles, pens)
    free_axes = {
        "hear": [[1]] * 4,
        "sum": [[0, 2], [0, 1], [0, 1]],
        "begin": [[0]] * 5,
        "write": [[0], [0], [0], [1], [1]],
    }
    for name, inputs in seen.items():
        export_graph(
            _Traced(model, name),
            {f"input{place}": tensor.clone() for place, tensor in enumerate(inputs)},
            {f"input{place}": axes for place, axes in enumerate(free_axes[name])},
            folder / f"vae-{name}.onnx",
            _facts(model),
            quantise=False,
        )


def _facts(model: Vae) -> dict[str, Any]:
    return model.metadata | {"encoder": model.encoder.width}
