"""Gets an image onto a board and starts it, in one of three ways. The port is already open."""

from pathlib import Path
from typing import cast, get_args

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.builder.elf import Elf
from kbench.builder.image import Image
from kbench.config.kinds import check_choice
from kbench.log.follower import Follower
from kbench.runners.serial import load_command
from kbench.runners.serial.loader import Loader
from kbench.runners.serial.port import Line
from kbench.target.spec import LoadMethod, Target


def choose_method(target: Target, method: str | None) -> LoadMethod:
    """Raises if the target cannot be loaded in that way."""
    if target.uart is None:
        raise InputError(
            f"target {target.name} has no UART to listen to; use a board's target, such as fpga"
        )
    has_loader = bool(target.relay or target.loader) and target.uart.two_way
    has_command = bool(target.load.arguments or target.load.preset)
    default = "serial" if has_loader else "command" if has_command else "manual"
    method = method or target.load.method or default
    check_choice("load", method, get_args(LoadMethod))
    if method == "serial" and not has_loader:
        raise InputError(
            f"--load serial needs a `loader` or a `relay`, and a two-way UART, in target "
            f"{target.name}; add them, or use --load command or manual"
        )
    if method == "command":
        load_command.template(target)
    return cast(LoadMethod, method)


def start_image(
    image: Image, line: Line, method: LoadMethod, folder: Path, follower: Follower
) -> None:
    """Raises LoaderError or LinkLost if the link fails."""
    if method == "manual":
        progress.step(f"Listening: load the image in {image.folder}, and reset the board")
    elif method == "command":
        load_command.run_load_command(image, line, folder, follower)
    else:
        elf, regions = Elf(image.elf), image.manifest.target.memory
        contents = {region.origin: flat for region in regions if (flat := elf.flat_image(region))}
        loader = Loader(line, follower.feed)
        progress.step("Calling the board's loader")
        loader.greet()
        loader.check_suits(image.manifest.target, elf.occupied())
        sent, blocks = loader.load(contents)
        follower.forget()
        loader.start(elf.entry, lambda: follower.has_started)
        progress.step(f"Running, after sending {sent:,} of {blocks:,} blocks")
