"""COMPRESSION_METADATA: a flatbuffer of its own, which lists the tensors that are stored as codes.

No package has its generated classes, so its few fields are reached by number.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import flatbuffers
from flatbuffers import number_types
from flatbuffers.table import Table

METADATA_NAME = b"COMPRESSION_METADATA"
VERSION = 1

# The fields of the root, of a subgraph, and of an entry.
_VERSION, _SUBGRAPHS = 0, 1
_ENTRIES = 0
_TENSOR, _BUFFER, _BITS = 0, 1, 2


class Entry(NamedTuple):
    tensor: int
    buffer: int  # that holds the values which the codes stand for
    bits: int


def _slot(field: int) -> int:
    return 4 + 2 * field


def _children(table: Table, field: int, spend: Callable[[int], None]) -> Iterator[Table]:
    if offset := table.Offset(_slot(field)):
        spend(8 * table.VectorLen(offset))
        for index in range(table.VectorLen(offset)):
            yield Table(table.Bytes, table.Indirect(table.Vector(offset) + 4 * index))


def read_entries(data: bytes, spend: Callable[[int], None]) -> tuple[int, list[list[Entry]]]:
    """The version, and each subgraph's entries. `spend` hears of each list's size beforehand."""
    root = Table(data, Table(data, 0).Indirect(0))
    return root.GetSlot(_slot(_VERSION), VERSION, number_types.Uint32Flags), [
        [
            Entry(
                entry.GetSlot(_slot(_TENSOR), 0, number_types.Int32Flags),
                entry.GetSlot(_slot(_BUFFER), 0, number_types.Uint32Flags),
                entry.GetSlot(_slot(_BITS), 0, number_types.Uint8Flags),
            )
            for entry in _children(subgraph, _ENTRIES, spend)
        ]
        for subgraph in _children(root, _SUBGRAPHS, spend)
    ]


def write_entries(subgraphs: Sequence[Sequence[Entry]]) -> bytes:
    builder = flatbuffers.Builder()

    def entry(each: Entry) -> int:
        builder.StartObject(3)
        builder.PrependInt32Slot(_TENSOR, each.tensor, 0)
        builder.PrependUint32Slot(_BUFFER, each.buffer, 0)
        builder.PrependUint8Slot(_BITS, each.bits, 0)
        return int(builder.EndObject())

    def parent(field: int, children: list[int]) -> int:
        builder.StartVector(4, len(children), 4)
        for child in reversed(children):
            builder.PrependUOffsetTRelative(child)
        vector = builder.EndVector()
        builder.StartObject(field + 1)
        if children:  # TFLM refuses an empty list
            builder.PrependUOffsetTRelativeSlot(field, vector, 0)
        return int(builder.EndObject())

    tables = [parent(_ENTRIES, list(map(entry, entries))) for entries in subgraphs]
    builder.Finish(parent(_SUBGRAPHS, tables))
    return bytes(builder.Output())
