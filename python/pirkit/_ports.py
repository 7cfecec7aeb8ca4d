"""The inputs and outputs of a model."""

from __future__ import annotations

from typing import NamedTuple


class Port(NamedTuple):
    """An input or an output. A dynamic size is -1."""

    name: str
    dtype: str | None
    shape: tuple[int, ...] | None
