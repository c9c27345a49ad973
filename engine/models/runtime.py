"""Runs exported models. This is the only place that imports ONNX Runtime."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from stylebridge.engine.errors import StylebridgeError

# Its official builds report usage to Microsoft unless this is set before the import.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()  # the Windows build ignores the variable

METADATA_KEY = "stylebridge"


class Graph:
    """One ONNX file, called with its inputs in order. Several threads may call it at once."""

    def __init__(
        self, model: Path | bytes, weights: Mapping[str, NDArray[Any]] | None = None
    ) -> None:
        """`weights` fill a graph that was stored without its own."""
        options = onnxruntime.SessionOptions()
        # A thread pool would spin beside the DAW's audio, and these graphs are too small for one.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # An arena would hold on to the memory of the longest clip ever seen.
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        if weights:
            values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in weights.values()]
            options.add_external_initializers(list(weights), values)
        try:
            session = onnxruntime.InferenceSession(
                model, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no base class
            name = model if isinstance(model, Path) else "that plays learned styles"
            raise StylebridgeError(
                "bad_weights",
                f"The model {name} is missing or damaged. Install it again, or copy ours there.",
            ) from error
        self._session = session
        self._inputs = [node.name for node in session.get_inputs()]
        self._outputs = [node.name for node in session.get_outputs()]
        stored = session.get_modelmeta().custom_metadata_map
        self.metadata: dict[str, Any] = json.loads(stored.get(METADATA_KEY, "{}"))

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))
