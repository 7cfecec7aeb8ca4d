"""`pirkit run` and `pirkit compare`, which need ONNX Runtime and so are written in Python."""

from __future__ import annotations

import argparse
import io
import os
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote

import numpy as np

from ._input_files import read_arrays, with_files_read
from ._inputs import Feed, match_inputs, spell
from ._onnxruntime import CPU
from ._sides import OnnxSide
from .comparison import DEFAULT_TOLERANCE, compare
from .errors import Error, FileError, InternalError, UsageError, printable
from .model import load


def given_inputs(options: argparse.Namespace) -> dict[str, Any]:
    """Arrays, and the names of files."""
    given: dict[str, Any] = read_arrays(options.inputs_from) if options.inputs_from else {}
    for assignment in options.input:
        name, equals, file = assignment.partition("=")
        if not equals:
            raise UsageError(f"expected --input NAME=FILE, found {assignment!r}")
        if name in given:
            raise UsageError(f"input {name!r} is given twice")
        given[name] = file
    return given


def path_argument(text: str) -> Path:
    """Refuses an empty path, which is what an unset shell variable gives."""
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(os.path.expanduser(text))


def results_of(options: argparse.Namespace) -> Feed:
    given, providers = given_inputs(options), options.provider or CPU
    if options.SRC.suffix != ".onnx":
        model = load(options.SRC, options.weights, records=options.records)
        model.providers = providers
        return model.run(with_files_read(given, model.inputs, model.configuration))
    if options.weights or options.records:
        raise UsageError("--weights and --records are for a Paddle model")
    side = OnnxSide(options.SRC, providers)
    feed = match_inputs(side.inputs, (), with_files_read(given, side.inputs, side.configuration))
    return dict(zip(side.output_names, side.session.run(feed)))


def run(options: argparse.Namespace) -> int:
    for name, values in results_of(options).items():
        line = f"{printable(name)}: {spell(values.dtype, values.shape)}"
        if options.output_dir is None:
            print(line, np.array2string(values, threshold=24), sep="\n")
            continue
        # Quoted, so that a name with a slash stays in the folder.
        path = options.output_dir / f"{quote(name, safe='@')}.npy"
        try:
            options.output_dir.mkdir(parents=True, exist_ok=True)
            np.save(path, values)
        except OSError as error:
            raise FileError(f"cannot write it: {error.strerror}", file=str(path)) from error
        print(f"{line} in {path}")
    return 0


def compare_models(options: argparse.Namespace) -> int:
    comparison = compare(
        options.A,
        options.B,
        given_inputs(options),
        layers=options.layers,
        tolerance=options.tolerance,
        seed=options.seed,
        use_paddle=not options.no_paddle,
        records=options.records,
    )
    print(comparison)
    return 0 if comparison.agrees else 1


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def make_parser() -> argparse.ArgumentParser:
    shared = Parser(add_help=False)
    repeated: dict[str, Any] = {"action": "append", "default": []}
    shared.add_argument("--input", metavar="NAME=FILE", help="a .npy file or an image", **repeated)
    shared.add_argument(
        "--inputs-from", type=path_argument, metavar="FILE.npz", help="arrays, by input name"
    )
    shared.add_argument("--records", metavar="FILE", help="the records of custom ops", **repeated)
    parser = Parser(prog="pirkit")
    commands = parser.add_subparsers()

    runner = commands.add_parser("run", parents=[shared], description="Run a model in ONNX Runtime")
    runner.add_argument("SRC", type=path_argument, help="a Paddle model or an .onnx file")
    runner.add_argument(
        "--weights",
        type=path_argument,
        metavar="PATH",
        help="the weights, if they are not beside it",
    )
    runner.add_argument(
        "--output-dir", type=path_argument, metavar="D", help="write each output as NAME.npy"
    )
    runner.add_argument("--provider", action="append", help="an execution provider (default: CPU)")
    runner.set_defaults(command=run)

    about = "Run two models on the same inputs. Those that are not given are drawn at random."
    comparer = commands.add_parser("compare", parents=[shared], description=about)
    comparer.add_argument(
        "A", type=path_argument, help="a Paddle model, an .onnx or a .py file: the reference"
    )
    comparer.add_argument("B", type=path_argument, help="another")
    comparer.add_argument("--layers", action="store_true", help="find the first op that diverges")
    comparer.add_argument(
        "--tolerance",
        type=float,
        default=DEFAULT_TOLERANCE,
        help="the error allowed, relative to A's largest value (default: %(default)s)",
    )
    comparer.add_argument("--seed", type=int, default=0, help="for the inputs that are drawn")
    comparer.add_argument("--no-paddle", action="store_true", help="use ONNX Runtime for both")
    comparer.set_defaults(command=compare_models)
    return parser


def main(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        # UTF-8, as the other commands write. On Windows a pipe would get a legacy code page.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        options = make_parser().parse_args(words)
        status = int(options.command(options))
        print(end="", flush=True)  # So that a full disk is an error here.
        return status
    except (Error, OSError) as error:
        print(f"pirkit: error: {error}", file=sys.stderr)
        if isinstance(error, InternalError):
            return 3
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
