"""How far apart two tensors are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from ._core import Operation

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Gap(NamedTuple):
    """How far one tensor of B is from A's."""

    name: str
    absolute: float
    """The largest difference. Infinite if the shapes differ, or if only one side is finite."""
    relative: float
    """That difference, divided by the largest finite magnitude in A."""
    agrees: bool
    remark: str


class Divergence(NamedTuple):
    op: Operation
    gap: Gap


def magnitude(values: NDArray[Any]) -> float:
    """The largest absolute value that is finite."""
    import numpy as np

    return float(np.abs(values[np.isfinite(values)].astype(complex)).max(initial=0))


def measure_gap(
    name: str, a: NDArray[Any], b: NDArray[Any], tolerance: float, least_scale: float = 0
) -> Gap:
    import numpy as np

    if a.shape != b.shape and not a.size == b.size == 1:  # Paddle before 2.5 had no rank 0.
        return Gap(name, np.inf, np.inf, False, f"shape {list(a.shape)} against {list(b.shape)}")
    same = (a == b) | ((a != a) & (b != b))
    with np.errstate(invalid="ignore"):
        distances = np.where(same, 0, np.abs(a.astype(complex) - b))
    absolute = float(np.nan_to_num(distances, nan=np.inf, posinf=np.inf).max(initial=0))
    scale = max(magnitude(a), least_scale)
    relative = absolute / scale if scale else absolute
    agrees = relative <= tolerance if a.dtype.kind in "fc" else bool(same.all())
    overflowed = int((np.isfinite(a) & ~np.isfinite(b)).sum())
    remark = f"{overflowed} of {a.size} values are NaN or infinite only in B" if overflowed else ""
    return Gap(name, absolute, relative, agrees, remark)
