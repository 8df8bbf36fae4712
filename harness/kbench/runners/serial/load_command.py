"""Loads an image with the board's own tool, from an argument list in the target file."""

import re
import shutil
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError, RunError
from kbench.base.processes import spawn
from kbench.builder.elf import Elf
from kbench.builder.image import Image
from kbench.log.follower import Follower
from kbench.runners.serial.port import Line
from kbench.target.spec import PLACEHOLDER, Target

_LOAD_SECONDS = 1800
_LOG = "load.log"
_OWN_PLACEHOLDERS = ("elf", "elf_tcl", "bin", "entry", "build")

# nexus_loader's --reset would erase the bitstream.
_PRESETS = {
    "nexus_loader": (
        *("nexus_loader", "--serial", "{serial}", "--highmem", "--soft_reset"),
        *("--load_elf", "{elf}", "--verify", "--set_entry_point", "{entry}", "--start_core"),
    ),
    "opentitantool": (
        *("opentitantool", "--conf", "{conf}", "--interface", "nexus"),
        *("--usb-serial", "{serial}", "bootstrap", "{flash_image}"),
    ),
    "openocd": (
        *("openocd", "-f", "{config}", "-c", "init", "-c", "reset halt"),
        *("-c", "load_image {elf_tcl}", "-c", "resume {entry}", "-c", "shutdown"),
    ),
}
_CAVEATS = {
    "opentitantool": "the opentitantool preset is a guess, and does not load this build; first put "
    "its extflash.tar in the board's external flash, or use --load serial",
}


def template(target: Target) -> tuple[str, ...]:
    """Raises unless the command could be run."""
    load = target.load
    words = load.arguments or _PRESETS.get(load.preset or "")
    if not words:
        raise InputError(
            f"--load command needs `load.arguments` or `load.preset` in target {target.name}; "
            "add one, or use --load serial or manual"
        )
    names = {name for word in words for name in PLACEHOLDER.findall(word)}
    if unknown := sorted(names - {*_OWN_PLACEHOLDERS, *load.values}):
        keys = ", ".join(f"`load.values.{name}`" for name in unknown)
        raise InputError(f"the load command of target {target.name} needs {keys} in a target file")
    if not PLACEHOLDER.search(words[0]) and not shutil.which(words[0]):
        raise RunError(f"the load command {words[0]!r} is missing; put it on PATH")
    return words


def arguments(image: Image) -> list[str]:
    target = image.manifest.target
    values = {
        **target.load.values,
        "elf": image.elf,
        "elf_tcl": re.sub(r"[^\w/.-]", lambda found: f"\\u{ord(found[0]):04x}", str(image.elf)),
        "bin": image.bin,
        "entry": hex(Elf(image.elf).entry),
        "build": image.folder,
    }
    return [PLACEHOLDER.sub(lambda found: str(values[found[1]]), word) for word in template(target)]


def run_load_command(image: Image, line: Line, folder: Path, follower: Follower) -> None:
    words, log = arguments(image), folder / _LOG
    load = image.manifest.target.load
    if not load.arguments and (caveat := _CAVEATS.get(load.preset or "")):
        progress.warn(caveat)
    progress.step(f"Loading with {Path(words[0]).name}")
    deadline = line.clock() + _LOAD_SECONDS
    with log.open("wb") as output, spawn(words, stdout=output) as child:
        # The core may be talking long before the tool ends, and a port holds very little.
        while child.poll() is None:
            follower.feed(line.next_line() or "")
            if line.clock() > deadline:
                raise RunError(f"{words[0]} did not end in {_LOAD_SECONDS} s", log)
        if child.returncode:
            said = log.read_text(errors="replace").strip().splitlines()[-1:]
            raise RunError(
                ": ".join([f"{words[0]} failed with status {child.returncode}", *said]), log
            )
