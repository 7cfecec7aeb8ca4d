"""Running a model in ONNX Runtime."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._inputs import Array, Feed
from .errors import MissingDependencyError, RunError, UsageError

CPU = ["CPUExecutionProvider"]


def require(module: str, packages: str = "'pirkit[run]'") -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        cause = f"this needs {module}; install it with: pip install {packages}"
        raise MissingDependencyError(cause) from error
    except ImportError as error:
        cause = f"this needs {module}, which is installed but does not load: {error}"
        raise MissingDependencyError(cause) from error


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # ONNX Runtime's exceptions share no other base.
        raise RunError(f"ONNX Runtime: {error}") from error


class Session:
    def __init__(self, onnx_model: bytes | Path, providers: Sequence[Any]) -> None:
        onnxruntime = require("onnxruntime")
        available = onnxruntime.get_available_providers()
        for provider in providers:
            # ONNX Runtime would warn, and quietly use the CPU.
            if (provider if isinstance(provider, str) else provider[0]) not in available:
                raise UsageError(f"there is no provider {provider!r}; there are {available}")
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # Errors arrive as exceptions.
        with engine_errors():
            self.native = onnxruntime.InferenceSession(onnx_model, options, list(providers))
        self.engine = f"ONNX Runtime {onnxruntime.__version__}"

    def run(self, feed: Feed) -> list[Array]:
        with engine_errors():
            return list(self.native.run(None, feed))
