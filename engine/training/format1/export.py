"""The arranger's three graphs: read the clip, start a frame, and add a note above another."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from stylebridge.engine.styles.format1.decoder import GRAPH_NAMES
from stylebridge.engine.styles.format1.features import FRAME, encode
from stylebridge.engine.styles.format1.voicings import TOKENS, WIDTH
from stylebridge.engine.training.export import export_graph, load_weights, save_weights
from stylebridge.engine.training.format1.network import ArrangerNetwork, Sizes

WEIGHTS_FILE = "arranger.safetensors"
Example = tuple[nn.Module, dict[str, Tensor], dict[str, list[int]]]  # its inputs and free axes


class _Part(nn.Module):
    def __init__(self, network: ArrangerNetwork) -> None:
        super().__init__()
        self.network = network


class _Read(_Part):
    def forward(self, *content: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.network.read(*content)


class _Start(_Part):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        cue, aim, hints, last, bar_before, was, hidden, cell = inputs
        tables = self.network.tables()
        intent, leaning, state = self.network.write(
            tables, (cue, aim, hints), (last, bar_before), (hidden, cell)
        )
        intent, leaning = intent.squeeze(0), leaning.squeeze(0)
        return self.network.choose(tables, intent, leaning, was), intent, leaning, *state


class _Stack(_Part):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        intent, leaning, below, was = inputs
        tables = self.network.tables()
        intent = intent + embedding(below, tables["below"])
        leaning = leaning + embedding(below, tables["above"])
        return self.network.choose(tables, intent, leaning, was), intent


def export_arranger(network: ArrangerNetwork, styles: dict[str, Any], folder: Path) -> None:
    """`styles` maps each name, in codebook order, to its habits (see `Syllabus.habits`)."""
    metadata = {"styles": styles, "sizes": asdict(network.sizes)}
    save_weights(network, folder / WEIGHTS_FILE, metadata)
    for name, example in graph_examples(network).items():
        export_graph(*example, folder / f"{name}.onnx", metadata)


def graph_examples(network: ArrangerNetwork) -> dict[str, Example]:
    sizes = network.sizes
    inputs = encode(np.zeros((4, 1), FRAME), np.zeros((4, 1), int))
    content = dict(zip(("symbols", "rows", "numbers"), map(torch.from_numpy, inputs), strict=True))
    content["blend"] = torch.ones(1, len(network.codebook))
    cue, aim, hints = (part[:1].detach() for part in network.read(*content.values()))
    was = torch.zeros(2, dtype=torch.long)
    frame = {
        "cue": cue,
        "aim": aim,
        "hints": hints,
        "last": torch.zeros(1, 2, WIDTH, dtype=torch.long),
        "bar_before": torch.zeros(1, 1, WIDTH, dtype=torch.long),
        "was": was,
        "hidden": torch.zeros(1, 2, sizes.writer),
        "cell": torch.zeros(1, 2, sizes.writer),
    }
    stacked = {"intent": torch.zeros(2, sizes.chooser), "leaning": torch.zeros(2, TOKENS)}
    stacked |= {"below": was.clone(), "was": was}
    examples: list[Example] = [
        (_Read(network), content, {"symbols": [0], "rows": [0], "numbers": [0]}),
        (_Start(network), frame, {"last": [1], "was": [0], "hidden": [1], "cell": [1]}),
        (_Stack(network), stacked, {name: [0] for name in stacked}),
    ]
    return dict(zip(GRAPH_NAMES, examples, strict=True))


def load_arranger(folder: Path) -> tuple[ArrangerNetwork, dict[str, Any]]:
    """The network back in torch, and its styles."""
    state, metadata = load_weights(folder / WEIGHTS_FILE)
    network = ArrangerNetwork(len(metadata["styles"]), Sizes(**metadata["sizes"]))
    network.load_state_dict(state)
    return network.eval(), metadata["styles"]
