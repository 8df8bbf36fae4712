"""DEQUANTIZE in the float unit, where that is better than the table of float_ends.py."""

from dataclasses import replace

import numpy as np

from kbench.model.graph import Operator
from kbench.runtimes.builtin.call import Call
from kbench.target.spec import Target

_LEAST_FOR_TABLE = 256  # elements; for fewer, its 1 KiB saves too few cycles


def serves(op: Operator, target: Target) -> bool:
    [data] = filter(None, op.inputs)
    suits_table = np.dtype(data.dtype).itemsize == 1 and data.size >= _LEAST_FOR_TABLE
    return target.has_float_vectors or (target.has_floats and not suits_table)


def dequantize(_op: Operator, reference: Call, _vlen: int) -> Call:
    return replace(reference, header="rvv/float_ends.h", kernel="FloatDequantize")


OPERATORS = {"DEQUANTIZE": dequantize}
