"""The steps by which Paddle's toolkits prepare an image, under the names in their YAML files."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._inputs import Array, Feed
from ._onnxruntime import CPU, Session, require
from .errors import InputError

Arguments = dict[str, Any]
"""Every scalar is a string."""

INTERPOLATIONS = {
    **dict.fromkeys(["0", "nearest"], "nearest"),
    **dict.fromkeys(["1", "linear", "bilinear"], "linear"),
    **dict.fromkeys(["2", "cubic", "bicubic"], "cubic"),
}
LARGEST_AREA = 2**28
IMAGENET_MEAN, IMAGENET_STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def check_size(height: float, width: float) -> None:
    if not 0 < height * width <= LARGEST_AREA:
        raise ValueError(f"an image cannot be {width} by {height}")


def flag(arguments: Arguments, name: str, default: bool) -> bool:
    return str(arguments.get(name, default)).lower() in ("true", "yes", "1")


def pair(value: Any) -> tuple[int, int]:
    first, second = value[-2:] if isinstance(value, list) else (value, value)
    return int(first), int(second)


def number(text: str | float) -> float:
    """PaddleOCR writes `1./255.`."""
    dividend, _, divisor = str(text).partition("/")
    return float(dividend) / float(divisor or 1)


class Picture:
    """An image on its way to a model: rows, columns and channels."""

    def __init__(self, pixels: Array) -> None:
        self.pixels = pixels.astype(np.float32)
        self.original_size = self.size
        self.content_size = self.size
        """The size after resizing, without any padding."""
        self.is_normalised = False

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]

    def resize(self, height: float, width: float, interpolation: str = "linear") -> None:
        """As OpenCV does it. Pillow would smooth an image that it shrinks."""
        self.content_size = max(round(height), 1), max(round(width), 1)
        check_size(*self.content_size)
        sizes = np.array([1, self.pixels.shape[2], *self.content_size], np.int64)
        feed: Feed = {"x": self.pixels.transpose(2, 0, 1)[None], "sizes": sizes}
        pixels = resizer(INTERPOLATIONS[interpolation.lower()]).run(feed)[0][0].transpose(1, 2, 0)
        self.pixels = pixels if self.is_normalised else pixels.round().clip(0, 255)

    def scale(self, factor: float, interpolation: str = "linear") -> None:
        self.resize(self.size[0] * factor, self.size[1] * factor, interpolation)

    def pad(self, height: int, width: int, fill: Any = 0) -> None:
        check_size(height, width)
        padded = np.full((height, width, self.pixels.shape[2]), fill, np.float32)
        padded[: self.size[0], : self.size[1]] = self.pixels
        self.pixels = padded

    def normalise(self, scale: float, mean: Any, std: Any) -> None:
        self.pixels = (self.pixels * np.float32(scale) - floats(mean)) / floats(std)
        self.is_normalised = True


def floats(values: Any) -> Array:
    return np.array(values, np.float32)


@functools.cache
def resizer(mode: str) -> Session:
    onnx = require("onnx")
    positions = "asymmetric" if mode == "nearest" else "half_pixel"
    text = f"""<ir_version: 8, opset_import: ["": 17]>
    resize (float[n, c, h, w] x, int64[4] sizes) => (float[n, c, a, b] y) {{
      y = Resize<mode="{mode}", nearest_mode="floor",
                 coordinate_transformation_mode="{positions}">(x, , , sizes)
    }}"""
    return Session(onnx.parser.parse_model(text).SerializeToString(), CPU)


# PaddleOCR and PaddleClas.


def resize_for_text_detection(picture: Picture, arguments: Arguments) -> None:
    if "image_shape" in arguments:
        height, width = pair(arguments["image_shape"])
        if flag(arguments, "keep_ratio", False):
            width = math.ceil(picture.size[1] * height / picture.size[0] / 32) * 32
        picture.resize(height, width)
    elif "resize_long" in arguments:
        factor = int(arguments["resize_long"]) / max(picture.size)
        height, width = (math.ceil(int(side * factor) / 128) * 128 for side in picture.size)
        picture.resize(height, width)
    else:
        limit = float(arguments.get("limit_side_len", 736))
        factor = {
            "min": max(limit / min(picture.size), 1),
            "max": min(limit / max(picture.size), 1),
            "resize_long": limit / max(picture.size),
        }[arguments.get("limit_type", "min")]
        height, width = (max(round(int(side * factor) / 32) * 32, 32) for side in picture.size)
        picture.resize(height, width)


def resize_text_line(picture: Picture, arguments: Arguments) -> None:
    """A long line makes a wider input, as in PaddleOCR's own inference."""
    height, least_width = pair(arguments["image_shape"])
    picture.resize(height, math.ceil(height * picture.size[1] / picture.size[0]))
    picture.normalise(1 / 255, 0.5, 0.5)
    picture.pad(height, max(least_width, picture.size[1]))


def resize_image(picture: Picture, arguments: Arguments) -> None:
    interpolation = arguments.get("interpolation") or "linear"
    if arguments.get("resize_short"):
        picture.scale(int(arguments["resize_short"]) / min(picture.size), interpolation)
    else:
        width, height = pair(arguments["size"])
        picture.resize(height, width, interpolation)


def crop_centre(picture: Picture, arguments: Arguments) -> None:
    width, height = pair(arguments.get("size") or arguments["crop_size"])
    top, left = (picture.size[0] - height) // 2, (picture.size[1] - width) // 2
    if min(top, left) < 0:
        raise ValueError("the image is smaller than the crop")
    picture.pixels = picture.pixels[top : top + height, left : left + width]


def resize_table(picture: Picture, arguments: Arguments) -> None:
    factor = int(arguments["max_len"]) / max(picture.size)
    picture.resize(int(picture.size[0] * factor), int(picture.size[1] * factor))


def normalise_image(picture: Picture, arguments: Arguments) -> None:
    """PaddleDetection has a step of the same name, with other arguments."""
    scale = number(arguments.get("scale") or 1 / 255) if flag(arguments, "is_scale", True) else 1
    if arguments.get("norm_type") == "none":
        picture.normalise(scale, 0, 1)
    else:
        mean, std = arguments.get("mean") or IMAGENET_MEAN, arguments.get("std") or IMAGENET_STD
        picture.normalise(scale, mean, std)


# PaddleDetection, PaddleSeg and PaddleX 1.


def resize(picture: Picture, arguments: Arguments) -> None:
    height, width = pair(arguments["target_size"])
    if "keep_ratio" not in arguments or "interp" not in arguments:  # PaddleSeg has the width first.
        height, width = width, height
    interpolation = arguments.get("interp", "linear")
    if flag(arguments, "keep_ratio", False):
        short, long = sorted((height, width))
        picture.scale(min(short / min(picture.size), long / max(picture.size)), interpolation)
    else:
        picture.resize(height, width, interpolation)


def pad_to_stride(picture: Picture, arguments: Arguments) -> None:
    stride = max(int(arguments.get("stride", 1)), 1)
    height, width = (math.ceil(side / stride) * stride for side in picture.size)
    picture.pad(height, width)


def pad(picture: Picture, arguments: Arguments) -> None:
    picture.pad(*pair(arguments["size"]), floats(arguments.get("fill_value", 0)))


def pad_with_grey(picture: Picture, arguments: Arguments) -> None:
    pad(picture, {"fill_value": 114, **arguments})


def normalise(picture: Picture, arguments: Arguments) -> None:
    low, high = floats(arguments.get("min_val", 0)), floats(arguments.get("max_val", 255))
    picture.normalise(1, low, high - low)
    picture.normalise(1, arguments.get("mean", 0.5), arguments.get("std", 0.5))


STEPS: dict[str, Callable[[Picture, Arguments], None]] = {
    "CenterCrop": crop_centre,
    "CropImage": crop_centre,
    "DetResizeForTest": resize_for_text_detection,
    "Normalize": normalise,
    "NormalizeImage": normalise_image,
    "Pad": pad_with_grey,
    "PadStride": pad_to_stride,
    "PaddingTableImage": pad,
    "RecResizeImg": resize_text_line,
    "Resize": resize,
    "ResizeImage": resize_image,
    "ResizeTableImage": resize_table,
}
# The file has been decoded, and the model's input tells the order of the axes.
IDLE_STEPS = {"Decode", "DecodeImage", "KeepKeys", "Permute", "ToCHWImage"}


def apply_steps(picture: Picture, steps: list[dict[str, Any]]) -> None:
    for step in steps:
        name, place = step["name"], f"pre-processing step {step['name']!r}"
        if name in IDLE_STEPS or name.endswith("Encode"):  # Those prepare the labels of training.
            continue
        if name not in STEPS:
            raise InputError("pirkit does not know it; give the input as a .npy file", place)
        try:
            STEPS[name](picture, step["arguments"] or {})
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            raise InputError(f"pirkit cannot follow its arguments: {error}", place) from None
