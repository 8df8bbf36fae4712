"""The options of TFLM's own custom operators, which are stored as a FlexBuffer map."""

from typing import Any

from kbench.model.graph import Operator


def stored_options(op: Operator) -> dict[str, Any] | None:
    """In the order of their names, or None if the operator has no such map."""
    from flatbuffers import flexbuffers  # it loads numpy

    try:
        found = flexbuffers.Loads(op.custom_data)
    except Exception:  # the library has no error of its own for damage
        return None
    return found if isinstance(found, dict) else None
