"""Runs the command under caps on memory and processor time, and spells programs for it."""

import json
import resource

import pytest

from tests.conftest import Command

GIB = 2**30

needs_caps = pytest.mark.skipif(
    Command.platform != "native"
    or (Command.path.exists() and b"__asan_init" in Command.path.read_bytes()),
    reason="AddressSanitizer and the emulators reserve a vast address space",
)


def caps(memory=GIB // 2):
    """Options for the `pirkit` fixture. The seconds leave room for an unoptimised build."""

    def apply():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    return {"preexec_fn": apply}


# The text form.


def text_program(*lines):
    return "\n".join(["pir 1", *lines]).encode()


def data(name, dims=(2,), dtype="float32"):
    return f'%{name} = data(name = "{name}", shape = {[*dims]}, dtype = {dtype}, place = anywhere)'


def full(name, dims, value=1.0, dtype="float32"):
    return f"%{name} = full(shape = {[*dims]}, value = {value}, dtype = {dtype}, place = cpu)"


def fetch(name, column=0):
    return f'fetch(%{name}, name = "out{column}", col = {column})'


def chain(count, *step):
    """From %v0 to an output. In the lines of a step, {old} and {new} are its two ends."""
    ends = ({"old": f"v{i}", "new": f"v{i + 1}"} for i in range(count))
    return [line.format(**end) for end in ends for line in step] + [fetch(f"v{count}")]


CONDITION = data("c", [1], "bool")


def nested_loops(depth):
    openings = [f"%y{i} = while(%c, %x{i}) : f32[2] {{ ^(%x{i + 1}: f32[2])" for i in range(depth)]
    closings = [f"cf.yield(%c, %y{i}) }}" for i in range(depth, 0, -1)]
    innermost = f"%y{depth} = relu(%x{depth})"
    return [CONDITION, data("x0"), *openings, innermost, *closings, fetch("y0")]


def nested_branches(depth):
    openings = [f"%y{i} = if(%c) : f32[2] {{" for i in range(depth)]
    closings = [f"cf.yield(%y{i}) }} {{ cf.yield(%x) }}" for i in range(depth, 0, -1)]
    return [CONDITION, data("x"), *openings, f"%y{depth} = relu(%x)", *closings, fetch("y0")]


# PIR JSON.


def json_tensor(dims=(2,), dtype="f32"):
    return {"#": "0.t_dtensor", "D": [{"#": f"0.t_{dtype}"}, [*dims], "NCHW", [], 0]}


def json_vector(elements):
    return {"#": "0.t_vec", "D": elements}


def json_op(name, operands=(), results=None, attributes=None):
    """`results` maps ids to types."""
    return {
        "#": name,
        "A": [{"N": key, "AT": value} for key, value in (attributes or {}).items()],
        "I": [{"%": operand} for operand in operands],
        "O": [{"%": key, "TT": value} for key, value in (results or {}).items()],
    }


def json_parameter(dims=(2,), name="w"):
    """Its id is 1."""
    return {"#": "p", "A": [0, 1, 1, name], "O": {"%": 1, "TT": json_tensor(dims)}}


def json_program(*ops, depth=0):
    """`ops` stand inside `depth` regions, which are joined as text, since `json` would recurse."""
    opening, closing = '"regions":[{"blocks":[{"args":[],"ops":[', "]}]}]"
    inner = ",".join(map(json.dumps, ops))
    nested = ('{"#":"my.op","A":[],"I":[],"O":[],' + opening) * depth
    body = nested + inner + (closing + "}") * depth
    header = '"base_code":{"magic":"pir","version":4}'
    return ("{" + header + ',"program":{' + opening + body + closing + "}}").encode()
