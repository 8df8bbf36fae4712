"""Runs an image on Spike, the reference RISC-V instruction-set simulator."""

from collections.abc import Sequence
from pathlib import Path

import fdt

from kbench.base.errors import InputError
from kbench.base.files import write_atomically
from kbench.base.processes import spawn
from kbench.base.templates import fill
from kbench.builder.image import Image
from kbench.config.options import RunOptions
from kbench.runners.capture import Capture, Request, supervise
from kbench.target.spec import Target
from kbench.tools.search import require

_PAGE = 4096
# Spike's debug module, boot ROM and interrupt controller.
_RESERVED = ((0, 0x2000), (0x0C00_0000, 0x0D00_0000))


def check(target: Target, _options: RunOptions | None = None) -> None:
    console = target.console
    clashes = any(
        r.origin < end and start < r.end for r in target.memory for start, end in _RESERVED
    )
    if clashes or target.halt_traits.has_header or (console.kind, console.stride) != ("ns16550", 1):
        raise InputError(
            f"Spike cannot run target {target.name}: it needs an ns16550 console, the htif halt "
            "and no memory below 0x2000 or at 0xc000000; choose another --runner or --target"
        )
    require("spike")


def command(image: Image, folder: Path, more_extensions: Sequence[str] = ()) -> list[str]:
    """Spike's command line. It is given a device tree in `folder`, and so needs no `dtc`."""
    target, tree = image.manifest.target, folder / "spike.dtb"
    isa = f"{target.isa}_zvl{target.vlen}b" if target.has_vectors else target.isa
    isa = "_".join([isa, *more_extensions])
    source = fill("spike.dts", target=target, isa=isa).decode()
    write_atomically(tree, fdt.parse_dts(source).to_dtb(version=17))
    pages = ((r.origin // _PAGE, -(-r.end // _PAGE)) for r in target.memory)
    memory = ",".join(f"{start * _PAGE:#x}:{(end - start) * _PAGE:#x}" for start, end in pages)
    return [
        str(require("spike").path),
        f"--isa={isa}",
        f"-m{memory}",
        f"--dtb={tree}",
        str(image.elf),
    ]


def run(image: Image, request: Request) -> Capture:
    words = command(image, request.folder)
    with request.log.open("wb") as log, spawn(words, stdout=log) as child:
        failure = supervise(child, request)
    tools = {"spike": require("spike").version()}
    return Capture(request.log, "spike", "instructions", tools, failure)
