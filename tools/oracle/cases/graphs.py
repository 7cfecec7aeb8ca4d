"""Random graphs of many ops, for the faults that no single op shows."""

from ..draw import Draw, Tensor, case
from ..graph_steps import ARITHMETIC, CONTROL, LAYERS, LAYOUT, binary
from ..graphs import random_graph


@case(compare="unit")
def arithmetic_graph(draw: Draw) -> list[Tensor]:
    return random_graph(draw, [*ARITHMETIC, *ARITHMETIC, *LAYOUT], ranks=[1, 2, 3])


@case(compare="unit")
def layout_graph(draw: Draw) -> list[Tensor]:
    return random_graph(draw, [*LAYOUT, binary], ranks=[2, 3, 4])


@case(compare="unit")
def layer_graph(draw: Draw) -> list[Tensor]:
    return random_graph(draw, [*LAYERS, *LAYERS, *ARITHMETIC], ranks=[3, 4, 4, 4])


@case(compare="unit")
def control_graph(draw: Draw) -> list[Tensor]:
    return random_graph(draw, [*CONTROL, *CONTROL, *ARITHMETIC, *LAYOUT, *LAYERS], ranks=[2, 3, 4])
