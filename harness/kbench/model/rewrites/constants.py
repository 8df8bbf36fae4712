"""Float constants as integers, laid out as Google's converter does it."""

from collections.abc import Sequence

import numpy as np

from kbench.model.graph import Quantization, Tensor
from kbench.model.rewrites.editing import holding

_SMALLEST_WEIGHT = 2.0**-10  # a channel of zeros needs a scale too


def single(value: float) -> float:
    return float(np.float32(value))


def scale_of(tensor: Tensor) -> float:
    assert tensor.quantization
    return tensor.quantization.scales[0]


def spanning(reach: float, dtype: str, is_positive: bool = False) -> Quantization:
    """int16 is always symmetric."""
    if is_positive and dtype == "int8":
        return Quantization((single(reach / 255),), (-128,))
    return Quantization((single(reach / np.iinfo(dtype).max),), (0,))


def stored(constant: Tensor, dtype: str, quantization: Quantization) -> Tensor:
    values = np.nan_to_num(constant.values()).astype(np.float64)
    shape = [-1 if axis == quantization.axis else 1 for axis in range(values.ndim)]
    steps = np.rint(values / np.reshape(quantization.scales, shape)) + quantization.zero_points[0]
    most = min(np.iinfo(dtype).max, 2**30)  # a bias leaves room for the sum
    codes = np.asarray(np.clip(steps, -most - 1, most)).astype(dtype)
    return holding(constant, codes, quantization)


def symmetric(constant: Tensor, dtype: str = "int8", axis: int | None = None) -> Tensor:
    """With a scale for each channel along `axis`, or else one for all."""
    sizes = np.abs(np.nan_to_num(constant.values()))
    others = tuple(each for each in range(sizes.ndim) if each != axis)
    reaches = np.ravel(sizes.max(others, initial=_SMALLEST_WEIGHT))
    scales = tuple(single(reach / np.iinfo(dtype).max) for reach in reaches)
    return stored(constant, dtype, Quantization(scales, (0,) * len(scales), axis or 0))


def sum_units(data: Tensor, weights: Tensor) -> Quantization:
    assert weights.quantization
    scales: Sequence[float] = weights.quantization.scales
    return Quantization(tuple(single(scale_of(data) * each) for each in scales), (0,) * len(scales))


def bias_for(bias: Tensor, data: Tensor, weights: Tensor) -> Tensor:
    return stored(bias, "int64" if data.dtype == "int16" else "int32", sum_units(data, weights))
