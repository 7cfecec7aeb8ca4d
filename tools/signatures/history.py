"""The version clauses that follow from comparing the registries of Paddle's releases."""

from typing import Any

from .records import PARTS, Registry, Signature, in_place_twin

KEYWORDS = ("added", "inplace_added", "widened", "gained", "changed")
WIDER = {"i32": "i64", "f32": "f64", "i32[]": "i64[]", "f32[]": "f64[]"}


def form(entry: dict[str, Any], kind: str | None = None) -> tuple[str, str, bool]:
    """What a file depends on; a default is no part of that."""
    return entry["name"], kind or entry.get("type", "any"), entry.get("optional", False)


def change_clauses(old: Signature, new: Signature, version: int) -> list[str]:
    widened: list[str] = []
    gained: list[str] = []
    for part in PARTS:
        before = {entry["name"]: entry for entry in old.get(part, [])}
        kept = []
        for position, entry in enumerate(new.get(part, [])):
            narrow = before.get(entry["name"], {}).get("type")
            if entry["name"] in before:
                is_wider = narrow in WIDER and WIDER[narrow] == entry.get("type")
                widened += [entry["name"]] * is_wider
                kept.append(form(entry, narrow if is_wider else None))
            elif can_be_left_out(part, entry, position >= len(before)):
                gained.append(entry["name"])
            else:
                return [f"changed {version}"]
        if kept != [form(entry) for entry in before.values()]:
            return [f"changed {version}"]
    lists = (("widened", widened), ("gained", gained))
    return [f"{keyword} {version} {', '.join(names)}" for keyword, names in lists if names]


def can_be_left_out(part: str, entry: dict[str, Any], comes_last: bool) -> bool:
    if part == "operands":
        return bool(entry.get("optional"))
    return part == "attributes" or comes_last


def version_clauses(name: str, releases: list[Registry]) -> list[str]:
    """`releases` holds the registry of version 1, then that of version 2, and so on."""

    def first_version(op_name: str) -> int:
        return next(version for version, ops in enumerate(releases, 1) if op_name in ops)

    since = first_version(name)
    clauses = [f"added {since}"] if since > 1 else []
    if in_place_twin(name, releases[-1]) and first_version(name + "_") > since:
        clauses.append(f"inplace_added {first_version(name + '_')}")
    for version in range(since + 1, len(releases) + 1):
        clauses += change_clauses(releases[version - 2][name], releases[version - 1][name], version)
    return clauses
