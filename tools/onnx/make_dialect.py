"""Writes the records of the `onnx` dialect, and the table of ONNX Runtime's kernels."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import onnx
import onnxruntime
from onnx.defs import OpSchema

from tools.oracle.engines import python_of

TARGETS = Path(__file__).parents[2] / "src" / "targets"
OPSETS = range(11, 29)
NO_LAST_VERSION = 2**31 - 1
DTYPES = {
    "bool": "bool", "int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64",
    "uint8": "u8", "uint16": "u16", "uint32": "u32", "uint64": "u64",
    "float16": "f16", "bfloat16": "bf16", "float": "f32", "double": "f64",
}  # fmt: skip
ATTRIBUTE_TYPES = {
    "INT": "i64", "INTS": "i64[]", "FLOAT": "f32", "FLOATS": "f32[]",
    "STRING": "str", "STRINGS": "str[]", "TENSOR": "any",
}  # fmt: skip
# ONNX Runtime has no kernel for these, and runs the functions that define them.
FUNCTIONS = {"CastLike", "GroupNormalization", "HardSwish", "Mish"}
RANDOM = ("Random", "Multinomial", "Dropout")
COMMUTATIVE = {"Add", "And", "Equal", "Mul", "Or", "Xor"}
SHAPES = {
    "broadcast()": "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Max Mean Min Mod Mul Or "
    "PRelu Pow Sub Sum Xor",
    "broadcast() as bool": "Equal Greater GreaterOrEqual Less LessOrEqual",
    "same()": "Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Celu Clip Cos Cosh CumSum Elu "
    "Erf Exp Floor Gelu HardSigmoid HardSwish LeakyRelu Log LogSoftmax Mish Neg Not Reciprocal "
    "Relu Round ScatterElements ScatterND Selu Shrink Sigmoid Sign Sin Sinh Softmax Softplus "
    "Softsign Sqrt Tan Tanh ThresholdedRelu Trilu",
    "same() as bool": "IsInf IsNaN",
}
# Ops on strings and optionals, and those that the builder makes in its own way.
LEFT_OUT = ("String", "Regex", "TfIdf", "Optional", "Scan", "Upsample", "If", "Loop")

# The oldest release that runs the export, and the last opset that it reads.
OLDEST_RELEASE, OLDEST_RELEASES_OPSET = "1.16", 19
LIST_KERNELS = """
import json
from onnxruntime.capi._pybind_state import get_all_opkernel_def
print(json.dumps([
    (kernel.op_name, *kernel.version_range, kernel.type_constraints)
    for kernel in get_all_opkernel_def()
    if kernel.domain in ("", "ai.onnx") and kernel.provider == "CPUExecutionProvider"
]))
"""

# The op, its first and last version, and the types of each variable.
Kernel = tuple[str, int, int, dict[str, list[str]]]


def kernels_of(python: str | Path) -> list[Kernel]:
    return list(json.loads(subprocess.check_output([python, "-c", LIST_KERNELS])))


NEWEST_KERNELS = kernels_of(sys.executable)
OLDEST_KERNELS = kernels_of(python_of("older"))


def types_in(
    kernels: list[Kernel], schema: OpSchema, variable: str, allowed: list[str]
) -> set[str]:
    found = {"tensor(float)"} if schema.name in FUNCTIONS else set()
    for name, first, last, types in kernels:
        # A kernel without a last version serves only the version of the op that it starts at.
        served = range(first, (first if last == NO_LAST_VERSION else last) + 1)
        if name == schema.name and schema.since_version in served:
            found.update(types.get(variable, allowed))
    if "tensor(float)" in found:
        found.add("tensor(float16)")  # The runtime inserts the casts itself.
    return found & set(allowed)


def runnable_types(schema: OpSchema, opset: int, variable: str, allowed: list[str]) -> set[str]:
    """Those of the `allowed` types that each release which reads the opset has a kernel for."""
    newest = types_in(NEWEST_KERNELS, schema, variable, allowed)
    if opset > OLDEST_RELEASES_OPSET:
        return newest
    return newest & types_in(OLDEST_KERNELS, schema, variable, allowed)


def spell_types(types: set[str]) -> str:
    names = [short for name, short in DTYPES.items() if f"tensor({name})" in types]
    if set(DTYPES.values()) - set(names) <= {"bf16"}:
        names = ["all" if "bf16" in names else "most"]
    if any(name.startswith("seq(") for name in types):
        names.append("sequence")
    return " ".join(names)


def spell_values(values: list[OpSchema.FormalParameter]) -> str:
    def spell(value: OpSchema.FormalParameter) -> str:
        name = DTYPES.get(value.type_str.removeprefix("tensor(").removesuffix(")"), value.type_str)
        return name + {"Optional": "?", "Variadic": " ..."}.get(value.option.name, "")

    return ", ".join(map(spell, values))


def type_variables(schema: OpSchema) -> dict[str, list[str]]:
    used = {value.type_str for value in [*schema.inputs, *schema.outputs]}
    return {
        each.type_param_str: each.allowed_type_strs
        for each in schema.type_constraints
        if each.type_param_str in used
    }


def spell_variables(variables: dict[str, set[str]]) -> str:
    return ", ".join(f"{name} = {spell_types(types)}" for name, types in variables.items())


def spell_form(schema: OpSchema, _opset: int) -> str | None:
    """One version of an op, as the specification has it."""
    if schema.deprecated:
        return None
    attributes = ", ".join(
        f"{name}: {ATTRIBUTE_TYPES[attribute.type.name]}"
        for name, attribute in sorted(schema.attributes.items())
    )
    takes = spell_values(schema.inputs) + (f"; {attributes}" if attributes else "")
    types = spell_variables({name: set(each) for name, each in type_variables(schema).items()})
    return f"({takes}) -> ({spell_values(schema.outputs)}) {types}".strip()


def spell_kernels(schema: OpSchema, opset: int) -> str | None:
    """The types on which the runtime runs one version of an op, or None if it cannot."""
    variables = {
        name: runnable_types(schema, opset, name, allowed)
        for name, allowed in type_variables(schema).items()
    }
    return spell_variables(variables) if all(map(spell_types, variables.values())) else None


def by_opset(name: str, keyword: str, spell: Callable[[OpSchema, int], str | None]) -> list[str]:
    """A clause for each opset at which something changes."""
    lines = []
    last: str | None = ""
    for opset in OPSETS:
        if not onnx.defs.has(name, opset):
            continue
        text = spell(onnx.defs.get_schema(name, opset), opset)
        if text != last:
            lines.append(f"  {keyword} {opset} {'gone' if text is None else text}")
        last = text
    return lines


def common_clauses(name: str) -> list[str]:
    lines = [f"  shape {rule}" for rule, names in SHAPES.items() if name in names.split()]
    if name.startswith(RANDOM):
        lines.append("  effects random")
    if name in COMMUTATIVE:
        lines.append("  commutative")
    return lines


def write(path: Path, package: str, lines: list[str]) -> None:
    note = f"# Generated by tools/onnx/make_dialect.py from {package}. Do not edit.\n"
    path.write_text("\n".join([note, *lines, ""]))


def main() -> None:
    dialect, kernels = ["op onnx.If(...)", "op onnx.Loop(...)"], []
    for name in sorted({kernel[0] for kernel in NEWEST_KERNELS} | FUNCTIONS):
        forms = [] if name.startswith(LEFT_OUT) else by_opset(name, "since", spell_form)
        if not all(form.endswith("gone") for form in forms):
            dialect += [f"op onnx.{name}(...)", *forms, *common_clauses(name)]
            runs = by_opset(name, "onnxruntime", spell_kernels)
            kernels += [f"extend onnx.{name}", *runs] if runs else []
    write(TARGETS / "onnx" / "dialect.ops", f"onnx {onnx.__version__}", dialect)
    runtime = f"onnxruntime {OLDEST_RELEASE} and {onnxruntime.__version__}"
    write(TARGETS / "onnxruntime" / "kernels.ops", runtime, kernels)


if __name__ == "__main__":
    main()
