"""The operators that trade blocks of an image's pixels for batches or for depth."""

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_shape, require_type, required_input
from kbench.runtimes.builtin.ops._movement import moved, require_size

_TYPES = ("int8", "float32")


def _with_batches(kernel: str, op: Operator) -> Call:
    """Like TFLM, the kernel goes by the stored shapes, and reads the block as it runs."""
    data, output = moved(op, 3, _TYPES)
    rank = len(data.shape)
    require(rank in (3, 4), f"with an input of {rank} dimensions")
    require(len(output.shape) == rank, "with tensors of different ranks")
    require(data.shape[-1] == output.shape[-1], "with tensors of different depths")
    require(data.shape[0] and output.shape[0], "with an empty batch")
    block, margins = required_input(op, 1), required_input(op, 2)
    for tensor, role, shape in (block, "block", [rank - 2]), (margins, "margins", [rank - 2, 2]):
        require_type(tensor, role, "int32")
        require_size(tensor, role, shape)
    require(block.data is None or block.values().min() > 0, "with an empty block")
    args = {"input": data, "output": output, "block": block, "margins": margins}
    return Call("blocks.h", kernel, (data.dtype,), args, struct="BatchBlocksArgs")


def _with_depth(kernel: str, op: Operator) -> Call:
    data, output = moved(op, 1, _TYPES)
    require(len(data.shape) == len(output.shape) == 4, "with a tensor that is no image")
    block = op.options.get("block_size", 0)
    require(block > 0, "with an empty block")
    deep, wide = (data, output) if kernel == "DepthToSpace" else (output, data)
    batches, height, width, _ = deep.shape
    require_shape(wide, "an image", (batches, height * block, width * block, wide.shape[3]))
    require_shape(deep, "an image", (batches, height, width, wide.shape[3] * block**2))
    args = {"input": data, "output": output, "block": block}
    return Call("blocks.h", kernel, (data.dtype,), args, struct="DepthBlocksArgs")


OPERATORS = {
    "SPACE_TO_BATCH_ND": lambda op, _: _with_batches("SpaceToBatch", op),
    "BATCH_TO_SPACE_ND": lambda op, _: _with_batches("BatchToSpace", op),
    "SPACE_TO_DEPTH": lambda op, _: _with_depth("SpaceToDepth", op),
    "DEPTH_TO_SPACE": lambda op, _: _with_depth("DepthToSpace", op),
}
