"""Adds int4 and compressed tensors to `Cases`."""

import math

import numpy as np

from kbench.model.graph import Compression, Quantization

LOOKUP, HUFFMAN, PRUNED = range(3)


def by_channel(shape, axis, scale=0.002, zero_points=None):
    """One scale if `axis` is None."""
    count = 1 if axis is None else shape[axis]
    scales = tuple(float(np.float32(scale * (1 + n / count))) for n in range(count))
    return Quantization(scales, tuple(zero_points or [0] * count), axis or 0)


def int4_weights(cases, shape, axis):
    units = by_channel(shape, axis, 0.2 / math.sqrt(math.prod(shape) / shape[axis or 0]))
    data = cases.random.bytes((math.prod(shape) + 1) // 2)
    return cases.graph.tensor(shape, "int4", units, data=data)


def _values(cases, dtype, count):
    top = {"bool": 1, "int8": 127}.get(dtype, 3000)
    return cases.random.randint(-top, top + 1, count).astype(dtype).tobytes()


def _codes_and_tables(cases, dtype, shape, units, bits, length):
    codes = cases.random.randint(0, length, (math.prod(shape), 1), "uint8")
    packed = np.packbits(np.unpackbits(codes, axis=1)[:, -bits:]).tobytes()
    return packed, _values(cases, dtype, length * (len(units.scales) if units else 1))


def compressed(cases, dtype, shape, units, bits):
    """A constant that COMPRESSION_METADATA lists."""
    codes, tables = _codes_and_tables(cases, dtype, shape, units, bits, 2**bits - bits // 3)
    return cases.graph.tensor(
        shape, dtype, units, data=codes, compression=Compression(bits, tables)
    )


def decode_inputs(cases, scheme, codes, tables, settings=0, table_length=0):
    header = bytes([scheme, 1, 0, 0, 1, settings, table_length]).ljust(16, b"\0")
    return [cases.graph.constant(np.frombuffer(data, "uint8")) for data in (codes, header + tables)]


def looked_up(cases, dtype, shape, units, bits):
    length = 2**bits - bits // 3
    packed = _codes_and_tables(cases, dtype, shape, units, bits, length)
    return decode_inputs(cases, LOOKUP, *packed, bits, length)


def pruned(cases, dtype, shape):
    kept = cases.random.rand(math.prod(shape)) < 0.4
    values = _values(cases, dtype, kept.sum())
    return decode_inputs(cases, PRUNED, np.packbits(kept).tobytes(), values)


def huffman_coded(cases, dtype, shape, entry_type, first_bits):
    """Every string of bits is a message in a complete code, so random ones serve."""
    value_bits, entries = 8 * np.dtype(entry_type).itemsize - 5, []

    def add_table(bits, level):
        start = len(entries)
        entries.extend([0] * 2**bits)
        for place in range(start, start + 2**bits, 2):
            length = bits - (bits > 1 and cases.chance(0.5))
            for each in (place, place + 1):
                if length == bits and level < 2 and cases.chance(0.1):
                    more = cases.between(1, 3)
                    entries[each] = (more - 1) << value_bits | add_table(more, level + 1) - each
                elif length == bits or each == place:
                    value = cases.between(0, 2 ** (8 * np.dtype(dtype).itemsize) - 1)
                    entries[each] = (16 + length) << value_bits | value
                else:  # a shorter code fills both places
                    entries[each] = entries[place]
        return start

    add_table(first_bits, 0)
    settings = (first_bits - 1) << 4 | (entry_type == "uint32")
    codes, tables = cases.random.bytes(2 * math.prod(shape) + 8), np.array(entries, entry_type)
    return decode_inputs(cases, HUFFMAN, codes, tables.tobytes(), settings)


def add_decode(cases, *parts):
    """Each part is its two inputs, and its output's type, shape and quantisation."""
    outputs = [cases.keep(cases.graph.tensor(s, t, units, cases.name)) for _, t, s, units in parts]
    cases.graph.add("TFLM_DECODE", [tensor for part in parts for tensor in part[0]], outputs)


def add_layer(cases, kind, data, weights, bias, stride=1, **options):
    """A layer with these weights, whose convolutions pad to keep the image's size."""
    channels = weights.shape[-1 if kind == "DEPTHWISE_CONV_2D" else -2 if kind[0] == "F" else 0]
    inputs, shape = [data, weights, bias], (*data.shape[:-1], channels)
    if kind != "FULLY_CONNECTED":
        options |= {"padding": 0, "stride_h": stride, "stride_w": stride}
        size = [n * stride if kind[0] == "T" else -(-n // stride) for n in data.shape[1:3]]
        shape = (data.shape[0], *size, channels)
    if kind == "DEPTHWISE_CONV_2D":
        options["depth_multiplier"] = channels // data.shape[3]
    if kind == "TRANSPOSE_CONV":
        inputs = [cases.graph.constant(np.array(shape, "int32")), weights, data, bias]
    output = cases.output(shape, data.dtype, options.pop("units", None))
    cases.graph.add(kind, inputs, [output], **{"fused_activation_function": 0, **options})
