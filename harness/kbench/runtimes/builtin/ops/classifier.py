"""BasicClassifier."""

from kbench.model.graph import Model, Operator
from kbench.runtimes.builtin.call import Call
from kbench.runtimes.builtin.checks import require, require_shape
from kbench.runtimes.builtin.ops._signal import operands, require_vectors


def prepare(op: Operator, _model: Model) -> Call:
    scores, classes, thresholds, reached, picked = operands(op, "int32 int32 int32", "bool int32")
    require_vectors(classes)
    for tensor in (thresholds, reached, picked):
        require_shape(tensor, "a tensor", classes.shape)
    if classes.data is not None:
        wanted = classes.values()
        require(((wanted >= 0) & (wanted < scores.size)).all(), "with a class that has no score")
    args = {"scores": scores, "classes": classes, "thresholds": thresholds}
    return Call("classifier.h", op.type, ("int32",), {**args, "reached": reached, "picked": picked})


OPERATORS = {"BasicClassifier": prepare}
