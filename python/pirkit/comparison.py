"""Two models on the same inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ._gaps import Divergence, Gap
from .errors import UsageError, printable
from .model import Model, PathLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

DEFAULT_TOLERANCE = 1e-4


class Comparison(NamedTuple):
    """`str()` gives the report of `pirkit compare`."""

    engines: tuple[str, str]
    outputs: list[Gap]
    layers: bool
    divergence: Divergence | None
    untested: Sequence[str] = ()
    """The outputs on which the inputs had next to no effect."""

    @property
    def agrees(self) -> bool:
        return not self.untested and all(gap.agrees for gap in self.outputs)

    def __str__(self) -> str:
        names = [printable(gap.name) for gap in self.outputs]
        width = max(map(len, [*names, "output"]))
        lines = [f"{side} ran in {engine}" for side, engine in zip("AB", self.engines)]
        lines += ["", f"{'output':<{width}}  {'max error':>10}  {'relative':>10}"]
        for name, gap in zip(names, self.outputs):
            figures = f"{gap.absolute:>10.3g}  {gap.relative:>10.3g}"
            verdict = "UNTESTED" if gap.name in self.untested else "ok"
            verdict = verdict if gap.agrees else "DIFFERS"
            lines.append(f"{name:<{width}}  {figures}  {verdict}  {gap.remark}".rstrip())
        if self.divergence:
            op, gap = self.divergence
            lines += ["", f"first to diverge, at {op.location or 'a new op'}:", f"  {op}"]
            lines += [f"  max error {gap.absolute:.3g}, relative {gap.relative:.3g}  {gap.remark}"]
        elif not all(gap.agrees for gap in self.outputs):
            if self.layers:
                lines += ["", "No value that both models have shows where they diverge."]
        elif self.untested:
            lines += ["", "These inputs hardly move A's outputs, so they test nothing."]
            lines += ["Give real ones, with --input NAME=FILE or --inputs-from FILE.npz."]
        return printable("\n".join(line.rstrip() for line in lines))


def compare(
    a: Model | PathLike,
    b: Model | PathLike,
    inputs: Mapping[str, ArrayLike | PathLike] | None = None,
    *,
    layers: bool = False,
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = 0,
    use_paddle: bool = True,
    records: Sequence[PathLike] = (),
) -> Comparison:
    """Runs two models, each a Paddle model, an .onnx file or a .py file, on the same inputs.

    An input is an array, a .npy file or an image file. Those that are not given are drawn from
    `seed`. Floats agree within `tolerance` of A's largest value, and other types must be equal.
    Inputs that test nothing never agree. With `layers`, it also finds the first op that diverges.
    A Paddle model runs in real Paddle if that is installed and `use_paddle` is set.
    """
    from ._layers import first_divergence
    from ._sides import PaddleSide, open_side
    from ._trials import Trials

    if not (tolerance >= 0 and seed >= 0):
        raise UsageError("the tolerance and the seed must be 0 or more")
    first, second = (open_side(source, use_paddle, records) for source in (a, b))
    if layers and not isinstance(first, PaddleSide):
        raise UsageError("layers are those of a Paddle model, so name that one first")
    trials = Trials((first, second), tolerance)
    if inputs or not first.inputs:
        untested = trials.run_on_given(inputs or {}, seed)
    else:
        untested = trials.run_on_drawn(seed)

    divergence = None
    if layers and isinstance(first, PaddleSide) and (failure := trials.first_failure()):
        divergence = first_divergence((first, second), failure.feeds, tolerance)
    return Comparison(trials.engines, trials.gaps(), layers, divergence, untested)
