"""Loads an ONNX model, for the encoder and the reader of prose alike."""

import os
from typing import Any


def session_of(path: str) -> Any:
    """A quiet onnxruntime session that runs each call on one thread of the CPU."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # a search library must not call home
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
