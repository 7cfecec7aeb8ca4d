"""What ten times the size costs per unit, on made-up programs."""

import struct
from collections.abc import Callable
from pathlib import Path

from .measure import FRESH, PIRKIT, SCRATCH, peak_mb, print_table, process_ms, run

Generator = Callable[[int], tuple[list[str], list[int]]]  # Lines of text; each weight's length.


def data(name: str, shape: list[int], dtype: str = "float32") -> str:
    return f'%{name} = data(name = "{name}", shape = {shape}, dtype = {dtype}, place = anywhere)'


def fetch(value: str) -> str:
    return f'fetch(%{value}, name = "y", col = 0)'


def chain_of_ops(count: int) -> tuple[list[str], list[int]]:
    steps = ["relu({x})", "add({x}, %v0)", "transpose({x}, perm = [1, 0])", "matmul({x}, {x})"]
    lines = [f"%v{i + 1} = " + steps[i % 4].format(x=f"%v{i}") for i in range(count)]
    return [data("v0", [4, 4]), *lines, fetch(f"v{count}")], []


def nested_ifs(depth: int) -> tuple[list[str], list[int]]:
    lines = [data("x", [4]), data("c", [], "bool")]
    for level in range(depth):
        lines += [f"%t{level}_0 = tanh(%x)"]
        lines += [f"%t{level}_{i + 1} = sin(%t{level}_{i})" for i in range(50)]
        lines += [f"%r{level} = if(%c) : f32[4] {{"]
    lines += [f"%r{depth} = relu(%x)"]
    for level in reversed(range(depth)):
        lines += [f"cf.yield(%r{level + 1})", "} {", f"cf.yield(%t{level}_50)", "}"]
    return [*lines, fetch("r0")], []


def sum_of_weights(count: int, length: int) -> tuple[list[str], list[int]]:
    lines = [data("v0", [length])]
    for i in range(count):
        lines += [f'%w{i} = builtin.parameter(parameter_name = "w{i}") : f32[{length}]']
        lines += [f"%v{i + 1} = maximum(%v{i}, %w{i})"]
    return [*lines, fetch(f"v{count}")], [length] * count


def write_model(generate: Generator, size: int) -> Path:
    lines, lengths = generate(size)
    text = SCRATCH / "scaling/model.pir"
    text.parent.mkdir(parents=True, exist_ok=True)
    text.write_text("\n".join(["pir 1", *lines]))
    with text.with_suffix(".pdiparams").open("wb") as weights:
        for index, length in enumerate(lengths):
            varint = bytes((length >> shift) & 0x7F | 0x80 for shift in (0, 7, 14, 21)) + b"\0"
            descriptor = b"\x08\x05\x10" + varint
            weights.write(bytes(16) + struct.pack("<i", len(descriptor)) + descriptor)
            weights.write(struct.pack("<f", index) * length)
    return text


SIZES: dict[str, tuple[Generator, int]] = {
    "ops": (chain_of_ops, 10_000),
    "levels of nesting": (nested_ifs, 3),  # ONNX takes 30.
    "tensors": (lambda count: sum_of_weights(count, 64), 1000),
    "MB of weights": (lambda megabytes: sum_of_weights(10, megabytes * 25_000), 100),
}
ROUTES = {
    "JSON, optimised": ("json/m.json", "m.json", ["--optimize"]),
    "from legacy": ("legacy/m.pdmodel", "m.json", []),
    "to legacy": ("json/m.json", "m.pdmodel", []),
    "to ONNX": ("json/m.json", "m.onnx", []),
}


def costs(generate: Generator, size: int) -> list[float]:
    """Time and then memory for each route, per unit."""
    text = write_model(generate, size)
    for source in {route[0] for route in ROUTES.values()}:
        run([PIRKIT, "convert", text, text.parent / source])
    commands = [
        [PIRKIT, "convert", text.parent / source, FRESH / output, *flags]
        for source, output, flags in ROUTES.values()
    ]
    totals = [process_ms(command, 3) for command in commands] + [max(map(peak_mb, commands))]
    return [total / size for total in totals]


def scaling() -> None:
    rows = {}
    for unit, (generate, size) in SIZES.items():
        small, large = costs(generate, size), costs(generate, 10 * size)
        rows[f"{size:,} to {10 * size:,} {unit}"] = [b / a for a, b in zip(small, large)]
    print_table("Cost per unit at ten times the size", [*ROUTES, "peak memory"], rows)
