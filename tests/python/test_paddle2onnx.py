"""The stand-in for Paddle2ONNX, called as scripts for its releases 1 and 2 call it."""

import importlib
import shlex

import onnx
import pytest

from tests.conftest import ROOT


@pytest.fixture
def shim(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "python/paddle2onnx-shim")
    return importlib.import_module("paddle2onnx")


def test_arguments_by_position_and_by_name(shim, example):
    files = str(example), str(example.with_suffix(".pdiparams"))
    expected = shim.export(*files, None, 13, enable_optimize=False, export_fp16_model=True)
    assert expected != shim.export(*files, None, 13)
    common = (*files, None, 13, True)
    of_1 = (True, True, True, False, {}, "TensorRT", "", "", True)
    assert shim.convert.export(*common, *of_1) == expected
    assert shim.export(*common, False, *of_1, "None") == expected
    assert shim.command.c_paddle_to_onnx(*common, *of_1[:4], *of_1[5:]) == expected
    by_name = {"enable_optimize": False, "export_fp16_model": True, "opset_version": 13}
    assert shim.export(model_file=files[0], params_file=files[1], **by_name) == expected
    with pytest.raises(TypeError, match="enable_optimise"):
        shim.export(*files, enable_optimise=False)


def test_the_flags_of_release_1(pirkit, example, tmp_path):
    flags = """--model_d ~/example -mf=model.pdmodel --params model.pdiparams --save_f=~/m.onnx
        -d ONNXRuntime --custom_ops {} --input_shape_dict "{'x0': [None, 3, 8, 9]}"
        --output_names "{'save_infer_model/scale_0.tmp_0': 'y'}" --enable_dev_version True
        --save_calibration_file calibration.cache --enable_paddle_fallback False"""
    pirkit.ok("paddle2onnx", *shlex.split(flags), env={"HOME": str(tmp_path)})
    graph = onnx.load(tmp_path / "m.onnx").graph
    assert [size.dim_value for size in graph.input[0].type.tensor_type.shape.dim] == [0, 3, 8, 9]
    assert graph.output[0].name == "y"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--enable", "True"], "could be"),
        (["--custom_ops", "{'a': 'b'}"], "no custom ops"),
        (["-isd", "{'x0': 3}"], "Python dict"),
    ],
)
def test_bad_flags(pirkit, example, tmp_path, flags, cause):
    words = ["-m", example.parent, "-s", tmp_path / "m.onnx", *flags]
    assert cause in pirkit.fails("paddle2onnx", *words, status=2)
