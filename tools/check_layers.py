"""Fails if a file includes a layer that its own must know nothing of (docs/architecture.md)."""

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
    parts = path.removeprefix("pirkit/").split("/")
    if len(parts) == 1:
        return PUBLIC_HEADER_LAYERS[parts[0]]
    return "/".join(parts[:2]) if parts[0] in ("formats", "convert") else parts[0]


def may_include(user: str, used: str) -> bool:
    return user == used or used.split("/")[0] in ALLOWED[user.split("/")[0]]


def includes(file: Path) -> list[tuple[str, str]]:
    return re.findall(r'^#include ([<"])(.*)[>"]', file.read_text(), re.MULTILINE)


def library_faults(folder: str) -> Iterator[str]:
    for file in sorted((ROOT / folder).rglob("*.*")):
        layer = layer_of(file.relative_to(ROOT / folder).as_posix())
        for opening, header in includes(file):
            is_standard = opening == "<" and not re.search(r"[./]", header)
            if folder == "include" and not (is_standard or header.startswith("pirkit/")):
                yield f"{file.relative_to(ROOT)}: a public header includes {header}"
            elif opening == '"' and not may_include(layer, layer_of(header)):
                yield f"{file.relative_to(ROOT)}: layer {layer} includes {header}"


def front_end_faults(folder: str) -> Iterator[str]:
    """The command and the Python module see the public headers, and src/support."""
    for file in sorted([*(ROOT / folder).rglob("*.cpp"), *(ROOT / folder).rglob("*.h")]):
        for _, header in includes(file):
            if (ROOT / "src" / header).exists() and not header.startswith("support/"):
                yield f"{file.relative_to(ROOT)}: includes the internal header {header}"


if __name__ == "__main__":
    faults = [*library_faults("src"), *library_faults("include")]
    faults += [*front_end_faults("cli"), *front_end_faults("python")]
    sys.exit("\n".join(faults) or 0)
