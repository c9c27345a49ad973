"""The VAE's weights on disk, and its four exported stages."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn

from stylebridge.engine.models.vae.network import Vae
from stylebridge.engine.models.vae.samplers import Sampler
from stylebridge.engine.models.vae.stages import Stages, codec_metadata, eager_codec
from stylebridge.engine.models.vae.tokens import START
from stylebridge.engine.music.clip import Metre
from stylebridge.engine.training.export import export_graph, load_weights


class _Traced(nn.Module):
    def __init__(self, model: Vae, stage: str) -> None:
        super().__init__()
        self.model, self._run = model, getattr(Stages(model), stage)

    def forward(self, *inputs: Tensor) -> list[Tensor]:
        return self._run(*inputs)


def load_vae(path: Path) -> Vae:
    state, metadata = load_weights(path)
    model = Vae(metadata["styles"], metadata["size"], metadata["variant"])
    model.load_state_dict(state)
    model.metadata = metadata
    return model.eval()


def export_vae(model: Vae, folder: Path) -> None:
    seen: dict[str, list[Tensor]] = {}
    codec = eager_codec(model, seen)
    heard = codec.encode([np.array([(40, 0, 8), (44, 8, 8), START])] * 3, [Metre()] * 3)
    samplers = [Sampler(Metre(), np.random.default_rng(0), 1.0) for _ in range(3)]
    codec.decode(heard.content, heard.styles, samplers)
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
            codec_metadata(model),
            quantise=False,
        )
