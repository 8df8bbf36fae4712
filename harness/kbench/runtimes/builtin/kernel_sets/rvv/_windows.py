"""Decides how the windows of a matrix product are read: where they lie, or gathered.
firmware/builtin/kernels/rvv/conv.h defines the terms."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kbench.model.graph import Array
from kbench.runtimes.builtin.kernel_sets._passes import Axis, Pass, Product
from kbench.runtimes.builtin.kernel_sets.rvv import _tiles
from kbench.runtimes.builtin.kernel_sets.rvv._scaling import padded

UNROLLED = 4  # values in a step of the inner loop
WORD = 4  # bytes in a load of values


@dataclass(frozen=True, eq=False)
class Window:
    """Runs of `length` values, which may take in neighbours whose weights are zero."""

    whole: Pass
    starts: Sequence[tuple[int, int]]  # each run's line, and its place in that line
    length: int
    lead: int = 0  # how many of those neighbours come first

    @property
    def values(self) -> int:
        return max(-(-len(self.starts) * self.length // UNROLLED), 1) * UNROLLED

    @cached_property
    def rows(self) -> Array:
        """Each channel's weights, in the order of the values."""
        channels, weights = len(self.whole.weights), self.whole.weights
        if not weights.size:
            return np.zeros((channels, self.values), np.int8)
        runs = weights.reshape(channels, len(self.starts), -1)
        spare = self.lead, self.length - self.lead - runs.shape[2]
        return padded(np.pad(runs, [(0, 0), (0, 0), spare]).reshape(channels, -1), UNROLLED, axis=1)


@dataclass(frozen=True)
class Rectangle:
    window: Window
    y: Axis
    x: Axis
    runs: tuple[int, int, int] | None = None  # how many, how long, how far apart; None if gathered

    @property
    def pixels(self) -> int:
        return self.y.steps * self.x.steps

    def walk(self, product: Product) -> tuple[int, int, int]:
        first = self.window.whole.first_input - self.window.lead
        return _tiles.input_walk(self.y, self.x, product.input_shape, first)


def _side_by_side(phases: Sequence[Pass], pixels: range, steps: int) -> Pass:
    members = [(phases[pixel % len(phases)], pixel // len(phases)) for pixel in pixels]
    origins = [each.x.origin + step * each.x.stride for each, step in members]
    origin = min(origins)
    taps = max(at + each.x.taps for at, (each, _) in zip(origins, members, strict=True)) - origin
    weights = [
        np.pad(
            each.weights, [(0, 0), (0, 0), (at - origin, origin + taps - at - each.x.taps), (0, 0)]
        )
        for at, (each, _) in zip(origins, members, strict=True)
    ]
    stride = len(pixels) // len(phases) * phases[0].x.stride
    x = Axis(steps, pixels.start, len(pixels), origin, stride, taps)
    return replace(phases[0], x=x, weights=np.concatenate(weights))


def abreast(product: Product, lanes: int) -> Product | None:
    """With few channels, neighbouring pixels can be one pixel with all their channels, which fill
    the lanes. Its window covers all of theirs."""
    first, (*_, width, channels) = product.passes[0], product.output_shape
    period = first.x.spacing  # of the phases of a transposed convolution
    count = min(lanes // channels, width) // period * period
    if count < 2 or first.x.dilation > 1 or len(first.weights) != channels:
        return None
    steps, rest = divmod(width, count)
    passes = []
    for _, line in itertools.groupby(product.passes, lambda each: each.y):
        phases = list(line)
        passes.append(_side_by_side(phases, range(count), steps))
        if rest:
            passes.append(_side_by_side(phases, range(width - rest, width), 1))
    return replace(product, passes=passes)


def _trimmed(each: Pass, product: Product) -> Pass:
    """Without the taps that only ever see padding."""
    axes, kept = [], []
    for axis, extent in zip((each.y, each.x), product.input_shape[1:3], strict=True):
        used = [taps for _, taps in _tiles.spans(axis, extent) if taps] or [range(0)]
        first, end = min(taps.start for taps in used), max(taps.stop for taps in used)
        axes.append(replace(axis, origin=axis.origin + first * axis.dilation, taps=end - first))
        kept.append(slice(first, end))
    return replace(each, y=axes[0], x=axes[1], weights=each.weights[:, kept[0], kept[1]])


def _window(each: Pass, product: Product) -> Window:
    y, x, depth, all_depth = each.y, each.x, each.weights.shape[3], product.input_shape[3]
    is_dense = x.dilation == 1 and depth == all_depth
    places = [0] if is_dense else [tap * x.dilation * all_depth for tap in range(x.taps)]
    starts = [(tap * y.dilation, place) for tap in range(y.taps) for place in places]
    return Window(each, starts, depth * x.taps if is_dense else depth)


def _in_place(inner: Rectangle, product: Product, size: int) -> Rectangle | None:
    """For windows inside the image. None unless they are evenly spaced runs, a whole number of
    words apart."""
    window, (batches, height, width, depth) = inner.window, product.input_shape
    steps = set(np.diff([line * width * depth + place for line, place in window.starts]).tolist())
    if len(steps) > 1 or not window.whole.weights.size:
        return None
    step = steps.pop() if steps else 0
    first, down, across = inner.walk(product)
    moves = [(down, inner.y.steps), (across, inner.x.steps), (height * width * depth, batches)]
    if any(move * size % WORD for move, count in moves if count > 1):
        return None
    lead = first % (WORD // size)
    if step == window.length and not lead:
        return replace(inner, runs=(1, window.values, 0))
    length = -(-(lead + window.length) // UNROLLED) * UNROLLED
    if step * size % WORD or length > 2 * window.length:
        return None
    window = replace(window, length=length, lead=lead)
    return replace(inner, window=window, runs=(len(window.starts), length, step))


def _rectangles(each: Pass, product: Product, size: int) -> Iterator[Rectangle]:
    y, x, window = each.y, each.x, _window(each, product)
    rows, columns = (
        next((steps for steps, taps in _tiles.spans(a, extent) if len(taps) == a.taps), range(0))
        for a, extent in zip((y, x), product.input_shape[1:3], strict=True)
    )
    inner = _in_place(
        Rectangle(window, _tiles.part(y, rows), _tiles.part(x, columns)), product, size
    )
    # A frame has up to four sides, each of which may end in a tile that is partly idle.
    if not inner or 2 * inner.pixels < y.steps * x.steps:
        yield Rectangle(window, y, x)
        return
    yield inner
    for lines, places in (
        (range(rows.start), range(x.steps)),
        (range(rows.stop, y.steps), range(x.steps)),
        (rows, range(columns.start)),
        (rows, range(columns.stop, x.steps)),
    ):
        if lines and places:
            yield Rectangle(inner.window, _tiles.part(y, lines), _tiles.part(x, places))


def rectangles(product: Product, size: int) -> list[Rectangle]:
    """For each pass, the inside of the image if it can be read in place, and the frame around it.
    A value has `size` bytes."""
    trimmed = (_trimmed(each, product) for each in product.passes)
    return [found for each in trimmed for found in _rectangles(each, product, size) if found.pixels]
