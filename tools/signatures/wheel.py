"""Reading the op registry of a Paddle wheel, which has no Python interface to it."""

import ast
import operator
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from tools.oracle.engines import python_of

from .records import PARTS, Registry, Signature

# By the last word of the C++ type.
KINDS = {
    "DenseTensorType": "tensor",
    "SelectedRowsType": "selected_rows",
    "DenseTensorArrayType": "tensor_array",
    "SparseCooTensorType": "sparse_coo",
    "SparseCsrTensorType": "sparse_csr",
    "BoolAttribute": "bool",
    "Int32Attribute": "i32",
    "Int64Attribute": "i64",
    "FloatAttribute": "f32",
    "DoubleAttribute": "f64",
    "StrAttribute": "str",
    "ScalarAttribute": "scalar",
    "IntArrayAttribute": "intarray",
    "DataTypeAttribute": "dtype",
    "PlaceAttribute": "place",
    "ArrayAttribute": "any[]",
}
NUMBERS = {"bool": "bool", "int": "i32", "int64_t": "i64", "float": "f32", "double": "f64"}
OPERATORS = {ast.Div: operator.truediv, ast.LShift: operator.lshift, ast.Sub: operator.sub}
CONSTANTS = {"INT64_MAX": 2**63 - 1}
BUILD_PARAMETER = re.compile(r"([\w:<>]+)&? (\w+)(?:=(\{[^}]*\}|\"[^\"]*\"|[^,]+))?(?:, |$)")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def list_ops(python: Path, package: Path) -> str:
    """Compiles list_ops.cpp against the wheel's own headers, and calls it inside Paddle."""
    with tempfile.TemporaryDirectory() as folder:
        library, listing = Path(folder, "list_ops.so"), Path(folder, "ops.tsv")
        includes = [f"-I{package}/include", f"-I{package}/include/third_party"]
        source = Path(__file__).with_name("list_ops.cpp")
        paddle = package / "base/libpaddle.so"
        run("c++", "-std=c++17", "-shared", "-fPIC", "-w", *includes, source, paddle, "-o", library)
        call = "import ctypes, sys, paddle; ctypes.CDLL(sys.argv[1]).list_ops(sys.argv[2].encode())"
        run(python, "-W", "ignore", "-c", call, library, listing)
        return listing.read_text()


def kind_of(cpp_type: str) -> str:
    is_list = cpp_type.endswith(">")
    return KINDS[re.findall(r"\w+", cpp_type)[-1]] + "[]" * is_list


def parse_listing(listing: str) -> Registry:
    ops: Registry = {}
    op: Signature = {}
    for kind, name, *fields in (line.split("\t") for line in listing.splitlines()):
        if kind == "op":
            op = ops[name] = {"op": name} | {part: [] for part in PARTS}
        elif kind == "undeclared":
            op = ops[name] = {"op": name, "declared": False, "attributes": []}
        elif kind in PARTS:
            entry: dict[str, Any] = (
                {"name": name, "type": kind_of(fields[0])} if fields else {"name": name}
            )
            op[kind].append(entry | {flag: True for flag in fields[1:] if flag})
        else:
            op.setdefault(kind, {})[name] = fields[0]
    return {name: ops[name] for name in sorted(ops) if not name.startswith("onednn_op.")}


def evaluate(node: ast.expr) -> Any:
    """A few defaults are C++ expressions, such as `(2 << 12) - 1`."""
    if isinstance(node, ast.BinOp):
        return OPERATORS[type(node.op)](evaluate(node.left), evaluate(node.right))
    return CONSTANTS[node.id] if isinstance(node, ast.Name) else ast.literal_eval(node)


def parse_default(text: str, kind: str) -> Any:
    if kind == "dtype":
        return text.rpartition("::")[2].lower()
    if kind == "place":
        return "cpu" if "CPU" in text else "undefined"
    text = re.sub(r"(?<=[\d.])[fL]\b", "", text) if kind != "str" else text
    if text.startswith("{"):
        items = filter(None, map(str.strip, text[1:-1].split(",")))
        return [parse_default(item, kind.removesuffix("[]")) for item in items]
    if text in ("true", "false"):
        return text == "true" if kind == "bool" else int(text == "true")
    value = ast.literal_eval(text) if kind == "str" else evaluate(ast.parse(text, mode="eval").body)
    return float(value) if kind in ("f32", "f64") else value


def add_defaults(ops: Registry, header: str) -> None:
    """Defaults, and the kinds of scalars, are only in the first `Build` of each op's class."""
    for text in re.split(r"\nclass ", header):
        name = re.search(r'name\(\) \{ return "([\w.]+)"', text)
        build = re.search(r"static void Build\(.*?&argument, (.*)\);", text)
        if not name or not build or name[1] not in ops:
            continue
        op = ops[name[1]]
        entries = {entry["name"]: entry for entry in op["operands"] + op["attributes"]}
        for cpp_type, parameter, default in BUILD_PARAMETER.findall(build[1]):
            if cpp_type == "pir::Value" or parameter not in entries:
                continue
            entry = entries[parameter]
            if entry["type"] == "scalar" and cpp_type in NUMBERS:
                entry["as"] = NUMBERS[cpp_type]
            if default:
                entry["default"] = parse_default(default, entry.get("as", entry["type"]))


def read_registry(release: str) -> Registry:
    python = python_of(release)
    find = "import importlib.util; print(importlib.util.find_spec('paddle').origin)"
    package = Path(run(python, "-c", find).strip()).parent
    ops = parse_listing(list_ops(python, package))
    add_defaults(
        ops, (package / "include/paddle/fluid/pir/dialect/operator/ir/pd_op.h").read_text()
    )
    return ops
