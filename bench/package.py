"""What the Python package costs, beside NumPy and the native command."""

import compileall
import functools
import importlib
import statistics
import sys

from tools.oracle.engines import ROOT

from . import zoo
from .measure import FRESH, PIRKIT, empty_destination, median_ms, print_table, process_ms, run

PACKAGE_PARENT = ROOT / "build/python"

TIME_IMPORTS = """
import sys, time
sys.path.insert(0, sys.argv[1])
start = time.perf_counter()
import numpy
middle = time.perf_counter()
import pirkit
print(middle - start, time.perf_counter() - middle)
"""


def imports() -> None:
    compileall.compile_dir(PACKAGE_PARENT / "pirkit", quiet=1)
    runs = [run([sys.executable, "-c", TIME_IMPORTS, PACKAGE_PARENT]).split() for _ in range(15)]
    numpy, ours = (1000 * statistics.median(map(float, times)) for times in zip(*runs))
    columns = ["NumPy, ms", "pirkit after it, ms", "added, %"]
    print_table("Importing the package", columns, {"import": [numpy, ours, 100 * ours / numpy]})


def conversions() -> None:
    sys.path.insert(0, str(PACKAGE_PARENT))
    convert = importlib.import_module("pirkit").convert
    rows = {}
    for name in zoo.HEADLINE:
        source, output = zoo.model(name).program, FRESH / "model.onnx"
        called = median_ms(functools.partial(convert, source, output), 15, empty_destination)
        native = process_ms([PIRKIT, "convert", source, output])
        rows[name] = [called, native, called / native]
    print_table("ONNX export from Python, ms", ["pirkit.convert", "command", "ratio"], rows)


def python() -> None:
    imports()
    conversions()
