"""`pirkit.grad` against finite differences, along seeded directions."""

import re
from pathlib import Path

import numpy as np
import pirkit
import pytest

OPS = Path(__file__).parents[2] / "ops"
SLICE = "axes = [0, 1], infer_flags = [1, 1], decrease_axis"
POOL = (
    "ceil_mode = false, exclusive = true, global_pooling = false, adaptive = false, "
    'padding_algorithm = "EXPLICIT"'
)
WINDOW = 'strides = [2, 1], paddings = [1, 0], data_format = "NCHW"'
WINDOW_3D = 'strides = [2, 1, 1], paddings = [1, 0, 0], data_format = "NCDHW"'
UNARY = (
    "abs acos asin asinh atan atanh assign celu cos cosh digamma elu erf erfinv exp expm1 gammaln "
    "gelu hardswish i0 i0e i1 i1e lgamma log1p logsigmoid pirkit.barrier reciprocal "
    "relu selu sigmoid silu sin sinh softplus softsign tan tanh"
)
BINARY = "add subtract multiply divide maximum minimum fmax fmin atan2 copysign remainder"
FLAT = "ceil floor round rint sign trunc pirkit.round_half_away zeros_like ones_like"

# Formulas in x and y, by the shapes of those two. Their elements lie between -0.9 and 0.9.
FORMULAS = {
    ((3, 4), (4,)): [
        *(f"{name}(x) * y" for name in UNARY.split()),
        *(f"{name}(x, y)" for name in BINARY.split()),
        *(f"{name}(x) + x * y" for name in FLAT.split()),
        "softmax(x, axis = 0) * log_softmax(x * y, axis = 1)",
        "floor_divide(x, y) + trunc_divide(x, y) + x * y",
        "sqrt(x + 1) * rsqrt(y + 1) + log(x + 1) + acosh(y + 2)",
        "pow(x, y = 3) * pow(y, y = 0) + elementwise_pow(x + 1, y)",
        "relu6(x * 9) + hardtanh(x, t_min = -0.5, t_max = 0.5) * softshrink(y, threshold = 0.2)",
        "hardsigmoid(x, slope = 0.9, offset = 0.4) * y",
        "clip(x, min(y), max(y))",
        "scale(x, sum(y), bias = 0.3, bias_after_scale = false)",
        "where(x > y, x * x, y) + pirkit.select(x > 0, y, x)",
        "polygamma(x + 2, n = 2) * gammaincc(x + 2, y + 2.5)",
        "gammaincc(full_like(x, 2.5), y + 1) * x",
        "full_like(x, sum(y)) * x + full_with_tensor(sum(x), shape(y), dtype = float64)",
        "arange(sum(y), sum(y) + 3.9, sum(x * x) / 99 + 1, dtype = float64) * x",
        'prelu(x, y, data_format = "NHWC", mode = "channel")',
        "sum(x * y, 0) * mean(x, [0]) + max(x, 0) * min(x * y, 0) + prod(x, 0, keepdim = false,"
        " reduce_all = false)",
        "p_norm(x * y, porder = 3.0, axis = 1) + p_norm(x, axis = -1) + p_norm(x, porder = inf)",
        "frobenius_norm(x + y, [0], keep_dim = true, reduce_all = false)",
        "cumsum(x * y, 1, exclusive = true) * cumsum(x, 0, reverse = true)",
        "topk(x * y, 2, axis = 0)",
        "flip(x, axis = [1]) * tile(y, [3, 1]) * expand(y, [3, 4])",
        "transpose(unsqueeze(x * y, [1]), perm = [2, 0, 1])",
        "flatten(squeeze(unsqueeze(x * y, [0, 3]), [0]), start_axis = 0, stop_axis = 1)",
        f"slice(x * y, [1, -3], [9, -1], {SLICE} = [])"
        f" * slice(x, [0, 1], [1, 2], {SLICE} = [0, 1])",
        "gather(x * y, [2, 0, 2], 1) + pirkit.take(x, reshape([1, -1, 1], [3]), axis = 1)",
        "gather_nd(x * y, reshape([1, 2, 1, 2, 0, 3], [3, 2]))",
        "square(scatter_nd_add(x, reshape([2, 2], [2, 1]), stack(list(y, y * y), axis = 0)))",
        "square(concat(split(x * y, [1, 3], 1), 1)) * concat(split_with_num(x, 1, num = 2), 1)",
        "square(concat(list(x, unsqueeze(y, [0])), 0))",
        "square(pirkit.sum_to(x * x, y)) * y",
        "square(matmul(x, y)) + matmul(y, x, transpose_y = true)",
        "layer_norm(x, y, y * y, begin_norm_axis = 1)",
        "z = complex(x, y); abs(z) + real(z * z) * imag(exp(z))",
    ],
    ((2, 3, 3), (1, 3, 3)): [
        "matmul(x, y, transpose_x = true) * matmul(y, x, transpose_x = true, transpose_y = true)",
        "inverse(matmul(x, x, transpose_x = true) + matmul(y, y, transpose_y = true))",
        "det(x + y)",
        "cholesky(matmul(x, x, transpose_x = true) + matmul(y, y, transpose_y = true))",
        "square(svd(x * y))",
        "layer_norm(x, begin_norm_axis = 1) * group_norm(y, groups = 3)"
        " * instance_norm(x, epsilon = 0.1)",
        "s = x * y + transpose(x * y, perm = [0, 2, 1]); eigh(s) * eigvalsh(s)",
    ],
    ((2, 4, 5, 4), (4, 2, 3, 2)): [
        f"conv2d(x, y, groups = 2, dilations = [1, 2], {WINDOW})",
        f"conv2d_transpose(x, y, groups = 2, output_padding = [1, 0], {WINDOW})",
        f"depthwise_conv2d(x, sum(y, 1, keepdim = true), groups = 4, {WINDOW})",
        f"depthwise_conv2d_transpose(x, y, groups = 4, {WINDOW})",
        f"conv3d(unsqueeze(x, [4]), unsqueeze(y, [4]), groups = 2, {WINDOW_3D})",
        f"conv3d_transpose(unsqueeze(x, [4]), unsqueeze(y, [4]), {WINDOW_3D})",
        f'pool2d(x, [3, 2], pooling_type = "max", {WINDOW}, {POOL}) * sum(y)',
        f'pool2d(x, [3, 2], pooling_type = "avg", {WINDOW}, {POOL}) * sum(y)',
        f'pool3d(unsqueeze(x, [4]), kernel_size = [2, 2, 1], pooling_type = "max", {WINDOW_3D},'
        f" {POOL}) * sum(y)",
    ],
}

# Bodies that compute %out from %x and %y, which are both f64[?,3].
LOOP = """
%zero = full(shape = [1], value = 0, dtype = int64)
%one = full(shape = [1], value = 1, dtype = int64)
%trips = full(shape = [1], value = {trips}, dtype = int64)
%starts = less_than(%zero, %trips)
%empty = create_array(dtype = float64) : array<f64[?,3]>
%n, %last, %all = while(%starts, %zero, %x, %empty) : i64[1], f64[?,3], array<f64[?,3]> {{
  ^(%i: i64[1], %state: f64[?,3], %array: array<f64[?,3]>)
  {body}
  %j = add(%i, %one)
  %goes_on = less_than(%j, %trips)
  cf.yield(%goes_on, %j, %next, %written)
}}
{end}
"""
RECUR = "%p = multiply(%state, %y) %next = sin(%p)"
APPEND = "%end = array_length(%array) %written = array_write_(%array, %next, %end)"
BRANCH = """
  %total = sum(%state) %limit = full(shape = [], value = 0, dtype = float64)
  %is_above = greater_than(%total, %limit)
  %next = if(%is_above) : f64[?,3] {
    %a = multiply(%state, %y) %b = cos(%a) cf.yield(%b)
  } { %c = tanh(%state) cf.yield(%c) }
"""
JOIN = "%out, %sizes = array_to_tensor(%all, axis = 0, use_stack = {})"
BODIES = {
    "branch": f"%state = multiply(%x, %y) {BRANCH} %out = multiply(%next, %x)",
    "loop": LOOP.format(trips=3, body=RECUR + APPEND, end="%out = multiply(%last, %y)"),
    "idle loop": LOOP.format(trips=0, body=RECUR + APPEND, end="%out = multiply(%last, %y)"),
    "branch in a loop": LOOP.format(trips=3, body=BRANCH + APPEND, end="%out = sin(%last)"),
    "stacked trips": LOOP.format(trips=3, body=RECUR + APPEND, end=JOIN.format("true")),
    "growing trips": LOOP.format(
        trips=3,
        body="%top = slice(%y, starts = [0], ends = [1], axes = [0], infer_flags = [1],"
        " decrease_axis = []) %p = multiply(%state, %top) %parts = builtin.combine(%p, %top)"
        f" %next = concat(%parts, axis = 0) {APPEND}",
        end=JOIN.format("false"),
    ),
    "array written twice": LOOP.format(
        trips=3,
        body=f"{RECUR} %once = array_write_(%array, %next, %i) %first = array_read(%once, %zero)"
        " %sum = multiply(%first, %next) %written = array_write_(%once, %sum, %zero)",
        end="%out = array_read(%all, %zero)",
    ),
    "groups": "%ids = full_int_array(value = [0, 0], dtype = int64)"
    " %ends = full_int_array(value = [1, 0], dtype = int64)"
    ' %a = segment_pool(%x, %ids, pooltype = "MAX") : f64[?,3], null'
    ' %b = send_u_recv(%y, %ends, %ids, reduce_op = "MIN") : f64[?,3], null'
    ' %c = send_ue_recv(%x, %y, %ends, %ids, message_op = "MUL", reduce_op = "MAX")'
    " : f64[?,3], null"
    " %ab = multiply(%a, %b) %out = add(%ab, %c)",
    "list": "%parts = split_with_num(%x, axis = 1, num = 3)"
    " %part = builtin.slice(%parts, index = 1) : f64[?,1]"
    " %a, %b, %c = builtin.split(%parts) : f64[?,1], f64[?,1], f64[?,1]"
    " %p = multiply(%part, %c) %out = multiply(%p, %y)",
}

# These round their operand, and pass the gradient on as if they did not.
STRAIGHT_THROUGH = "fake_.*|cast"
# Decompositions of the ops on complex numbers make these.
REACHED_INDIRECTLY = "pirkit.complex_.*"


def declare(name, shape):
    sizes = ",".join("?" if size < 0 else str(size) for size in shape)
    settings = f'name = "{name}", shape = {list(shape)}, dtype = float64, place = anywhere'
    return f"%{name} = data({settings}) : f64[{sizes}]\n"


def model_of(body, shapes, records=()):
    inputs = "".join(declare(name, shape) for name, shape in zip("xy", shapes))
    end = '%flat = reshape(%out, shape = [-1])\nfetch(%flat, name = "out", col = 0)'
    return pirkit.parse(f"pir 1\n{inputs}{body}\n{end}", records=records)


def with_gradients(model, of):
    """A model that gives the weighted sum of the sines of `of`, and then its gradients."""
    program = model.program
    builder = pirkit.Builder.at_end(program.body)
    terms = [builder.op("sum", [builder.op("sin", [value]).result]).result for value in of]
    total = builder.op("add", [terms[0], terms[-1]]).result
    return total, pirkit.grad(program, total, ["x", "y"])


def check_against_differences(model, shapes, seed, order, step=1e-6, tolerance=2e-6):
    """Checks the last of `order` derivatives, each of a sum of the sines of the one before."""
    random = np.random.default_rng(seed)
    values = [model.program.value("out")]
    for _ in range(order):
        total, values = with_gradients(model, values)
    fetching = pirkit.Builder.at_end(model.program.body)
    for column, value in enumerate([total, *values], 1):
        fetching.op("fetch", [value], {"name": f"result{column}", "col": column})

    point = [random.uniform(0.1, 0.9, shape) * random.choice([-1, 1], shape) for shape in shapes]
    gradients = model(*point)[2:]
    assert [gradient.shape for gradient in gradients] == list(shapes)
    for moved in range(2):
        direction = random.normal(size=shapes[moved])
        totals = []
        for distance in (step, -step):
            shifted = list(point)
            shifted[moved] = point[moved] + direction * distance
            totals.append(float(model(*shifted)[1]))
        slope = (totals[0] - totals[1]) / (2 * step)
        scale = max(np.linalg.norm(gradients[moved]), 1)
        assert np.vdot(gradients[moved], direction) == pytest.approx(slope, abs=tolerance * scale)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    ("shapes", "formula"),
    [(shapes, each) for shapes, listed in FORMULAS.items() for each in listed],
)
def test_rule(tmp_path, shapes, formula, order):
    *locals_, last = formula.split(";")
    records = tmp_path / "f.ops"
    precision = {}
    if formula.startswith(("conv", "depthwise")):  # ONNX Runtime has those in float32 only.
        locals_ = [f"{name} = cast({name} * 0.5, dtype = float32)" for name in "xy"]
        precision = {"step": 3e-3, "tolerance": 3e-3}
    text = (
        "".join(f"{local};" for local in locals_) + f"cast(reshape({last}, [-1]), dtype = float64)"
    )
    records.write_text(f"op custom_op.f(x, y) -> (out)\n  decompose {text}\n")
    for seed, first_size in enumerate([shapes[0][0], -1]):
        declared = [(first_size, *shapes[0][1:]), shapes[1]]
        model = model_of("%out = custom_op.f(%x, %y) : f64[?]", declared, [records])
        check_against_differences(model, shapes, seed, order, **precision)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", BODIES)
def test_program(name, seed, order):
    model = model_of(BODIES[name], [(-1, 3), (-1, 3)])
    check_against_differences(model, [(2, 3), (2, 3)], seed, order)


def test_each_rule_is_checked():
    records = "\n".join(path.read_text() for path in OPS.glob("*.ops"))
    ruled = re.findall(r"^op ([\w.]+)\(.*\n(?: .*\n)*?  gradient ", records, re.MULTILINE)
    checked = " ".join(
        [*(each for listed in FORMULAS.values() for each in listed), *BODIES.values()]
    )
    unchecked = [name for name in ruled if not re.search(rf"\b{name}\(", checked)]
    assert len(ruled) > 100
    exempt = f"{STRAIGHT_THROUGH}|{REACHED_INDIRECTLY}"
    assert [name for name in unchecked if not re.fullmatch(exempt, name)] == []


def test_cast_and_quantisation_pass_the_gradient_on():
    body = (
        "%a = cast(%x, dtype = float32) %b, %s = fake_quantize_dequantize_abs_max(%a)"
        " : f32[3], f32[1] %out = multiply(%b, %b)"
    )
    model = model_of(body, [(3,)])
    (gradient,) = pirkit.grad(model.program, "out", "x")
    pirkit.Builder.at_end(model.program.body).op("fetch", [gradient], {"name": "g", "col": 1})
    squares, gradients = model(np.array([0.3, 0.51, 1.0]))
    assert gradients.dtype == np.float64
    np.testing.assert_allclose(gradients, 2 * np.sqrt(squares), rtol=1e-6)


def test_convert_adds_the_gradients_and_their_weights(tmp_path):
    model = model_of("%out = multiply(%x, %y)", [(-1,), (-1,)])
    model.save(tmp_path / "model.json", grad=["out"], wrt=["y"], grad_weights=True)
    saved = pirkit.load(tmp_path / "model.json")
    inputs = {"x": np.array([2.0, 3.0]), "y": np.array([5.0]), "out@GRAD": np.array([1.0, 10.0])}
    results = saved.run(inputs)
    assert {name: value.tolist() for name, value in results.items()} == {
        "out": [10, 15],
        "y@GRAD": [32],
    }


def test_an_input_that_is_overwritten_counts_as_it_was_given(tmp_path):
    model = model_of("%a = scale_(%x, scale = 3.0) %out = multiply(%x, %y)", [(2,), (2,)])
    model.save(tmp_path / "model.pir", grad=["out"], wrt=["x"])
    assert pirkit.load(tmp_path / "model.pir")(np.ones(2), np.full(2, 5.0))[1].tolist() == [15, 15]


def test_a_record_may_give_the_rule(tmp_path):
    records = tmp_path / "f.ops"
    records.write_text(
        "op custom_op.steps(x) -> (out)\n  shape same(x)\n  decompose floor(x)\n"
        "  gradient out_grad * 2\n"
    )
    model = model_of("%out = custom_op.steps(%x)", [(2,)], [records])
    model.save(tmp_path / "model.pir", grad=["out"])
    saved = pirkit.load(tmp_path / "model.pir", records=[records])
    assert saved(np.zeros(2))[1].tolist() == [2, 2]


def test_an_op_without_a_gradient_is_named_with_its_path_and_nothing_changes():
    body = "%a = sin(%x) %b = nextafter(%a, %y) : f64[2] %c = cos(%b) %out = add(%c, %x)"
    model = model_of(body, [(2,), (2,)])
    before = [op.name for op in model.program.walk()]
    with pytest.raises(pirkit.UnconvertibleError) as raised:
        pirkit.grad(model.program, "out", "x")
    assert "(pd_op.nextafter, %b): it has no gradient" in str(raised.value)
    assert "It lies on the path %x -> %a -> %b -> %c -> %out" in str(raised.value)
    assert [op.name for op in model.program.walk()] == before


def test_random_numbers_are_not_drawn_again():
    model = model_of("%out = dropout(%x, p = 0.5)", [(2,)])
    with pytest.raises(pirkit.UnconvertibleError, match="other random numbers"):
        pirkit.grad(model.program, "out", "x")


def test_only_floats_have_gradients():
    model = model_of("%out = argmax(%x, axis = 0)", [(2,)])
    with pytest.raises(pirkit.UsageError, match="only a float tensor"):
        pirkit.grad(model.program, "out", "x")
