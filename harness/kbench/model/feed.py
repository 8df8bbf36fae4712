"""The user's input as the model takes it: quantised if need be, and one frame for each call."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kbench.base.errors import InputError
from kbench.model import inputs
from kbench.model.graph import Array, Model, Tensor

_FLOAT_RANGE = (1e-12, 1e6)  # of real inputs. Integers that are read as floats soon fall outside


@dataclass(frozen=True)
class Feed:
    frames: list[bytes]  # each has all the inputs, one after another
    notes: tuple[str, ...] = ()


def read_feed(model: Model, data: bytes, path: Path) -> Feed:
    tensors = model.main.inputs
    if not inputs.is_numpy(data, path):
        return Feed(_raw_frames(model, data, path))
    columns, notes = [], []
    for tensor, array in zip(tensors, inputs.arrays_for(tensors, data, path), strict=True):
        if _is_real_for_quantized(tensor, array):
            array, note = _quantized(tensor, array, path)
            notes.append(note)
        count = _frames_in(tensor, array, model.has_state)
        columns.append(_cut(inputs.convert(tensor, array, path, count), count))
    counts = {len(column) for column in columns} - {1}
    if len(counts) > 1:
        raise InputError(
            f"input file {path} has {min(counts):,} frames of one input and {max(counts):,} of "
            "another; give each as many, or just one"
        )
    frames = range(max(counts, default=1))
    return Feed([b"".join(each[n % len(each)] for each in columns) for n in frames], tuple(notes))


def _cut(data: bytes, count: int) -> list[bytes]:
    size = len(data) // count
    return [data[n * size : (n + 1) * size] for n in range(count)]


def _raw_frames(model: Model, data: bytes, path: Path) -> list[bytes]:
    """Raw bytes have no shape or type, so several frames could as well be a mistake in either."""
    tensors = model.main.inputs
    size = sum(tensor.nbytes for tensor in tensors)
    count, rest = divmod(len(data), size) if size else (1, 0)
    if rest or count < 2:
        return [b"".join(inputs.file_inputs(tensors, data, path))]
    is_from_kbench = path.suffix == ".input" or path.name == "inputs.bin"
    is_one_of_floats = len(data) == 4 * sum(t.size for t in tensors) and _could_be_floats(data)
    if not is_from_kbench and (is_one_of_floats or not model.has_state):
        raise InputError(
            f"input file {path} has {len(data):,} bytes, and the model takes {size:,} "
            f"({inputs.describe(tensors)}); if it holds floats or {count:,} frames, save it as a "
            ".npy or .npz file, which says so"
        )
    return _cut(data, count)


def _could_be_floats(data: bytes) -> bool:
    with np.errstate(all="ignore"):
        sizes = np.abs(np.frombuffer(data, "<f4"))
        sizes = sizes[sizes != 0]
        return bool(sizes.size and np.all((sizes > _FLOAT_RANGE[0]) & (sizes < _FLOAT_RANGE[1])))


def _frames_in(tensor: Tensor, array: Array, is_streaming: bool) -> int:
    """Frames lie along a first axis of their own. A stream may also run on along the tensor's."""
    has, takes = ([d for d in shape if d != 1] for shape in (array.shape, tensor.shape))
    if not (array.size > tensor.size > 0 and array.size % tensor.size == 0):
        return 1
    is_stacked = has[1:] in (takes, [tensor.size])
    is_joined = is_streaming and has[1:] in ([], takes[1:])
    return int(array.size // tensor.size) if is_stacked or is_joined else 1


def _is_real_for_quantized(tensor: Tensor, array: Array) -> bool:
    found = tensor.quantization
    has_scale = found is not None and len(found.scales) == 1 and 0 < found.scales[0] < np.inf
    return has_scale and tensor.dtype.startswith(("int", "uint")) and array.dtype.kind == "f"


def _quantized(tensor: Tensor, array: Array, path: Path) -> tuple[Array, str]:
    """As QUANTIZE does: divided in float32, with halves rounded away from zero."""
    assert tensor.quantization
    if np.isnan(array).any():
        raise InputError(f"input file {path} has NaN, which cannot be quantised; replace it")
    scale, zero = tensor.quantization.scales[0], next(iter(tensor.quantization.zero_points), 0)
    limits = np.iinfo(tensor.dtype)
    with np.errstate(all="ignore"):
        steps = (array.astype(np.float32) / np.float32(scale)).astype(np.float64)
        stored = np.trunc(steps + np.copysign(0.5, steps)) + zero
        # The top of a range such as 0 to 1 is often one step beyond the type.
        beyond = np.count_nonzero((stored < limits.min - 1) | (stored > limits.max + 1))
        if beyond and np.array_equal(array.astype(tensor.dtype), array):
            return array, (
                f"The floats for {tensor.name!r} are whole numbers beyond the range of its scale, "
                "so they were taken as already quantised."
            )
        values = np.clip(stored, limits.min, limits.max).astype(tensor.dtype)
    clipped = f" {beyond:,} of {array.size:,} were beyond its range, and clipped." if beyond else ""
    return values, (
        f"The floats for {tensor.name!r} were quantised to {tensor.dtype} with its scale of "
        f"{scale:.6g} and zero point of {zero}.{clipped}"
    )


def frame_notes(given: int, fed: int) -> Iterator[str]:
    """`fed` counts the calls of the model up to the one whose outputs are reported."""
    if given > 1:
        short = f"; {fed:,} were needed, so they began again" if fed > given else ""
        spare = f"; only the first {fed:,} were needed" if fed < given else ""
        yield f"The input has {given:,} frames, fed in order from the start{short}{spare}."
