"""SHAPE and BROADCAST_ARGS, whose output is a shape."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import (
    only_output,
    require,
    require_input_count,
    require_type,
    required_input,
)
from kbench.runtimes.builtin.ops._movement import require_movable, require_size


def shape(op: Operator, _model: Model) -> Call:
    require_input_count(op, 1)
    data, output = required_input(op, 0), only_output(op)
    require_type(output, "output", "int32")
    require_size(output, "output", [len(data.shape)])
    return Call("shapes.h", "Shape", ("int32",), {"input": data, "output": output})


def broadcast_args(op: Operator, _model: Model) -> Call:
    require_input_count(op, 2)
    shapes, output = [required_input(op, 0), required_input(op, 1)], only_output(op)
    require_movable(shapes, [output], ("int32", "int64"))
    require(all(len(t.shape) == 1 for t in (*shapes, output)), "with a shape that is no vector")
    args = {"shapes": shapes, "output": output}
    return Call("shapes.h", "BroadcastShapes", (output.dtype,), args)


OPERATORS = {"SHAPE": shape, "BROADCAST_ARGS": broadcast_args}
