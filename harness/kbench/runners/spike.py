"""Runs an image on Spike, the reference RISC-V instruction-set simulator."""

import shutil
import sysconfig
from pathlib import Path

import fdt

from kbench.builder.image import Image
from kbench.builder.toolchain import package_file
from kbench.errors import InputError, RunError
from kbench.files import write_atomically
from kbench.process import output_of, spawn
from kbench.render.templating import fill
from kbench.runners.capture import Capture, Request, supervise
from kbench.target.spec import Target

_PAGE = 4096
# Spike's debug module, boot ROM and interrupt controller.
_RESERVED = ((0, 0x2000), (0x0C00_0000, 0x0D00_0000))


def find_spike() -> Path | None:
    """A Spike on PATH wins, unless it is only the wheel's slow Python launcher."""
    wheel = package_file("riscv", "data", "bin", "spike")
    found = shutil.which("spike")
    if found and not (wheel and Path(found).parent == Path(sysconfig.get_path("scripts"))):
        return Path(found)
    return wheel


def spike_version(spike: Path) -> str:
    _, text = output_of([spike, "--help"])
    return text.partition("\n")[0].removeprefix("Spike RISC-V ISA Simulator").strip()


def check(target: Target) -> None:
    clashes = any(
        r.origin < end and start < r.end for r in target.memory for start, end in _RESERVED
    )
    if clashes or target.halt != "htif" or target.console.kind != "ns16550":
        raise InputError(
            f"Spike cannot run target {target.name}: it needs an ns16550 console, the htif halt "
            "and no memory below 0x2000 or at 0xc000000; choose another --runner or --target"
        )
    if find_spike() is None:
        raise RunError(
            "Spike is missing, since its wheel is only for Linux x86-64 and Python up to 3.12; "
            "put a `spike` on PATH"
        )


def command(image: Image, folder: Path) -> list[str]:
    """Spike's command line. It is given a device tree in `folder`, and so needs no `dtc`."""
    target, tree = image.manifest.target, folder / "spike.dtb"
    source = fill("spike.dts", target=target).decode()
    write_atomically(tree, fdt.parse_dts(source).to_dtb(version=17))
    pages = ((r.origin // _PAGE, -(-r.end // _PAGE)) for r in target.memory)
    memory = ",".join(f"{start * _PAGE:#x}:{(end - start) * _PAGE:#x}" for start, end in pages)
    return [
        str(find_spike()),
        f"--isa={target.isa}",
        f"-m{memory}",
        f"--dtb={tree}",
        str(image.elf),
    ]


def run(image: Image, request: Request) -> Capture:
    words = command(image, request.folder)
    with request.log.open("wb") as log, spawn(words, stdout=log) as child:
        failure = supervise(child, request)
    tools = {"spike": spike_version(Path(words[0]))}
    return Capture(request.log, "spike", "instructions", tools, failure)
