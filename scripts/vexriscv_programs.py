"""The programs that were measured on VexRiscv's RTL. A third are kept aside from modelling."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tflite import Padding

from kbench.model.graph import Quantization, Tensor
from kbench.model.writer import GraphBuilder, write_model

_SHARED = Path(__file__).resolve().parents[2] / "shared"
_BIAS_TYPES = {"int8": "int32", "int16": "int64"}


class _Network:
    """Layers of one type of data, with random weights."""

    def __init__(self, dtype: str) -> None:
        self.graph, self._dtype, self._random = GraphBuilder(), dtype, np.random.RandomState(0)

    def _units(self, reach: float, int8_zero: int) -> Quantization | None:
        if self._dtype == "float32":
            return None
        if self._dtype == "int16":
            return Quantization((reach / 2**15,), (0,))
        return Quantization((reach / (128 - int8_zero),), (int8_zero,))

    def input(self, *shape: int) -> Tensor:
        return self.graph.input(shape, self._dtype, self._units(4, -5))

    def layer(
        self, kind: str, inputs: Sequence[Tensor], shape: Sequence[int] = (), **options: Any
    ) -> Tensor:
        fixed = {"TANH": (1, 0), "LOGISTIC": (1, -128), "SOFTMAX": (1, -128)}
        units = self._units(*fixed.get(kind, (4, -5)))
        output = self.graph.tensor(shape or inputs[0].shape, self._dtype, units)
        self.graph.add(kind, inputs, [output], **options)
        return output

    def parameters(self, x: Tensor, shape: Sequence[int], axis: int = 0) -> list[Tensor]:
        scale = math.sqrt(shape[axis] / math.prod(shape)) / 100
        weights = self._random.randint(-127, 128, shape, np.int8)
        bias = self._random.randint(-500, 500, shape[axis])
        if x.quantization is None:
            return [
                self.graph.constant((each * scale).astype("float32")) for each in (weights, bias)
            ]
        bias_units = Quantization((scale * x.quantization.scales[0],), (0,))
        return [
            self.graph.constant(weights, Quantization((scale,), (0,))),
            self.graph.constant(bias.astype(_BIAS_TYPES[self._dtype]), bias_units),
        ]

    def dense(self, x: Tensor, units: int) -> Tensor:
        parameters = self.parameters(x, (units, math.prod(x.shape)))
        return self.layer("FULLY_CONNECTED", [x, *parameters], (1, units))


def picture(dtype: str, side: int) -> bytes:
    net, shape = _Network(dtype), (1, side, side, 8)
    window = {"padding": Padding.SAME, "stride_w": 1, "stride_h": 1}
    pool = {**window, "stride_w": 2, "stride_h": 2, "filter_width": 2, "filter_height": 2}
    x = net.input(1, side, side, 4)
    x = net.layer("CONV_2D", [x, *net.parameters(x, (8, 3, 3, 4))], shape, **window)
    filters = net.parameters(x, (1, 3, 3, 8), axis=3)
    y = net.layer("DEPTHWISE_CONV_2D", [x, *filters], depth_multiplier=1, **window)
    x = net.layer("ADD", [x, y])
    x = net.layer("MAX_POOL_2D", [x], (1, side // 2, side // 2, 8), **pool)
    x = net.layer("AVERAGE_POOL_2D", [x], (1, side // 4, side // 4, 8), **pool)
    return write_model([net.graph.finish([net.layer("SOFTMAX", [net.dense(x, 10)], beta=1.0)])])


def _gate(dtype: str, width: int) -> bytes:
    net = _Network(dtype)
    x = net.input(1, 24)
    value = net.layer("TANH", [net.dense(x, width)])
    gate = net.layer("LOGISTIC", [net.dense(x, width)])
    x = net.layer("LEAKY_RELU", [net.layer("MUL", [value, gate])], alpha=0.3)
    x = net.layer("SOFTMAX", [net.layer("SUB", [x, value])], beta=1.0)
    return write_model([net.graph.finish([x])])


@dataclass(frozen=True)
class Program:
    name: str
    source: str | Path | Callable[[], bytes]  # a bundled model, a published one, or one made here
    is_kept_aside: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    accelerated: Sequence[str] = ()  # the operators that use the custom instruction

    @property
    def targets(self) -> tuple[str, ...]:
        return ("vexriscv",) if self.accelerated else ("vexriscv", "vexriscv-imac")

    @property
    def is_published(self) -> bool:
        return isinstance(self.source, Path)

    @property
    def model(self) -> str | Path | bytes:
        return self.source() if callable(self.source) else self.source


def _published(path: str, is_kept_aside: bool = False, accelerated: Sequence[str] = ()) -> Program:
    name = Path(path).name + ("_custom" if accelerated else "")
    return Program(name, _SHARED / f"{path}.tflite", is_kept_aside, accelerated=accelerated)


_WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")


PROGRAMS = (
    Program("picture_int8", partial(picture, "int8", 8)),
    Program("gate_int16", partial(_gate, "int16", 256)),
    Program("picture_float", partial(picture, "float32", 4)),
    Program("gate_int8_unoptimised", partial(_gate, "int8", 64), options={"opt": "0"}),
    Program("picture_int16_small_code", partial(picture, "int16", 8), options={"opt": "s"}),
    Program("ad_middle", "ad", options={"only": "3-6"}),
    Program("kws_end", "kws", options={"only": "9-12"}),
    Program("picture_int8_custom", partial(picture, "int8", 8), accelerated=_WEIGHTED),
    Program("gate_int8", partial(_gate, "int8", 256), True),
    Program("picture_int16", partial(picture, "int16", 12), True, {"opt": "3"}),
    Program("gate_float", partial(_gate, "float32", 48), True),
    Program("vww_end", "vww", True, {"only": "25"}),
    _published("models/hello_world_float"),
    _published("models/hello_world_int8"),
    _published("models/wakeword_streaming"),
    _published("field/audio_front_end"),
    _published("models/seanet/leaky_relu0"),
    _published("models/seanet/strided_slice0"),
    _published("models/keyword_svdf", True),
    _published("models/seanet/sub0", True),
    _published("field/rnnoise", True),
    _published("models/mnist_lstm_int8", True),
    _published("models/dtln", True),
    _published("models/seanet/transpose_conv0", True),
    _published("models/seanet/conv8"),
    _published("models/ad01_int8"),
    _published("field/speaker_id"),
    _published("models/micro_speech"),
    _published("models/micro_speech", accelerated=("DEPTHWISE_CONV_2D", "FULLY_CONNECTED")),
    _published("models/wakeword_streaming", True, _WEIGHTED),
)
