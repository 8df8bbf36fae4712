"""Warns of a library that was built for less than the core has."""

import re
from collections.abc import Iterator, Mapping

from kbench.model.graph import Model
from kbench.runtimes.tflm.library import Library
from kbench.target.spec import Target

_VECTOR_CODE = re.compile(rb"riscv_vector\.h|__riscv_v|\bvseti?vl")


def idle_units(
    model: Model, library: Library, target: Target, user_files: Mapping[str, bytes], has_set: bool
) -> Iterator[str]:
    """`has_set` says whether one of kbench's kernel sets has vector code in the image."""
    if not library.extensions:  # its objects do not say
        return
    cure = f"rebuild it with -march={target.isa} -mabi={target.abi}"
    has_floats = any(
        tensor.dtype == "float32" for _, op in model.operators() for tensor in op.outputs
    ) or any(tensor.dtype == "float32" for tensor in model.main.inputs)
    if has_floats and "f" in target.extensions and "f" not in library.extensions:
        yield (
            "The TFLM library was built without the F extension, so it leaves the core's float "
            f"unit unused and computes in soft float, which is several times slower; {cure}."
        )
    has_vector_code = library.has_vectors or any(map(_VECTOR_CODE.search, user_files.values()))
    if target.has_vectors and not (has_vector_code or has_set):
        yield (
            "The TFLM library was built without the vector extension, so it leaves "
            "the core's vector unit unused; give vector kernels with --source and --register, or "
            "try --runtime tflm --kernels rvv."
        )
