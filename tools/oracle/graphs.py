"""Composes random graphs whose values stay near 1 and depend smoothly on the inputs.

So two engines that both compute such a graph rightly agree to many digits.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import prod

import paddle

from .draw import Draw, Tensor

Size = tuple[int, int]  # In the first run and in the second.
ONE = (1, 1)
LARGEST_BOUND = 6
MOST_ELEMENTS = 2000
MOST_AXES = 5


def fixed(size: int) -> Size:
    return size, size


def is_fixed(size: Size) -> bool:
    return size[0] == size[1]


def product(sizes: Sequence[Size]) -> Size:
    return prod(size[0] for size in sizes), prod(size[1] for size in sizes)


def broadcast(first: Sequence[Size], second: Sequence[Size]) -> list[Size] | None:
    rank = max(len(first), len(second))
    padded = [[ONE] * (rank - len(sizes)) + list(sizes) for sizes in (first, second)]
    if any(a != b and ONE not in (a, b) for a, b in zip(*padded)):
        return None
    return [b if a == ONE else a for a, b in zip(*padded)]


@dataclass(frozen=True, eq=False)
class Node:
    """A float32 value of a graph."""

    tensor: Tensor
    sizes: list[Size]
    bound: float  # No element is larger in magnitude.
    is_exact: bool = False  # The same bits in any engine, so it may be compared or rounded.

    @property
    def rank(self) -> int:
        return len(self.sizes)

    def moved(self, tensor: Tensor, sizes: Sequence[Size] | None = None) -> Node:
        """A value made of this one's elements."""
        return replace(self, tensor=tensor, sizes=self.sizes if sizes is None else list(sizes))

    def computed(self, tensor: Tensor, bound: float) -> Node:
        return Node(tensor, self.sizes, bound)

    def sizes_with(self, axis: int, *sizes: Size) -> list[Size]:
        axis %= self.rank
        return [*self.sizes[:axis], *sizes, *self.sizes[axis + 1 :]]


# Adds ops after a value. It returns no values if it does not suit that one.
Step = Callable[["Graph", Node], Sequence[Node]]


class Graph:
    """The values that one block can read."""

    def __init__(
        self, draw: Draw, steps: Sequence[Step], nodes: Sequence[Node] = (), depth: int = 0
    ) -> None:
        self.draw = draw
        self.steps = steps
        self.nodes = list(nodes)
        self.depth = depth

    def inner(self, *arguments: Node) -> Graph:
        return Graph(self.draw, self.steps, [*self.nodes, *arguments], self.depth + 1)

    def add_input(self, sizes: list[Size]) -> None:
        runs = (self.draw.array([size[run] for size in sizes]) for run in range(2))
        self.nodes.append(Node(self.draw.given(*runs), sizes, 2, is_exact=True))

    def grow(self, count: int) -> None:
        while count > 0:
            step = self.draw.choice(*self.steps)
            made = step(self, self.pick())
            self.nodes += [self.tamed(node) for node in made if is_small(node.sizes)]
            count -= bool(made)

    def tamed(self, node: Node) -> Node:
        if node.bound <= LARGEST_BOUND:
            return node
        if self.draw.bool():
            return node.computed(node.tensor * (4 / node.bound), 4)
        return node.computed((node.tensor * 0.25).tanh(), 1)

    def pick(self, suits: Callable[[Node], object] = lambda _: True) -> Node:
        """Mostly the newest value that suits, so that graphs grow deep."""
        candidates = [node for node in self.nodes if suits(node)]
        return candidates[-1] if self.draw.int(0, 2) else self.draw.choice(*candidates)

    def alike(self, node: Node) -> Node:
        return self.draw.choice(*(other for other in self.nodes if other.sizes == node.sizes))

    def weight(self, shape: Sequence[int], low: float = -1, high: float = 1) -> Tensor:
        """In a region it is a literal, since Paddle 3 loses a weight that is declared there."""
        values = self.draw.array(shape, low=low, high=high)
        return paddle.assign(values) if self.depth else self.draw.parameter(values)

    def constant(self, shape: Sequence[int], low: float = -1, high: float = 1) -> Tensor:
        """A weight, a literal or a fill."""
        form = self.draw.int(0, 3)
        if form == 0:
            return paddle.full(list(shape), self.draw.float(low, high))
        if form == 1:
            return paddle.assign(self.draw.array(shape, low=low, high=high))
        return self.weight(shape, low, high)

    def partner(self, node: Node) -> Node:
        """A value that broadcasts with `node`."""
        if self.draw.int(0, 2):
            suitable = [other for other in self.nodes if broadcast(node.sizes, other.sizes)]
            return self.draw.choice(node, *suitable)
        trailing = node.sizes[self.draw.int(0, node.rank) :]
        sizes = [size if is_fixed(size) and self.draw.bool() else ONE for size in trailing]
        return Node(self.constant([size[0] for size in sizes]), sizes, 1, is_exact=True)

    def size(self, size: Size) -> Tensor | int:
        """`size` for a list of sizes: a number, or read from the shape of some value."""
        places = [
            (node, axis)
            for node in self.nodes
            for axis in range(node.rank)
            if node.sizes[axis] == size
        ]
        if is_fixed(size) and (not places or self.draw.int(0, 3)):
            return size[0]
        node, axis = self.draw.choice(*places)
        read = paddle.shape(node.tensor)[axis - node.rank * self.draw.bool()]
        detours = [lambda: (read + 3) - 3, lambda: (read * 2) // 2, lambda: read * 1]
        return self.draw.choice(*detours)() if self.draw.int(0, 3) == 0 else read

    def condition(self) -> Tensor:
        """One that is constant, or depends on a size or on an input's elements."""
        source = self.draw.choice(*(node for node in self.nodes if node.is_exact and node.rank))
        form = self.draw.int(0, 4)
        if form == 0:
            return paddle.full([1], self.draw.bool(), "bool")
        if form < 3:
            axis = self.draw.axis(source.rank)
            return paddle.shape(source.tensor)[axis] > min(source.sizes[axis])
        return source.tensor.flatten()[0] > 0

    def permutation(self, rank: int) -> list[int]:
        return [int(axis) for axis in self.draw.random.permutation(rank)]


def is_small(sizes: Sequence[Size]) -> bool:
    return len(sizes) <= MOST_AXES and max(product(sizes)) <= MOST_ELEMENTS


def random_graph(draw: Draw, steps: Sequence[Step], ranks: Sequence[int]) -> list[Tensor]:
    """The outputs of a graph with a few inputs that share some of their sizes."""
    graph = Graph(draw, steps)
    choices = [ONE, fixed(2), fixed(3), fixed(4), fixed(6), (1, 3), (2, 3), (5, 4)]
    sizes = [draw.choice(*choices) for _ in range(draw.choice(*ranks))]
    spread = [size if is_fixed(size) else ONE for size in sizes]
    graph.nodes.append(Node(graph.weight([size[0] for size in spread]), spread, 1, is_exact=True))
    for _ in range(draw.int(0, 2)):
        trailing = sizes[draw.int(0, len(sizes) - 1) :]
        graph.add_input([size if draw.int(0, 3) else ONE for size in trailing])
    graph.add_input(sizes)
    inputs = len(graph.nodes)
    graph.grow(draw.int(4, 12))
    made = graph.nodes[inputs:]
    outputs = [node.tensor for node in made[:-1] if draw.int(0, 2) == 0]
    # Paddle cannot save a model with an input that it does not read.
    return [reduce(paddle.subtract, draw.inputs) * 2, made[-1].tensor, *map(paddle.assign, outputs)]
