"""Fails if a file includes a layer that its own must know nothing of (docs/architecture.md)."""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

CORE = {"support", "ir", "ops"}
# Each layer may include itself and these. "formats" and "convert" have a layer per subfolder.
ALLOWED = {
    "support": set(),
    "ir": {"support"},
    "ops": {"support", "ir"},
    "formats": CORE,
    "passes": CORE,
    "convert": CORE | {"passes", "formats"},
    "diff": CORE | {"passes", "formats", "convert"},
    "model": CORE | {"passes", "formats", "convert", "diff"},
}
PUBLIC_HEADER_LAYERS = {"text.h": "formats/text", "diff.h": "diff"}


def layer_of(path: str) -> str:
    """From a path as it is included."""
    parts = posixpath.normpath(path).removeprefix("pirkit/").split("/")
    if len(parts) == 1:
        return PUBLIC_HEADER_LAYERS.get(parts[0], parts[0])
    return "/".join(parts[:2]) if parts[0] in ("formats", "convert") else parts[0]


def may_include(user: str, used: str) -> bool:
    return user == used or used.split("/")[0] in ALLOWED[user.split("/")[0]]


def includes(file: Path) -> Iterator[tuple[str, bool]]:
    """Each header, and whether it is the project's own, whatever brackets it stands in."""
    directives = re.findall(
        r'^\s*#\s*include\s*([<"])(.*?)[>"]', file.read_text("utf-8"), re.MULTILINE
    )
    for opening, header in directives:
        folder, slash, _ = header.partition("/")
        yield header, opening == '"' or bool(slash and folder in {"pirkit", "..", *ALLOWED})


def library_faults(root: Path, folder: str) -> Iterator[str]:
    for file in sorted((root / folder).rglob("*.*")):
        name = file.relative_to(root)
        layer = layer_of(file.relative_to(root / folder).as_posix())
        if layer.split("/")[0] not in ALLOWED:
            yield f"{name}: it is in no layer"
            continue
        for header, is_own in includes(file):
            is_standard = not re.search(r"[./]", header)
            if folder == "include" and not (is_standard or header.startswith("pirkit/")):
                yield f"{name}: a public header includes {header}"
            elif is_own and not may_include(layer, layer_of(header)):
                yield f"{name}: layer {layer} includes {header}"


def front_end_faults(root: Path, folder: str) -> Iterator[str]:
    """The command and the Python module see the public headers, and src/support."""
    for file in sorted([*(root / folder).rglob("*.cpp"), *(root / folder).rglob("*.h")]):
        for header, _ in includes(file):
            if (root / "src" / header).is_file() and layer_of(header) != "support":
                yield f"{file.relative_to(root)}: includes the internal header {header}"


def faults(root: Path) -> list[str]:
    return [
        *library_faults(root, "src"),
        *library_faults(root, "include"),
        *front_end_faults(root, "cli"),
        *front_end_faults(root, "python"),
    ]


if __name__ == "__main__":
    sys.exit("\n".join(faults(ROOT)) or 0)
