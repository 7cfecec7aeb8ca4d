"""Reading PIR JSON as Paddle, other tools and accidents leave it."""

import json

import pytest

OPS = "program.regions[0].blocks[0].ops"


def tensor(*dims):
    return {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, list(dims), "NCHW", [], 0]}


def named(name, tag, value, key="D"):
    return {"AT": {"#": tag, key: value}, "N": name}


def op(name, operands=(), results=(), attributes=()):
    return {
        "#": name,
        "A": list(attributes),
        "I": [{"%": operand} for operand in operands],
        "O": [{"%": result, "TT": tensor(2)} for result in results],
        "OA": [],
    }


def region(ops, **block):
    return {"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": list(ops), **block}]}


def document(*ops, version=4, **block):
    header = {"magic": "pir", "trainable": True, "version": version}
    return {"base_code": header, "program": {"regions": [region(ops, **block)]}}


def leaky(tag, version):
    slope = named("negative_slope", tag, 0.25)
    return document(op("t.x", [], [1]), op("1.leaky_relu_", [1], [2], [slope]), version=version)


def holding(tag, value, key="D"):
    return document(op("t.x", attributes=[named("k", tag, value, key)]))


def nested(depth):
    """As text, since Python's encoder has a limit of its own."""
    opening = '{"#":"t.x","A":[],"I":[],"O":[],"regions":[{"blocks":[{"args":[],"ops":['
    return json.dumps(document("@")).replace('"@"', opening * depth + "]}]}]}" * depth)


@pytest.fixture
def source(tmp_path):
    def write(content):
        path = tmp_path / "in.json"
        path.write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return path

    return write


@pytest.fixture
def converted(pirkit, source, tmp_path):
    def convert(content, *flags):
        pirkit.ok("convert", source(content), tmp_path / "out.json", *flags)
        return json.loads((tmp_path / "out.json").read_text())

    return convert


def with_keys_reversed(value):
    if isinstance(value, dict):
        return {key: with_keys_reversed(value[key]) for key in reversed(value)}
    return [with_keys_reversed(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize(
    "spell",
    [
        lambda model: json.dumps(model, indent=2).replace("\n", "\r\n"),
        lambda model: "\ufeff" + json.dumps(model) + "\n",
        lambda model: json.dumps(with_keys_reversed(model)),
        lambda model: json.dumps(model).replace("[2]", "[2.0]"),
    ],
    ids=["indented with CRLF", "BOM", "key order", "whole floats"],
)
def test_reformatted_json_reads_the_same(converted, spell):
    model = leaky("0.a_f32", version=1)
    assert converted(spell(model)) == model


def test_regions_and_arguments_may_come_in_any_order(pirkit, source):
    arguments = {
        "args": [{"#": -1, "TT": tensor(2)}],
        "kwargs": [{"#": -2, "TT": tensor(3), "key": "k"}],
    }
    flag = named("stop_gradient", "0.a_bool", True)
    holder = op("t.loop", [1], [2], [named("k", "0.a_i32", 1)])
    holder |= {"OA": [flag], "regions": [region([op("t.y", [-1, -2, 1], [3])], **arguments)]}
    weight = {"#": "p", "A": [0, 1, 1, "w"], "O": {"%": 1, "TT": tensor(2)}, "OA": [1, 0, 1]}
    model = document(weight, holder, op("t.z", [2]))
    text = pirkit.ok("print", source(model))
    assert "t.y(" in text
    assert pirkit.ok("print", source(with_keys_reversed(model))) == text


def test_a_file_cut_off_anywhere_is_refused_as_such(pirkit, source):
    text = json.dumps(leaky("0.a_f64", version=4), separators=(",", ":"))
    for end in [*range(20, len(text), 7), *range(len(text) - 8, len(text))]:
        assert "the file is cut off" in pirkit.fails("info", source(text[:end])), text[:end]


def test_readable_output_is_indented_as_paddle_does(pirkit, source, tmp_path):
    model = leaky("0.a_f64", version=4)
    pirkit.ok("convert", source(model), tmp_path / "out.json", "--readable")
    assert (tmp_path / "out.json").read_text() == json.dumps(model, indent=4, sort_keys=True)


def test_any_ids_are_taken_and_counted_anew(converted):
    sparse = document(op("t.x", [], [2**40]), op("t.y", [2**40, 0], [1]))
    assert converted(sparse) == document(op("t.x", [], [1]), op("t.y", [1, 0], [2]))


def test_the_first_of_two_attributes_wins_and_tracebacks_go(converted):
    first, second = named("k", "0.a_i32", 1), named("k", "0.a_i32", 2)
    traceback = named("op_callstack", "0.a_str", "/home/someone/train.py")
    assert converted(document(op("t.x", attributes=[traceback, first, second]))) == holding(
        "0.a_i32", 1
    )


@pytest.mark.parametrize(
    ("written", "loadable"),
    [
        (holding("0.a_f32", "NaN", "VD"), holding("0.a_f32", "NAN", "VD")),
        (holding("1.a_layout", "ONEDNN"), holding("1.a_layout", "MKLDNNLAYOUT")),
        (leaky("0.a_f32", version=4), leaky("0.a_f64", version=4)),
        (leaky("0.a_f32", version=0), leaky("0.a_f64", version=4)),
        (leaky("0.a_f64", version=0), leaky("0.a_f64", version=4)),
    ],
    ids=["NaN", "ONEDNN", "missed patch", "narrow development build", "wide development build"],
)
def test_what_paddle_cannot_load_is_repaired(converted, written, loadable):
    assert converted(written, "--target", "paddle-3.3") == loadable


def test_positional_arguments_under_kwargs_are_dropped(converted):
    arguments = [{"#": -1, "TT": tensor(2)}]
    use = op("t.x", [-1])
    assert converted(document(use, args=arguments, kwargs=arguments)) == document(
        use, args=arguments
    )


@pytest.mark.parametrize("size", [-1, 10, 30, 50])
@pytest.mark.parametrize("scale", [0.5799999833106995, 0.699999988079071, 2.0999999046325684])
def test_a_scale_returns_to_its_own_version_unchanged(converted, size, scale):
    x = op("t.x", [], [1])
    x["O"][0]["TT"] = tensor(1, 1, size, size)
    attributes = [
        named("data_format", "0.a_str", "NCHW"),
        *(named(name, "0.a_i32", -1) for name in ("out_d", "out_h", "out_w")),
        named("scale", "0.a_array", [{"#": "0.a_f32", "D": scale}] * 2),
        named("interp_method", "0.a_str", "nearest"),
        named("align_corners", "0.a_bool", False),
        named("align_mode", "0.a_i32", 0),
    ]
    model = document(x, op("1.nearest_interp", [1, 0, 0, 0], [2], attributes), version=1)
    assert converted(model) == model


FAULTS = {
    "wrong tag": (holding("0.a_i33", 1), f"{OPS}[0].A[0].AT.#: expected the tag of an attribute"),
    "wrong payload": (holding("0.a_bool", 1), f"{OPS}[0].A[0].AT.D: expected true or false"),
    "i32 range": (holding("0.a_i32", 2**31), f"{OPS}[0].A[0].AT.D: 2147483648 is out of range"),
    "i64 range": (holding("0.a_i64", 2**63), f"{OPS}[0].A[0].AT.D: {2**63} is out of range"),
    "any range": (holding("0.a_i64", 2**70), f'{OPS}[0].A[0].AT.D: "{2**70}" is out of range'),
    "f32 range": (holding("0.a_f32", 1e39), f"{OPS}[0].A[0].AT.D: 1e+39 is out of range"),
    "fraction": (holding("1.a_intarray", [1, 1.5]), f"{OPS}[0].A[0].AT.D[1]: expected an integer"),
    "rank": (holding("0.a_type", tensor(*[1] * 33)), "D.D[1]: rank 33 is past the limit of 32"),
    "lost part": (holding("0.a_c64", [None, 0]), "D[0]: this part of a complex number is lost"),
    "duplicate id": (document(op("t.x", [], [1, 1])), f"{OPS}[0].O[1].%: duplicate id"),
    "dangling id": (document(op("t.x", [7])), f"{OPS}[0].I[0].%: undefined value"),
    "lost keyword": (document(op("t.x", [-1]), kwargs=[]), "whose definition is lost"),
    "missing key": (document({"#": "t.x"}), f'{OPS}[0]: key "A" is missing'),
    "newer version": (document(version=5), "base_code.version: version 5 is newer"),
    "deep regions": (nested(257), "blocks[0]: regions are nested past the limit of 256"),
    "very deep regions": (nested(20000), "regions are nested past the limit of 256"),
    "cut off": (json.dumps(holding("0.a_i32", 1))[:-50], "the file is cut off"),
    "more after the end": (json.dumps(document()) + "{}", "there is more after the end"),
    "fault under an unknown key": (
        json.dumps(document(op("t.x"), comment="@")).replace('"@"', "[1 2]"),
        'blocks[0].comment[0]: expected "," or "]"',
    ),
    "deep types": (
        json.dumps(holding("0.a_type", "@")).replace('"@"', "[" * 2000 + "]" * 2000),
        "nested past the limit of 32",
    ),
    "two top regions": (
        {**document(), "program": {"regions": [region([]), region([])]}},
        "program.regions: expected 1 item, found 2",
    ),
    "no list": (document({**op("t.x"), "I": {}}), f"{OPS}[0].I: expected an array, found an"),
    "no object": (document([]), f"{OPS}[0]: expected an object, found an array"),
    "stray comma": (
        json.dumps(document()).replace('"ops": []', '"ops": [,]'),
        f"{OPS}[0]: expected a value",
    ),
}


@pytest.mark.parametrize(("content", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_told_with_its_path(pirkit, source, content, message):
    assert message in pirkit.fails("check", source(content))


def test_regions_may_nest_up_to_the_limit(pirkit, source, tmp_path):
    pirkit.ok("convert", source(nested(256)), tmp_path / "out.pir")
    assert pirkit.ok("diff", tmp_path / "in.json", tmp_path / "out.pir") == "no differences\n"


def test_an_axis_that_a_beta_of_3_0_kept_as_an_attribute(pirkit, source):
    attributes = [named("axis", "1.a_intarray", [0]), named("keepdim", "0.a_bool", True)]
    older = document(op("t.x", [], [1]), op("1.mean", [1], [2], attributes), version=1)
    text = pirkit.ok("print", source(older))
    assert "full_int_array(value = [0]" in text
    assert "axis" not in text
