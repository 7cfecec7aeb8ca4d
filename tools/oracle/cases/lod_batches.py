"""Batches of several LoD sequences, for Paddle's targets only: ONNX takes one sequence a run."""

import numpy as np
import paddle
import paddle.nn.functional as F
from paddle.static.nn import sequence_pool

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, raw_op
from .legacy_only import single


def sequences(draw: Draw, width: list[int], dtype: str = "float32", **bounds: float) -> Tensor:
    """A batch of several sequences."""
    offsets = [[0, *np.cumsum(draw.ints(count, 1, 4)).tolist()] for count in (2, 3)]
    offsets[1][-1] = max(offsets[0][-1], offsets[1][-1]) + 1
    runs = (draw.array([each[-1], *width], dtype, **bounds) for each in offsets)
    return draw.given(*runs, lod=offsets)


@case(releases=LEGACY)
def batch_of_sequences(draw: Draw) -> Tensor:
    ids = sequences(draw, [1], "int64", low=0, high=6)
    x = single("lookup_table", {"W": draw.weight([7, 4]), "Ids": ids}, padding_idx=2)
    x = single("mul", {"X": x, "Y": draw.weight([4, 12])})
    x = paddle.tanh(single("elementwise_add", {"X": x, "Y": draw.weight([12])}, axis=1))
    inputs = {"Input": x, "Weight": draw.weight([3, 12]), "Bias": draw.weight([1, 21])}
    outputs = dict.fromkeys(["Hidden", "Cell", "_BatchGate", "_BatchCellPreAct"], "float32")
    hidden, _ = raw_op("lstm", inputs, outputs, is_reverse=draw.bool())
    x = F.dropout(paddle.add_n([x, x]), training=False, mode="downscale_in_infer")
    return sequence_pool(paddle.concat([hidden, x], 1), draw.choice("max", "sum", "last"))


@case(releases=LEGACY)
def pad_and_unpad(draw: Draw) -> list[Tensor]:
    inputs = {"X": sequences(draw, [3]), "PadValue": draw.input(draw.choice([1], [3]))}
    outputs = {"Out": "float32", "Length": "int64"}
    padded, lengths = raw_op("sequence_pad", inputs, outputs, padded_length=draw.choice(-1, 20))
    again = single("sequence_unpad", {"X": padded, "Length": lengths})
    return [padded, lengths, again, sequence_pool(again, "last")]


@case(releases=LEGACY)
def rearranged_sequences(draw: Draw) -> list[Tensor]:
    x = sequences(draw, [4])
    results = [
        single("sequence_reverse", {"X": x}, "Y"),
        single("sequence_expand_as", {"X": sequence_pool(x, "max"), "Y": x}),
        single("sequence_reshape", {"X": x}, new_dim=2),
    ]
    for result in results:
        result.desc.set_lod_level(1)
    return [*results, *(sequence_pool(result, "last") for result in results)]


@case(releases=LEGACY)
def lod_reset(draw: Draw) -> Tensor:
    words = sequences(draw, [3])
    x = paddle.argmax(words, 1).astype("float32").reshape([-1, 1])
    return sequence_pool(single("lod_reset", {"X": x, "Y": words}), "sum")
