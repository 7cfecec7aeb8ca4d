"""The inputs and outputs of a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ._inputs import Array


class Port(NamedTuple):
    """An input or an output. A dynamic size is -1."""

    name: str
    dtype: str | None
    shape: tuple[int, ...] | None


class Results(NamedTuple):
    engine: str
    runs: list[list[Array]]
    """The outputs for each set of inputs."""
