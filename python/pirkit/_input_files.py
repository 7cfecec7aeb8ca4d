"""Inputs from files: arrays, and images that are prepared as the model's configuration says."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._inputs import Array, Feed, channel_axis, image_facts, numpy_dtype, spell
from ._onnxruntime import require
from ._ports import Port
from ._preprocessing import Picture, apply_steps
from .errors import FileError, InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .model import PathLike

NPY_MAGIC = b"\x93NUMPY"
LUMA = np.array([[0.299], [0.587], [0.114]], np.float32)


def read_arrays(path: PathLike) -> Feed:
    """All those of an .npz file."""
    try:
        with open(os.path.expanduser(path), "rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise FileError(f"cannot read it as an .npz file: {error}", file=str(path)) from error


def read_input(path: PathLike) -> Array | Picture:
    is_array = str(path).endswith(".npy")
    try:
        with open(os.path.expanduser(path), "rb") as file:
            is_array = is_array or file.peek().startswith(NPY_MAGIC)
            if is_array:
                return np.asarray(np.lib.format.read_array(file, allow_pickle=False))
            image = require("PIL.ImageOps").exif_transpose(require("PIL.Image").open(file))
            if image.mode.startswith("I;16"):  # Pillow would clip these to 255.
                return Picture(np.stack([np.asarray(image) >> 8] * 3, axis=-1))
            return Picture(np.asarray(image.convert("RGB")))
    except (OSError, ValueError, EOFError, SyntaxError) as error:
        kind = "a .npy file" if is_array else "an image or a .npy file"
        raise FileError(f"cannot read it as {kind}: {error}", file=str(path)) from error


def prepare(picture: Picture, port: Port, configuration: Mapping[str, Any] | None) -> Array:
    """A batch of one. An input of bytes takes the pixels themselves, in RGB."""
    place, axis = f"input {port.name!r}", channel_axis(port)
    if axis is None or port.shape is None:
        raise InputError(f"it is {spell(port.dtype, port.shape)}, which is no image", place)
    channels, sizes = port.shape[axis], port.shape[1:3] if axis == 3 else port.shape[2:]
    if channels == 1:
        picture.pixels = (picture.pixels @ LUMA).round()
    if port.dtype == "uint8":
        height, width = (size if size > 0 else own for size, own in zip(sizes, picture.size))
        if (height, width) != picture.size:
            picture.resize(height, width)
    elif configuration and configuration["preprocessing"]:
        if configuration["channels"] == "BGR":
            picture.pixels = picture.pixels[..., ::-1]
        apply_steps(picture, configuration["preprocessing"])
    else:
        raise InputError(
            "the model has no configuration that says how to prepare an image; give a .npy file, "
            "or convert the model with --image",
            place,
        )
    return np.ascontiguousarray(np.moveaxis(picture.pixels[None], 3, axis), numpy_dtype(port))


def with_files_read(
    given: Mapping[str, ArrayLike | PathLike],
    ports: Sequence[Port],
    configuration: Mapping[str, Any] | None,
) -> dict[str, Any]:
    """An image also gives the inputs by which a detector learns its size."""
    by_name = {port.name: port for port in ports}
    inputs: dict[str, Any] = dict(given)
    for name, source in given.items():
        if name not in by_name or not isinstance(source, (str, os.PathLike)):
            continue
        inputs[name] = content = read_input(source)
        if isinstance(content, Picture):
            inputs[name] = prepare(content, by_name[name], configuration)
            inputs = image_facts(ports, 1, content.original_size, content.content_size) | inputs
    return inputs
