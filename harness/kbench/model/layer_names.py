"""What a layer's author called it, found in the names that converters give to its tensors.

A tensor's name lists the paths of the nodes that were fused to make it, such as
`sequential/head/MatMul;sequential/head/Relu`. Where none of that is the author's, the name is "".
"""

import re
from functools import lru_cache
from itertools import pairwise

from kbench.model.graph import Operator
from kbench.model.operator_facts import facts_of

_LONGEST_PATH = 500  # no author's is longer, and the patterns need not read a damaged one


def _any_of(words: str, flags: int = 0) -> re.Pattern[str]:
    """With the numbers that converters add to keep names apart."""
    return re.compile(rf"(?:{'|'.join(words.split())})(?:[_.:]?\d[\d_.:]*)?", flags)


# Scopes that a framework opens inside a layer, or in place of one.
_PLUMBING = _any_of(
    r"""(Stateful)?PartitionedCall BiasAdd ReadVariableOp Tensordot MatMul Conv[123]D Reshape
    FusedBatchNorm(V\d)? BatchNorm batchnorm moments \w*Quantize FakeQuant\w* resize while body cond
    (depthwise_|pointwise_)?(weights|kernel) bias(es)? read concat strided_slice convolution
    tf\..* tf_op_layer_.* jit\(.*\) jax2tf_.*"""
)
_UNNAMED_MODEL = _any_of("model sequential functional")
# A path begins with the model's name, unless it begins with one of a series of parts.
_PART = re.compile(r"(block|stage|layer|unit|group|level|down|up|encoder|decoder|conv|fc)_?\d+")
# What Keras calls a layer that was given no name. It is kept where there is nothing better.
_DEFAULT_LAYER = _any_of(
    r"(depthwise_|separable_)?conv[123]d(_transpose)? dense (lstm|gru|simple_rnn)_cell sequential"
)
# A name with no scope is the author's, unless it is that of an operation or of a converter's value.
_UNAUTHORED = _any_of(
    r"""[a-z]{0,2} .*:.* .*_te_transform.* .*_attr fuse_.* (tfl|arith|std|tf|stablehlo)\..*
    serving_default.* Identity.* (in|out)puts? out result tensor const(ant)? Placeholder Variable
    var val args? weights? filters? bias(es)? mean_\d+_f signal_.* .*_(int8|dequantized|quantized)
    add(v2|mm)? sub mul div matmul linear gemm conv(olution)?([123]d)? depthwise biasadd relu6?
    sigmoid tanh cat concat stack unstack view flatten permute (max|avg)_?pool(2d)?
    split reshape squeeze transpose (real|truncate)div truediv clip_by_value""",
    re.IGNORECASE,
)
_PARAMETER = re.compile(r"[._]weights?$")
_PRODUCT = _any_of("Conv[123]D MatMul depthwise convolution conv2d_transpose")
_BIAS = _any_of("BiasAdd")
# PyTorch's own converter writes each module as its class and then its attribute.
_TORCH_MODULE = re.compile(r"(?:\w+\.)+_?[A-Z][A-Za-z0-9]*(?:_(\w+))?")


@lru_cache(maxsize=2**14)  # a history asks the same of every result
def layer_name(operator_type: str, output: str, weights: str = "") -> str:
    """From the names of an operator's first output and, if it has any, of its weights."""
    if output and weights == f"{output}/weights":  # no converter's: the output bears the name
        return output
    paths = _paths(output)
    if facts_of(operator_type).weights:
        # The output is named first for what was fused last, and may list other layers' nodes too.
        own = _paths(weights)
        paths = [
            *_through(own, _PRODUCT),
            *_through(paths, _BIAS),
            *reversed(_through(paths, _PRODUCT)),
            *paths,
            *own,
        ]
    return next(filter(None, (_authored(path, operator_type) for path in paths)), "")


def name_of(op: Operator) -> str:
    weights = op.data_and_weights[1] if op.data_and_weights else None
    is_constant = weights and weights.data is not None
    output = op.outputs[0].name if op.outputs else ""
    return layer_name(op.type, output, weights.name if weights and is_constant else "")


def _paths(name: str) -> list[str]:
    return [path for path in name.split(";") if 0 < len(path) <= _LONGEST_PATH]


def _through(paths: list[str], node: re.Pattern[str]) -> list[str]:
    return [path for path in paths if any(map(node.fullmatch, path.split("/")[1:]))]


def _authored(path: str, operator_type: str) -> str:
    *scopes, node = parts = path.split("/")
    modules = [_TORCH_MODULE.fullmatch(part) for part in parts]
    if all(modules):
        return ".".join(found[1] for found in modules[1:] if found and found[1])
    if not scopes:
        return _alone(node, operator_type)
    if not scopes[0]:  # ONNX: /features/features.0/conv/Conv_output_0
        inner = pairwise([*scopes[1:], ""])
        return ".".join(scope for scope, after in inner if not after.startswith(f"{scope}."))
    root = scopes[0]
    named = [scope for scope in scopes if scope and not _PLUMBING.fullmatch(scope)]
    has_root = len(named) > 1 or any(scope.startswith("tf") for scope in scopes[1:])
    is_variable = operator_type == "VAR_HANDLE"  # whose path does not begin with the model
    if (has_root and not is_variable and not _PART.fullmatch(root)) or _UNNAMED_MODEL.fullmatch(
        root
    ):
        named = [scope for scope in named if scope != root]
    while len(named) > 1 and _DEFAULT_LAYER.fullmatch(named[-1]):
        if _UNNAMED_MODEL.fullmatch(named[-2]):
            break
        named.pop()
    name = "/".join(dict.fromkeys(scope for scope in named if not _UNNAMED_MODEL.fullmatch(scope)))
    return _PARAMETER.sub("", name)


def _alone(node: str, operator_type: str) -> str:
    name = _PARAMETER.sub("", re.sub(r"(\.\d+|:\d+)$", "", node))
    is_the_type = _letters(name) == _letters(operator_type)
    return "" if is_the_type or _UNAUTHORED.fullmatch(name) or _PLUMBING.fullmatch(name) else name


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())
