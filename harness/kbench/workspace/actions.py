"""What Bazel's actions do: build an image, pack it for flash, and run it as a test."""

import contextlib
import dataclasses
import io
import json
import os
import shlex
import shutil
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kbench.base.digests import digest_of_file, digest_of_values
from kbench.base.errors import InputError, KbenchError
from kbench.base.files import make_folder, read_limited, write_atomically
from kbench.builder.board_files import FLASH_ARCHIVE
from kbench.builder.image import Image, open_image
from kbench.comparison.demands import Demands
from kbench.config import kernel_stack
from kbench.config.options import BUILD, RUN
from kbench.config.settings import settle
from kbench.measurement.builds import built
from kbench.measurement.plan import Plan, plan_build
from kbench.measurement.runs import run_model
from kbench.reports.escaping import csv_text
from kbench.result.record import Result
from kbench.runners.cyclesim.custom_build import library_of
from kbench.runtimes.builtin.program import prepare
from kbench.runtimes.builtin.selection import user_name
from kbench.runtimes.user_sources import files_of
from kbench.workspace.ledger import LINKS, Ledger, link_files

_MAX_HOST_IMAGE_BYTES = 2**28


def build_image(
    model: str,
    defines: Sequence[str],
    library_defines: Sequence[str],
    headers: Path | None,
    includes: Sequence[str],
    kernel_files: Sequence[Path],
    members: Sequence[str],
    member_files: Sequence[str],
    outside: Path | None,
    prints_all: bool,
    mimics_upstream: bool,
    elf: Path,
    flat: Path,
    **arguments: Any,
) -> None:
    """`defines` are the rule's -D words, and `headers` lists the library's declared headers.

    `outside` is the state of the ledger, for a build that may read what no rule declares.
    """
    values = dict(define.split("=", 1) for define in defines)
    iterations = values["ITERATIONS"]
    if not iterations.isdecimal():
        raise InputError(f"iterations is {iterations}; give a whole number from 1")
    arguments["repeat"], arguments["profile"] = iterations, values["PROFILE"] == "1"
    # A cc_library's defines are shell words already.
    flags = [*(f"-D{define}" for define in library_defines), arguments.get("cflags") or ""]
    arguments["cflags"] = " ".join(flags).strip()
    stage = Path(arguments["output"], "stage")
    if headers:
        arguments["tflm_include"] = _staged(headers, includes, stage)
    if kernel_files:
        arguments["kernels"] = _staged_kernels(kernel_files, stage / "kernels")
    if members:
        arguments["kernels"] = _staged_stack(members, member_files, stage / "kernels")
    plan = plan_build(model, settle(arguments, BUILD))
    own = dataclasses.replace(
        plan.options,
        name=values["BENCHMARK_NAME"],
        prints_all=prints_all,
        mimics_upstream=mimics_upstream,
    )
    plan = dataclasses.replace(plan, options=own)
    with built(plan) as image:
        shutil.copyfile(image.elf, elf)
        shutil.copyfile(image.bin, flat)
    if outside:
        undeclared = [*_undeclared(image, plan, stage), *_noted_models(image)]
        Ledger.of_state(outside).add(undeclared)
        if outside.with_name(LINKS).is_dir():
            link_files(outside.with_name(LINKS), undeclared)
    for scratch in (stage, image.folder / "obj"):
        shutil.rmtree(scratch, ignore_errors=True)


def _noted_models(image: Image) -> list[Path]:
    """The files of the target's custom hardware. Their hashes join the image, for its tests."""
    target = image.manifest.target
    paths = [Path(p) for unit in target.custom_units for p in (unit.source, *unit.more_sources)]
    for unit in target.custom_units:
        with contextlib.suppress(KbenchError):  # a test that needs the model says what is wrong
            paths += map(Path, library_of(unit, target).files)
    if paths:
        digests = sorted(map(digest_of_file, paths))
        write_atomically(image.folder / "custom_models.sha256", digest_of_values(digests))
    return paths


def _undeclared(image: Image, plan: Plan, stage: Path) -> list[Path]:
    paths = list(map(Path, image.setup.dependencies or ()))
    for folder in plan.options.kernel_folders:
        # A kernel that is added to the folder is taken for its name alone.
        calls = prepare(plan.source.read(plan.options.signature)).calls
        names = (f"{user_name(call)}.cc" for call in calls.values())
        paths += [*files_of("sources", folder), *(folder / name for name in names)]
    if board := plan.target.board:
        paths += (Path(plan.options.target).resolve().parent / place for place in board.files)
    if plan.options.toolchain:
        paths.append(Path(plan.toolchain.compiler[0]))
    declared = (stage.absolute(), *map(Path, plan.options.tflm_lib))
    return [path.resolve() for path in paths if not any(map(path.is_relative_to, declared))]


def _staged_stack(members: Sequence[str], files: Sequence[str], stage: Path) -> list[str | Path]:
    """A member that has no name is made of `files`, each of which is POSITION=PATH."""

    def staged(position: str) -> Path:
        own = [Path(f.partition("=")[2]) for f in files if f.partition("=")[0] == position]
        if not own:
            raise InputError("a member of `kernels` has no file; check its labels")
        return _staged_kernels(own, stage / position)

    return [member or staged(str(position)) for position, member in enumerate(members)]


def _staged_kernels(files: Sequence[Path], stage: Path) -> Path:
    """A folder with only the declared files, under the name of the first one's."""
    folder = make_folder(stage / (files[0].parent.name or "kernels"))
    for path in files:
        if (folder / path.name).exists():
            raise InputError(f"two of the kernels' files are named {path.name}; rename one")
        (folder / path.name).symlink_to(path.absolute())
    return folder


def _staged(listing: Path, includes: Sequence[str], stage: Path) -> list[Path]:
    """The include folders with only the declared headers in them, as a sandbox would have it.

    Bazel would not rebuild when any other header changed.
    """
    for header in json.loads(listing.read_bytes()):
        link = stage / header
        make_folder(link.parent)
        link.symlink_to(Path(header).absolute())
    folders = [stage / folder for folder in includes if (stage / folder).is_dir()]
    if not folders:
        raise InputError("the tflm library has no header in its `includes`; check those and `hdrs`")
    return folders


def write_flash_archive(output: Path, folder: Path, host_images: Sequence[Path]) -> None:
    """The build's archive and then the host images, with no dates or owners so that it repeats."""
    if not (folder / FLASH_ARCHIVE).is_file():
        raise InputError("the target has no flash archive; start its file from fpga's or asic's")
    shutil.copyfile(folder / FLASH_ARCHIVE, output)
    with tarfile.open(output, "a", format=tarfile.USTAR_FORMAT) as archive:
        for path in host_images:
            if path.name in archive.getnames():
                raise InputError(f"the archive has {path.name} already; rename the image {path}")
            if len(os.fsencode(path.name)) > tarfile.LENGTH_NAME:
                raise InputError(f"the name of {path} is too long for a tar; shorten it")
            data = read_limited(path, "host image", _MAX_HOST_IMAGE_BYTES)
            member = tarfile.TarInfo(path.name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


def run_test(
    folder: Path,
    core_sim: Path | None,
    require_own_kernels: bool,
    require_members: Sequence[int],
    **arguments: Any,
) -> Result:
    """Leaves the logs, and the result if there is one, in the test's undeclared outputs."""
    outputs = Path(os.environ["TEST_UNDECLARED_OUTPUTS_DIR"])
    scratch = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))
    if core_sim:
        _put_on_path("core_sim", core_sim, scratch / "bin")
    # A run writes in its folder, and Bazel's outputs must stay as they are.
    image = Path(shutil.copytree(folder, scratch / "image"))
    for each in (image, *image.rglob("*/")):
        each.chmod(0o755)
    settings = settle({**arguments, "timeout": os.environ["TEST_TIMEOUT"]}, RUN)
    if require_own_kernels or require_members:  # whose folder a test does not have
        stack = kernel_stack.members(open_image(image).manifest.options.kernels)
        required = tuple(m for n, m in enumerate(stack) if n in require_members)
        settings = settings.with_given(require_kernels=required or stack)
    try:
        result, _ = Demands(settings.gates).judge(run_model(image, settings))
    finally:
        for log in image.glob("runs/*/*.log"):
            shutil.copyfile(log, outputs / log.name)
    result = replace(result, log=Path(result.log or "").name)
    result.save(outputs / "result.json")
    write_atomically(outputs / "profile.csv", _profile_csv(result))
    return result


def _put_on_path(name: str, program: Path, folder: Path) -> None:
    """By a script, since a program may look for its files beside the path that started it."""
    write_atomically(
        folder / name, f'#!/bin/sh\nexec {shlex.quote(str(program.absolute()))} "$@"\n'
    )
    (folder / name).chmod(0o755)
    os.environ["PATH"] = os.pathsep.join([str(folder), *os.get_exec_path()])


def _profile_csv(result: Result) -> str:
    """TFLM's MicroProfiler CSV, as the image printed it."""
    ops = (op for top in result.ops for _, op in top.walk())
    rows = ((event, op.op, op.cycles) for event, op in enumerate(ops))
    return '"Event","Tag","Ticks"\n' + csv_text(rows)
