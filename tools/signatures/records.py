"""Op signatures in the record language."""

import json
from typing import Any

Signature = dict[str, Any]
Registry = dict[str, Signature]

PARTS = ("operands", "attributes", "results")
KEYWORDS = ("inplace", "overwrites", "view")


def literal(value: Any, kind: str) -> str:
    if kind == "place":
        return "anywhere" if value == "undefined" else str(value)
    return str(value) if kind == "dtype" else json.dumps(value)


def field(entry: dict[str, Any]) -> str:
    kind: str = entry.get("type", "any")
    text = str(entry["name"]) + ("?" if entry.get("optional") else "")
    if kind != "tensor":
        text += f": {kind}<{entry['as']}>" if "as" in entry else f": {kind}"
    if "default" in entry:
        text += f" = {literal(entry['default'], kind)}"
    return text


def header(op: Signature) -> str:
    name = op["op"].removeprefix("pd_op.")
    attributes = ", ".join(map(field, op["attributes"]))
    attributes = f"; {attributes}" if attributes else ""
    if not op.get("declared", True):
        return f"op {name}(...{attributes})"
    operands, results = (", ".join(map(field, op[part])) for part in ("operands", "results"))
    return f"op {name}({operands}{attributes}) -> ({results})"


def aliases(keyword: str, pairs: dict[str, str]) -> str:
    return f"{keyword} {', '.join(f'{a} = {b}' for a, b in pairs.items())}".rstrip()


def is_twin(in_place: Signature | None, functional: Signature | None) -> bool:
    if in_place is None or functional is None:
        return False
    return all(in_place.get(part) == functional.get(part) for part in PARTS)


def in_place_twin(name: str, ops: Registry) -> Signature | None:
    """The in-place form of an op, if it has the same signature and so needs no record."""
    twin = ops.get(name + "_")
    return twin if is_twin(twin, ops.get(name)) else None


def alias_clauses(op: Signature, twin: Signature | None) -> list[str]:
    clauses = []
    if twin:
        clauses.append(aliases("inplace", twin.get("inplace", {})))
    if "inplace" in op:
        clauses.append(aliases("overwrites", op["inplace"]))
    if view := (twin or op).get("view") or op.get("view"):
        clauses.append(aliases("view", view))
    return clauses
