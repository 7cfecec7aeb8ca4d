"""Inputs that are drawn from a seed, for a comparison that is given none."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence

import numpy as np

from ._inputs import Array, Feed, channel_axis, image_facts, numpy_dtype
from ._ports import Port

Painter = Callable[[np.random.Generator, Sequence[int]], Array]
"""Gives a batch of images with their channels first, and values in [-1, 1]."""


def noise(random: np.random.Generator, shape: Sequence[int]) -> Array:
    return np.asarray(random.uniform(-1, 1, shape))


def page(random: np.random.Generator, shape: Sequence[int]) -> Array:
    """Dark lines of letters on white, each letter a few strokes. Text detectors ignore noise."""
    pixels = np.ones(shape)
    for image in pixels:
        for top in range(10, shape[2] - 14, 28):
            for left in range(5, shape[3] - 10, 10):
                letter = image[:, top : top + 13, left : left + 8]
                for row in random.choice([0, 6, 11], 2):
                    letter[:, row : row + 2] = -1
                for column in random.choice([0, 3, 6], 2):
                    letter[:, :, column : column + 2] = -1
    return pixels


def patches(random: np.random.Generator, shape: Sequence[int]) -> Array:
    """Rectangles of plain colours. Noise averages out in a classifier, and these do not."""
    pixels = np.zeros(shape) + random.uniform(-1, 1, (*shape[:2], 1, 1))
    for _ in range(8):
        rows, columns = (slice(*np.sort(random.integers(0, size + 1, 2))) for size in shape[2:])
        pixels[:, :, rows, columns] = random.uniform(-1, 1, (*shape[:2], 1, 1))
    return pixels


def draw(port: Port, random: np.random.Generator, paint: Painter, span: Sequence[float]) -> Array:
    """A dynamic size is 1 on the first axis and 64 on the others, which most strides divide."""
    shape = [size if size >= 0 else 64 if axis else 1 for axis, size in enumerate(port.shape or ())]
    dtype, axis = numpy_dtype(port), channel_axis(port)
    if axis is not None and dtype == np.uint8:
        span = (0, 255)
    elif dtype.kind != "f":
        return np.asarray(random.integers(0, 2, shape), dtype)  # Valid as indexes and as masks.
    if axis is None:
        values = noise(random, shape)
    else:
        shape.insert(1, shape.pop(axis))  # A painter has the channels first.
        values = np.moveaxis(paint(random, shape), 1, axis)
    return np.asarray(span[0] + (values + 1) / 2 * (span[1] - span[0]), dtype, order="C")


def drawn_feeds(ports: Sequence[Port], seed: int, span: Sequence[float]) -> list[Feed]:
    """A few sets of inputs, whose floats lie within `span`."""
    feeds = []
    for number, paint in enumerate([noise, page, patches]):
        feed, facts = {}, {}
        for port in ports:
            random = np.random.default_rng([seed, zlib.crc32(port.name.encode()), number])
            feed[port.name] = values = draw(port, random, paint, span)
            if (axis := channel_axis(port)) is not None:
                size = np.moveaxis(values, axis, 1).shape[2:]
                facts = image_facts(ports, len(values), size, size)
        feeds.append(feed | facts)
    return feeds
