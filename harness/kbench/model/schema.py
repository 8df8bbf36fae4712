"""Names and option fields of the TFLite schema, taken from its generated Python classes."""

import importlib
import re
from functools import cache
from types import ModuleType

import tflite

from kbench.model.c_arrays import IDENTIFIER

FILE_IDENTIFIER = IDENTIFIER
VERSION = 3


def _names(enum: type) -> dict[int, str]:
    return {code: name for name, code in vars(enum).items() if not name.startswith("_")}


OPERATOR_NAMES = _names(tflite.BuiltinOperator)
OPTION_TABLES = _names(tflite.BuiltinOptions)
TYPE_NAMES = {code: name.lower() for code, name in _names(tflite.TensorType).items()}


def table_module(table: str) -> ModuleType:
    return importlib.import_module(f"tflite.{table}")


@cache
def option_fields(table: str) -> dict[str, str]:
    """Maps `stride_w` to `StrideW` for each field of an options table."""
    prefix = f"{table}Add"
    fields = (name[len(prefix) :] for name in vars(table_module(table)) if name.startswith(prefix))
    return {re.sub(r"(?<!^)(?=[A-Z])", "_", field).lower(): field for field in fields}
