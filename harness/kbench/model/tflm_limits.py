"""What TFLM's own kernels cannot run, so that a refusal does not blame the builtin runtime."""

from collections.abc import Callable
from dataclasses import dataclass

from kbench.model.graph import Operator

# What MicroMutableOpResolver offers. Custom operators are in the second list.
_BUILTIN = """
    ABS ADD ADD_N ARG_MAX ARG_MIN ASSIGN_VARIABLE AVERAGE_POOL_2D BATCH_MATMUL BATCH_TO_SPACE_ND
    BROADCAST_ARGS BROADCAST_TO CALL_ONCE CAST CEIL CONCATENATION CONV_2D COS CUMSUM
    DEPTHWISE_CONV_2D DEPTH_TO_SPACE DEQUANTIZE DIV DYNAMIC_UPDATE_SLICE ELU EMBEDDING_LOOKUP EQUAL
    EXP EXPAND_DIMS FILL FLOOR FLOOR_DIV FLOOR_MOD FULLY_CONNECTED GATHER GATHER_ND GREATER
    GREATER_EQUAL HARD_SWISH IF L2_NORMALIZATION L2_POOL_2D LEAKY_RELU LESS LESS_EQUAL LOG
    LOGICAL_AND LOGICAL_NOT LOGICAL_OR LOGISTIC LOG_SOFTMAX MAXIMUM MAX_POOL_2D MEAN MINIMUM
    MIRROR_PAD MUL NEG NOT_EQUAL PACK PAD PADV2 PRELU QUANTIZE READ_VARIABLE REDUCE_ALL REDUCE_MAX
    REDUCE_MIN RELU RELU6 RESHAPE RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR REVERSE_V2 ROUND RSQRT
    SELECT_V2 SHAPE SIN SLICE SOFTMAX SPACE_TO_BATCH_ND SPACE_TO_DEPTH SPLIT SPLIT_V SQRT SQUARE
    SQUARED_DIFFERENCE SQUEEZE STRIDED_SLICE SUB SUM SVDF TANH TRANSPOSE TRANSPOSE_CONV
    UNIDIRECTIONAL_SEQUENCE_LSTM UNPACK VAR_HANDLE WHILE ZEROS_LIKE
"""
_CUSTOM = """
    BasicClassifier CIRCULAR_BUFFER
    SignalDelay SignalEnergy SignalFftAutoScale SignalFilterBank SignalFilterBankLog
    SignalFilterBankSpectralSubtraction SignalFilterBankSquareRoot SignalFramer SignalIrfft
    SignalOverlapAdd SignalPCAN SignalRfft SignalStacker SignalWindow TFLM_DECODE
    TFLite_Detection_PostProcess
"""
_OFFERED = {False: frozenset(_BUILTIN.split()), True: frozenset(_CUSTOM.split())}
# With those that have weights, enough to tell a model that computes in a type from one that only
# takes or gives it.
_ARITHMETIC = ("ADD", "AVERAGE_POOL_2D", "LOGISTIC", "MAX_POOL_2D", "MEAN", "MUL", "SOFTMAX", "SUB")


def is_in_tflm(operator: Operator) -> bool:
    return operator.type in _OFFERED[operator.is_custom]


def _computes_in(operator: Operator, dtype: str) -> bool:
    if operator.data_and_weights:
        return any(tensor.dtype == dtype for tensor in operator.data_and_weights)
    return operator.type in _ARITHMETIC and _first_type(operator) == dtype


def _first_type(operator: Operator) -> str | None:
    return first.dtype if (first := operator.input(0)) else None


def _is_float16(operator: Operator) -> bool:
    is_widening = operator.type == "DEQUANTIZE" and _first_type(operator) == "float16"
    return is_widening or _computes_in(operator, "float16")


@dataclass(frozen=True)
class Limit:
    is_passed_by: Callable[[Operator], bool]
    cause: str  # follows the model's name
    cure: str


def _compiled_for(tag: str, accelerator: str, compiler: str) -> Limit:
    return Limit(
        lambda op: op.is_custom and op.type == tag,
        f"was compiled for {accelerator}, which TFLM cannot run without that accelerator",
        f"give the model as it was before {compiler}",
    )


LIMITS = (
    _compiled_for("ethos-u", "Arm's Ethos-U", "Vela"),
    _compiled_for("edgetpu-custom-op", "the Edge TPU", "the Edge TPU compiler"),
    _compiled_for("NeutronGraph", "NXP's Neutron", "the Neutron converter"),
    Limit(
        lambda op: op.is_custom and op.type.startswith("Flex"),
        "needs TensorFlow's own operators, which TFLM does not run",
        "convert it without SELECT_TF_OPS, with fixed shapes and a batch size of 1",
    ),
    Limit(
        lambda op: _computes_in(op, "uint8"),
        "computes in uint8, which TFLM does not run",
        "convert it again with int8 quantisation (its inputs and outputs may stay uint8)",
    ),
    Limit(
        _is_float16,
        "has float16 tensors, which TFLM does not run",
        "convert it again as float32, or with int8 quantisation",
    ),
)
