"""What a build folder holds beside the ELF: flat images, and what a board needs."""

import io
import tarfile
from array import array
from pathlib import Path

from kbench.builder.elf import Elf
from kbench.builder.image import BIN
from kbench.builder.resident import relay_source, resident_elf
from kbench.target.spec import Region, Target

KELVIN_BIN = "kelvin.bin"  # the member that Matcha's security core looks for
FLASH_ARCHIVE = "extflash.tar"


def resident_files(target: Target) -> dict[str, bytes]:
    """What the user puts on the board once."""
    if target.relay:
        return {"relay.c": relay_source(target)}
    if not target.loader:
        return {}
    path, home = resident_elf(target, target.loader), target.loader.region
    return {"loader.elf": path.read_bytes(), **_forms("loader", home, Elf(path).flat_image(home))}


def image_names(target: Target) -> list[str]:
    """Every name that `image_files` may give."""
    return list(_image_files(target, dict.fromkeys(target.memory, b"")))


def image_files(target: Target, elf: Elf) -> dict[str, bytes]:
    flat = {region: elf.flat_image(region) for region in target.memory}
    return _image_files(target, {region: contents for region, contents in flat.items() if contents})


def _image_files(target: Target, flat: dict[Region, bytes]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for region, contents in flat.items():
        stem = Path(BIN).stem + ("" if region == target.code_region else f".{region.name}")
        files |= _forms(stem, region, contents) if target.is_board else {f"{stem}.bin": contents}
    if target.relay:
        files |= {KELVIN_BIN: files[BIN], FLASH_ARCHIVE: tar_archive(KELVIN_BIN, files[BIN])}
    return files


def _forms(stem: str, region: Region, contents: bytes) -> dict[str, bytes]:
    return {
        f"{stem}.bin": contents,
        f"{stem}.hex": intel_hex(region.origin, contents),
        f"{stem}.mem": readmemh(contents),
    }


_RECORD_BYTES = 16  # regions begin at multiples of this, so no record crosses 64 KiB
_END_OF_FILE = b":00000001FF\n"
_WORD_BYTES = 4


def intel_hex(origin: int, contents: bytes) -> bytes:
    if not contents:  # as from `image_names`; bincopy fails on it
        return _END_OF_FILE
    import bincopy  # slow to import, and only boards need it

    image = bincopy.BinFile()
    image.add_binary(contents, origin)
    text: str = image.as_ihex(_RECORD_BYTES)
    return text.encode()


def readmemh(contents: bytes) -> bytes:
    """One 32-bit word a line, from the start of the memory.

    Not bincopy's form, whose `@` addresses do not fit an array that begins at another index.
    """
    words = array("I", contents + bytes(-len(contents) % _WORD_BYTES))
    words.byteswap()
    return words.tobytes().hex("\n", _WORD_BYTES).encode() + b"\n" if words else b""


def tar_archive(name: str, contents: bytes) -> bytes:
    """With no time or owner, so that the same image gives the same bytes."""
    stream, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(contents)
    with tarfile.open(fileobj=stream, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        archive.addfile(member, io.BytesIO(contents))
    return stream.getvalue()
