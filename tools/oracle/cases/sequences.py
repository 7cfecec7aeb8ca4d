"""Recurrent layers, LoD sequences and decoders."""

import paddle

from ..draw import Draw, Tensor, case
from ..raw import LEGACY, PIR, raw_op


def sequence(draw: Draw, width: list[int], dtype: str = "float32", **bounds: float) -> Tensor:
    """One LoD sequence, of another length in each run."""
    steps = [draw.int(1, 4), draw.int(5, 8)]
    runs = (draw.array([count, *width], dtype, **bounds) for count in steps)
    return draw.given(*runs, lod=[[0, count] for count in steps])


def activation(draw: Draw) -> str:
    return draw.choice("sigmoid", "tanh", "relu", "identity")


@case
def rnn(draw: Draw) -> list[Tensor]:
    kind, layers, directions = draw.choice("LSTM", "GRU", "SimpleRNN"), *draw.ints(2, 1, 2)
    time_major = draw.bool()
    options = {"activation": draw.choice("tanh", "relu")} if kind == "SimpleRNN" else {}
    direction = "bidirect" if directions == 2 else "forward"
    layer = getattr(paddle.nn, kind)(3, 4, layers, direction, time_major, **options)
    layer.eval()
    x = draw.input([5, 3, 3] if time_major else [3, 5, 3], dynamic=[0, 1])
    states = None
    if draw.bool():
        count = 2 if kind == "LSTM" else 1
        states = [draw.input([layers * directions, 3, 4], dynamic=[1]) for _ in range(count)]
        states = tuple(states) if kind == "LSTM" else states[0]
    lengths = draw.input([3], "int32", low=0, high=5, dynamic=[0]) if draw.bool() else None
    return list(layer(x, states, lengths))


@case
def lstm(draw: Draw) -> list[Tensor]:
    peepholes, has_states = draw.bool(), draw.bool()
    inputs = {
        "Input": sequence(draw, [12]),
        "H0": draw.input([1, 3]) if has_states else None,
        "C0": draw.input([1, 3]) if has_states else None,
        "Weight": draw.weight([3, 12]),
        "Bias": draw.weight([1, 21 if peepholes else 12]),
    }
    return raw_op(
        "lstm",
        inputs,
        dict.fromkeys(["Hidden", "Cell", "_BatchGate", "_BatchCellPreAct"], "float32"),
        use_peepholes=peepholes,
        is_reverse=draw.bool(),
        is_test=True,
        gate_activation=draw.choice("sigmoid", "tanh"),
        cell_activation=activation(draw),
        candidate_activation=activation(draw),
    )


@case(releases=PIR)
def gru(draw: Draw) -> list[Tensor]:
    inputs = {
        "Input": sequence(draw, [9]),
        "H0": draw.input([1, 3]) if draw.bool() else None,
        "Weight": draw.weight([3, 9]),
        "Bias": draw.weight([1, 9]) if draw.bool() else None,
    }
    return raw_op(
        "gru",
        inputs,
        dict.fromkeys(["_BatchGate", "_BatchResetHiddenPrev", "_BatchHidden", "Hidden"], "float32"),
        activation=activation(draw),
        gate_activation=draw.choice("sigmoid", "tanh"),
        is_reverse=draw.bool(),
        origin_mode=draw.bool(),
        is_test=False,
    )


@case
def gru_unit(draw: Draw) -> list[Tensor]:
    inputs = {
        "Input": draw.input([2, 9], dynamic=[0]),
        "HiddenPrev": draw.input([2, 3], dynamic=[0]),
        "Weight": draw.weight([3, 9]),
        "Bias": draw.weight([1, 9]) if draw.bool() else None,
    }
    return raw_op(
        "gru_unit",
        inputs,
        dict.fromkeys(["_Gate", "_ResetHiddenPrev", "Hidden"], "float32"),
        activation=draw.int(0, 3),
        gate_activation=draw.int(0, 3),
        origin_mode=draw.bool(),
    )


@case
def sequence_pool(draw: Draw) -> list[Tensor]:
    return raw_op(
        "sequence_pool",
        {"X": sequence(draw, draw.choice([3], [2, 3]))},
        {"Out": "float32", "_MaxIndex": "int32"},
        is_test=True,
        pooltype=draw.choice("SUM", "AVERAGE", "SQRT", "MAX", "FIRST", "LAST"),
        pad_value=draw.choice(0.0, 1.5),
    )


@case
def sequence_softmax(draw: Draw) -> list[Tensor]:
    return raw_op("sequence_softmax", {"X": sequence(draw, [1])}, {"Out": "float32"})


@case
def sequence_expand(draw: Draw) -> list[Tensor]:
    inputs = {"X": draw.input([1, 3]), "Y": sequence(draw, [2])}
    return raw_op("sequence_expand", inputs, {"Out": "float32"}, ref_level=draw.int(-1, 0))


@case
def sequence_conv(draw: Draw) -> list[Tensor]:
    length = draw.int(1, 4)
    return raw_op(
        "sequence_conv",
        {"X": sequence(draw, [3]), "PaddingData": None, "Filter": draw.weight([3 * length, 2])},
        {"Out": "float32"},
        contextLength=length,
        paddingTrainable=False,
        contextStart=draw.int(-3, 1),
        contextStride=1,
    )


@case(releases=LEGACY)
def row_conv(draw: Draw) -> list[Tensor]:
    x = sequence(draw, [3]) if draw.bool() else draw.input([2, 4, 3], dynamic=[0, 1])
    inputs = {"X": x, "Filter": draw.weight([draw.int(1, 3), 3])}
    return raw_op("row_conv", inputs, {"Out": "float32"})


@case
def im2sequence(draw: Draw) -> list[Tensor]:
    return raw_op(
        "im2sequence",
        {"X": draw.input([1, 2, 4, 6], dynamic=draw.choice([], [3])), "Y": None},
        {"Out": "float32"},
        kernels=draw.ints(2, 1, 3),
        strides=draw.ints(2, 1, 2),
        paddings=draw.ints(4, 0, 1),
        out_stride=[1, 1],
    )


@case
def sequence_mask(draw: Draw) -> Tensor:
    lengths = draw.input(draw.choice([3], [2, 2]), draw.choice("int32", "int64"), low=1, high=5)
    width = draw.input([1], "int32", low=1, high=6) if draw.bool() else draw.choice(None, 4)
    return paddle.nn.functional.sequence_mask(lengths, width, draw.choice("int64", "float32"))


@case
def viterbi_decode(draw: Draw) -> list[Tensor]:
    potentials = draw.input([3, 5, 4], dynamic=[0, 1])
    lengths = draw.input([3], "int64", low=1, high=draw.choice(1, 3, 5), dynamic=[0])
    return list(paddle.text.viterbi_decode(potentials, draw.weight([4, 4]), lengths, draw.bool()))


@case
def crf_decoding(draw: Draw) -> list[Tensor]:
    is_padded = draw.bool()
    inputs = {
        "Emission": draw.input([3, 5, 4], dynamic=[0]) if is_padded else sequence(draw, [4]),
        "Transition": draw.weight([6, 4]),
        "Label": None,
        "Length": draw.input([3, 1], "int64", low=0, high=5, dynamic=[0]) if is_padded else None,
    }
    if is_padded and draw.bool():
        inputs["Label"] = draw.input([3, 5], "int64", low=0, high=3, dynamic=[0])
    return raw_op("crf_decoding", inputs, {"ViterbiPath": "int64"})


@case
def gather_tree(draw: Draw) -> Tensor:
    dtype, shape = draw.choice("int32", "int64"), [draw.int(1, 4), 2, 3]
    ids = draw.input(shape, dtype, low=0, high=50, dynamic=[0, 1])
    parents = draw.input(shape, dtype, low=0, high=2, dynamic=[0, 1])
    return paddle.nn.functional.gather_tree(ids, parents)


@case
def ctc_align(draw: Draw) -> list[Tensor]:
    options = {"blank": draw.int(0, 1), "merge_repeated": draw.bool(), "padding_value": 7}
    if draw.bool():
        tokens = sequence(draw, [1], "int64", low=0, high=draw.choice(0, 2))
        inputs = {"Input": tokens, "InputLength": None}
        return raw_op("ctc_align", inputs, {"Output": "int64"}, **options)
    inputs = {
        "Input": draw.input([2, 6], "int64", low=0, high=2, dynamic=[0]),
        "InputLength": draw.input([2, 1], "int64", low=0, high=6, dynamic=[0]),
    }
    return raw_op("ctc_align", inputs, {"Output": "int64", "OutputLength": "int64"}, **options)
