"""What Bazel's actions do: build an image, pack it for flash, and run it as a test."""

import csv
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
from typing import Unpack

from msgspec.structs import replace

from kbench.api.run import run
from kbench.base.errors import InputError
from kbench.base.files import make_folder, read_limited, write_atomically
from kbench.builder.board_files import FLASH_ARCHIVE
from kbench.measurement.builds import built
from kbench.measurement.plan import BuildArguments, resolve
from kbench.result.record import Result

_MAX_HOST_IMAGE_BYTES = 2**28


def build_image(
    model: str,
    defines: Sequence[str],
    library_defines: Sequence[str],
    headers: Path | None,
    includes: Sequence[str],
    elf: Path,
    flat: Path,
    **arguments: Unpack[BuildArguments],
) -> None:
    """`defines` are the rule's -D words, and `headers` lists the library's declared headers."""
    values = dict(define.split("=", 1) for define in defines)
    iterations = values["ITERATIONS"]
    if not iterations.isdecimal():
        raise InputError(f"iterations is {iterations}; give a whole number from 1")
    arguments["iterations"], arguments["profile"] = int(iterations), values["PROFILE"] == "1"
    # A cc_library's defines are shell words already.
    flags = [*(f"-D{define}" for define in library_defines), arguments.get("cflags") or ""]
    arguments["cflags"] = " ".join(flags).strip()

    stage = Path(arguments["output"] or "", "tflm")
    if headers:
        arguments["tflm_include"] = _staged(headers, includes, stage)
    settings = resolve(model, arguments)
    options = replace(settings.options, name=values["BENCHMARK_NAME"])
    with built(dataclasses.replace(settings, options=options)) as image:
        shutil.copyfile(image.elf, elf)
        shutil.copyfile(image.bin, flat)
    for scratch in (stage, image.folder / "obj"):
        shutil.rmtree(scratch, ignore_errors=True)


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


def run_test(folder: Path, runner: str | None, core_sim: Path | None) -> Result:
    """Leaves the logs, and the result if there is one, in the test's undeclared outputs."""
    outputs = Path(os.environ["TEST_UNDECLARED_OUTPUTS_DIR"])
    scratch = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))
    if core_sim:
        _put_on_path("core_sim", core_sim, scratch / "bin")
    # A run writes in its folder, and Bazel's outputs must stay as they are.
    image = Path(shutil.copytree(folder, scratch / "image"))
    for each in (image, *image.rglob("*/")):
        each.chmod(0o755)
    try:
        result = run(image, runner=runner, timeout=float(os.environ["TEST_TIMEOUT"]))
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
    text = io.StringIO()
    text.write('"Event","Tag","Ticks"\n')
    ops = (op for top in result.ops for _, op in top.walk())
    rows = ((event, op.op, op.cycles) for event, op in enumerate(ops))
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
