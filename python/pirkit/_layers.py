"""Finding the first op at which the results of two models differ."""

from __future__ import annotations

from collections import Counter

from ._core import Operation, Value
from ._gaps import Divergence, Gap, measure_gap
from ._inputs import Feed
from ._sides import PaddleSide, Side
from .model import Model

Key = tuple[str, int, int]


def inputs_to(op: Operation) -> list[Value]:
    """Its operands, and those of the ops in its regions."""
    return [value for inner in op.walk() for value in inner.operands if value]


def computed_values(model: Model) -> dict[Key, Value]:
    """The tensors of the top block that lie between the inputs and the outputs, in order.

    A key is the op's name, its number among the ops of that name, and the index of the result.
    """
    ops = model.program.body.ops
    live = {op for op in ops if op.name == "pd_op.fetch"}
    for op in reversed(ops):
        if op in live:
            live.update(value.op for value in inputs_to(op) if value.op)

    varying = {value for _, value in model._native.inputs()}
    ordinals: Counter[str] = Counter()
    values = {}
    for op in ops:
        if op not in live or varying.isdisjoint(inputs_to(op)):
            continue
        varying.update(op.results)
        kind = op.name.removesuffix("_")
        ordinals[kind] += 1
        for value in op.results:
            is_tensor = value.type.shape is not None and "<" not in str(value.type)
            if is_tensor and any(user in live or user.block.parent_op for user, _ in value.uses):
                values[kind, ordinals[kind], value.index] = value
    return values


def counterparts(ours: dict[Key, Value], other: Side) -> dict[Value, str]:
    """The name of each value on the other side. Values match by name if most do, else by key."""
    if not isinstance(other, PaddleSide):
        return {value: value.name for value in ours.values()}
    theirs = {key: value.name for key, value in computed_values(other.model).items()}
    names = set(theirs.values())
    by_name = {value: value.name for value in ours.values() if value.name in names}
    if 2 * len(by_name) > min(len(ours), len(theirs)):
        return by_name
    return {value: theirs[key] for key, value in ours.items() if key in theirs}


def first_divergence(
    sides: tuple[PaddleSide, Side], feeds: tuple[Feed, Feed], tolerance: float
) -> Divergence | None:
    """Goes back from the outputs, and stops at each value on which the two agree.

    So a value that differs only because a later op was folded into it, as a batch norm is into a
    convolution, takes no blame.
    """
    model = sides[0].model
    values = computed_values(model)
    names = counterparts(values, sides[1])
    if not names:
        return None
    theirs = sides[1].tap(feeds[1], list(names.values()))
    shared = [value for value, name in names.items() if name in theirs]
    ours = sides[0].tap(feeds[0], [value.name for value in shared]) if shared else {}
    gaps: dict[Value, Gap] = {
        value: measure_gap(value.name, ours[value.name], theirs[names[value]], tolerance)
        for value in shared
    }

    suspects = {value for _, value in model._native.outputs()}
    first = None
    for op in reversed(model.program.body.ops):
        for value in suspects.intersection(op.results):
            gap = gaps.get(value)
            if gap and not gap.agrees:
                first = Divergence(op, gap)
            if gap is None or not gap.agrees:
                suspects.update(inputs_to(op))
    return first
