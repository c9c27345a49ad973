"""A learned style's numbers, put into the graphs of its format so that the engine can run them."""

import gzip
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylebridge.engine.models.performance.clip import CLIP_MODEL, ClipTouch
from stylebridge.engine.models.runtime import Graph
from stylebridge.engine.styles.file import DENSITIES, FORMAT, SHARES, Arrays, LearnedStyle
from stylebridge.engine.styles.format1.decoder import GRAPH_NAMES, Graphs


def arranger_graphs(name: str, style: LearnedStyle) -> Graphs:
    """They know the style, and then the built-in styles with which it was learned."""
    metadata, weights = style.metadata["arranger"], style.arrays["arranger"]
    rows = {name: metadata["own"]} | {
        base: row for base, row in metadata["kin"].items() if base != name
    }
    codebook = np.array([row["vector"] for row in rows.values()], np.float32)
    read, start, stack = (_graph(graph, weights) for graph in GRAPH_NAMES)

    def read_blend(*inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return read(*inputs[:-1], inputs[-1] @ codebook)

    statistics = {each: {key: row[key] for key in DENSITIES + SHARES} for each, row in rows.items()}
    return Graphs(read_blend, start, stack, statistics, weights["writer.weight_hh_l0"].shape[1])


def clip_touch(name: str, style: LearnedStyle) -> ClipTouch:
    graph = _graph(CLIP_MODEL, style.arrays["touch"])
    touch = style.metadata["touch"]
    graph.metadata = {"styles": [name], "spreads": [touch["spread"]]}
    graph.metadata["performance"] = touch.get("performance", {})
    return ClipTouch(graph)


def _graph(name: str, weights: Arrays) -> Graph:
    template = gzip.decompress((FORMAT / f"{name}.onnx.gz").read_bytes())
    gaps = json.loads((FORMAT / "gaps.json").read_bytes())[name]
    return Graph(template, {gap: weights[array] for gap, array in gaps.items()})
