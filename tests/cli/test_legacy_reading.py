"""The translation of legacy programs. The oracle cases check its numbers."""

import re

import pytest

from tests.cli.legacy_programs import (
    ARRAY,
    BOOL,
    INT64,
    RANK_TABLE,
    Block,
    block,
    feed,
    fetch,
    op,
    program,
    var,
)


@pytest.fixture
def write(tmp_path):
    def to_file(data):
        path = tmp_path / "model.pdmodel"
        path.write_bytes(data)
        return path

    return to_file


@pytest.fixture
def text(pirkit, write):
    """The translation of a program, without the flags of its results."""
    return lambda data: re.sub(
        r" \(!?(persistable|stop_gr).*\)", "", pirkit.ok("print", write(data))
    )


def unary(kind, source, target, **attributes):
    return op(kind, f"X={source}", f"Out={target}", **attributes)


def when(condition, index):
    return op(
        "conditional_block", f"Cond={condition}", sub_block=Block(index), is_scalar_condition=True
    )


def around(*parts, **options):
    """A program from `x` to `y`."""
    return program(feed("x"), var("y"), *parts, fetch("y"), **options)


def test_inputs_and_outputs_go_by_their_columns(text):
    printed = text(program(feed("b", col=1), feed("a"), fetch("a", col=1), fetch("b")))
    assert re.findall(r'data\(name = "(\w)"', printed) == ["a", "b"]
    assert re.findall(r'fetch\(.*name = "(\w)", col = (\d)', printed) == [("b", "0"), ("a", "1")]


def test_an_absent_attribute_has_its_default(text):
    assert "%y = softmax(%x, axis = -1)" in text(around(unary("softmax", "x", "y")))


def test_an_older_name_of_an_attribute_is_read(text):
    assert "flip(%x, axis = [0])" in text(around(unary("flip", "x", "y", dims=[0])))


def test_a_wrong_declaration_is_corrected(text):
    printed = text(program(feed("x"), var("y", (7, 7), INT64), unary("relu", "x", "y"), fetch("y")))
    assert "%y = relu(%x) : f32[2]" in printed


@pytest.mark.parametrize(("release", "shape"), [(2004000, "f32[1,1]"), (2006002, "f32[1]")])
def test_rank_0_was_rank_1_before_paddle_2_5(text, release, shape):
    parts = (
        var("mean", (1,)),
        unary("mean", "x", "mean"),
        unary("unsqueeze2", "mean", "y", axes=[0]),
    )
    assert re.search(rf"%y = .* : {re.escape(shape)}\n", text(around(*parts, release=release)))


@pytest.mark.parametrize(("release", "name"), [(1008000, "maximum"), (2006002, "leaky_relu")])
def test_the_version_of_an_op_decides_its_meaning(text, release, name):
    assert f"%y = {name}(" in text(
        around(unary("leaky_relu", "x", "y", alpha=2.0), release=release)
    )


def test_a_large_integer_stays_exact(text):
    fill = op("fill_constant", "", "Out=y", shape=[1], dtype=INT64, str_value=str(2**60 + 1))
    assert str(2**60 + 1) in text(program(var("y", (1,), INT64), fill, fetch("y")))


def test_pad2d_lists_its_paddings_in_another_order(text):
    pad = unary("pad2d", "x", "y", paddings=[1, 2, 3, 4], mode="edge")
    printed = text(program(feed("x", (1, 1, 5, 5)), var("y"), pad, fetch("y")))
    assert re.search(r"%y = .* : f32\[1,1,8,12\]", printed)
    assert '"replicate"' in printed


def test_paddle_3_may_write_attributes_and_ops_that_2_6_lacks(text):
    parts = var("t"), unary("cumprod", "x", "t", dim=0, reverse=True), op("gammaln", "x=t", "out=y")
    printed = text(around(*parts, release=3000000))
    assert "reverse = true" in printed
    assert "%y = gammaln(%t)" in printed


def test_a_custom_op_needs_its_record(pirkit, write, tmp_path):
    model = write(around(unary("gate", "x", "y", level=3)))
    assert "give its record" in pirkit.fails("convert", model, tmp_path / "out.json")
    records = tmp_path / "gate.ops"
    records.write_text("op custom_op.gate(x; level: i32) -> (out)\n")
    assert "custom_op.gate(%x, level = 3)" in pirkit.ok("print", model, "--records", records)


# Control flow and state.


def test_two_conditional_blocks_and_their_selection_are_one_if(text):
    parts = [
        feed("c", (1,), BOOL, col=1),
        *(var(name) for name in ("yes", "no", "mask", "not_c")),
        when("c", 1),
        unary("logical_not", "c", "not_c"),
        when("not_c", 2),
        unary("cast", "c", "mask", out_dtype=2),
        op("select_input", "X=no,yes Mask=mask", "Out=y"),
    ]
    printed = text(
        around(*parts, blocks=[block(unary("sin", "x", "yes")), block(unary("cos", "x", "no"))])
    )
    assert re.findall(r"= (\w+)\(", printed) == ["data", "data", "if", "sin", "cos", "fetch"]
    assert "%y = if(%c)" in printed


def test_a_block_leaks_no_variable(text):
    inner = block(var("y"), unary("cos", "x", "y"))
    parts = feed("c", (1,), BOOL, col=1), unary("sin", "x", "y"), when("c", 1)
    assert "%y = sin(%x)" in text(around(*parts, blocks=[inner]))


def test_a_loop_carries_only_what_is_read_again(text):
    body = block(
        unary("sin", "y", "scratch"),
        unary("cos", "scratch", "y"),
        unary("logical_not", "c", "d"),
        unary("assign", "d", "go"),
    )
    parts = [
        feed("c", (1,), BOOL, col=1),
        *(var("scratch"), var("d", (1,), BOOL), var("go", (1,), BOOL), var("unused", kind=ARRAY)),
        *(unary("assign", "x", "y"), unary("assign", "c", "go")),
        op("while", "Condition=go", sub_block=Block(1)),
    ]
    printed = text(around(*parts, blocks=[body]))
    assert re.search(r"%y = while\(%[^,]+, %[^,]+\) : f32\[2\]", printed)
    assert printed.count("data(") == 2
    assert "create_array" not in printed


def test_a_variable_of_two_dtypes_is_refused_only_if_it_is_read(pirkit, write, tmp_path):
    def model(fetched):
        parts = (
            feed("x"),
            feed("c", (1,), BOOL, col=1),
            var("y"),
            unary("sin", "x", "y"),
            when("c", 1),
        )
        retype = block(unary("cast", "x", "y", out_dtype=INT64))
        return write(program(*parts, fetch(fetched), blocks=[retype]))

    pirkit.ok("convert", model("x"), tmp_path / "out.json")
    assert "on one path" in pirkit.fails("convert", model("y"), tmp_path / "out.json")


def test_a_startup_program_sets_its_parameters(text):
    fill = op("fill_constant", "", "Out=w", shape=[2], value=1.0)
    assert 'set_parameter(%w, parameter_name = "w")' in text(
        program(var("w", persistable=True), fill)
    )


def test_state_is_written_back(text):
    parts = var("step", (1,), persistable=True), unary("increment", "step", "step"), fetch("step")
    assert re.search(r"assign_out_\(%step@\d, %step\)", text(program(*parts)))


# What cannot be translated.


def test_all_obstacles_are_listed_with_their_counts(pirkit, write, tmp_path):
    parts = [
        unary("sequence_erase", "x", "y"),
        unary("sequence_erase", "y", "y"),
        unary("relu", "y", "y", fuse_activation="gelu"),
        op("uniform_random", "", "Out=y", shape=[2], diag_num=1),
    ]
    message = pirkit.fails("convert", write(around(*parts)), tmp_path / "out.json")
    assert "legacy.sequence_erase (2 ops, first at block 0, op 1" in message
    assert "fuses another op" in message
    assert "diag_num = 1" in message
    assert not (tmp_path / "out.json").exists()


def test_an_unknown_attribute_is_refused(pirkit, write, tmp_path):
    source = write(around(unary("relu", "x", "y", cap=6)))
    message = pirkit.fails("convert", source, tmp_path / "m.json")
    assert 'pirkit does not know what its attribute "cap" does' in message


@pytest.mark.parametrize("harmless", [{"cap": 0}, {"out_threshold": 6.0}, {"use_mkldnn": True}])
def test_an_attribute_that_is_off_or_only_a_remark_is_left_out(text, harmless):
    assert text(around(unary("relu", "x", "y", **harmless))) == text(
        around(unary("relu", "x", "y"))
    )


def test_an_output_that_pir_lacks_matters_only_if_it_is_read(pirkit, write, tmp_path):
    relu = var("extra") + op("relu", "X=x", "Out=y Extra=extra")
    pirkit.ok("convert", write(around(relu)), tmp_path / "m.json")
    source = write(around(relu, unary("tanh", "extra", "y")))
    assert 'its output "Extra"' in pirkit.fails("convert", source, tmp_path / "m.json")


def test_a_variable_without_a_pir_type_is_not_copied_as_a_tensor(pirkit, write, tmp_path):
    ranking = var("table", kind=RANK_TABLE) + unary("lod_rank_table", "x", "table", level=0)
    source = write(
        around(ranking, op("reorder_lod_tensor_by_rank", "X=x RankTable=table", "Out=y"))
    )
    message = pirkit.fails("convert", source, tmp_path / "copy.pdmodel")
    assert 'PIR has no type for its variable "table"' in message


CONDITION = feed("c", (1,), BOOL, col=1)
MALFORMED = {
    'block 0, op 1 (relu): variable "z" is not declared': around(unary("relu", "z", "y")),
    'block 0, op 1 (relu): variable "y" is used before': around(unary("relu", "y", "y")),
    'block 0, op 1 (relu): input "X" is missing': around(op("relu", "", "Out=y")),
    'block 0, op 1 (relu): output "Out" is missing': around(op("relu", "X=x")),
    'input "X" takes one variable, not 2': around(unary("relu", "x,x", "y")),
    'attribute "axis" must be of kind int, not string': around(
        unary("softmax", "x", "y", axis="1")
    ),
    'attribute "axis" is missing': around(unary("transpose2", "x", "y")),
    'attribute "out_dtype" is 99, which is no dtype': around(unary("cast", "x", "y", out_dtype=99)),
    "(conditional_block): there is no block 5": around(CONDITION, when("c", 5)),
    "block 1, op 0 (conditional_block): block 1 runs inside itself": around(
        CONDITION, when("c", 1), blocks=[block(when("c", 1))]
    ),
    "block 1 is its own ancestor": around(blocks=[block(parent=2), block(parent=1)]),
    "block 1 refers to block 9": around(blocks=[block(parent=9)]),
}


@pytest.mark.parametrize("message", MALFORMED)
def test_a_malformed_program_is_an_error(pirkit, write, message):
    assert message in pirkit.fails("print", write(MALFORMED[message]))


def test_a_batch_size_without_its_input(pirkit, write):
    filling = op("fill_constant_batch_size_like", "", "Out=y", shape=[1])
    assert '"Input" is missing' in pirkit.fails(
        "print", write(program(var("y"), filling, fetch("y")))
    )


def test_a_backward_slice_of_rank_0(pirkit, write):
    slicing = op("strided_slice", "Input=x", "Out=y", axes=[0], starts=[0], ends=[-1], strides=[-1])
    path = write(program(feed("x", ()), var("y", ()), slicing, fetch("y")))
    assert "rank 0" in pirkit.fails("check", path, "--target", "onnx")
