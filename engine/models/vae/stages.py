"""The VAE cut into the four stages that `Codec` calls, in torch or exported."""

from collections.abc import Callable
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from stylebridge.engine.models.vae.codec import STAGES, Codec, Stage
from stylebridge.engine.models.vae.network import Vae


class Stages:
    def __init__(self, model: Vae) -> None:
        self.model = model

    def hear(self, tokens: Tensor, places: Tensor, hidden: Tensor, cell: Tensor) -> list[Tensor]:
        """One note in each direction."""
        return list(self.model.encoder.step(self.model.spell(tokens, places), hidden, cell))

    def sum(self, states: Tensor, tokens: Tensor, places: Tensor) -> list[Tensor]:
        mean, log_variance, logits = self.model.summarise(states, tokens, places)
        return [mean, (log_variance / 2).exp(), logits.log_softmax(1)]

    def begin(
        self, content: Tensor, category: Tensor, noise: Tensor, key: Tensor, tune_alone: Tensor
    ) -> list[Tensor]:
        return self.model.begin(content, self.model.style_vector(category), noise, key, tune_alone)

    def write(
        self, last: Tensor, places: Tensor, cues: Tensor, hidden: Tensor, cell: Tensor
    ) -> list[Tensor]:
        inputs = self.model.prompt(last, places, cues)[None]
        hidden, cell = self.model.decoder.step(inputs, hidden, cell)
        return [*(part.log_softmax(1) for part in self.model.predict(hidden[0])), hidden, cell]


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

    stages = Stages(model.eval())
    return Codec([on_arrays(name, getattr(stages, name)) for name in STAGES], codec_metadata(model))


def codec_metadata(model: Vae) -> dict[str, Any]:
    return model.metadata | {"encoder": model.encoder.width}
