"""Writes ProgramDescs by hand, for what no Paddle release would save."""

import struct
from dataclasses import dataclass

BOOL, INT32, INT64, FLOAT32 = 0, 2, 3, 5
TENSOR, FEED_LIST, FETCH_LIST, SCOPES, RANK_TABLE, ARRAY = 7, 9, 10, 11, 12, 13


def varint(number):
    number %= 2**64
    low = bytes([number & 0x7F | (0x80 if number > 0x7F else 0)])
    return low + varint(number >> 7) if number > 0x7F else low


def field(tag, value):
    if isinstance(value, int):
        return varint(tag << 3) + varint(value)
    if isinstance(value, float):
        return varint(tag << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(tag << 3 | 2) + varint(len(data)) + data


def fields(tag, values):
    return b"".join(field(tag, value) for value in values)


@dataclass
class Block:
    """The value of a `sub_block` attribute."""

    index: int


def attribute(name, value):
    if isinstance(value, Block):
        return field(1, name) + field(2, 8) + field(12, value.index)
    if isinstance(value, list):
        kind, tag = {int: (3, 6), float: (4, 7), str: (5, 8)}[type(value[0]) if value else int]
        return field(1, name) + field(2, kind) + fields(tag, value)
    kind, tag = {int: (0, 3), float: (1, 4), str: (2, 5), bool: (6, 10)}[type(value)]
    return field(1, name) + field(2, kind) + field(tag, value)


def var(name, dims=(2,), dtype=FLOAT32, kind=TENSOR, persistable=False):
    tensor = field(1, field(1, dtype) + fields(2, dims))
    description = field(1, kind) + field(4 if kind == ARRAY else 3, tensor)
    return field(3, field(1, name) + field(2, description) + field(3, persistable))


def slots(tag, spelled):
    """`spelled` is like "X=a,b Y=c"."""
    pairs = (slot.split("=") for slot in spelled.split())
    return fields(tag, (field(1, name) + fields(2, names.split(",")) for name, names in pairs))


def op(kind, inputs="", outputs="", /, **attributes):
    attrs = fields(4, (attribute(name, value) for name, value in attributes.items()))
    return field(4, slots(1, inputs) + slots(2, outputs) + field(3, kind) + attrs)


def feed(name, dims=(2,), dtype=FLOAT32, col=0):
    holder = var("feed", kind=FEED_LIST, persistable=True)
    return holder + var(name, dims, dtype) + op("feed", "X=feed", f"Out={name}", col=col)


def fetch(name, col=0):
    holder = var("fetch", kind=FETCH_LIST, persistable=True)
    return holder + op("fetch", f"X={name}", "Out=fetch", col=col)


def block(*parts, parent=0):
    return field(2, parent) + b"".join(parts)


def program(*parts, blocks=(), release=2006002):
    """`parts` are those of the top block."""
    numbered = enumerate([block(*parts, parent=-1), *blocks])
    body = fields(1, (field(1, index) + each for index, each in numbered))
    return body + field(4, field(1, release))
