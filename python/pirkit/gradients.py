"""Reverse-mode differentiation of a program."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Union

from ._core import Program, Value

Values = Union[Value, str, Sequence[Union[Value, str]]]


def _values(program: Program, given: Values) -> list[Value]:
    items = [given] if isinstance(given, (Value, str)) else given
    return [program.value(item) if isinstance(item, str) else item for item in items]


def grad(
    program: Program, of: Values, with_respect_to: Values, weights: Values = ()
) -> list[Value]:
    """Adds the ops that compute the gradient of the sum of all elements of `of`.

    Returns one gradient for each of `with_respect_to`. A value may be given by its name. `weights`,
    one for each of `of` and in its shape, say how much each element counts.
    """
    return program._grad(*(_values(program, given) for given in (of, with_respect_to, weights)))
