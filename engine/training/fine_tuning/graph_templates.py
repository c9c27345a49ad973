"""Writes what a format fixes for good: the shapes of its arrays, and its graphs without weights.

`format1/` is its output, and must never be written again. Networks of another form need a new
version and a new folder:

    python -m stylebridge.engine.training.fine_tuning.graph_templates engine/learning/format2
"""

import gzip
import json
import sys
import tempfile
from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from stylebridge.engine.models.performance.clip import CLIP_MODEL
from stylebridge.engine.models.performance.network import ClipNetwork, LiveNetwork
from stylebridge.engine.styles.file import VECTOR
from stylebridge.engine.styles.likeness import SHAPES
from stylebridge.engine.training.export import export_graph
from stylebridge.engine.training.format1.export import graph_examples
from stylebridge.engine.training.format1.network import ArrangerNetwork, Sizes
from stylebridge.engine.training.performance.instruments import PIANO
from stylebridge.engine.training.performance.recipe import clip_example

_LARGEST = 63  # see stylebridge.engine.training.quantise


def write_outline(folder: Path) -> None:
    arranger, touch = ArrangerNetwork(VECTOR, Sizes()).eval(), ClipNetwork(PIANO.clip.sizes, 1)
    for parameter in arranger.parameters():  # the exporter would merge equal ones
        torch.nn.init.normal_(parameter)
    # A style's vector then passes straight through, so a file can hold any number of styles.
    arranger.codebook.data = torch.eye(VECTOR)
    parts = {
        "arranger": {k: v for k, v in arranger.state_dict().items() if k != "codebook"},
        "touch": touch.state_dict(),
        "live": LiveNetwork(PIANO.live.sizes, 1).export(),
    }
    shapes = {
        part: {name: list(array.shape) for name, array in arrays.items()}
        for part, arrays in parts.items()
    }
    lines = [
        f'"{part}": {{\n' + ",\n".join(f'  "{k}": {v}' for k, v in arrays.items()) + "\n}"
        for part, arrays in (shapes | {"textures": SHAPES}).items()
    ]
    (folder / "shapes.json").write_text("{" + ",\n".join(lines) + "}\n")

    examples = graph_examples(arranger) | {CLIP_MODEL: (touch, *clip_example(touch.sizes))}
    gaps = {}
    for name, (module, inputs, free_axes) in examples.items():
        with tempfile.TemporaryDirectory() as scratch:
            export_graph(module, inputs, free_axes, Path(scratch, name), quantise=False)
            model = onnx.load(Path(scratch, name))
        gaps[name] = _hollow(model.graph, shapes["touch" if name == CLIP_MODEL else "arranger"])
        _quantise_on_loading(model)
        (folder / f"{name}.onnx.gz").write_bytes(gzip.compress(model.SerializeToString(), mtime=0))
    (folder / "gaps.json").write_text(json.dumps(gaps, indent=2) + "\n")


def _hollow(graph: onnx.GraphProto, arrays: Container[str]) -> dict[str, str]:
    """Take these arrays out of the graph. Gives each gap, and the array that fills it."""
    gaps = {}
    for tensor in graph.initializer:
        if (name := tensor.name.removeprefix("network.")) in arrays:
            gaps[tensor.name] = name
            tensor.ClearField("raw_data")
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value="given-on-loading")
    return gaps


def _quantise_on_loading(model: onnx.ModelProto) -> None:
    """What `quantise_lstms` does to known weights, as nodes that the runtime folds away."""
    graph, nodes = model.graph, []
    constants = {"least": np.float32(1e-6), "largest": np.float32(_LARGEST), "axis": np.array([1])}
    graph.initializer.extend(numpy_helper.from_array(np.array(v), k) for k, v in constants.items())
    zero = numpy_helper.from_array(np.zeros(1, np.int8))
    for node in graph.node:
        if node.op_type == "LSTM":
            node.op_type, node.domain = "DynamicQuantizeLSTM", "com.microsoft"
            node.input.extend([""] * (8 - len(node.input)))
            for place, name in enumerate(node.input[1:3], 1):
                steps: list[tuple[str, list[str], str, dict[str, Any]]] = [
                    ("Transpose", [""], "_turned", {"perm": [0, 2, 1]}),
                    ("Abs", ["_turned"], "_size", {}),
                    ("ReduceMax", ["_size"], "_peak", {"axes": [1], "keepdims": 0}),
                    ("Max", ["_peak", "least"], "_range", {}),
                    ("Div", ["_range", "largest"], "_scale", {}),
                    ("Unsqueeze", ["_scale", "axis"], "_unit", {}),
                    ("Div", ["_turned", "_unit"], "_units", {}),
                    ("Round", ["_units"], "_rounded", {}),
                    ("Cast", ["_rounded"], "_whole", {"to": TensorProto.INT8}),
                    ("Shape", ["_scale"], "_shape", {}),
                    ("ConstantOfShape", ["_shape"], "_zero", {"value": zero}),
                ]
                for operator, inputs, output, attributes in steps:
                    inputs = [each if each in constants else name + each for each in inputs]
                    nodes.append(helper.make_node(operator, inputs, [name + output], **attributes))
                node.input[place] = f"{name}_whole"
                node.input.extend([f"{name}_scale", f"{name}_zero"])
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


if __name__ == "__main__":
    write_outline(Path(sys.argv[1]))
