"""The bytes of TFLM's own records, as the compiler lays out those of 90b983c for RV32."""

from kbench.model.graph import Tensor

WORD = 4

ALLOCATORS = 36 + 44 + 36  # the arena's, the planner, and the model's
OPTIONS_ALLOCATOR = 8
SUBGRAPH = 8
NODE = 32
TENSOR = 12
VARIABLE_LIST, VARIABLE = 12, 20

# Set-up keeps a request for each scratch buffer so far, and room for one operator's more.
SCRATCH_REQUEST, SPARE_SCRATCH_REQUESTS = 12, 12
LIFETIME = 24  # for each tensor and scratch buffer
PLANNER_ENTRY = 40  # for each of those that the planner places

# In a library that is built to read COMPRESSION_METADATA.
SUBGRAPH_WITH_COMPRESSION = 12
COMPRESSED_TENSOR = 16

_DESCRIPTION, _QUANTIZATION = 40, 12


def int_array(count: int) -> int:
    return WORD * (1 + count)


def channels(tensor: Tensor) -> int:
    """How many scales TFLM sees: none unless there are zero points too."""
    found = tensor.quantization
    return len(found.scales) if found and found.zero_points else 0


def description(tensor: Tensor) -> int:
    """The full record that a kernel gets while it prepares, with a copy of the zero points."""
    count = channels(tensor)
    return _DESCRIPTION + (_QUANTIZATION + int_array(count) if count else 0)


def storage(tensor: Tensor) -> int:
    """TFLM gives a whole byte to an int4, and a word to a variable's handle."""
    return {"int4": tensor.size, "resource": WORD * tensor.size}.get(tensor.dtype, tensor.nbytes)
