"""A side of a comparison that is a .py file, and runs in PyTorch."""

from __future__ import annotations

import json
import runpy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import _core
from ._inputs import Array, Feed
from ._onnxruntime import require
from ._ports import Port, Results
from .errors import FileError, RunError

# The metadata of the weights maps "value:MODULE_PATH" to the name of the module's Paddle value.
VALUE_PREFIX = "value:"


class TorchSide:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FileError("there is no such file", file=str(path))
        self.path = path
        self.torch = require("torch", "torch safetensors")
        self.safetensors = require("safetensors", "safetensors")
        self.configuration = json.loads(_core.configuration_beside(path))
        with self.errors():
            source = runpy.run_path(str(path))
            self.model = source["load"]()
            self.output_names = list(source["OUTPUTS"])
            typed = zip(source["INPUTS"], source["INPUT_TYPES"])
            self.inputs = [Port(name, dtype, shape) for name, (dtype, shape) in typed]

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # The file may have been edited, and can raise anything.
            raise RunError(f"{type(error).__name__}: {error}", file=str(self.path)) from error

    def outputs_for(self, feed: Feed) -> list[Array]:
        with self.errors(), self.torch.no_grad():
            results = self.model(*(self.torch.tensor(feed[port.name]) for port in self.inputs))
            return [each.numpy() for each in (results if isinstance(results, tuple) else [results])]

    def run(self, feeds: list[Feed]) -> Results:
        return Results(f"PyTorch {self.torch.__version__}", list(map(self.outputs_for, feeds)))

    def tap(self, feed: Feed, names: Sequence[str]) -> dict[str, Array]:
        """Those of the named values that are outputs, or that a module gives when it first runs."""
        with self.safetensors.safe_open(self.path.with_suffix(".safetensors"), "pt") as weights:
            metadata = weights.metadata() or {}
        value_names = {
            module: metadata[VALUE_PREFIX + path]
            for path, module in self.model.named_modules()
            if VALUE_PREFIX + path in metadata
        }
        tapped: dict[str, Array] = {}

        def record(module: Any, _inputs: Any, result: Any) -> None:
            if self.torch.is_tensor(result):
                tapped.setdefault(value_names[module], result.numpy().copy())

        wanted = set(names)
        modules = [module for module, name in value_names.items() if name in wanted]
        hooks = [module.register_forward_hook(record) for module in modules]
        try:
            outputs = dict(zip(self.output_names, self.outputs_for(feed)))
        finally:
            for hook in hooks:
                hook.remove()
        return {name: values for name, values in (outputs | tapped).items() if name in wanted}
