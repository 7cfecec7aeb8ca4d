"""Editing the records in ops/ in place, without touching what is written by hand."""

import re
from dataclasses import dataclass, field
from pathlib import Path

WIDTH = 100
CATCH_ALL = "other.ops"


@dataclass
class Record:
    """A header, then clauses, comments and blank lines, each with its continuation lines."""

    items: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return re.split(r"[(\s]", self.items[0].removeprefix("op "))[0]

    @property
    def has_signature(self) -> bool:
        return "(" in self.items[0]

    def set_generated(self, header: str, clauses: list[str], keywords: set[str]) -> None:
        """Text that differs only in its line breaks stays as it is."""
        present = {" ".join(item.split()): item for item in self.items}
        others = [item for item in self.items[1:] if keyword_of(item) not in keywords]
        positions = (i for i, item in enumerate(self.items[1:]) if keyword_of(item) in keywords)
        position = next(positions, 0)
        others[position:position] = [present.get(text) or wrap("  " + text) for text in clauses]
        self.items = [present.get(header) or wrap(header), *others]


def keyword_of(item: str) -> str:
    return next(iter(item.split()), "")


def wrap(text: str) -> str:
    """Breaks after the commas and semicolons that are outside brackets, and before the arrow."""
    first, *pieces = re.split(r"(?<=[,;]) (?![^\[]*\])| (?=->)", text)
    lines = [first]
    for piece in pieces:
        if len(lines[-1]) + 1 + len(piece) > WIDTH:
            lines.append("    " + piece)
        else:
            lines[-1] += " " + piece
    return "\n".join(lines)


def parse(text: str) -> list[Record]:
    """The first holds the lines before any op."""
    records = [Record()]
    for line in text.splitlines():
        if line.startswith("op "):
            records.append(Record())
        if line.startswith("    ") and records[-1].items:
            records[-1].items[-1] += "\n" + line
        else:
            records[-1].items.append(line)
    return records


class RecordFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = {path: parse(path.read_text()) for path in sorted(folder.rglob("*.ops"))}
        self.by_name: dict[str, list[Record]] = {}
        for records in self.files.values():
            for record in records[1:]:
                self.by_name.setdefault(record.name, []).append(record)

    def home_of(self, name: str) -> Record:
        """The record that holds an op's signature, or that is to."""
        if name in self.by_name:
            return max(self.by_name[name], key=lambda record: record.has_signature)
        records = self.files.setdefault(self.folder / CATCH_ALL, [Record()])
        if records[-1].items and records[-1].items[-1]:
            records[-1].items.append("")
        records.append(Record([f"op {name}"]))
        return records[-1]

    def changed_texts(self) -> dict[Path, str]:
        texts = {
            path: "".join(f"{item}\n" for record in records for item in record.items)
            for path, records in self.files.items()
        }
        return {
            path: text
            for path, text in texts.items()
            if not path.exists() or path.read_text() != text
        }
