"""The steps of a build that has to be made: compile, place, link, record."""

import contextlib
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kbench.base import progress, storage
from kbench.base.digests import digest
from kbench.base.files import write_atomically
from kbench.base.text import printable
from kbench.builder import compilation, dependencies, simd
from kbench.builder.bazel_files import bazel_files, link_outside_files
from kbench.builder.board_files import image_files, image_names, resident_files
from kbench.builder.elf import Elf
from kbench.builder.folder import replace_files
from kbench.builder.image import ELF, MANIFEST, Image, Manifest
from kbench.builder.instruction_check import refuse_lacked_instructions
from kbench.builder.linker_script import render_linker_script, render_measuring_script
from kbench.builder.source_code import kept_functions
from kbench.builder.toolchain import CXX_FLAGS
from kbench.measurement.plan import Plan
from kbench.model.graph import Model
from kbench.result.arena_map import ArenaMap
from kbench.result.build_facts import ArenaSource, InputInfo, ModelInfo, OperatorWeights
from kbench.result.setup import Setup
from kbench.runtimes.sources import Sources
from kbench.runtimes.user_sources import given_as_source
from kbench.target.placement import Placement, Precedent, budget, needs_cold_region, place_like
from kbench.target.spec import Target
from kbench.target.spreading import Piece, homes
from kbench.version import __version__

_SCRIPT = "link.ld"
_MEASURING_SCRIPT, _MEASURED = "obj/measure.ld", "obj/measure.elf"


@dataclass(frozen=True)
class Rendered:
    model: Model
    sources: Sources
    library_sha256: str | None = None
    only: tuple[int, ...] = ()
    precedent: Precedent | None = None
    tflm_arena_bytes: int | None = None
    tflm_arena_source: ArenaSource | None = None
    notes: tuple[str, ...] = ()
    stands_in_for: Target | None = None  # whose instructions it may hold, if not its own target's
    arena_map: ArenaMap | None = None


def make_image(plan: Plan, rendered: Rendered) -> Image:
    """`rendered` has the build's key where its id belongs."""
    folder, target, toolchain, sources = plan.folder, plan.target, plan.toolchain, rendered.sources
    files = _files(plan, sources)
    products = (_SCRIPT, ELF, "obj", compilation.BUILD_LOG, *image_names(target))
    replace_files(folder, files, products)

    started = time.time_ns()
    outside = compilation.compile_units(folder, sources, toolchain)
    # The first link gives the sizes, and the second has each part in its place.
    progress.step("Linking (a toolchain's first link also builds its libraries)")
    write_atomically(folder / _MEASURING_SCRIPT, render_measuring_script(target))
    outside.update(compilation.link(folder, sources, toolchain, _MEASURING_SCRIPT, _MEASURED))
    if plan.options.tflm_lib:
        _check_library(plan, rendered, Elf(folder / _MEASURED))
    has_others_code = plan.user_files or plan.options.tflm_lib
    if has_others_code and simd.contains_simd(Elf(folder / _MEASURED), target):
        sources = simd.draining(sources)
        rendered, files = replace(rendered, sources=sources), _files(plan, sources)
        replace_files(folder, files, products)
        compilation.recompile(folder, [simd.DRAINING_START], toolchain)
        compilation.link(folder, sources, toolchain, _MEASURING_SCRIPT, _MEASURED)
    sizes = Elf(folder / _MEASURED).section_sizes()
    if needs_cold_region(target, sizes):
        write_atomically(folder / _MEASURING_SCRIPT, render_measuring_script(target, has_cold=True))
        compilation.link(folder, sources, toolchain, _MEASURING_SCRIPT, _MEASURED)
        sizes = Elf(folder / _MEASURED).section_sizes()
    placement, notes = place_like(rendered.precedent, target, plan.options, sizes, sources.pieces)
    (folder / _MEASURED).unlink()
    setup = replace(plan.setup, dependencies=dependencies.digests(folder, outside, started))
    files |= _renamed(plan, sources, setup.build_id)
    write_atomically(folder / _SCRIPT, render_linker_script(target, placement))
    compilation.link(folder, sources, toolchain, _SCRIPT, ELF)
    link_outside_files(folder, setup.dependencies or ())

    elf = Elf(folder / ELF)
    for name, contents in image_files(target, elf).items():
        write_atomically(folder / name, contents)
        files[name] = contents
    files.update({name: (folder / name).read_bytes() for name in (_SCRIPT, ELF)})
    manifest = _manifest(plan, rendered, setup, placement, elf.section_sizes(), files, notes)
    write_atomically(folder / MANIFEST, storage.to_json(manifest))
    return Image(folder, manifest)


@contextlib.contextmanager
def scratch_folder(purpose: str) -> Iterator[Path]:
    """For a build that is not kept, unless it fails and its error points to the log there."""
    folder = Path(tempfile.mkdtemp(prefix=f"kbench-{purpose}-"))
    try:
        yield folder
    finally:
        if not (folder / compilation.BUILD_LOG).exists():
            shutil.rmtree(folder)


def _check_library(plan: Plan, rendered: Rendered, elf: Elf) -> None:
    """The user's own sources may ask the core what it has before they use it."""
    own = _source_functions(plan, rendered.sources, elf).values()
    exempt = {symbol for symbols in own for symbol in symbols}
    refuse_lacked_instructions(elf, rendered.stands_in_for or plan.target, exempt)


def _files(plan: Plan, sources: Sources) -> dict[str, bytes]:
    return {
        **sources.files,
        "build.ninja": compilation.ninja_file(sources, plan.toolchain),
        **bazel_files(sources, plan.toolchain),
        **resident_files(plan.target),
    }


def _renamed(plan: Plan, sources: Sources, build_id: str) -> dict[str, bytes]:
    """Builds that differ only in an outside header must not pass for each other on a board."""
    key = plan.setup.build_key.encode()
    units = [unit for unit in sources.units if key in sources.files[unit.source]]
    if build_id.encode() == key or not units:
        return {}
    files = {u.source: sources.files[u.source].replace(key, build_id.encode()) for u in units}
    for unit in units:
        write_atomically(plan.folder / unit.source, files[unit.source])
        (plan.folder / unit.object).unlink()
    compilation.recompile(plan.folder, units, plan.toolchain)
    return files


def _operator_weights(
    model: Model, pieces: Sequence[Piece], placement: Placement
) -> tuple[OperatorWeights, ...]:
    home = homes(placement.shares)
    found: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for piece in pieces if home else ():
        for reader in piece.readers:
            found[reader][home[piece.key]] += piece.nbytes
    return tuple(
        OperatorWeights(subgraph, op.index, op.type, dict(found[subgraph, op.index].most_common()))
        for subgraph, op in model.operators()
        if (subgraph, op.index) in found
    )


def _source_functions(plan: Plan, sources: Sources, elf: Elf) -> dict[str, tuple[str, ...]]:
    given = given_as_source(plan.user_files, plan.options)
    units = [unit for unit in sources.units if unit.is_users and unit.source in given]
    return kept_functions(plan.folder, units, elf) if plan.options.source else {}


def _manifest(
    plan: Plan,
    rendered: Rendered,
    setup: Setup,
    placement: Placement,
    sections: dict[str, int],
    files: Mapping[str, bytes],
    notes: tuple[str, ...],
) -> Manifest:
    options, sources, toolchain = plan.options, rendered.sources, plan.toolchain
    model = rendered.model
    origin = (
        printable(Path(options.input).name) if options.input else f"random, seed {options.seed}"
    )
    return Manifest(
        build_id=setup.build_id,
        kbench=__version__,
        model=ModelInfo(model.name, model.sha256, plan.source.description, model.signature),
        input=InputInfo(origin, digest(files["inputs.bin"]), model.frames),
        target=plan.target,
        options=options,
        compiler=toolchain.version(),
        flags=(*toolchain.flags, *CXX_FLAGS, *toolchain.user_flags, *sources.defines),
        library_sha256=rendered.library_sha256,
        arena_size=sources.arena_size,
        arena_map=rendered.arena_map,
        tflm_arena_bytes=rendered.tflm_arena_bytes,
        tflm_arena_source=rendered.tflm_arena_source,
        placement=placement,
        notes=(*rendered.notes, *notes),
        warnings=sources.warnings,
        source_functions=_source_functions(plan, sources, Elf(plan.folder / ELF)),
        sections=sections,
        memory=budget(plan.target, placement, sections),
        watches=sources.watches,
        only=rendered.only,
        choices=sources.choices,
        repacking=sources.repacking,
        weights=_operator_weights(model, sources.pieces, placement),
        uses_simd=sources.uses_simd,
        files={name: digest(content) for name, content in files.items()},
        setup=setup,
    )
