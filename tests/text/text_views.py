"""Files that are not text, as lines that a text test can hold."""

import json
import math
import re
import struct
from pathlib import Path

# Paddle's number for each dtype, and its letter in `struct`.
DTYPES = {
    "bool": (0, "?"),
    "i32": (2, "i"),
    "i64": (3, "q"),
    "f16": (4, "e"),
    "f32": (5, "f"),
    "f64": (6, "d"),
    "u8": (20, "B"),
    "i8": (21, "b"),
}
RECORD_HEADER = struct.Struct("<16xi")  # Two versions and no LoD, then the descriptor's length.


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def weights_file(lines: list[str]) -> bytes:
    """From lines such as `w f32[2,2] 1 2 3 4`. A single value fills the tensor."""
    data = b""
    for _, tensor_type, *words in sorted(line.split() for line in lines if line.strip()):
        dtype, *sizes = re.findall(r"\w+", tensor_type)
        code, letter = DTYPES[dtype]
        dims = [int(size) for size in sizes]
        values = [float(word) if dtype[0] == "f" else int(word) for word in words]
        count = math.prod(dims)
        descriptor = b"\x08" + varint(code) + b"".join(b"\x10" + varint(dim) for dim in dims)
        data += RECORD_HEADER.pack(len(descriptor)) + descriptor
        data += struct.pack(f"<{count}{letter}", *(values * count if len(values) == 1 else values))
    return data


def show_weights(path: Path) -> str:
    """A line for each record. The file has no names, but holds the tensors in their order."""
    data, lines = path.read_bytes(), []
    while data:
        end = RECORD_HEADER.size + RECORD_HEADER.unpack_from(data)[0]
        fields = re.findall(rb"[\x08\x10]([\x80-\xff]*[\0-\x7f])", data[RECORD_HEADER.size : end])
        code, *dims = (sum((byte & 127) << 7 * i for i, byte in enumerate(f)) for f in fields)
        dtype = next(name for name, (known, _) in DTYPES.items() if known == code)
        elements = struct.Struct(f"<{math.prod(dims)}{DTYPES[dtype][1]}")
        values = " ".join(f"{value:.6g}" for value in elements.unpack_from(data, end))
        lines.append(f"{dtype}[{','.join(map(str, dims))}] {values}\n")
        data = data[end + elements.size :]
    return "".join(lines)


def show_attribute(attribute: dict) -> str:
    kind = attribute["#"].partition("a_")[2]
    value = attribute.get("D", attribute.get("VD"))
    if kind == "array":
        return f"[{', '.join(map(show_attribute, value))}]"
    return f"{value}:{kind}" if kind in ("i32", "i64", "f32", "f64") else json.dumps(value)


def show_ops(region: dict, indent: str) -> str:
    text = ""
    for op in region["blocks"][0]["ops"]:
        if op["#"] == "p":
            text += f"{indent}%{op['O']['%']} = p {op['A']} {op.get('OA')}\n"
            continue
        results = ", ".join(f"%{result['%']}" for result in op["O"])
        items = [f"%{operand['%']}" for operand in op["I"]]
        items += [f"{entry['N']} = {show_attribute(entry['AT'])}" for entry in op["A"]]
        text += f"{indent}{results}{' = ' if results else ''}{op['#']}({', '.join(items)})\n"
        text += "".join(show_ops(inner, indent + "  ") for inner in op.get("regions", []))
    return text


def show_json(path: Path) -> str:
    """The ops of a PIR JSON file as they stand there; `pirkit print` would upgrade them."""
    document = json.loads(path.read_text())
    header = "version {version}, trainable {trainable}\n".format(**document["base_code"])
    return header + show_ops(document["program"]["regions"][0], "")


def python_classes(path):
    """The classes of a PyTorch model, without the lines that every file has."""
    source = path.read_text()
    return source[source.index("\nclass ") + 1 : source.index("\n\ndef load()")]


VIEWS = {
    "classes": python_classes,
    "cat": Path.read_text,
    "weights": show_weights,
    "json": show_json,
}
