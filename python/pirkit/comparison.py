"""Two models on the same inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ._gaps import Divergence, Gap, measure_gap
from ._ports import Port
from .errors import InputError, UsageError, printable
from .model import Model, PathLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._inputs import Feed

DEFAULT_TOLERANCE = 1e-4


class Comparison(NamedTuple):
    """`str()` gives the report of `pirkit compare`."""

    engines: tuple[str, str]
    outputs: list[Gap]
    layers: bool
    divergence: Divergence | None

    @property
    def agrees(self) -> bool:
        return all(gap.agrees for gap in self.outputs)

    def __str__(self) -> str:
        names = [printable(gap.name) for gap in self.outputs]
        width = max(map(len, [*names, "output"]))
        lines = [f"{side} ran in {engine}" for side, engine in zip("AB", self.engines)]
        lines += ["", f"{'output':<{width}}  {'max error':>10}  {'relative':>10}"]
        for name, gap in zip(names, self.outputs):
            figures = f"{gap.absolute:>10.3g}  {gap.relative:>10.3g}"
            verdict = "ok" if gap.agrees else "DIFFERS"
            lines.append(f"{name:<{width}}  {figures}  {verdict}  {gap.remark}".rstrip())
        if self.divergence:
            op, gap = self.divergence
            lines += ["", f"first to diverge, at {op.location or 'a new op'}:", f"  {op}"]
            lines += [f"  max error {gap.absolute:.3g}, relative {gap.relative:.3g}  {gap.remark}"]
        elif self.layers and not self.agrees:
            lines += ["", "No value that both models have shows where they diverge."]
        return printable("\n".join(line.rstrip() for line in lines))


def _twins(kind: str, ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """Where B has each of A's inputs or outputs: by name if they have the same, else in order."""
    if len(ours) != len(theirs):
        raise InputError(f"A has {len(ours)} {kind}, and B has {len(theirs)}")
    if sorted(set(ours)) == sorted(theirs):
        return [theirs.index(name) for name in ours]
    return list(range(len(ours)))


def _feeds(
    ours: list[Port], theirs: list[Port], given: Mapping[str, ArrayLike], seed: int
) -> tuple[Feed, Feed]:
    from ._inputs import match_inputs, seeded

    positions = _twins("inputs", [port.name for port in ours], [port.name for port in theirs])
    twins = {port.name: theirs[position] for port, position in zip(ours, positions)}
    arrays = dict(given)
    for port in ours:
        shape, other = port.shape or (), twins[port.name].shape or ()
        if len(shape) == len(other):  # B's sizes count where it has fixed what A leaves free.
            shape = tuple(map(max, shape, other))
        if port.name not in arrays:
            arrays[port.name] = seeded(port._replace(shape=shape), seed)
    feed = match_inputs(ours, (), arrays)
    return feed, match_inputs(theirs, (), {twins[name].name: feed[name] for name in feed})


def compare(
    a: Model | PathLike,
    b: Model | PathLike,
    inputs: Mapping[str, ArrayLike] | None = None,
    *,
    layers: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = 0,
    use_paddle: bool = True,
    records: Sequence[PathLike] = (),
) -> Comparison:
    """Runs two models, each a Paddle model or an .onnx file, on the same inputs.

    Inputs that are not given are drawn from `seed`. Floats agree within `tolerance` of A's largest
    value, and other types must be equal. With `layers`, it also finds the first op that diverges.
    A Paddle model runs in real Paddle if that is installed and `use_paddle` is set.
    """
    from ._layers import first_divergence
    from ._sides import PaddleSide, open_side

    if not (tolerance >= 0 and seed >= 0):
        raise UsageError("the tolerance and the seed must be 0 or more")
    first, second = (open_side(source, use_paddle, records) for source in (a, b))
    if layers and not isinstance(first, PaddleSide):
        raise UsageError("layers are those of a Paddle model, so name that one first")
    positions = _twins("outputs", first.output_names, second.output_names)
    feeds = _feeds(first.inputs, second.inputs, inputs or {}, seed)

    ours, theirs = first.run(feeds[0]), second.run(feeds[1])
    gaps = [
        measure_gap(name, array, theirs.arrays[position], tolerance)
        for name, array, position in zip(first.output_names, ours.arrays, positions)
    ]
    comparison = Comparison((ours.engine, theirs.engine), gaps, layers, None)
    if layers and isinstance(first, PaddleSide) and not comparison.agrees:
        return comparison._replace(divergence=first_divergence((first, second), feeds, tolerance))
    return comparison
