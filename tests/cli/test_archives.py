"""Archives as sources, as the zoo and people pack them."""

import gzip
import io
import random
import struct
import tarfile
import zipfile

import pytest

from tests.cli.capped import caps, needs_caps
from tests.conftest import ROOT

EXAMPLE = ROOT / "examples/classifier"
MODEL = {name: (EXAMPLE / name).read_bytes() for name in ("model.pdmodel", "model.pdiparams")}
APPLE_DOUBLE = b"\x00\x05\x16\x07" + bytes(60)


def inside(folder, files=MODEL):
    return {f"{folder}/{name}": data for name, data in files.items()}


def link(target, kind=tarfile.SYMTYPE):
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, target
    return info


def tar(files, **options):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", **options) as archive:
        for name, data in files.items():
            if isinstance(data, tarfile.TarInfo):
                archive.addfile(data.replace(name=name))
            else:
                info = tarfile.TarInfo(name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def tar_gz(files):
    return gzip.compress(tar(files))


def tar_gz_in_two_streams(files):
    whole = tar(files)
    return gzip.compress(whole[:3000]) + gzip.compress(whole[3000:])


def gbk_tar(files):
    return tar(files, format=tarfile.GNU_FORMAT, encoding="gbk")


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def stored_zip(files):
    return zipped(files, zipfile.ZIP_STORED)


def windows_zip(files):
    """With backslashes, as PowerShell writes it."""
    return zipped({name.replace("/", "\\"): data for name, data in files.items()})


PACKERS = [tar, tar_gz, tar_gz_in_two_streams, gbk_tar, zipped, stored_zip, windows_zip]
LAYOUTS = {
    "flat": MODEL,
    "dot": inside("."),
    "folder": inside("model_infer"),
    "deep": inside("home/me/output/best"),
    "chinese": inside("识别 模型"),
    "macos": inside("m")
    | {"m/._model.pdmodel": APPLE_DOUBLE, "__MACOSX/m/._model.pdmodel": APPLE_DOUBLE, "._m": b"1"},
}


@pytest.fixture
def convert(pirkit, tmp_path):
    """The ONNX file that an archive, or a path in it, gives."""

    def result(packed, member=""):
        (tmp_path / "download").write_bytes(packed)
        pirkit.ok("convert", tmp_path / "download" / member, tmp_path / "out/m.onnx")
        return (tmp_path / "out/m.onnx").read_bytes()

    return result


@pytest.fixture(scope="module")
def expected(pirkit, tmp_path_factory):
    path = tmp_path_factory.mktemp("expected") / "m.onnx"
    pirkit.ok("convert", EXAMPLE, path)
    return path.read_bytes()


@pytest.fixture
def refusal(pirkit, tmp_path):
    def message(packed, **options):
        (tmp_path / "download").write_bytes(packed)
        text = pirkit.fails("convert", tmp_path / "download", tmp_path / "out/m.onnx", **options)
        assert "download" in text
        assert not (tmp_path / "out").exists()
        return text

    return message


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("pack", PACKERS)
def test_an_archive_gives_what_its_folder_gives(convert, expected, pack, layout):
    assert convert(pack(LAYOUTS[layout])) == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_folder_that_it_was_unpacked_into(pirkit, expected, tmp_path, layout):
    zipfile.ZipFile(io.BytesIO(zipped(LAYOUTS[layout]))).extractall(tmp_path / "unpacked")
    pirkit.ok("convert", tmp_path / "unpacked", tmp_path / "m.onnx")
    assert (tmp_path / "m.onnx").read_bytes() == expected


@pytest.mark.parametrize("pack", [tar, zipped])
def test_one_of_several_models_is_named_by_its_path(convert, refusal, expected, pack):
    packed = pack(inside("检测") | inside("识别"))
    assert "name one: 检测/model.pdmodel, 识别/model.pdmodel" in refusal(packed).replace("\\", "/")
    for member in ("识别", "识别/model", "识别/model.pdmodel"):
        assert convert(packed, member) == expected


@pytest.mark.parametrize("pack", [tar, tar_gz, zipped])
def test_an_archive_without_a_model(refusal, pack):
    assert "the archive holds no Paddle program" in refusal(pack({"a/readme.txt": b"hello"}))


def test_a_gzipped_file_that_is_no_tar(refusal):
    assert "holds no tar archive" in refusal(gzip.compress(MODEL["model.pdmodel"]))


@pytest.mark.parametrize("pack", [tar, tar_gz, zipped, stored_zip])
def test_a_download_that_stopped_early(refusal, pack):
    packed = pack(MODEL | {"inference.yml": b"a: 1"})
    end = len(packed.rstrip(b"\0"))
    for size in {*range(512, end, 512), end // 2, end - 1}:
        assert "cut off" in refusal(packed[:size])


@pytest.mark.parametrize("pack", [lambda files: gzip.compress(tar(files), 0), stored_zip])
def test_a_flipped_bit_in_a_weight_is_noticed(refusal, pack):
    packed = bytearray(pack(MODEL))
    packed[packed.index(MODEL["model.pdiparams"]) + 100] ^= 1
    assert "damaged" in refusal(packed)


@pytest.mark.parametrize("pack", [tar, tar_gz, zipped])
def test_damage_anywhere_is_no_crash(pirkit, tmp_path, pack):
    chance = random.Random(0)
    for _ in range(40):
        packed = bytearray(pack(inside("m")))
        packed[chance.choice([chance.randrange(300), -chance.randrange(200)])] ^= 0xFF
        (tmp_path / "download").write_bytes(packed)
        assert pirkit.run("check", tmp_path / "download").returncode in (0, 1)


@pytest.mark.parametrize(
    "weights", [link("../blobs/1"), link("blobs/1", tarfile.LNKTYPE)], ids=["symbolic", "hard"]
)
def test_a_link_to_another_member_is_followed(convert, expected, weights):
    files = {"blobs/1": MODEL["model.pdiparams"]} | inside("m") | {"m/model.pdiparams": weights}
    assert convert(tar(files)) == expected


def test_nothing_leads_out_of_the_archive(refusal, tmp_path):
    outside = tmp_path / "model.pdiparams"
    outside.write_bytes(MODEL["model.pdiparams"])
    for way_out in (
        link(str(outside)),
        link("../model.pdiparams"),
        link(str(outside), tarfile.LNKTYPE),
        link("model.pdiparams"),
    ):
        assert "beside it is no" in refusal(tar(MODEL | {"model.pdiparams": way_out}))
    assert "holds no Paddle program" in refusal(tar(inside("..")))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["download", "model.pdiparams"]


@needs_caps
def test_a_member_that_would_unpack_past_the_limit(refusal):
    huge = tarfile.TarInfo("model.pdiparams")
    huge.size = 2**32
    assert "past the limit" in refusal(gzip.compress(huge.tobuf() + bytes(2**20)), **caps())

    packed = bytearray(zipped({"model.pdiparams": bytes(100)}))
    for size_field in (22, packed.index(b"PK\x01\x02") + 24):
        struct.pack_into("<I", packed, size_field, 2**31)
    assert "past the limit" in refusal(packed, **caps())


@needs_caps
def test_endless_padding_or_members(refusal):
    assert "past the limit" in refusal(tar_gz(MODEL) + gzip.compress(bytes(2**24)) * 64, **caps())
    headers = tarfile.TarInfo("empty").tobuf() * 100_001
    assert "100000 members" in refusal(gzip.compress(headers, 1), **caps())
