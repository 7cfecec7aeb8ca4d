"""Detections are a set: two correct engines may list them in different orders."""

from __future__ import annotations

import numpy as np

from ._inputs import Array

SCORE = 1
ROW_WIDTHS = (6, 10)  # A class, a score, and two corners or four.


def are_detections(rows: Array) -> bool:
    """The classes must be whole numbers, and the scores at most 1 in size."""
    is_table = rows.ndim == 2 and rows.shape[1] in ROW_WIDTHS and rows.dtype.kind == "f"
    if not is_table or len(rows) == 0:
        return False
    classes, scores = rows[:, 0], rows[:, SCORE]
    return bool((classes == classes.round()).all() and (np.abs(scores) <= 1).all())


def in_own_units(rows: Array, reference: Array) -> Array:
    """Scales scores and corners separately, so that large boxes hide no error in a score."""
    finite = np.abs(np.nan_to_num(reference, posinf=0, neginf=0))
    corner_units = [finite[:, 2:].max()] * (rows.shape[1] - 2)
    units = np.array([1, finite[:, SCORE].max(), *corner_units])
    return np.asarray(rows / np.where(units > 0, units, 1))


def partners(ours: Array, theirs: Array) -> Array:
    """For each of our rows, the nearest of theirs that is still free. The closest go first."""

    def distances(row: Array) -> Array:
        return np.asarray(np.nan_to_num(np.abs(theirs - row).max(axis=1), nan=np.inf))

    order = np.empty(len(ours), int)
    free = np.ones(len(theirs), bool)
    for index in np.argsort([distances(row).min() for row in ours], kind="stable"):
        order[index] = np.flatnonzero(free)[distances(ours[index])[free].argmin()]
        free[order[index]] = False
    return order


def rows_per_image(outputs: list[Array], total: int) -> Array:
    """The output that counts the detections of each image. Without one, there is one image."""
    for each in outputs:
        is_counts = each.ndim == 1 and each.dtype.kind == "i" and each.min(initial=0) >= 0
        if is_counts and each.sum() == total:
            return each
    return np.array([total])


def aligned(ours: list[Array], theirs: list[Array], tolerance: float) -> tuple[list[Array], ...]:
    """Both sides' outputs, with their detections in our order, and whatever goes with each row.

    A detector keeps its best rows. Where several tie for the last place, either side may keep any
    of them, so those that have no partner are left out.
    """
    table = next((i for i, rows in enumerate(ours) if are_detections(rows)), None)
    if table is None or ours[table].shape != theirs[table].shape:
        return ours, theirs
    a, b = (in_own_units(side[table], ours[table]) for side in (ours, theirs))
    counts = rows_per_image(ours, len(a))
    order, kept = np.arange(len(a)), np.ones(len(a), bool)
    for end, count in zip(counts.cumsum(), counts):
        image = slice(end - count, end)
        order[image] = image.start + partners(a[image], b[image])
        pairs = np.stack([a[image], b[order[image]]])
        scores = pairs[..., SCORE]
        is_last = (np.abs(scores - scores.min(initial=np.inf)) <= tolerance).all(axis=0)
        is_alone = np.abs(pairs[0] - pairs[1]).max(axis=1) > tolerance
        # If most rows tie, leaving them out would leave nothing to compare.
        if 10 * (is_last & is_alone).sum() <= count:
            kept[image] = ~(is_last & is_alone)

    def goes_with_rows(output: Array) -> bool:
        return output is not counts and output.shape[:1] == (len(a),)

    pairs_of_outputs = [
        (x[kept], y[order][kept]) if goes_with_rows(x) and x.shape == y.shape else (x, y)
        for x, y in zip(ours, theirs)
    ]
    return tuple(map(list, zip(*pairs_of_outputs)))
