"""`compare` agrees only if its inputs have tested something, and takes detections for a set."""

import numpy as np
import pirkit
import pytest
from pirkit._commands import main


def model_of(*lines, outputs=("y",), shape="1, 3, 32, 32"):
    head = f'pir 1\n%x = data(name = "x", shape = [{shape}], dtype = float32, place = anywhere)'
    fetches = [f'fetch(%{name}, name = "{name}", col = {i})' for i, name in enumerate(outputs)]
    return pirkit.parse("\n".join([head, *lines, *fetches]))


def compare(a, b, inputs=None):
    return pirkit.compare(a, b, inputs, use_paddle=False)


def bright_patches(gain):
    """Noise averages out, so that it finds nothing there."""
    return model_of(
        "%mean = pool2d(%x, kernel_size = [8, 8], strides = [8, 8], paddings = [0, 0], "
        'ceil_mode = false, exclusive = true, data_format = "NCHW", pooling_type = "avg", '
        'global_pooling = false, adaptive = false, padding_algorithm = "EXPLICIT")',
        f"%over = scale(%mean, scale = {gain}, bias = -0.5, bias_after_scale = false)",
        "%y = relu(%over)",
    )


def test_other_pictures_than_noise_are_tried():
    assert compare(bright_patches(1), bright_patches(1)).agrees
    assert not compare(bright_patches(1), bright_patches(2)).outputs[0].agrees


def test_wider_ranges_are_tried():
    a, b = (model_of(f"%s = scale(%x, bias = {bias})", "%y = relu(%s)") for bias in (-100, -101))
    assert compare(a, a).agrees
    assert not compare(a, b).outputs[0].agrees


@pytest.mark.parametrize("bias", [0, 0.5])
def test_an_output_that_does_not_move_is_untested(bias):
    model = model_of(f"%y = scale(%x, scale = 0, bias = {bias})", "%z = sin(%x)", outputs="zy")
    comparison = compare(model, model)
    assert (comparison.agrees, comparison.untested) == (False, ["y"])
    assert "UNTESTED" in str(comparison)
    assert "--input" in str(comparison)


def test_a_size_may_stay_the_same_beside_floats_that_move():
    model = model_of("%y = shape(%x)", "%z = sin(%x)", outputs="zy")
    assert compare(model, model).agrees


def test_given_inputs_that_give_nothing(tmp_path):
    (path,) = model_of("%y = relu(%x)", shape="2").save(tmp_path / "m.onnx")
    for values, status in [([-1, -2], 1), ([-1, 2], 0)]:
        np.savez(tmp_path / "x.npz", x=np.float32(values))
        assert main(["compare", str(path), str(path), f"--inputs-from={tmp_path}/x.npz"]) == status


ROWS = np.float32([[i % 3, 0.9 - i / 100, 10 * i, 5, 600, 400 + i] for i in range(20)])


def detector(rows, counts=(20,)):
    """With a mask for each row, and the number of rows of each image."""
    model = model_of("%y = sin(%x)", "%m = sin(%x)", "%n = sin(%x)", outputs="ymn")
    for name, values in [("y", rows), ("m", rows[:, 2:5] * 2), ("n", np.int32(counts))]:
        op = model.program.value(name).op
        op.replace_with(pirkit.Builder.before(op).constant(values).results)
    model.program.infer_types()
    return model


def changed(row, column, by):
    rows = ROWS.copy()
    rows[row, column] += by
    return rows


@pytest.mark.parametrize(
    ("rows", "counts", "agrees"),
    [
        (ROWS[::-1], [20], True),
        (ROWS[::-1], [10, 10], False),
        (np.concatenate([ROWS[9::-1], ROWS[:9:-1]]), [10, 10], True),
        (changed(3, 0, 1)[::-1], [20], False),
        (changed(3, 1, 0.01)[::-1], [20], False),
        (changed(3, 4, 1)[::-1], [20], False),
        (ROWS[[0, *range(19)]], [20], False),
        (changed(19, 2, 50), [20], True),
    ],
    ids=[
        "reversed",
        "images swapped",
        "each image",
        "class",
        "score",
        "box",
        "twice",
        "last place",
    ],
)
def test_detections_are_a_set(rows, counts, agrees):
    inputs = {"x": np.ones([1, 3, 32, 32], "float32")}
    assert compare(detector(ROWS, counts), detector(rows, counts), inputs).agrees == agrees


def test_a_table_without_scores_keeps_its_order():
    table = ROWS * np.float32([1, 100, 1, 1, 1, 1])
    inputs = {"x": np.ones([1, 3, 32, 32], "float32")}
    assert not compare(detector(table), detector(table[::-1]), inputs).agrees
