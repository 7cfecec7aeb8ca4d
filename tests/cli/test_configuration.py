"""The YAML files beside a model travel with it."""

import json
import shutil

import onnx
import pytest

from tests.cli.capped import caps, needs_caps

OCR = """Global:
  model_name: 小 reader
PreProcess:
  transform_ops:
  - DecodeImage: {img_mode: BGR}
  - RecResizeImg:
      image_shape: &sizes [3, 48, 320]
  - ToCHWImage: null
Hpi: {shapes: *sizes}
PostProcess:
  character_dict:
  - \u3000
  - '#'
  - 一
  - '~'
  - 0
"""
CHARACTERS = ["\u3000", "#", "一", "~", "0"]
TOOLKITS = {
    "inference.yml": (OCR, "小 reader", ["DecodeImage", "RecResizeImg", "ToCHWImage"], CHARACTERS),
    "infer_cfg.yml": (
        "arch: YOLO\nPreprocess:\n- {a: 2, type: Resize}\n- type: Permute\nlabel_list: [a, no]",
        "YOLO",
        ["Resize", "Permute"],
        ["a", "no"],
    ),
    "deploy.yaml": ("Deploy:\n  transforms:\n  - type: Normalize\n", "", ["Normalize"], []),
    "model.yml": (
        "Model: UNet\nTransforms:\n- Resize: {target_size: 8}\n_Attributes: {labels: [sky]}",
        "UNet",
        ["Resize"],
        ["sky"],
    ),
}


@pytest.fixture
def source(example):
    (example.parent / "inference.yml").write_text(OCR, "utf-8")
    return example.parent


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def dictionary_of(path):
    metadata = {entry.key: entry.value for entry in onnx.load(path).metadata_props}
    return metadata["character"].splitlines() if "character" in metadata else None


@pytest.mark.parametrize("name", TOOLKITS)
def test_each_toolkit(pirkit, example, tmp_path, name):
    text, model_name, steps, labels = TOOLKITS[name]
    example.with_name(name).write_text(text, "utf-8")
    for result in ("a/m.json", "b/m.pdmodel", "c/m.onnx"):
        pirkit.ok("convert", example, tmp_path / result)
        assert (tmp_path / result).with_name(name).read_text("utf-8") == text
    shown = json.loads(pirkit.ok("info", tmp_path / "a", "--json"))["configuration"]
    assert (shown["name"], shown["labels"]) == (model_name, labels)
    assert [step["name"] for step in shown["preprocessing"]] == steps


def test_info(pirkit, source):
    shown = pirkit.ok("info", source)
    assert "  name: 小 reader\n" in shown
    assert "    RecResizeImg {image_shape: [3, 48, 320]}\n    ToCHWImage\n" in shown
    assert '5 labels: "\u3000", "#", "一", "~", "0"' in shown


@pytest.mark.parametrize(
    "saved",
    [OCR.encode(), OCR.replace("\n", "\r\n").encode("utf-8-sig"), OCR.encode("utf-16")],
    ids=["plain", "Windows", "UTF-16"],
)
def test_onnx_gets_the_dictionary(pirkit, source, tmp_path, saved):
    (source / "inference.yml").write_bytes(saved)
    archive = shutil.make_archive(tmp_path / "download", "tar", source.parent, source.name)
    pirkit.ok("convert", archive, tmp_path / "out/m.onnx")
    assert dictionary_of(tmp_path / "out/m.onnx") == CHARACTERS
    assert (tmp_path / "out/inference.yml").read_bytes() == saved


def test_a_dictionary_that_is_given_wins(pirkit, source, tmp_path):
    pirkit.ok("convert", source, tmp_path / "m.onnx", "--metadata", "character=a")
    assert dictionary_of(tmp_path / "m.onnx") == ["a"]


def test_a_file_that_the_user_has_tuned_stays(pirkit, source, tmp_path):
    pirkit.ok("convert", source, tmp_path / "out/inference.onnx")
    tuned = OCR + "threshold: 0.2\n"
    (tmp_path / "out/inference.yml").write_text(tuned, "utf-8")
    assert "stays as it is" in pirkit.ok("convert", source, tmp_path / "out/inference.onnx")
    assert (tmp_path / "out/inference.yml").read_text("utf-8") == tuned


def test_a_model_is_not_put_beside_the_file_of_another(pirkit, source, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/inference.yml").write_text("Global: {model_name: other}")
    assert "another model" in pirkit.fails("convert", source, tmp_path / "out/inference.json")
    assert names_in(tmp_path / "out") == ["inference.yml"]


def test_models_that_share_a_folder_do_not_share_a_configuration(pirkit, source, tmp_path):
    pirkit.ok("convert", source, tmp_path / "out/first.json")
    (source / "inference.yml").write_text("Global: {model_name: other}")
    assert "not copied" in pirkit.ok("convert", source, tmp_path / "out/second.json")
    pirkit.ok("convert", tmp_path / "out/second.json", tmp_path / "second.onnx")
    assert dictionary_of(tmp_path / "second.onnx") is None


def test_it_stays_behind_if_the_inputs_change(pirkit, source, tmp_path):
    assert "not copied" in pirkit.ok("convert", source, tmp_path / "out/m.onnx", "--image", "x0")
    assert names_in(tmp_path / "out") == ["m.onnx"]
    assert dictionary_of(tmp_path / "out/m.onnx") == CHARACTERS


def test_a_refusal_copies_nothing(pirkit, source, tmp_path):
    pirkit.fails("convert", source, tmp_path / "out/m.onnx", "--outputs", "absent")
    assert not (tmp_path / "out").exists()


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@needs_caps
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"a: [1, 2\nb: 3", "line 2"),
        ("名: 字".encode("gbk"), "UTF-8"),
        (b"a: &a [*a]", "no anchor"),
        (LAUGHS.encode(), "expands past the limit"),
        (b"[" * 1_000_000, "nested past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_read_is_still_copied(pirkit, source, tmp_path, text, cause):
    (source / "inference.yml").write_bytes(text)
    done = pirkit.run("convert", source, tmp_path / "out/m.onnx", **caps())
    assert (done.returncode, cause in done.stderr) == (0, True), done.stderr
    assert (tmp_path / "out/inference.yml").read_bytes() == text
