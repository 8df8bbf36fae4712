"""SignalFilterBank, and the operators that work on its channels."""

import numpy as np

from kbench.model.graph import Array, Model, Operator
from kbench.runtimes.builtin.call import Call, Scratch, State
from kbench.runtimes.builtin.checks import require
from kbench.runtimes.builtin.ops._signal import (
    operands,
    require_shift,
    require_size,
    require_vectors,
    settings,
)

_HEADER = "filter_bank.h"
_GAIN_CURVE_ENTRIES = 125  # up to the quadratic for the last of 32 octaves


def filter_bank(op: Operator, _model: Model) -> Call:
    data, falling, rising, *layout, output = operands(op, "uint32" + " int16" * 5, "uint64")
    [channels] = settings(op, 1)
    require_vectors(data, falling, rising, *layout, output)
    require(output.size <= channels, f"with {output.size:,} outputs for {channels:,} channels")
    for tensor in layout:
        require(tensor.data is not None, "with bands unknown until run time")
        require_size(tensor, "a list of bands", channels + 1, or_more=True)
    bins, weights, widths = (tensor.values()[: channels + 1].astype(int) for tensor in layout)
    for firsts, size in ((bins, data.size), (weights, min(falling.size, rising.size))):
        is_inside = (firsts >= 0) & (firsts + widths <= size)
        require(is_inside[widths > 0].all(), "with a band outside its input or its weights")
    args = {
        "input": data,
        "falling": falling,
        "rising": rising,
        **dict(zip(("first_bins", "first_weights", "widths"), layout, strict=True)),
        "output": output,
        "bands": channels + 1,
        "sums": Scratch(8 * (channels + 1)),
    }
    return Call(_HEADER, "SignalFilterBank", ("uint32",), args)


def square_root(op: Operator, _model: Model) -> Call:
    data, shift, output = operands(op, "uint64 int32", "uint32")
    require_vectors(data, output)
    require_size(output, "an output", data.size)
    args = {"input": data, "shift": shift, "output": output}
    return Call(_HEADER, "SignalFilterBankSquareRoot", ("uint64",), args)


def spectral_subtraction(op: Operator, _model: Model) -> Call:
    data, output, noise = operands(op, "uint32", "uint32 uint32")
    odd_kept, odd_fresh, caps, least, channels, kept, fresh, noise_bits, bits = settings(op, 9)
    require_vectors(data, output, noise)
    require_shift(noise_bits)
    require_shift(bits, 64)
    require_size(data, "an input", channels, or_more=True)
    require_size(output, "an output", channels)
    require(noise.size <= channels, f"with {noise.size:,} estimates for {channels:,} channels")
    args = {
        "input": data,
        "output": output,
        "noise_output": noise,
        "channels": channels,
        "shares": [[fresh, kept], [odd_fresh, odd_kept]],
        "least_share": least,
        "share_bits": bits,
        "noise_bits": noise_bits,
        "caps_noise": bool(caps),
        "noise": State(4 * channels),
    }
    return Call(_HEADER, "SignalSpectralSubtraction", ("uint32",), args)


def gain_control(op: Operator, _model: Model) -> Call:
    data, noise, curve, output = operands(op, "uint32 uint32 int16", "uint32")
    [shift] = settings(op, 1)
    require_vectors(data, noise, curve, output)
    require_shift(shift, 64)
    require_size(noise, "a noise estimate", data.size, or_more=True)
    require_size(curve, "a table of gains", _GAIN_CURVE_ENTRIES, or_more=True)
    require_size(output, "an output", data.size)
    args = {"input": data, "noise": noise, "curve": curve, "output": output, "shift": shift}
    return Call(_HEADER, "SignalPcan", ("uint32",), args)


def _log2_bulge() -> Array:
    along = np.arange(129) / 128
    bulge: Array = np.rint((np.log2(1 + along) - along) * 2**16).astype(np.uint16)
    return bulge


def logarithm(op: Operator, _model: Model) -> Call:
    data, output = operands(op, "uint32", "int16")
    shift, scale = settings(op, 2)
    require_vectors(data, output)
    require_shift(shift)
    require_size(output, "an output", data.size)
    args = {"input": data, "output": output, "input_shift": shift, "output_scale": scale}
    return Call(_HEADER, "SignalFilterBankLog", ("uint32",), {**args, "bulge": _log2_bulge()})


OPERATORS = {
    "SignalFilterBank": filter_bank,
    "SignalFilterBankSquareRoot": square_root,
    "SignalFilterBankSpectralSubtraction": spectral_subtraction,
    "SignalPCAN": gain_control,
    "SignalFilterBankLog": logarithm,
}
