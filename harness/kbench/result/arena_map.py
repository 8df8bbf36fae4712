"""Where each buffer lies in the arena, and when."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from kbench.base.text import shortened
from kbench.result.counts import Count

_NAME_LENGTH = 80  # a converter joins the names of fused layers, which can take kilobytes

BlockKind = Literal["tensor", "scratch", "state", "subgraph", "overread", "records", "idle"]
Time = Annotated[float, Meta(ge=0, le=2**31)]


class Block(Struct, frozen=True, array_like=True):
    """Bytes of the arena that one thing holds from `start` until `end`.

    The main graph's first operator runs from time 0 to 1, its second from 1 to 2, and so on.
    The operators of a called subgraph divide their caller's time.
    """

    kind: BlockKind
    offset: Count
    nbytes: Count  # without padding
    start: Time
    end: Time
    operator: Count | None = None  # the position in the main graph of the first that uses it
    subgraph: Count = 0
    tensor: Count | None = None  # its index in that subgraph
    name: str = ""


class ArenaMap(Struct, frozen=True, kw_only=True):
    """The plan that the image was built with, or else a prediction of TFLM's."""

    source: Literal["built", "predicted"]
    size: Count
    alignment: Annotated[int, Meta(ge=1)]  # each block is padded to a multiple of this
    operators: Count  # of the main graph
    numbers: tuple[Count, ...] = ()  # with --only, those operators' numbers in the whole model
    blocks: tuple[Block, ...]


def block_name(name: str) -> str:
    return shortened(name, _NAME_LENGTH)
