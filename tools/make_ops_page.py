"""Writes docs/reference/ops.md from `pirkit ops --json`: python -m tools.make_ops_page [PIRKIT]."""

import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypedDict

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/reference/ops.md"
MARKS = {"direct": "●", "through other ops": "○", "none": ""}

INTRODUCTION = """\
<!-- Generated from the op records by `python -m tools.make_ops_page`. Do not edit. -->
# Supported ops

`pirkit ops` lists each op, the legacy ops that translate to it, and the targets that support it.
`--json` gives the same as data, and `--records FILE` adds [custom ops](op-records.md).

| Mark | Meaning |
|---|---|
| ● | Direct: the op has a form of its own for the target. For ONNX, the lowest opset follows |
| ○ | Through other ops: it is rewritten into simpler ones, which the target may lack in turn |

An op's attributes or dtypes may still stand in the way, or need a higher opset.
`pirkit check MODEL --target TARGET` gives the exact answer for one model. An in-place form such as
`relu_` goes with `relu`.
"""


class Op(TypedDict):
    name: str
    legacy: list[str]
    targets: dict[str, str]
    lowest_opset: int | None


def short_name(op: Op) -> str:
    return op["name"].removeprefix("pd_op.")


def is_gradient(op: Op) -> bool:
    return re.search(r"_grad(_sp|_sr)?$", op["name"]) is not None


def is_only_in_paddle_3(op: Op) -> bool:
    reached = [target for target, reach in op["targets"].items() if reach != "none"]
    return not op["legacy"] and all(target.startswith("paddle-3") for target in reached)


def row(cells: Iterable[object]) -> str:
    return "|" + "|".join(map(str, cells)) + "|"


def table(headings: list[str], rows: Iterable[Iterable[object]]) -> str:
    return "\n".join([row(headings), row("---" for _ in headings), *map(row, rows)]) + "\n"


def totals(ops: list[Op]) -> str:
    def count(target: str, reach: str) -> int:
        return sum(op["targets"][target] == reach for op in ops)

    rows = [[target, *(count(target, reach) for reach in MARKS)] for target in ops[0]["targets"]]
    legacy = len({name for op in ops for name in op["legacy"]})
    return f"There are {len(ops)}, and {legacy} legacy ops translate to them.\n\n" + table(
        ["Target", "Direct", "Through other ops", "Not supported"], rows
    )


def cells_of(op: Op) -> list[str]:
    marks = {target: MARKS[reach] for target, reach in op["targets"].items()}
    if op["lowest_opset"]:
        marks["onnx"] += f" {op['lowest_opset']}"
    legacy = ("=" if name == short_name(op) else f"`{name}`" for name in op["legacy"])
    return [f"`{short_name(op)}`", ", ".join(legacy), *marks.values()]


def lists_by_release(ops: list[Op]) -> Iterator[str]:
    groups = defaultdict(list)
    for op in ops:
        marks = [f"{name} {MARKS[way]}" for name, way in op["targets"].items() if way != "none"]
        groups[", ".join(marks) or "No target"].append(f"`{short_name(op)}`")
    for releases, names in sorted(groups.items()):
        yield textwrap.fill(f"**{releases}**: {', '.join(names)}", 100, break_on_hyphens=False)
        yield ""


def page_for(pirkit: Path) -> str:
    ops: list[Op] = json.loads(subprocess.check_output([pirkit, "ops", "--json"]))
    forward = [op for op in ops if not is_gradient(op)]
    targets = [target.removeprefix("paddle-") for target in ops[0]["targets"]]
    listed = [cells_of(op) for op in forward if not is_only_in_paddle_3(op)]
    parts = [
        INTRODUCTION,
        "## Forward ops\n",
        totals(forward),
        "Below, a number is a Paddle release, and `=` is the legacy op of the same name.\n",
        table(["Op", "Legacy ops", *targets], listed),
        "### Only in Paddle 3\n",
        *lists_by_release([op for op in forward if is_only_in_paddle_3(op)]),
        "## Gradient ops\n",
        totals([op for op in ops if is_gradient(op)]),
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    command = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/pirkit"
    PAGE.write_text(page_for(command.resolve()), encoding="utf-8")
