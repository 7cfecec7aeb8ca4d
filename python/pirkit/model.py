"""Loading, saving and calling a model."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from os.path import expanduser
from typing import TYPE_CHECKING, Any, Union

from . import _core
from ._exiting import native_call
from ._ports import Port
from ._views import Weights
from .errors import UsageError
from .options import SaveOptions, Surgery, native_options

if TYPE_CHECKING:
    from pathlib import Path

    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack

    from ._onnxruntime import Session

_LARGEST_IN_MEMORY = 2**30  # Protobuf ends at 2 GB, so a large model goes through files.

PathLike = Union[str, "os.PathLike[str]"]
Pass = Union[str, Callable[[_core.Program], object]]


class Written(list["Path"]):
    """The files that were written, the program first."""

    def __init__(self, files: list[Path], notes: list[str]) -> None:
        super().__init__(files)
        self.notes = notes
        """What the command would print, such as the releases that load the result."""


def _load_options(
    weights: PathLike | bytes | None, program_only: bool, records: Sequence[PathLike], mapped: bool
) -> _core.LoadOptions:
    if isinstance(records, (str, os.PathLike)):
        raise TypeError("records is a list of files")
    files = [expanduser(path) for path in records]
    if weights is None or isinstance(weights, bytes):
        return _core.LoadOptions(None, weights, program_only, files, mapped)
    return _core.LoadOptions(expanduser(weights), None, program_only, files, mapped)


def _restore(records: list[bytes], providers: Sequence[Any], *state: Any) -> Model:
    import tempfile
    from pathlib import Path

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{index}.ops") for index in range(len(records))]
        for file, text in zip(files, records):
            file.write_bytes(text)
        model = Model(_core.restore(_load_options(None, True, files, False), *state))
    model._records, model.providers = records, providers
    return model


def _ports(named: list[tuple[str, _core.Value]]) -> list[Port]:
    return [Port(name, value.type.dtype, value.type.shape) for name, value in named]


class Model:
    """A program with its weights. Get one from `load` or `parse`."""

    def __init__(self, native: _core.Model) -> None:
        if not isinstance(native, _core.Model):
            raise TypeError("a Model comes from pirkit.load or pirkit.parse")
        self._native = native
        self._records: list[bytes] = []  # A pickle has to bring them along.
        self._session: tuple[object, Session] | None = None
        self.providers: Sequence[Any] = ("CPUExecutionProvider",)
        """ONNX Runtime's execution providers, for when the model is called."""

    @property
    def program(self) -> _core.Program:
        return self._native.program

    @property
    def inputs(self) -> list[Port]:
        return _ports(self._native.inputs())

    @property
    def outputs(self) -> list[Port]:
        return _ports(self._native.outputs())

    @property
    def weights(self) -> MutableMapping[str, NDArray[Any]]:
        """Read-only views, not copies. Assign an array to replace a weight."""
        return Weights(self._native)

    @property
    def configuration(self) -> dict[str, Any] | None:
        """What the YAML files beside it say, as `pirkit info --json` shows it."""
        import json

        summary = json.loads(self._native.summary(True))
        configuration: dict[str, Any] | None = summary["configuration"]
        return configuration

    @property
    def notes(self) -> list[str]:
        """What reading it found, such as a defect in the file that was repaired."""
        return self._native.notes

    @native_call()
    def save(self, destination: PathLike, **options: Unpack[SaveOptions]) -> Written:
        """Writes all of the files or none, and returns their paths. The model stays as it is."""
        return Written(*self._native.save(expanduser(destination), native_options(options)))

    @native_call()
    def to_bytes(self, **options: Unpack[SaveOptions]) -> tuple[bytes, bytes]:
        """The program and Paddle's weights file. `format` or `target` picks another than JSON."""
        return self._native.save_bytes(native_options(options))

    @native_call()
    def check(self, **options: Unpack[SaveOptions]) -> None:
        """Raises what is wrong with the model; with a `target`, also all that is in its way."""
        self._native.check(native_options(options))

    @native_call()
    def view(self, path: PathLike, *, unfold: bool = False, **surgery: Unpack[Surgery]) -> None:
        """Draws the graph as an .svg or .html file. It needs Graphviz."""
        self._native.view(expanduser(path), native_options(surgery, Surgery), unfold)

    def clone(self) -> Model:
        """A copy that shares the data of the weights."""
        copy = Model(self._native.clone())
        copy._records, copy.providers = self._records, self.providers
        return copy

    def __deepcopy__(self, memo: object) -> Model:
        return self.clone()  # The data of a weight never changes.

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._records, self.providers, *self._native.state())

    def diff(self, other: Model, *, all: bool = False) -> list[str]:
        """A line for each difference in ops, attributes, types and weights. `all` is `--all`."""
        return self._native.diff(other._native, all)

    @native_call()
    def optimize(self) -> None:
        """Runs the standard passes on the program itself."""
        self.program._optimize()

    @native_call()
    def run_passes(
        self, *passes: Pass, after_each: Callable[[Pass, float], object] | None = None
    ) -> None:
        """Each is the name of a pass, a `Pattern`, or a function of the program.

        The program is verified after each. `after_each` gets the pass and the seconds that it took.
        """
        for step in passes:
            start = time.perf_counter()
            if isinstance(step, str):
                self.program._run_pass(step)
            else:
                step(self.program)
                self.program._isolate_storage()
            if after_each:
                after_each(step, time.perf_counter() - start)

    def __call__(self, /, *by_position: ArrayLike, **by_name: ArrayLike) -> list[NDArray[Any]]:
        """Runs the model in ONNX Runtime, and returns its outputs in order."""
        from ._inputs import match_inputs

        feed = match_inputs(self.inputs, by_position, by_name)
        providers = [self.providers] if isinstance(self.providers, str) else list(self.providers)
        state = (self._native.revision, providers)
        if self._session is None or self._session[0] != state:
            self._session = (state, self._new_session(providers))
        return self._session[1].run(feed)

    def _new_session(self, providers: list[Any]) -> Session:
        from ._onnxruntime import Session

        if sum(weight.nbytes for weight in self.weights.values()) < _LARGEST_IN_MEMORY:
            return Session(self.to_bytes(format="onnx")[0], providers)
        import tempfile  # It would double the time that the package takes to import.

        with tempfile.TemporaryDirectory() as folder:
            return Session(self.save(os.path.join(folder, "model.onnx"))[0], providers)

    def run(self, inputs: Mapping[str, ArrayLike]) -> dict[str, NDArray[Any]]:
        """The same, by name."""
        return dict(zip((output.name for output in self.outputs), self(**inputs)))

    def __str__(self) -> str:
        """What `pirkit info` shows."""
        return self._native.summary(False)

    def __repr__(self) -> str:
        inputs, outputs = ([port.name for port in ports] for ports in (self.inputs, self.outputs))
        return f"<Model from {inputs} to {outputs}>"

    def _repr_html_(self) -> str:
        import html

        return f"<pre>{html.escape(str(self))}</pre>"


@native_call()
def load(
    source: PathLike | bytes,
    weights: PathLike | bytes | None = None,
    *,
    program_only: bool = False,
    records: Sequence[PathLike] = (),
    mapped: bool = False,
) -> Model:
    """Opens a model of any format: a program file, its prefix, folder or archive, or its bytes.

    The weights are looked for beside the program, unless they are given or `program_only` is set.
    `records` are files that describe custom ops. With `mapped`, the weights stay in their file and
    take no memory, but nothing may write to that file while the model lives.
    """
    if program_only and weights is not None:
        raise UsageError("weights and program_only conflict")
    options = _load_options(weights, program_only, records, mapped)
    if isinstance(source, bytes):
        model = Model(_core.load_bytes(source, options))
    else:
        model = Model(_core.load(expanduser(source), options))
    for path in records:
        with open(expanduser(path), "rb") as file:
            model._records.append(file.read())
    return model


def parse(text: str, *, records: Sequence[PathLike] = ()) -> Model:
    """A model from the text form, as yet without weights."""
    return load(text.encode(), program_only=True, records=records)


@native_call()
def convert(
    source: PathLike,
    destination: PathLike,
    *,
    weights: PathLike | None = None,
    records: Sequence[PathLike] = (),
    **options: Unpack[SaveOptions],
) -> Written:
    """`pirkit convert`. Returns the paths of the files that were written."""
    save_options = native_options(options)
    load_options = _load_options(weights, save_options.program_only, records, True)
    paths = expanduser(source), expanduser(destination)
    return Written(*_core.convert(*paths, load_options, save_options))
