"""Reads the offsets that a tool such as Vela chose for a model's tensors."""

import struct

import tflite

from kbench.model.graph import Model, Tensor
from kbench.runtimes.builtin.call import Unsupported
from kbench.runtimes.builtin.checks import require

_NAME = b"OfflineMemoryAllocation"


def has_offline_plan(model: Model) -> bool:
    return _NAME in model.data


def planned_offsets(model: Model) -> dict[Tensor, int]:
    """Without the tensors that the plan leaves to TFLM."""
    if not has_offline_plan(model):
        return {}
    tensors = [tensor for graph in model.subgraphs for tensor in graph.tensors]
    root = tflite.Model.GetRootAs(model.data)
    try:
        entries = map(root.Metadata, range(root.MetadataLength()))
        plans = [entry.Buffer() for entry in entries if entry.Name() == _NAME]
        if not plans:
            return {}
        stored = root.Buffers(plans[-1]).DataAsNumpy()
        count, *offsets = struct.unpack_from(f"<8x{1 + len(tensors)}i", stored)
    except (struct.error, IndexError, TypeError, ValueError, OverflowError) as error:
        raise Unsupported("with a damaged offline plan") from error
    require(count == len(tensors), "with an offline plan for other tensors")
    return {tensor: offset for tensor, offset in zip(tensors, offsets, strict=True) if offset >= 0}
