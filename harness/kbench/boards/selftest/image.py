"""Builds the self-test: an ordinary image for a target, with another `BenchmarkMain`."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from kbench.base import resources
from kbench.base.templates import fill
from kbench.boards.selftest import plan
from kbench.builder.elf import Elf
from kbench.builder.folder import locked
from kbench.builder.image import Image
from kbench.builder.platform import board_files, counter_flags, platform_units
from kbench.builder.toolchain import find_toolchain
from kbench.config import project
from kbench.config.options import Options
from kbench.measurement.builds import current_image
from kbench.measurement.fresh_build import Rendered, make_image
from kbench.measurement.plan import Plan
from kbench.model.graph import Model
from kbench.model.source import ModelSource
from kbench.runners.renode.memory_fence import merged
from kbench.runtimes.sources import Sources, Unit, with_includes
from kbench.target.spec import Target

_SOURCES = (
    *(f"selftest/{name}.cc" for name in ("main", "record", "counter", "memory")),
    *(f"selftest/{name}.S" for name in ("guard", "loads", "extensions")),
    *(f"bench/{name}.cc" for name in ("crc", "log", "trap")),
)
_MOST_IN_USE = 12  # spans; the table has this size in both builds, so that nothing moves
_LOG_BYTES_PER_STEP = 128  # more than its longest record
_BEACON_LOG_BYTES = 2**20


@contextlib.contextmanager
def built_selftest(target: Target, is_beacon: bool = False) -> Iterator[Image]:
    """The image, in kbench's cache. A beacon only says hello, until the board is reset."""
    name = "beacon" if is_beacon else "self-test"
    options = Options(opt="s", toolchain=project.default("toolchain"))
    toolchain = find_toolchain(_with_base_isa(target), options)
    build = Plan(ModelSource(name, resources.FIRMWARE, b""), target, options, toolchain, None, {})
    folder = resources.cache_folder("selftest", build.folder.name)
    build = dataclasses.replace(build, output=folder)

    def make(in_use: Sequence[tuple[int, int]]) -> Image:
        sources = _render(target, build.setup.build_key, is_beacon, in_use)
        return make_image(build, Rendered(Model(name, (), b""), sources))

    with locked(folder):
        # Only a first build shows which memory the self-test must spare.
        image = current_image(build) or make([])
        in_use = _in_use(image)
        wanted = _render(target, image.manifest.build_id, is_beacon, in_use).files["plan.cc"]
        yield image if (folder / "plan.cc").read_bytes() == wanted else make(in_use)


def as_compiled(image: Image) -> Image:
    """For a loader, which would refuse the extensions that the self-test only probes."""
    target = _with_base_isa(image.manifest.target)
    return Image(image.folder, replace(image.manifest, target=target))


def _with_base_isa(target: Target) -> Target:
    """So that the self-test runs on a core that lacks an extension."""
    isa = "rv32i_zicsr_zifencei" if "zifencei" in target.extensions else "rv32i_zicsr"
    return replace(target, isa=isa, abi="ilp32")


def _in_use(image: Image) -> list[tuple[int, int]]:
    spans = Elf(image.elf).occupied()
    if loader := image.manifest.target.loader:
        spans.append((loader.origin, loader.origin + loader.size))
    return list(merged(spans, 64))


def _render(
    target: Target, build_id: str, is_beacon: bool, in_use: Sequence[tuple[int, int]]
) -> Sources:
    regions, probes = plan.regions(target), plan.probes(target)
    files = {
        **board_files(target),
        "inputs.bin": b"",
        "plan.cc": fill(
            "selftest_plan.cc",
            target=target,
            build_id=build_id,
            is_beacon=is_beacon,
            regions=regions,
            probes=probes,
            in_use=in_use,
            most_in_use=_MOST_IN_USE,
            ticks=plan.TICKS,
            cycles_per_tick=plan.cycles_per_tick(target),
        ),
    }
    log_bytes = _LOG_BYTES_PER_STEP * (plan.TICKS + len(regions) + len(probes))
    if is_beacon:
        log_bytes = min(_BEACON_LOG_BYTES, target.code_region.size // 2)
    units = (
        Unit("plan.cc", is_shared=False),
        *platform_units(target, log_bytes),
        *(Unit(f"firmware/{source}", counter_flags(target)) for source in _SOURCES),
    )
    for unit in units:
        files.update(with_includes(unit.source, files))
    return Sources(files, units, (), (), 0)
