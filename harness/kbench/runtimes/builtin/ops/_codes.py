"""The schemes that compress a tensor. Each is followed through here, so that no code can lead a
kernel out of its tables. firmware/builtin/kernels/decode.h describes them."""

import numpy as np

from kbench.model.graph import Array, Tensor
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_type

_TYPES = ("bool", "int8", "int16", "int32", "int64", "float32")
_CUT_SHORT = "with compressed data that ends too soon"
_PAST_TABLE = "with a code that leads past its table"


def _moved_as(output: Tensor) -> tuple[str, int]:
    """Values are only moved, so one kernel serves each size."""
    require_type(output, "compressed data", *_TYPES)
    size = np.dtype(output.dtype).itemsize
    return f"int{8 * size}", size


def _channel_runs(output: Tensor) -> dict[str, int]:
    """The C++ struct `ChannelRuns`."""
    channels = len(output.quantization.scales) if output.quantization else 1
    if channels == 1:
        return {"rounds": 1, "channels": 1, "run": output.size}
    assert output.quantization
    axis, rank = output.quantization.axis, len(output.shape)
    require(
        rank and axis in (0, rank - 1) and output.size % channels == 0,
        f"with compressed data quantised along axis {axis}",
    )
    share = output.size // channels
    rounds, run = (1, share) if axis == 0 else (share, 1)
    return {"rounds": rounds, "channels": channels, "run": run}


def _bits(codes: Tensor, count: int) -> Array:
    data = codes.data or b""
    require(count <= 8 * len(data), _CUT_SHORT)
    return np.unpackbits(np.frombuffer(data, np.uint8), count=count)


def _count(values: Tensor, skipped: int, size: int) -> int:
    return (len(values.data or b"") - skipped) // size


def lookup(
    codes: Tensor, values: Tensor, output: Tensor, skipped: int, bits: int, table_length: int
) -> Call:
    (dtype, size), runs = _moved_as(output), _channel_runs(output)
    require(0 < bits < 8, f"with codes of {bits} bits")
    found = np.packbits(_bits(codes, output.size * bits).reshape(-1, bits), axis=1) >> (8 - bits)
    highest = found.reshape(*runs.values()).max(axis=(0, 2), initial=0)
    reach = np.arange(runs["channels"]) * table_length + highest
    require(reach.max() < _count(values, skipped, size), _PAST_TABLE)
    args = {"codes": codes, "values": values, "output": output, "skipped": skipped}
    args |= {"bits": bits, "table_length": table_length}
    return Call("decode.h", "DecodeLookup", (dtype,), {**args, "runs": runs})


def pruned(kept: Tensor, values: Tensor, output: Tensor, skipped: int) -> Call:
    (dtype, size), runs = _moved_as(output), _channel_runs(output)
    require(_bits(kept, output.size).sum() <= _count(values, skipped, size), _CUT_SHORT)
    points = output.quantization.zero_points if output.quantization else ()
    if any(points):
        require(output.dtype == "int8", f"with pruned {output.dtype} data that has a zero point")
        require(len(points) == runs["channels"], "with too few or too many zero points")
    else:
        points, runs = (0,), {"rounds": 1, "channels": 1, "run": output.size}
    args = {"kept": kept, "values": values, "output": output, "skipped": skipped}
    zero_points = np.array(points, np.int64).astype(np.int8)
    return Call(
        "decode.h", "DecodePruned", (dtype,), {**args, "zero_points": zero_points, "runs": runs}
    )


def huffman(
    codes: Tensor, tables: Tensor, output: Tensor, skipped: int, entry_type: str, first_bits: int
) -> Call:
    types = ("int8", "int16") if entry_type == "uint32" else ("int8",)
    require_type(output, "data in Huffman codes", *types)
    size, data = np.dtype(entry_type).itemsize, codes.data or b""
    entries = np.frombuffer(tables.data or b"", entry_type, _count(tables, skipped, size), skipped)
    require(data and output.size <= 8 * len(data), _CUT_SHORT)
    _follow(data, entries.tolist(), 8 * size - 5, first_bits, output.size)
    args = {"codes": codes, "tables": tables, "output": output, "skipped": skipped}
    args |= {"first_bits": first_bits, "last_byte": len(data) - 1}
    return Call("decode.h", "DecodeHuffman", (output.dtype, entry_type), args)


def _follow(data: bytes, entries: list[int], value_bits: int, first_bits: int, count: int) -> None:
    padded, used = data + data[-1:] * 3, 0  # the kernel sees the last byte again past the end
    place, bits = 0, first_bits
    while count:
        window = int.from_bytes(padded[used // 8 : used // 8 + 3], "big")
        place += window >> (24 - used % 8 - bits) & (2**bits - 1)
        require(place < len(entries), _PAST_TABLE)
        head, value = divmod(entries[place], 2**value_bits)
        is_element, length = divmod(head, 16)
        if is_element:
            used, place, bits, count = used + min(length, bits), 0, first_bits, count - 1
        else:
            used, place, bits = used + bits, place + value, length + 1
        require(used <= 8 * len(data), _CUT_SHORT)
