"""What a float divide that can be one step low does to a correct kernel.

Such a divider rounds towards zero where it should have rounded away. Floats stay within their
tolerance. But QUANTIZE and RESIZE_NEAREST_NEIGHBOR make a whole number of a quotient, so near a
boundary their output changes. Each way in which it can is known, so a checksum is enough to tell
that from a wrong kernel.
"""

import itertools
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from kbench.model.graph import Operator, Tensor

# With more values in doubt a checksum cannot tell, and the outputs are left unchecked.
_MOST_IN_DOUBT = 20

Array = np.ndarray[Any, Any]


def explains(operator: Operator, crc: int, value_of: Callable[[Tensor], bytes]) -> bool:
    """Whether `crc` can be that of a correct kernel's output. `value_of` gives the true input."""
    source, output = next(iter(operator.inputs), None), operator.outputs[0]
    if source is None:
        return False
    if operator.type == "QUANTIZE" and source.dtype == "float32":
        return _explains_quantize(np.frombuffer(value_of(source), np.float32), output, crc)
    if operator.type == "RESIZE_NEAREST_NEIGHBOR":
        image = np.frombuffer(value_of(source), source.dtype).reshape(source.shape)
        return any(zlib.crc32(data) == crc for data in _resizings(image, operator))
    return False


def _quotients(dividend: Array, divisor: float) -> tuple[Array, Array]:
    """Rounded correctly, and towards zero."""
    with np.errstate(all="ignore"):
        right = dividend / np.float32(divisor)
        went_up = np.abs(right.astype(np.float64) * float(np.float32(divisor))) > np.abs(dividend)
    return right, np.where(went_up, np.nextafter(right, np.float32(0)), right)


def _rounded(values: Array) -> Array:
    wide = np.nan_to_num(values.astype(np.float64))
    whole: Array = np.trunc(wide + np.copysign(0.5, wide))
    return whole


def _explains_quantize(values: Array, output: Tensor, crc: int) -> bool:
    if output.quantization is None:
        return False
    scale, zero = output.quantization.scales[0], output.quantization.zero_points[0]
    limits = np.iinfo(output.dtype)
    right, low = (
        np.clip(_rounded(quotient) + zero, limits.min, limits.max).astype(output.dtype)
        for quotient in _quotients(values, scale)
    )
    in_doubt = np.unique(values[right != low])  # equal values go the same way
    if in_doubt.size > _MOST_IN_DOUBT:
        return True
    # A CRC is linear, so each value that goes low flips its own set of bits.
    right_crc = zlib.crc32(right.tobytes())
    possible = np.array([right_crc], np.uint32)
    for value in in_doubt:
        flipped = zlib.crc32(np.where(values == value, low, right).tobytes()) ^ right_crc
        possible = np.concatenate([possible, possible ^ np.uint32(flipped)])
    return crc != right_crc and crc in possible


def _resizings(image: Array, operator: Operator) -> Iterator[bytes]:
    aligns, centers = (operator.options.get(k) for k in ("align_corners", "half_pixel_centers"))

    def samplings(axis: int) -> Iterator[Array]:
        old, new = image.shape[axis], operator.outputs[0].shape[axis]
        corner = int(bool(aligns) and new > 1)
        indices = np.arange(new, dtype=np.float32) + np.float32(0.5 if centers else 0)
        for ratio in _quotients(np.array([old - corner], np.float32), new - corner):
            positions = indices * ratio
            yield np.minimum(_rounded(positions) if aligns else positions, old - 1).astype(int)

    for rows, columns in itertools.product(samplings(1), samplings(2)):
        yield image[:, rows][:, :, columns].tobytes()
