"""The geometry of a filter or a pool that slides over an image."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.model.graph import Operator, Tensor
from kbench.runtimes.builtin.checks import option, require

_SAME, _VALID = 0, 1
_MAX_STEP = 2**15 - 1  # TFLM keeps strides, dilations and padding in 16 bits


@dataclass(frozen=True)
class Window:
    steps: tuple[int, ...]  # how many places it takes, down and across
    args: dict[str, dict[str, int]]  # the C++ struct `Window`


def require_image(tensor: Tensor, role: str) -> None:
    require(len(tensor.shape) == 4, f"with {role} of rank {len(tensor.shape)}")
    require(tensor.size > 0, f"with empty {role}")


def slide(op: Operator, image: Tensor, size: Sequence[int]) -> Window:
    """Slides a window of `size` (height, width) over `image`, as the operator's options say."""
    padding = option(op, "padding")
    require(padding in (_SAME, _VALID), f"with padding of kind {padding}")
    steps, args = [], {}
    for axis, letter, extent, taps in zip("yx", "hw", image.shape[1:3], size, strict=True):
        stride = option(op, f"stride_{letter}")
        dilation = op.options.get(f"dilation_{letter}_factor", 1)
        require(0 < stride <= _MAX_STEP, f"with a stride of {stride}")
        require(0 < dilation <= _MAX_STEP, f"with a dilation of {dilation}")
        require(taps > 0, f"with a window of {taps} elements")
        reach = (taps - 1) * dilation + 1
        count = (extent - (1 if padding == _SAME else reach)) // stride + 1
        require(count > 0, "with a window larger than the image")
        before = max((count - 1) * stride + reach - extent, 0) // 2
        require(before <= _MAX_STEP, f"with padding of {before} elements")
        steps.append(count)
        args[axis] = {"stride": stride, "dilation": dilation, "padding": before}
    return Window(tuple(steps), args)
