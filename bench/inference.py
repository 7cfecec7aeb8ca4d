"""How well converted models run, beside what Paddle's own tools make of them."""

import subprocess
from pathlib import Path

import numpy as np

from . import zoo
from .conversion import in_engine, paddle2onnx_command
from .measure import FRESH, PIRKIT, Command, empty_destination, print_table, process_ms, run

PUBLISHED_OCR = {
    "ppocrv5-mobile-det-v1": (1, 3, 640, 640),
    "ppocrv5-mobile-rec-v1": (1, 3, 48, 320),
}
LEGACY_MODELS = [
    "resnet50",
    "mobilenetv3_small",
    "ppocrv5_mobile_det",
    "ppocrv5_mobile_rec",
    "bert",
]


def random_feed(shape: tuple[int, ...]) -> Path:
    feed = FRESH / "feed.npz"
    np.savez(feed, x=np.random.default_rng(0).uniform(-1, 1, shape).astype("float32"))
    return feed


def files_of(name: str) -> zoo.Files:
    if name not in PUBLISHED_OCR:
        return zoo.model(name)
    files = zoo.prepared(zoo.SHARED / "corpus/pir" / name)
    return files._replace(feed=random_feed(PUBLISHED_OCR[name]))


def onnx_speed() -> None:
    rows = {}
    for name in [*PUBLISHED_OCR, *zoo.names()] if zoo.HAS_SHARED else zoo.OWN:
        empty_destination()
        files, exports = files_of(name), (FRESH / "ours.onnx", FRESH / "theirs.onnx")
        run([PIRKIT, "convert", files.program, exports[0]])
        try:
            run(paddle2onnx_command(files, exports[1]))
            ours, theirs = in_engine(
                "runtimes", "inference_ms", "onnxruntime", files.feed, *exports
            )
        except subprocess.CalledProcessError:
            print(f"\n{name} is left out: an export does not run.")
            continue
        rows[name] = [ours, theirs, ours / theirs]
    print_table("Exports in ONNX Runtime, ms", ["pirkit's", "Paddle2ONNX's", "ratio"], rows)


def gradient_speed() -> None:
    """The models that differentiate themselves, on a batch of 1,024 points."""
    rows = {}
    for name in ["reports/report-force-field", "fields/pinn_grad1", "fields/pinn_grad2"]:
        empty_destination()
        files, exported = zoo.prepared(zoo.SHARED / f"cases/{name}@3.3.1"), FRESH / "model.onnx"
        run([PIRKIT, "convert", files.program, exported])
        feed, random = FRESH / "feed.npz", np.random.default_rng(0)
        sizes = {key: (1024, *values.shape[1:]) for key, values in np.load(files.feed).items()}
        batches = {key: random.random(size, "float32") for key, size in sizes.items()}
        np.savez(feed, allow_pickle=False, **batches)
        (ours,) = in_engine("runtimes", "inference_ms", "onnxruntime", feed, exported)
        (theirs,) = in_engine("3.3.1", "inference_ms", "paddle", feed, files.program)
        rows[Path(name).name] = [ours, theirs, ours / theirs]
    columns = ["the export in ONNX Runtime", "the model in Paddle's predictor", "ratio"]
    print_table("Models with gradients, ms", columns, rows)


def torch_speed() -> None:
    files = zoo.model("resnet50")
    source = FRESH / "model.py"
    convert = [PIRKIT, "convert", files.program, source]
    ours = process_ms(convert)
    copy = process_ms(["cp", "--reflink=never", files.weights, FRESH / "copy"])
    run(convert)
    eager, peer = in_engine("torch", "resnet50_ms", random_feed((1, 3, 224, 224)), source)
    rows = {
        "converting, beside `cp` of the weights": [ours, copy, ours / copy],
        "one image, beside torchvision's ResNet50": [eager, peer, eager / peer],
    }
    lines = len(source.read_text().splitlines())
    print_table(f"ResNet50 for PyTorch ({lines} lines), ms", ["pirkit", "peer", "quotient"], rows)


def int8_speed() -> None:
    small, published = zoo.SHARED / "cases/int8", zoo.SHARED / "corpus/legacy"
    twins = {
        "small net": (small / "float", small / "quantized", 128),
        "ppocrv3-det": (published / "ppocrv3-det-2.2", published / "ppocrv3-det-qat-2.2", 640),
    }
    rows = {}
    for name, (floats, quantised, size) in twins.items():
        empty_destination()
        exports: list[Command] = [[floats], [quantised], [quantised, "--int8"]]
        paths = [FRESH / f"{index}.onnx" for index in range(len(exports))]
        for path, (source, *flags) in zip(paths, exports):
            run([PIRKIT, "convert", source, path, *flags])
        feed = random_feed((1, 3, size, size))
        rows[name] = in_engine("runtimes", "inference_ms", "onnxruntime", feed, *paths)
    print_table("Quantised models in ONNX Runtime, ms", ["float", "quantised", "--int8"], rows)


def onnx_cleanliness() -> None:
    counts = {}
    for name in zoo.names():
        empty_destination()
        run([PIRKIT, "convert", zoo.model(name).program, FRESH / "model.onnx"])
        counts[name] = in_engine("slim", "slimmed_nodes", FRESH / "model.onnx")
    worst = sorted(counts, key=lambda name: counts[name][1] / counts[name][0])[:3]
    shown = {f"all {len(counts)}": [sum(column) for column in zip(*counts.values())]}
    shown |= {name: counts[name] for name in worst}
    rows = {name: [ours, slim, 100 * (1 - slim / ours)] for name, (ours, slim) in shown.items()}
    print_table("Nodes that onnxslim removes", ["pirkit's", "after onnxslim", "%"], rows)


def legacy_speed() -> None:
    runtimes = [("paddle-2.6", "2.6.2", "paddle"), ("openvino", "runtimes", "openvino")]
    for target, environment, engine in runtimes:
        rows = {}
        for name in LEGACY_MODELS if zoo.HAS_SHARED else zoo.OWN:
            files, native = zoo.model(name), zoo.model(name, "2.6.2").program
            converted = FRESH / "model.pdmodel"
            empty_destination()
            run([PIRKIT, "convert", files.program, converted, "--target", target])
            ours, theirs = in_engine(
                environment, "inference_ms", engine, files.feed, converted, native
            )
            rows[name] = [ours, theirs, ours / theirs]
        print_table(f"Models for {target}, ms", ["converted", "Paddle 2.6's export", "ratio"], rows)


def predictor_speed() -> None:
    """Paddle 3.3's predictor runs the published detectors only with oneDNN off."""
    rows = {}
    for name in ["ppocrv5-mobile-det-v1", "ppocrv5-server-det-v1"]:
        original = zoo.prepared(zoo.SHARED / "corpus/pir" / name)
        empty_destination()
        cured, feed = FRESH / "model.json", random_feed((1, 3, 640, 640))
        convert = [PIRKIT, "convert", original.program, cured, "--weights", original.weights]
        run([*convert, "--target", "paddle-3.3"])
        ours, theirs = in_engine(
            "3.3.1", "cure_ms", feed, cured, original.program, original.weights
        )
        rows[name] = [ours, theirs, ours / theirs]
    columns = ["converted, with the defaults", "original, with oneDNN off", "ratio"]
    print_table("Paddle 3.3's predictor at 640 x 640, ms", columns, rows)
