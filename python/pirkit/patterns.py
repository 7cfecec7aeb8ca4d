"""Rewrites that are written as two formulas."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ._core import Program


class Pattern(NamedTuple):
    """A pass that replaces what matches `source` by `result`.

    docs/reference/formulas.md has the rules.

    `where` may turn a match down. It gets the value or the attribute for each name in `source`, and
    must not edit the program.
    """

    source: str
    result: str
    where: Callable[[dict[str, Any]], object] | None = None

    def __call__(self, program: Program) -> int:
        """Returns the number of rewrites."""
        return program._apply_pattern(self.source, self.result, self.where)
