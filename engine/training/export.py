"""Weights on disk: safetensors for torch and ONNX for the engine. Neither can run code."""

import io
import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from stylebridge.engine.errors import StylebridgeError
from stylebridge.engine.models.runtime import METADATA_KEY
from stylebridge.engine.training.quantise import quantise_lstms


def save_weights(model: nn.Module, path: Path, metadata: dict[str, Any]) -> None:
    """Store the model at half precision, and round `model` likewise so that its export agrees.

    `metadata` is whatever rebuilds the model: its sizes and styles.
    """
    halves = {name: tensor.half() for name, tensor in model.state_dict().items()}
    model.load_state_dict(halves)
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(halves, path, {METADATA_KEY: json.dumps(metadata)})


def load_weights(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The state dict and the metadata that `save_weights` stored."""
    if not path.is_file():
        raise StylebridgeError(
            "bad_weights", f"There is no {path}. Name a folder that `train` wrote."
        )
    with safe_open(path, "pt") as file:
        return load_file(path), json.loads(file.metadata()[METADATA_KEY])


def export_graph(
    module: nn.Module,
    inputs: dict[str, Tensor],
    free_axes: dict[str, list[int]],
    path: Path,
    metadata: dict[str, Any] | None = None,
    quantise: bool = True,
) -> None:
    """Trace `module` on example inputs. `Graph` runs the file and gives `metadata`."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # The tracing exporter maps an LSTM of any length to one fused ONNX operator.
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            input_names=list(inputs),
            dynamic_axes={
                name: {axis: f"{name}_{axis}" for axis in axes} for name, axes in free_axes.items()
            },
            opset_version=17,
            dynamo=False,
            # ONNX Runtime folds constants as it loads; finished tables would bloat the file.
            do_constant_folding=False,
        )
    graph = onnx.load_from_string(file.getvalue())
    if quantise:
        quantise_lstms(graph, {name: tensor.numpy() for name, tensor in inputs.items()})
    _halve(graph.graph)
    onnx.helper.set_model_props(graph, {METADATA_KEY: json.dumps(metadata or {})})
    onnx.save(graph, path)


def _halve(graph: onnx.GraphProto) -> None:
    """Store at half precision the weights that lose nothing by it. They are widened on loading."""
    for tensor in graph.initializer:
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and (values == values.astype(np.float16)).all():
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}_half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, widen)
