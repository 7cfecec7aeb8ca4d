"""Writes src/import/legacy/prototypes.inc from the op registry of a Paddle 2.6.2 wheel.

    python tools/legacy/prototypes.py > src/import/legacy/prototypes.inc

Gradient ops have no prototype in Paddle, so their slots are found by asking for the gradient of
each op. docs/reference/records/legacy.md describes the lines.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import paddle
from paddle.base import core, framework
from paddle.base.proto import framework_pb2

RELEASE = "2.6.2"
ON_EVERY_OP = {
    "op_callstack",
    "op_device",
    "op_namescope",
    "op_role",
    "op_role_var",
    "with_quant_attr",
}
# Hints that some ops declare as ordinary attributes.
HINTS = {"mkldnn_data_type", "use_cudnn", "use_mkldnn", "use_quantizer"}
# Their gradients need real blocks, and are written by hand.
WITH_BLOCKS = {"conditional_block", "while", "recurrent", "pylayer", "run_program"}
# A value for each attribute that has no default, since gradient makers read them.
PLACEHOLDERS = {"INT": 0, "FLOAT": 0.0, "STRING": "", "INTS": [0], "STRINGS": ["", ""]}
KINDS = {bool: "boolean", int: "int", float: "float", str: "string"}
LIST_MARK = "[]"

Slots = dict[str, list[str]]


@dataclass
class Gradient:
    name: str
    forward: str
    inputs: Slots
    outputs: Slots


def spell(value: Any, kind: str) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(spell(item, kind) for item in value) + "]"
    if isinstance(value, core.Scalar):
        return spell(value.value(), kind)
    if isinstance(value, float) and kind in ("float", "floats"):
        return str(np.float32(value))
    return json.dumps(value).replace("Infinity", "inf")


def spell_name(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name)


def spell_attribute(name: str, kind: str, default: Any, flag: str) -> str:
    spelled = f"{flag}{spell_name(name)}: {kind}"
    return spelled if default is None else f"{spelled} = {spell(default, kind)}"


def runtime_kind(value: Any) -> str:
    if isinstance(value, list):
        return (KINDS[type(value[0])] if value else "int") + "s"
    return KINDS[type(value)]


def attributes_of(proto: Any) -> Iterator[str]:
    defaults = core.get_op_attrs_default_value(proto.type.encode())
    runtime = core.get_op_extra_attrs(proto.type)
    declared = [attr for attr in proto.attrs if attr.name not in ON_EVERY_OP]
    for attr in declared:
        kind = framework_pb2.AttrType.Name(attr.type).lower()
        is_hint = attr.extra or attr.name in runtime or attr.name in HINTS
        flag = "~" if is_hint else "*" if attr.support_tensor else ""
        yield spell_attribute(attr.name, kind, defaults.get(attr.name), flag)
    for name in sorted(set(runtime) - {attr.name for attr in declared}):
        yield spell_attribute(name, runtime_kind(runtime[name]), runtime[name], "~")


def spell_slots(slots: Any) -> str:
    return ", ".join(
        spell_name(slot.name) + LIST_MARK * slot.duplicable + "?" * slot.dispensable
        for slot in slots
    )


def spell_op(proto: Any, version: int) -> str:
    attributes = ", ".join(attributes_of(proto))
    line = f"{proto.type}({spell_slots(proto.inputs)}{'; ' if attributes else ''}{attributes})"
    return f"{line} -> ({spell_slots(proto.outputs)})" + (f" version {version}" if version else "")


def spell_gradient(gradient: Gradient, version: int) -> str:
    def spell_side(slots: Slots) -> str:
        lists = {slot for slot, names in slots.items() if LIST_MARK in "".join(names)}
        return ", ".join(slot + LIST_MARK * (slot in lists) + "?" for slot in slots)

    line = f"{gradient.name}({spell_side(gradient.inputs)}) -> ({spell_side(gradient.outputs)})"
    return f"{line} of {gradient.forward}" + (f" version {version}" if version else "")


def example_of(proto: Any, block: Any) -> Any:
    """An op with a variable in every slot."""
    op = block.append_op()
    op.set_type(proto.type)
    for slots, put in ((proto.inputs, op.set_input), (proto.outputs, op.set_output)):
        for slot in slots:
            name = f"{proto.type}.{slot.name}{LIST_MARK * slot.duplicable}"
            block.var(name.encode()).set_type(core.VarDesc.VarType.LOD_TENSOR)
            put(slot.name, [name])
    defaults = core.get_op_attrs_default_value(proto.type.encode())
    for attr in proto.attrs:
        kind = framework_pb2.AttrType.Name(attr.type)
        if attr.name not in defaults and kind in PLACEHOLDERS:
            op._set_attr(attr.name, PLACEHOLDERS[kind])
    for name, value in {**core.get_op_extra_attrs(proto.type), **defaults}.items():
        if not isinstance(value, core.Scalar) and value != []:  # These two cannot be set.
            op._set_attr(name, value)
    return op


def find_gradients(op: Any, forward: str, known: set[str]) -> Iterator[Gradient]:
    """The ops, not yet in `known`, that compute the gradient of `op`, and theirs in turn."""
    if not core.has_grad_op_maker(op.type()):
        return
    try:
        makers, _ = core.get_grad_op_desc(op, set(), [])
    except (RuntimeError, ValueError, NotImplementedError) as error:
        print(f"no gradient for {op.type()}: {str(error).splitlines()[0]}", file=sys.stderr)
        return
    for made in makers:
        if made.type() not in known:
            known.add(made.type())
            yield Gradient(made.type(), forward, made.inputs(), made.outputs())
            yield from find_gradients(made, forward, known)


def main() -> None:
    if paddle.__version__ != RELEASE:
        sys.exit(f"this needs Paddle {RELEASE}")
    protos = sorted(framework.get_all_op_protos(), key=lambda proto: proto.type)
    protos = [proto for proto in protos if not proto.type.endswith("_p")]  # Never saved.
    versions = {name: entry.version_id() for name, entry in core.get_op_version_map().items()}
    known = {proto.type for proto in protos}
    program = core.ProgramDesc()
    lines = [spell_op(proto, versions.get(proto.type, 0)) for proto in protos]
    for proto in protos:
        if proto.type in WITH_BLOCKS:
            continue
        for gradient in find_gradients(example_of(proto, program.block(0)), proto.type, known):
            lines.append(spell_gradient(gradient, versions.get(gradient.name, 0)))
    print(f"// Generated by tools/legacy/prototypes.py from Paddle {RELEASE}. Do not edit.")
    lines.sort()
    # In pieces, since MSVC takes no literal over 16 KB.
    pieces = ("\n".join(lines[first : first + 50]) for first in range(0, len(lines), 50))
    print('R"prototypes(\n' + ')prototypes" R"prototypes(\n'.join(pieces) + '\n)prototypes"sv')


if __name__ == "__main__":
    main()
