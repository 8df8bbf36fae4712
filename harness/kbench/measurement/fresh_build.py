"""The steps of a build that has to be made: compile, place, link, record."""

from dataclasses import dataclass
from pathlib import Path

from kbench.base import progress, storage
from kbench.base.files import write_atomically
from kbench.base.text import printable
from kbench.builder import compilation as compiler
from kbench.builder.bazel_files import bazel_files
from kbench.builder.board_files import image_files, image_names, resident_files
from kbench.builder.elf import Elf
from kbench.builder.folder import replace_files
from kbench.builder.image import ELF, MANIFEST, Image, InputInfo, Manifest, ModelInfo, digest
from kbench.builder.linker_script import render_linker_script, render_measuring_script
from kbench.builder.toolchain import CXX_FLAGS
from kbench.measurement.plan import Settings
from kbench.model.graph import Model
from kbench.runtimes.sources import Sources
from kbench.target.placement import Placement, budget, place
from kbench.version import __version__

_SCRIPT = "link.ld"


@dataclass(frozen=True)
class Rendered:
    model: Model
    sources: Sources
    library_sha256: str | None = None
    only: tuple[int, ...] = ()


def make_image(settings: Settings, rendered: Rendered) -> Image:
    folder, target, sources = settings.folder, settings.target, rendered.sources
    files = {**sources.files, "build.ninja": compiler.ninja_file(sources, settings.toolchain)}
    files |= bazel_files(sources, settings.toolchain)
    files |= resident_files(target)
    products = (_SCRIPT, ELF, "obj", compiler.BUILD_LOG, *image_names(target))
    replace_files(folder, files, products)
    compiler.compile_units(folder, sources, settings.toolchain)
    placement = _link(settings, sources)

    elf = Elf(folder / ELF)
    for name, contents in image_files(target, elf).items():
        write_atomically(folder / name, contents)
        files[name] = contents
    files.update({name: (folder / name).read_bytes() for name in (_SCRIPT, ELF)})
    options, sections = settings.options, elf.section_sizes()
    origin = (
        printable(Path(options.input).name) if options.input else f"random, seed {options.seed}"
    )
    manifest = Manifest(
        build_id=settings.build_id,
        kbench=__version__,
        model=ModelInfo(rendered.model.name, rendered.model.sha256, settings.source.description),
        input=InputInfo(origin, digest(files["inputs.bin"])),
        target=target,
        options=options,
        compiler=settings.toolchain.version(),
        flags=(*settings.toolchain.flags, *CXX_FLAGS, *sources.defines),
        library_sha256=rendered.library_sha256,
        arena_size=sources.arena_size,
        placement=placement,
        sections=sections,
        memory=budget(target, placement, sections),
        watches=sources.watches,
        only=rendered.only,
        choices=sources.choices,
        repacking=sources.repacking,
        files={name: digest(content) for name, content in files.items()},
    )
    write_atomically(folder / MANIFEST, storage.to_json(manifest))
    return Image(folder, manifest)


def _link(settings: Settings, sources: Sources) -> Placement:
    """Links once to learn the sizes, and again with each part in its place."""
    folder, target = settings.folder, settings.target
    progress.step("Linking (a toolchain's first link also builds its libraries)")
    write_atomically(folder / "obj/measure.ld", render_measuring_script(target))
    compiler.link(folder, sources, settings.toolchain, "obj/measure.ld", "obj/measure.elf")
    placement = place(target, settings.options, Elf(folder / "obj/measure.elf").section_sizes())
    (folder / "obj/measure.elf").unlink()
    write_atomically(folder / _SCRIPT, render_linker_script(target, placement))
    compiler.link(folder, sources, settings.toolchain, _SCRIPT, ELF)
    return placement
