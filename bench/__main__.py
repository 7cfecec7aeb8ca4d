"""Measures pirkit beside its peers, and prints the tables of docs/reference/performance.md."""

import argparse
import shutil

from . import conversion, inference, package, scaling, zoo
from .measure import SCRATCH

SECTIONS = {
    "stages": conversion.stages,
    "programs": conversion.programs,
    "onnx-export": conversion.onnx_export,
    "scaling": scaling.scaling,
    "python": package.python,
    "onnx-speed": inference.onnx_speed,
    "gradient-speed": inference.gradient_speed,
    "torch": inference.torch_speed,
    "int8-speed": inference.int8_speed,
    "onnx-cleanliness": inference.onnx_cleanliness,
    "legacy-speed": inference.legacy_speed,
    "predictor-speed": inference.predictor_speed,
}
NEED_SHARED = {"gradient-speed", "int8-speed", "predictor-speed"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; default: all")
sections = parser.parse_args().sections or SECTIONS
for section in sections:
    if section in NEED_SHARED and not zoo.HAS_SHARED:
        print(f"\n{section} is left out: it needs the models in {zoo.SHARED}.")
    else:
        SECTIONS[section]()
shutil.rmtree(SCRATCH, ignore_errors=True)
