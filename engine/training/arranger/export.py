"""The arranger's networks as the graphs that the engine runs."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from stylebridge.engine.models.arranger.ornament import features as ornament_features
from stylebridge.engine.models.arranger.ornament.decoder import ORNAMENT_MODEL
from stylebridge.engine.models.arranger.ornament.grid import INTERVALS
from stylebridge.engine.models.arranger.ornament.network import OrnamentNetwork
from stylebridge.engine.models.arranger.phrases.features import PHRASE_INPUT_WIDTH
from stylebridge.engine.models.arranger.phrases.finder import PHRASE_MODEL
from stylebridge.engine.models.arranger.phrases.network import PhraseNetwork
from stylebridge.engine.models.arranger.plan.decoder import PLAN_MODELS
from stylebridge.engine.models.arranger.plan.features import PLAN_WIDTH
from stylebridge.engine.models.arranger.plan.network import PlanNetwork
from stylebridge.engine.models.arranger.voicing.candidates import OPTIONS, VOICINGS
from stylebridge.engine.models.arranger.voicing.decoder import VOICING_MODEL
from stylebridge.engine.models.arranger.voicing.features import STEP_WIDTH
from stylebridge.engine.models.arranger.voicing.network import VoicingNetwork
from stylebridge.engine.training.export import export_graph, save_weights

Network = PhraseNetwork | PlanNetwork | VoicingNetwork | OrnamentNetwork
GraphExample = tuple[
    nn.Module, dict[str, Tensor], dict[str, list[int]]
]  # inputs, and their free axes


class _Read(nn.Module):
    def __init__(self, network: PlanNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        return self.network.read(features, style)


class _Write(_Read):
    def forward(  # type: ignore[override]
        self, context: Tensor, last: Tensor, repeated: Tensor, hidden: Tensor, cell: Tensor
    ) -> tuple[Tensor, ...]:
        logs, state = self.network.write(context, last, repeated, (hidden, cell))
        return logs, *state


def graph_examples(network: Network) -> dict[str, GraphExample]:
    """Each graph of a network, by name. None holds the codebook: a style comes in as a vector."""
    if isinstance(network, PhraseNetwork):
        return {
            PHRASE_MODEL: (
                network,
                {"beats": torch.zeros(5, 1, PHRASE_INPUT_WIDTH)},
                {"beats": [0]},
            )
        }
    style = {"style": torch.zeros(1, network.sizes.style)}
    if isinstance(network, PlanNetwork):
        width = network.sizes.width
        drafts = {name: _symbols(1, 5) for name in ("last", "repeated")}
        drafts |= {name: torch.zeros(1, 5, width) for name in ("hidden", "cell")}
        read = _Read(network), {"beats": torch.zeros(5, 1, PLAN_WIDTH)} | style, {"beats": [0]}
        write = (
            _Write(network),
            {"context": torch.zeros(1, 1, 2 * width)} | drafts,
            {name: [1] for name in drafts},
        )
        return dict(zip(PLAN_MODELS, (read, write), strict=True))
    if isinstance(network, VoicingNetwork):
        name, inputs = (
            VOICING_MODEL,
            {
                "step_rows": torch.zeros(5, 1, STEP_WIDTH),
                "voice_symbols": _symbols(5, 1, 3, OPTIONS, 5),
                "voicing_symbols": _symbols(5, 1, VOICINGS, 3),
                "options": _symbols(5, 1, 3, OPTIONS),
                "choices": _symbols(5, 1, VOICINGS, 3),
                "relations": _symbols(4, 1, VOICINGS, VOICINGS).int(),
            },
        )
    else:
        name, inputs = (
            ORNAMENT_MODEL,
            {
                "place_rows": torch.zeros(5, ornament_features.NUMBERS),
                "context_symbols": _symbols(5, 10),
                "pitch_symbols": _symbols(5, len(INTERVALS), 10),
            },
        )
    return {
        name: (
            network,
            style | inputs,
            {each: [0, 1] if each == "pitch_symbols" else [0] for each in inputs},
        )
    }


def export(network: Network, name: str, folder: Path, styles: dict[str, dict[str, Any]]) -> None:
    """`styles` has the metadata of each row of the codebook, to which its vector is added."""
    metadata = {"sizes": vars(network.sizes), "styles": styles}
    save_weights(network, folder / f"{name}.safetensors", metadata)
    if not isinstance(network, PhraseNetwork):
        vectors = zip(styles.items(), network.codebook.tolist(), strict=True)
        metadata["styles"] = {style: row | {"vector": vector} for (style, row), vector in vectors}
    for graph, example in graph_examples(network).items():
        export_graph(
            *example, folder / f"{graph}.onnx", metadata, quantise=isinstance(network, PlanNetwork)
        )


def _symbols(*shape: int) -> Tensor:
    return torch.zeros(shape, dtype=torch.int64)
