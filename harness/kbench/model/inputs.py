"""The values that a model is fed: seeded random ones, or the user's file."""

import io
import re
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kbench.base.errors import InputError
from kbench.base.text import plural
from kbench.model.graph import Array, Tensor, format_shape
from kbench.model.source import MAX_MODEL_BYTES

# Full-scale noise would saturate 16x8 models, which hides wrong kernels.
_INT16_RANGE = 8192


def random_inputs(tensors: Sequence[Tensor], seed: int) -> list[bytes]:
    # RandomState, because numpy promises that its stream never changes.
    generator = np.random.RandomState(seed)

    def draw(tensor: Tensor) -> Array:
        if tensor.dtype in ("int8", "uint8"):
            return generator.randint(0, 256, tensor.size, np.uint8)
        if tensor.dtype == "int16":
            return generator.randint(-_INT16_RANGE, _INT16_RANGE + 1, tensor.size, np.int16)
        if tensor.dtype.startswith("float"):
            return generator.uniform(-1, 1, tensor.size).astype(tensor.dtype)
        return np.zeros(tensor.size, tensor.dtype)  # such inputs are mostly indices or shapes

    return [draw(tensor).tobytes() for tensor in tensors]


def file_inputs(tensors: Sequence[Tensor], data: bytes, path: Path) -> list[bytes]:
    """Reads .npy, .npz or raw bytes, whichever the name or the first bytes say."""
    if is_numpy(data, path):
        arrays = arrays_for(tensors, data, path)
        return [convert(*pair, path) for pair in zip(tensors, arrays, strict=True)]
    needed = sum(tensor.nbytes for tensor in tensors)
    if len(data) != needed:
        raise InputError(
            f"input file {path} has {len(data):,} bytes, and the model takes {needed:,} "
            f"({describe(tensors)}); give raw values of that size, or a .npy or .npz file"
        )
    return split_inputs(tensors, data)


def is_numpy(data: bytes, path: Path) -> bool:
    return data.startswith(b"\x93NUMPY") or path.suffix.lower() in (".npy", ".npz")


def split_inputs(tensors: Sequence[Tensor], data: bytes) -> list[bytes]:
    stream = io.BytesIO(data)
    return [stream.read(tensor.nbytes) for tensor in tensors]


def describe(tensors: Sequence[Tensor]) -> str:
    return ", ".join(f"{t.name!r}: {format_shape(t.shape)} {t.dtype}" for t in tensors)


def _load(data: bytes, path: Path) -> dict[str, Array]:
    if data.startswith(b"PK"):
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(member.file_size for member in members) >= MAX_MODEL_BYTES:
            raise InputError(
                f"input file {path} unpacks past the limit of {MAX_MODEL_BYTES >> 20} MiB; "
                "save only the model's inputs"
            )
    with warnings.catch_warnings(action="ignore"):
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        return {"arr_0": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)


def arrays_for(tensors: Sequence[Tensor], data: bytes, path: Path) -> list[Array]:
    arrays = _matched(tensors, data, path)
    if not all(isinstance(array, np.ndarray) and array.dtype.kind in "biufc" for array in arrays):
        raise InputError(f"input file {path} holds something other than numbers")
    return arrays


def _matched(tensors: Sequence[Tensor], data: bytes, path: Path) -> list[Array]:
    try:
        named = _load(data, path)
    except InputError:
        raise
    except Exception as error:  # numpy reads a header with Python's parser, which raises any kind
        raise InputError(
            f"input file {path} is not a whole numpy file of numbers; save it with numpy.save"
        ) from error
    if all(tensor.name in named for tensor in tensors):
        return [named[tensor.name] for tensor in tensors]
    keys = [_signature_key(tensor, list(named)) for tensor in tensors]
    if len({*keys} - {None}) == len(tensors):
        return [named[key] for key in keys if key]
    if len(named) != len(tensors):
        raise InputError(
            f"input file {path} has {plural(len(named), 'array')}, and the model takes "
            f"{len(tensors)} ({describe(tensors)}); save one for each with numpy.savez"
        )
    if misplaced := [
        key
        for key, tensor in zip(named, tensors, strict=True)
        if key != tensor.name and key in {t.name for t in tensors}
    ]:
        raise InputError(
            f"input file {path} names {misplaced[0]!r} but not every input "
            f"({describe(tensors)}); name them all, or none"
        )
    return list(named.values())


def _signature_key(tensor: Tensor, keys: list[str]) -> str | None:
    """The converter gives the input `x` of a signature a name such as `serving_default_x:0`."""
    fits = [key for key in keys if re.fullmatch(rf"(.*_)?{re.escape(key)}:\d+", tensor.name)]
    return max(fits, key=len, default=None)


def convert(tensor: Tensor, array: Array, path: Path, frames: int = 1) -> bytes:
    same_layout = [d for d in array.shape if d != 1] == [d for d in tensor.shape if d != 1]
    if frames == 1 and not same_layout and array.shape != (tensor.size,):
        raise InputError(
            f"input file {path} has the shape {format_shape(array.shape)}, and the model takes "
            f"{describe([tensor])}; resize or reorder it"
        )
    with np.errstate(all="ignore"):
        converted = array.astype(tensor.dtype)
    if converted.dtype.kind in "biu" and not np.array_equal(converted, array):
        is_quantised = tensor.quantization and array.dtype.kind != "f"
        cure = "give its stored values, or floats to quantise" if is_quantised else "convert them"
        raise InputError(
            f"input file {path} has {array.dtype} values that {tensor.dtype} cannot hold, and the "
            f"model takes {describe([tensor])}; {cure}"
        )
    return converted.tobytes()
