"""Gets an image onto a board and starts it. The port is already open."""

from pathlib import Path
from typing import Literal, cast, get_args

from kbench.base import progress
from kbench.base.errors import InputError, KbenchError
from kbench.builder.elf import Elf
from kbench.builder.image import Image
from kbench.config.kinds import check_choice
from kbench.log.follower import Follower
from kbench.runners.serial import load_command
from kbench.runners.serial.loader import TRIES, ItcmRefusal, Loader, LoaderError, StoreRefusal
from kbench.runners.serial.port import Line
from kbench.runners.serial.virtual_load import is_virtual, load_virtual
from kbench.target.spec import LoadMethod, Target

Route = LoadMethod | Literal["virtual"]

# How long the virtual board has to answer, if there is another way to load, and if there is none.
_ASKING_SECONDS, _LAST_HOPE_SECONDS = 1, 3


def choose_method(target: Target, method: str | None) -> LoadMethod:
    """Raises if the target cannot be loaded in that way."""
    if target.uart is None:
        raise InputError(
            f"target {target.name} has no UART to listen to; use a board's target, such as fpga"
        )
    has_loader, may_be_virtual = _has_loader(target), _may_be_virtual(target, method)
    has_command = bool(target.load.arguments or target.load.preset)
    default = (
        "serial"
        if has_loader and can_store_code(target)
        else "command"
        if has_command
        else "manual"
    )
    method = method or target.load.method or default
    check_choice("load", method, get_args(LoadMethod))
    if method == "serial" and not has_loader:
        raise InputError(
            f"--load serial needs a `loader` or a `relay`, and a two-way UART, in target "
            f"{target.name}; add them, or use --load command or manual"
        )
    if method == "command" and not may_be_virtual:
        load_command.template(target)
    return cast(LoadMethod, method)


def needs_virtual_board(target: Target, method: str | None) -> bool:
    """Whether no real board could be loaded with these settings, though the virtual one could."""
    chosen = choose_method(target, method)
    try:
        choose_method(target, chosen)
    except KbenchError:
        return True
    return False


def settle_method(target: Target, method: str | None, line: Line) -> Route:
    """As `choose_method`, once it can be known whether the board is the virtual one."""
    chosen = choose_method(target, method)
    if not _may_be_virtual(target, method):
        return chosen
    seconds = _LAST_HOPE_SECONDS if needs_virtual_board(target, method) else _ASKING_SECONDS
    return "virtual" if is_virtual(line, seconds) else choose_method(target, chosen)


def can_store_code(target: Target) -> bool:
    """Whether a serial loader could write the image's code."""
    return bool(target.relay) or not target.is_itcm(target.code_region)


def greet(loader: Loader, target: Target, tries: int = TRIES) -> None:
    """Where no loader could help, it says so, rather than send the user looking for one."""
    try:
        loader.greet(tries)
    except LoaderError as error:
        if can_store_code(target):
            raise
        raise ItcmRefusal(target.code_region.origin) from error


def _has_loader(target: Target) -> bool:
    return bool((target.relay or target.loader) and target.uart and target.uart.two_way)


def _may_be_virtual(target: Target, method: str | None) -> bool:
    """Whether the virtual board's own way in may stand in for a method that nobody named."""
    is_named = bool(method or target.load.method)
    return not (is_named or target.relay) and _has_loader(target) and target.core_traits.has_itcm


def start_image(image: Image, line: Line, method: Route, folder: Path, follower: Follower) -> None:
    """Raises LoaderError or LinkLost if the link fails."""
    if method == "manual":
        progress.step(f"Listening: load the image in {image.folder}, and reset the board")
    elif method == "command":
        load_command.run_load_command(image, line, folder, follower)
    elif method == "virtual":
        progress.step("Loading the virtual board")
        load_virtual(Elf(image.elf), image.manifest.target, line)
        progress.step("Running")
    else:
        elf, regions = Elf(image.elf), image.manifest.target.memory
        contents = {region.origin: flat for region in regions if (flat := elf.flat_image(region))}
        loader = Loader(line, follower.feed)
        progress.step("Calling the board's loader")
        greet(loader, image.manifest.target)
        loader.check_suits(image.manifest.target, elf.occupied())
        try:
            sent, blocks = loader.load(contents)
        except StoreRefusal as error:
            region = next(r for r in regions if r.origin <= error.address < r.end)
            if image.manifest.target.is_itcm(region):
                raise ItcmRefusal(error.address) from error
            raise
        follower.forget()
        loader.start(elf.entry, lambda: follower.has_started)
        progress.step(f"Running, after sending {sent:,} of {blocks:,} blocks")
