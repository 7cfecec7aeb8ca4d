"""`--image`, and image files as inputs."""

import cv2
import numpy as np
import onnx
import pirkit
import pytest
from PIL import Image
from pirkit._commands import main

MEAN, STD = np.float32([0.4, 0.5, 0.7]), np.float32([0.2, 0.3, 0.1])
NUMBERS = "scale=1/255:mean=0.4,0.5,0.7:std=0.2,0.3,0.1"
PIXELS = np.random.default_rng(0).integers(0, 256, [2, 30, 45, 3]).astype("uint8")
IDENTITY = """pir 1
%x = data(name = "x", shape = [-1, 3, -1, -1], dtype = float32, place = anywhere)
%y = assign(%x)
fetch(%y, name = "y", col = 0)
"""


def convolution(padding, groups):
    model = pirkit.parse(IDENTITY)
    copy = model.program.value("y").op
    builder = pirkit.Builder.before(copy)
    weights = np.random.default_rng(1).normal(size=[9, 3 // groups, 3, 3]).astype("float32")
    attrs = {"paddings": [padding] * 2, "groups": groups}
    layer = builder.op("conv2d", [*copy.operands, builder.constant(weights).result], attrs)
    copy.replace_with(layer.results)
    model.program.infer_types()
    return model


def converted(model, image, **options):
    return pirkit.load(*model.to_bytes(images=[image], **options))


@pytest.mark.parametrize("target", ["paddle-3.0", "paddle-2.6", "openvino", "lite"])
@pytest.mark.parametrize("swap", ["", ":swap"])
@pytest.mark.parametrize("layer", [(0, 1), (1, 1), (0, 3), (1, 3), None], ids=str)
def test_the_model_normalises_as_the_formula_says(layer, swap, target):
    model = convolution(*layer) if layer else pirkit.parse(IDENTITY)
    ordered = PIXELS[..., ::-1] if swap else PIXELS
    (expected,) = model(((ordered / np.float32(255) - MEAN) / STD).transpose(0, 3, 1, 2))
    (result,) = converted(model, f"x{swap}:{NUMBERS}", target=target)(PIXELS)
    np.testing.assert_allclose(result, expected, atol=1e-4)


@pytest.mark.parametrize(("padding", "steps"), [(0, []), (1, ["Add"])])
def test_all_that_is_exact_is_folded(padding, steps):
    data, _ = convolution(padding, 1).to_bytes(format="onnx", images=[f"x:swap:{NUMBERS}"])
    nodes = [node.op_type for node in onnx.load_from_string(data).graph.node]
    assert nodes == ["Cast", "Transpose", *steps, "Conv"]


def test_other_layouts_and_names():
    model = pirkit.parse(IDENTITY.replace('"x"', '"input:0"'))
    planes = PIXELS.transpose(0, 3, 1, 2).astype("float32")
    (result,) = converted(model, "input:0:layout=nchw:dtype=float32:mean=1")(planes)
    np.testing.assert_array_equal(result, planes - 1)

    from_tensorflow = pirkit.parse(IDENTITY.replace("-1, 3, -1, -1", "-1, 30, 45, 3"))
    (result,) = converted(from_tensorflow, "x:swap")(PIXELS)
    np.testing.assert_array_equal(result, PIXELS[..., ::-1])


@pytest.mark.parametrize("dims", [["n", 3, 8, 9], ["n", 8, 9, 3]])
def test_a_shape_may_be_in_either_layout(dims):
    data, _ = pirkit.parse(IDENTITY).to_bytes(format="onnx", images=["x"], shapes={"x": dims})
    (port,) = onnx.load_from_string(data).graph.input
    assert [d.dim_param or d.dim_value for d in port.type.tensor_type.shape.dim] == ["n", 8, 9, 3]


@pytest.mark.parametrize("target", ["opencv", "opencv-4", "mnn", "ncnn", "tract", "litert", "rknn"])
def test_every_runtime_takes_an_image(tmp_path, target):
    options = {"target": target, "shapes": {"x": [1, 3, 8, 8]}, "images": [f"x:swap:{NUMBERS}"]}
    written = convolution(1, 1).save(tmp_path / "m.onnx", **options)
    (port,) = onnx.load(written[0]).graph.input
    is_bytes = port.type.tensor_type.elem_type == onnx.TensorProto.UINT8
    assert is_bytes != any("as float32" in note for note in written.notes)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("z", "no input is named"),
        ("x:std=0", "not 0"),
        ("x:scale=nan", "finite"),
        ("x:mean=1,2", "3 channels"),
        ("x:mean=a", "no setting"),
        ("x:colour=red", "no setting"),
        ("x:swap:swap", "twice"),
    ],
)
def test_bad_settings(image, cause):
    with pytest.raises(pirkit.Error, match=cause):
        converted(pirkit.parse(IDENTITY), image)


# Image files. OpenCV stands for the toolkits, which use it.

RGB = PIXELS[0]


def imagenet(pixels):
    return (pixels / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]


def padded(pixels, height, width):
    return np.pad(pixels, [(0, height - len(pixels)), (0, width - pixels.shape[1]), (0, 0)])


PIPELINES = {
    "text detector": (
        """PreProcess: {transform_ops: [DecodeImage: {img_mode: BGR}, DetLabelEncode: null,
        DetResizeForTest: {resize_long: 200}, NormalizeImage: {scale: 1./255.}]}""",
        imagenet(cv2.resize(RGB[..., ::-1], (256, 256))),
    ),
    "text line": (
        "PreProcess: {transform_ops: [RecResizeImg: {image_shape: [3, 48, 320]}]}",
        padded(cv2.resize(RGB, (72, 48)) / 127.5 - 1, 48, 320),
    ),
    "classifier": (
        """PreProcess: {transform_ops: [ResizeImage: {resize_short: 20}, CropImage: {size: 16},
        NormalizeImage: {order: ''}, ToCHWImage: null]}""",
        imagenet(cv2.resize(RGB, (30, 20))[2:18, 7:23]),
    ),
    "detector": (
        """Preprocess: [{type: Resize, interp: 2, keep_ratio: false, target_size: [40, 20]},
        {type: NormalizeImage, is_scale: true, norm_type: none}, {type: PadStride, stride: 32}]""",
        padded(cv2.resize(RGB, (20, 40), interpolation=cv2.INTER_CUBIC) / 255, 64, 32),
    ),
    "segmenter": (
        "Deploy: {transforms: [{type: Resize, target_size: [40, 20]}, type: Normalize]}",
        cv2.resize(RGB, (40, 20)) / 127.5 - 1,
    ),
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The exit status of `pirkit run` on an image file, in a folder with an identity model."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.pir").write_text(IDENTITY)
    Image.fromarray(RGB).save("照片.png")
    return lambda model: main(["run", model, "--input", "x=照片.png", "--output-dir", "out"])


@pytest.mark.parametrize("name", PIPELINES)
def test_an_image_is_prepared_as_the_configuration_says(run, tmp_path, name):
    text, expected = PIPELINES[name]
    (tmp_path / "inference.yml").write_text(text)
    pirkit.convert("model.pir", "exported/m.onnx")
    for model in ("model.pir", "exported/m.onnx"):
        assert run(model) == 0
        # OpenCV resizes in fixed point, which may end one level away.
        np.testing.assert_allclose(np.load("out/y.npy")[0].transpose(1, 2, 0), expected, atol=0.018)


def test_a_model_that_takes_bytes_needs_no_configuration(run, tmp_path):
    (tmp_path / "inference.yml").write_text("Deploy: {transforms: [type: Normalize]}")
    pirkit.convert("model.pir", "exported/m.onnx", images=["x:scale=1/255:mean=0.5:std=0.5"])
    assert run("exported/m.onnx") == 0
    assert (
        main(["compare", "model.pir", "exported/m.onnx", "--input=x=照片.png", "--no-paddle"]) == 0
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Global: {}", "no configuration that says"),
        ("Preprocess: [type: WarpAffine]", "'WarpAffine': pirkit does not know it"),
        ("Preprocess: [{type: Resize, target_size: 100000}]", "cannot be 100000 by"),
        ("Preprocess: [{type: NormalizeImage, scale: __import__}]", "cannot follow"),
    ],
)
def test_no_pre_processing_is_guessed(run, tmp_path, capsys, text, cause):
    (tmp_path / "inference.yml").write_text(text)
    assert run("model.pir") == 1
    assert cause in capsys.readouterr().err


def test_a_detector_learns_the_size_of_the_image(run, tmp_path):
    (tmp_path / "inference.yml").write_text(PIPELINES["detector"][0])
    factor = '%s = data(name = "scale_factor", shape = [-1, 2], dtype = float32, place = anywhere)'
    (tmp_path / "model.pir").write_text(
        IDENTITY.replace("%y = assign(%x)", f"{factor}\n%y = assign(%s)")
    )
    assert run("model.pir") == 0
    np.testing.assert_allclose(np.load("out/y.npy"), [[40 / 30, 20 / 45]])
