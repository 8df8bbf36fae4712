"""Runs an image on an outside simulator. Exit statuses lie, so the run is judged by its output."""

import shutil
from pathlib import Path

from msgspec.structs import asdict, replace

from kbench.base.errors import InputError, RunError
from kbench.base.files import write_atomically
from kbench.base.processes import spawn
from kbench.base.text import printable
from kbench.builder.elf import Elf
from kbench.builder.image import BIN, Image
from kbench.config.options import RunOptions
from kbench.log.decoration import undecorated
from kbench.log.memory_dump import LOG_SYMBOL, DumpError, text_of_dump
from kbench.runners.capture import Capture, Request, supervise
from kbench.target.placement import COLD
from kbench.target.spec import PLACEHOLDER, Command, Target

_RAW_LOG = "raw.log"
_DUMP = "log.dump"
_END_OF_REPORT = "kbench: end "


PRESETS = {
    "kelvin_sim": Command(
        preset="kelvin_sim",
        arguments=("kelvin_sim", "{elf}"),
        measure="instructions",
        failure_lines=(
            "Program exits with fault",
            "Illegal instruction at",
            "access fault at",
            "incorrect format",
        ),
        success_line="Program exits properly",
    ),
    "core_sim": Command(
        preset="core_sim",
        arguments=("core_sim", f"--cycles={2**31 - 1}", "{bin}"),  # the most that an int holds
        measure="cycles",
        failure_lines=("***ERROR[", "Info: loop limit"),
        note="core_sim has no L1 caches and stalls each bus at random half of the time, "
        "so these cycles are not the chip's.",
    ),
}


def with_preset(command: Command) -> Command:
    """`command`, with its preset's value for each key that it leaves out."""
    if command.preset is None:
        return command
    given = {key: value for key, value in asdict(command).items() if value}
    return replace(PRESETS[command.preset], **given)


def check(target: Target, options: RunOptions) -> None:
    command = _command(options.runner, target)
    is_kelvin = target.console.is_instructions and target.header_address is not None
    if command.preset and not (is_kelvin and target.code_region.origin == 0):
        raise InputError(
            f"{command.preset} cannot run target {target.name}: it needs Kelvin's console and "
            "halt, and code at 0; use --target kelvin"
        )
    if not shutil.which(command.arguments[0]):
        raise RunError(
            f"the simulator {command.arguments[0]!r} is missing; put it on PATH, or give its "
            "path as the first of `command.arguments` in the target file"
        )


def run(image: Image, request: Request) -> Capture:
    command, raw = (
        _command(request.options.runner, image.manifest.target),
        request.folder / _RAW_LOG,
    )
    words = _filled(command.arguments, image, request.folder)
    try:
        with raw.open("wb") as output, spawn(words, stdout=output) as child:
            stopped = supervise(child, request, raw)
    finally:
        with raw.open("rb") as lines, request.log.open("wb") as log:
            log.writelines(map(undecorated, lines))
    program = command.preset or Path(words[0]).name
    is_dumped = any("{log_file}" in word for word in command.arguments)
    lost = _add_dump(image, request) if is_dumped else None
    complaint = _complaint(command, request.log, None if stopped else child.returncode, lost)
    if complaint and image.manifest.target.console.is_buffer and not is_dumped:
        complaint += _cure_for_silence(request.log)
    assert command.measure
    return Capture(
        request.log,
        command.preset or "command",
        command.measure,
        tools={program: shutil.which(words[0]) or words[0]},
        failure=f"{program} {complaint}" if complaint else stopped,
        notes=(command.note,) if command.note else (),
    )


def _add_dump(image: Image, request: Request) -> str | None:
    """Puts the buffer's text before the simulator's own lines, or says why it cannot."""
    try:
        data = (request.folder / _DUMP).read_bytes()
    except OSError:
        return "writing {log_file}"
    try:
        text = text_of_dump(data, Elf(image.elf).symbol(LOG_SYMBOL).size)
    except DumpError as error:
        return f"a good {{log_file}} ({error})"
    write_atomically(request.log, text + b"\n" + request.log.read_bytes())
    return None


def _cure_for_silence(log: Path) -> str:
    with log.open("rb") as lines:
        if any(b"kbench: " in line for line in lines):
            return ""
    return (
        "; this target's log stays in memory, so have the command print the buffer at "
        "{log_address}, or dump it to {log_file}"
    )


def _command(name: str | None, target: Target) -> Command:
    """`name` is `command`, or a preset."""
    if target.command and name in ("command", target.command.preset):
        return with_preset(target.command)
    if name and name in PRESETS:
        return PRESETS[name]
    raise InputError(
        f"target {target.name} has no `command` table; add one, or choose another --runner"
    )


def _filled(arguments: tuple[str, ...], image: Image, folder: Path) -> list[str]:
    target, elf = image.manifest.target, Elf(image.elf)
    if any("{bin}" in word for word in arguments):
        # Made afresh, since a rebuild by hand renews only the ELF file.
        write_atomically(folder / BIN, _flat_image(target, elf))
    values = {
        "elf": image.elf,
        "bin": folder / BIN,
        "entry": hex(elf.entry),
        "isa": target.isa,
        "folder": folder,
    }
    if target.console.is_buffer:
        log = elf.symbol(LOG_SYMBOL)
        values |= {
            "log_address": hex(log.address),
            "log_size": log.size,
            "log_end": hex(log.address + log.size),
            "log_file": folder / _DUMP,
        }
    return [PLACEHOLDER.sub(lambda m: str(values.get(m[1], m[0])), word) for word in arguments]


def _flat_image(target: Target, elf: Elf) -> bytes:
    if elf.section_span(COLD):
        raise InputError(
            f"{{bin}} holds only region {target.code_region.name}, which is too small for all the "
            "code; use {elf}"
        )
    for region in target.memory:
        if region != target.code_region and elf.flat_image(region):
            raise InputError(
                f"{{bin}} holds only region {target.code_region.name}, and the weights are in "
                f"{region.name}; use {{elf}}, or --weights-in {target.code_region.name}"
            )
    return elf.flat_image(target.code_region)


def _complaint(command: Command, log: Path, status: int | None, lost: str | None) -> str | None:
    """What the output shows to be wrong.

    `status` is None if the simulator had to be stopped, and `lost` is the dump that it owes.
    """
    has_report, has_succeeded, last = False, command.success_line is None, "it printed nothing"
    with log.open(encoding="utf-8", errors="replace") as lines:
        for line in filter(None, map(str.strip, lines)):
            for failure in command.failure_lines:
                if failure in line:
                    return f"reported a failure: {printable(line[-200:])}"
            has_report |= _END_OF_REPORT in line
            has_succeeded = has_succeeded or str(command.success_line) in line
            last = line
    if status is None or (has_report and has_succeeded):
        return None
    lack = f"printing {command.success_line!r}" if has_report else lost or "a whole report"
    return f"ended with status {status} and without {lack}: {printable(last[-200:])}"
