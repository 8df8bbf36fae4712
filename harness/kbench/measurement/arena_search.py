"""Finds the arena size that TFLM needs, by running its set-up on Spike.

Set-up needs more than the bytes that stay in use, and only the library knows how much more.
"""

import bisect
import contextlib
import dataclasses
import io
import re
import struct
import subprocess
from collections.abc import Callable, Iterator

from elftools.elf.elffile import ELFFile
from msgspec.structs import replace

from kbench.base import progress
from kbench.base.errors import InputError, RunError
from kbench.base.processes import spawn
from kbench.builder.benchmark import render_benchmark
from kbench.builder.elf import Elf
from kbench.builder.image import Image
from kbench.builder.simd import with_mnemonics
from kbench.log.failures import describe_error, is_arena_too_small
from kbench.log.session import read_session
from kbench.measurement.fresh_build import Rendered, make_image, scratch_folder
from kbench.measurement.plan import Plan
from kbench.model.graph import Model
from kbench.model.reader import read_model
from kbench.runners import spike
from kbench.runtimes.catalog import runtime_of
from kbench.runtimes.packing import aligned
from kbench.runtimes.sources import RuntimeSources, Unit, with_includes
from kbench.runtimes.tflm.resolver import without_fast_kernels
from kbench.target.loader import load_target
from kbench.target.spec import Target

_STEP = 16
_LARGEST = 2**30
_SET_UP_SECONDS = 30
# A few kernels take temporary memory while they run, and Spike may not get as far as those.
_INVOKE_ROOM = 1024


def find_arena_size(plan: Plan, model: Model, runtime: RuntimeSources) -> tuple[int, int | None]:
    """The size to build with, and the least that works. A given `--arena` is taken on trust."""
    if plan.options.arena:
        return plan.options.arena, None
    try:
        least = _search(plan, model, runtime, _ample_size(model))
    except RunError as reason:
        progress.warn(f"the arena size is a generous guess, which --arena overrides: {reason}")
        return _ample_size(model), None
    return least + _INVOKE_ROOM, least


def refuse_small_arena(plan: Plan) -> None:
    """After a run with `--arena` has failed: raises, with the least size, if that was why."""
    options = plan.options
    model = read_model((plan.folder / "model.tflite").read_bytes(), plan.source.name)
    runtime = runtime_of(options).render(model, plan.target, options, plan.user_files)
    try:
        least = _search(plan, model, runtime, _ample_size(model))
    except RunError:
        return
    if options.arena and options.arena < least:
        raise InputError(
            f"arena too small: setting up {model.name} needs {least:,} bytes and --arena gives "
            f"{options.arena:,}; raise it or leave it out"
        )


def _search(plan: Plan, model: Model, runtime: RuntimeSources, ample: int) -> int:
    with _probe(plan, model, dataclasses.replace(runtime, arena_size=ample)) as probe:
        progress.step("Finding the arena size")
        if (used := probe.used(ample)) is not None:
            least = smallest(lambda size: probe.used(size) is not None, used, ample)
            # A kernel's temporary memory fits, as a rule, in what only set-up needed.
            if least - used >= _INVOKE_ROOM:
                return least
            return smallest(probe.has_room_to_invoke, least, ample)
    session = read_session(probe.log.splitlines())
    if is_arena_too_small(session.remarks) and ample < _LARGEST:
        return _search(plan, model, runtime, min(8 * ample, _LARGEST))
    if session.error:
        raise InputError(f"TFLM cannot set up {model.name}: {describe_error(session)}")
    raise RunError("Spike cannot run this library's set-up")


def smallest(fits: Callable[[int], bool], used: int, ample: int) -> int:
    """The least multiple of 16 that fits, sought upwards from `used`, which it is close to."""

    def fits_steps(steps: int) -> bool:
        return steps * _STEP >= ample or fits(steps * _STEP)

    low, stride = (used - 1) // _STEP, 1
    while not fits_steps(low + stride):
        low, stride = low + stride, stride * 8
    steps = range(low + 1, low + stride)
    return min((low + 1 + bisect.bisect_left(steps, True, key=fits_steps)) * _STEP, ample)


def _ample_size(model: Model) -> int:
    """Room for every tensor at once, scratch buffers, and TFLM's own tables."""
    tensors = [tensor for graph in model.subgraphs for tensor in graph.tensors]
    channels = sum(len(t.quantization.scales) for t in tensors if t.quantization)
    varying = [tensor.nbytes for tensor in tensors if tensor.data is None]
    size = 2**14 + 256 * len(tensors) + 16 * channels + sum(varying) + 4 * max(varying, default=0)
    return min(aligned(size, _STEP), _LARGEST)


class _Probe:
    """An image that sets up, and may invoke. Words in its file say which, and the arena's size."""

    def __init__(self, image: Image, core: Target) -> None:
        self._path = image.elf
        self._command = spike.command(image, image.folder, core.partial_extensions)
        self._elf = bytearray(image.elf.read_bytes())
        elf, file = Elf(image.elf), ELFFile(io.BytesIO(self._elf))
        self._offsets = [
            next(file.address_offsets(elf.symbol(name).address))
            for name in ("kbench_arena_size", "kbench_probe_invokes")
        ]
        self.log = ""

    def has_room_to_invoke(self, size: int) -> bool:
        """Any other failure is for the real run to find, with the real inputs and instructions."""
        self.used(size, invokes=True)
        return not is_arena_too_small(self.log.splitlines())

    def used(self, size: int, invokes: bool = False) -> int | None:
        """The bytes in use after setting up in `size` bytes, or None if that failed."""
        for offset, word in zip(self._offsets, (size, invokes), strict=True):
            struct.pack_into("<I", self._elf, offset, word)
        self._path.write_bytes(self._elf)
        with spawn(self._command) as child:
            try:
                self.log = child.communicate(timeout=_SET_UP_SECONDS)[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                self.log = ""
        found = re.search(r"^kbench: fits (\d+)", self.log, re.MULTILINE)
        return int(found[1]) if found else None


@contextlib.contextmanager
def _probe(plan: Plan, model: Model, runtime: RuntimeSources) -> Iterator[_Probe]:
    """Builds the probe for the target's core, but with Spike's console and room for any arena."""
    iss, core = load_target("iss"), plan.target
    memory = (replace(iss.memory[0], size=0x7000_0000),)  # most of the addresses above its origin
    target = replace(iss, isa=core.isa, abi=core.abi, memory=memory, stack_bytes=2**18)
    spike.check(target)
    options = dataclasses.replace(plan.options, weights_in=None, arena_in=None)
    if runtime.choices:  # they borrow no memory as they run, and Spike may lack their instructions
        runtime = without_fast_kernels(runtime)
    sources = render_benchmark(model, target, options, runtime, [], plan.setup.build_key)
    sources = with_mnemonics(sources, core)  # they must assemble, though set-up seldom runs them
    main = Unit("firmware/tflm/probe.cc")
    sources = dataclasses.replace(
        sources,
        files={**sources.files, **with_includes(main.source, {})},
        units=tuple(main if unit.source == "benchmark.cc" else unit for unit in sources.units),
    )
    with scratch_folder("probe") as folder:
        plan = dataclasses.replace(plan, target=target, options=options, output=folder)
        yield _Probe(make_image(plan, Rendered(model, sources, stands_in_for=core)), core)
