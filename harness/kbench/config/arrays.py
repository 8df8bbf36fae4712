"""Values that Python gives in place of a file. They become one, so that a run can be repeated."""

import io
import os
from collections.abc import Mapping
from typing import Any

from kbench.base import resources
from kbench.base.digests import digest
from kbench.base.errors import InputError
from kbench.base.files import write_atomically


def as_file(flag: str, value: Any) -> Any:
    """Bytes are raw. A dict or a list of arrays has one for each tensor, as an .npz does."""
    if isinstance(value, str | int | os.PathLike):
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        name, data = "bytes", bytes(value)
    else:
        name, data = "array.npz", _archive(flag, value)
    write_atomically(path := resources.cache_folder("arrays", digest(data), name), data)
    return path


def _archive(flag: str, value: Any) -> bytes:
    import zipfile

    import numpy as np

    if not isinstance(value, Mapping):
        is_several = isinstance(value, list | tuple) and all(hasattr(v, "ndim") for v in value)
        several = value if is_several and np.ndim(value[0]) else [value]
        value = {f"arr_{index}": each for index, each in enumerate(several)}
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:  # `savez` takes some names for its own arguments
        for key, each in value.items():
            try:
                with archive.open(f"{key}.npy", "w") as member:
                    np.save(member, np.asarray(each), allow_pickle=False)
            except (TypeError, ValueError) as error:
                raise InputError(
                    f"--{flag} is a {type(each).__name__} that is no array of numbers; give a "
                    "path, an array, or a list or a dict with an array for each tensor"
                ) from error
    return stream.getvalue()
