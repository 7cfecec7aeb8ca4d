"""`pirkit run` and `pirkit compare`, which need ONNX Runtime and so are written in Python."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ._inputs import Feed, spell
from .comparison import DEFAULT_TOLERANCE, compare, printable
from .errors import Error, FileError, UsageError
from .model import load


def read_inputs(assignments: list[str]) -> Feed:
    feed = {}
    for assignment in assignments:
        name, equals, file = assignment.partition("=")
        if not equals:
            raise UsageError(f"expected --input NAME=FILE.npy, found {assignment!r}")
        try:
            with open(file, "rb") as stream:
                feed[name] = np.lib.format.read_array(stream, allow_pickle=False)
        except (OSError, ValueError, EOFError) as error:
            raise FileError(f"cannot read it as a .npy file: {error}", file=file) from error
    return feed


def run(options: argparse.Namespace) -> int:
    model = load(options.SRC, options.weights)
    if options.provider:
        model.providers = options.provider
    for name, values in model.run(read_inputs(options.input)).items():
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
        read_inputs(options.input),
        layers=options.layers,
        tolerance=options.tolerance,
        seed=options.seed,
        use_paddle=not options.no_paddle,
    )
    print(comparison)
    return 0 if comparison.agrees else 1


def make_parser() -> argparse.ArgumentParser:
    inputs = argparse.ArgumentParser(add_help=False)
    inputs.add_argument("--input", action="append", default=[], metavar="NAME=FILE.npy")
    parser = argparse.ArgumentParser(prog="pirkit")
    commands = parser.add_subparsers()

    runner = commands.add_parser("run", parents=[inputs], description="Run a model in ONNX Runtime")
    runner.add_argument("SRC", help="a program file, its path without the extension, or its folder")
    runner.add_argument("--weights", metavar="PATH", help="the weights, if they are not beside it")
    runner.add_argument(
        "--output-dir", type=Path, metavar="D", help="write each output as NAME.npy"
    )
    runner.add_argument("--provider", action="append", help="an execution provider (default: CPU)")
    runner.set_defaults(command=run)

    about = "Run two models on the same inputs. Those that are not given are drawn at random."
    comparer = commands.add_parser("compare", parents=[inputs], description=about)
    comparer.add_argument("A", help="a Paddle model or an .onnx file: the reference")
    comparer.add_argument("B", help="another")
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
    options = make_parser().parse_args(words)
    try:
        return int(options.command(options))
    except Error as error:
        message = "\n".join(map(printable, str(error).splitlines()))
        print(f"pirkit: error: {message}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
