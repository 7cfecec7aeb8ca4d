"""Running two models on several sets of inputs, and judging whether those tested anything."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._detections import aligned, are_detections, in_own_units
from ._drawing import drawn_feeds
from ._gaps import Gap, magnitude, measure_gap
from ._input_files import with_files_read
from ._inputs import Array, Feed, match_inputs
from ._ports import Port
from ._sides import Side
from .errors import InputError

# The ranges of the floats that are drawn. Each is tried only if those before it tested nothing.
SPANS = [(-1, 1), (-4, 4), (0, 255)]


class Trial(NamedTuple):
    feeds: tuple[Feed, Feed]
    ours: list[Array]
    theirs: list[Array]
    """In the order of ours."""


def twins(kind: str, ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """Where B has each of A's inputs or outputs: by name if they have the same, else in order."""
    if len(ours) != len(theirs):
        raise InputError(f"A has {len(ours)} {kind}, and B has {len(theirs)}")
    if sorted(set(ours)) == sorted(theirs):
        return [theirs.index(name) for name in ours]
    return list(range(len(ours)))


def is_blank(values: Array) -> bool:
    """A detector that finds nothing gives no rows, or one row of class -1."""
    found_nothing = are_detections(values) and bool((values[:, 0] < 0).all())
    return found_nothing or magnitude(values) < 1e-6


def moves(results: list[Array], tolerance: float) -> bool:
    """Whether the results vary so much that a constant output cannot agree with all of them."""
    if all(map(is_blank, results)):
        return False
    first, scale = results[0], max(map(magnitude, results))
    for other in results[1:]:
        if first.shape != other.shape:
            return True
        finite = np.isfinite(first) & np.isfinite(other)
        if not measure_gap("", first[finite], other[finite], 2 * tolerance, scale).agrees:
            return True
    return False


class Trials:
    def __init__(self, sides: tuple[Side, Side], tolerance: float) -> None:
        self.sides, self.tolerance = sides, tolerance
        first, second = sides
        self.positions = twins("outputs", first.output_names, second.output_names)
        names = ([port.name for port in side.inputs] for side in sides)
        pairs = zip(first.inputs, twins("inputs", *names))
        self.twin = {port.name: second.inputs[position] for port, position in pairs}
        self.done: list[Trial] = []
        self.engines = ("", "")

    def run_on_given(self, given: Mapping[str, Any], seed: int) -> list[str]:
        """Returns the outputs that were not tested."""
        first, second = self.sides
        ours = with_files_read(given, first.inputs, first.configuration or second.configuration)
        renamed = {self.twin[name].name: given[name] for name in given if name in self.twin}
        theirs = with_files_read(
            renamed, second.inputs, second.configuration or first.configuration
        )
        missing = [port for port in self.ports_to_draw() if port.name not in ours]
        feed = match_inputs(first.inputs, (), drawn_feeds(missing, seed, SPANS[0])[0] | ours)
        self.run([(feed, match_inputs(second.inputs, (), self.for_second(feed) | theirs))])
        return first.output_names if feed and all(map(is_blank, self.done[0].ours)) else []

    def run_on_drawn(self, seed: int) -> list[str]:
        """Returns the outputs that were not tested."""
        for span in SPANS:
            feeds = drawn_feeds(self.ports_to_draw(), seed, span)
            others = [match_inputs(self.sides[1].inputs, (), self.for_second(f)) for f in feeds]
            self.run(list(zip(feeds, others)))
            if not self.unmoved() or not all(gap.agrees for gap in self.gaps()):
                break
        return self.unmoved()

    def ports_to_draw(self) -> list[Port]:
        """A's inputs, with B's size wherever that is larger. So a fixed size wins over -1."""
        ports = []
        for port in self.sides[0].inputs:
            shape, other = port.shape or (), self.twin[port.name].shape or ()
            is_alike = len(shape) == len(other)
            ports.append(port._replace(shape=tuple(map(max, shape, other)) if is_alike else shape))
        return ports

    def for_second(self, feed: Feed) -> Feed:
        return {self.twin[name].name: values for name, values in feed.items()}

    def run(self, feeds: list[tuple[Feed, Feed]]) -> None:
        ours, theirs = (side.run([pair[i] for pair in feeds]) for i, side in enumerate(self.sides))
        self.engines = ours.engine, theirs.engine
        for pair, a, b in zip(feeds, ours.runs, theirs.runs):
            in_our_order = [b[i] for i in self.positions]
            self.done.append(Trial(pair, *aligned(a, in_our_order, self.tolerance)))

    def unmoved(self) -> list[str]:
        """The outputs that ignore the inputs. An integer one may, if some other output moves."""
        outputs = list(zip(self.sides[0].output_names, zip(*(trial.ours for trial in self.done))))
        still = [(name, runs) for name, runs in outputs if not moves(list(runs), self.tolerance)]
        is_all = len(still) == len(outputs)
        return [name for name, runs in still if is_all or runs[0].dtype.kind in "fc"]

    def gaps_of(self, trial: Trial) -> list[Gap]:
        """An output that is nearly zero in one trial is judged by its size in the others."""
        gaps = []
        for index, name in enumerate(self.sides[0].output_names):
            a, b = trial.ours[index], trial.theirs[index]
            scale = max(magnitude(each.ours[index]) for each in self.done)
            gap = measure_gap(name, a, b, self.tolerance, scale)
            if are_detections(a) and a.shape == b.shape:
                rows = measure_gap(name, in_own_units(a, a), in_own_units(b, a), np.inf)
                agrees = rows.absolute <= self.tolerance
                remark = gap.remark or f"{len(a)} detections, in any order"
                gap = gap._replace(relative=rows.absolute, agrees=agrees, remark=remark)
            gaps.append(gap)
        return gaps

    def gaps(self) -> list[Gap]:
        """The worst of each output."""
        by_output = zip(*map(self.gaps_of, self.done))
        return [max(gaps, key=lambda gap: (not gap.agrees, gap.relative)) for gaps in by_output]

    def first_failure(self) -> Trial | None:
        failed = (t for t in self.done if not all(gap.agrees for gap in self.gaps_of(t)))
        return next(failed, None)
