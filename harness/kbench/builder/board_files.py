"""What a build folder holds beside the ELF: flat images, and what a board needs."""

import io
import struct
import tarfile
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


_DATA, _END_OF_FILE, _UPPER_ADDRESS = 0, 1, 4
_RECORD_BYTES = 16  # regions begin at multiples of this, so no record crosses 64 KiB


def intel_hex(origin: int, contents: bytes) -> bytes:
    records = []
    for start in range(0, len(contents), _RECORD_BYTES):
        upper, lower = divmod(origin + start, 2**16)
        if not start or not lower:
            records.append(_record(_UPPER_ADDRESS, 0, upper.to_bytes(2, "big")))
        records.append(_record(_DATA, lower, contents[start : start + _RECORD_BYTES]))
    return "".join([*records, _record(_END_OF_FILE, 0, b"")]).encode()


def _record(kind: int, address: int, data: bytes) -> str:
    body = struct.pack(">BHB", len(data), address, kind) + data
    return f":{body.hex().upper()}{-sum(body) & 0xFF:02X}\n"


def readmemh(contents: bytes) -> bytes:
    """One 32-bit word a line, from the start of the memory."""
    backwards = (contents + bytes(-len(contents) % 4))[::-1]
    return "\n".join([*reversed(backwards.hex(" ", 4).split()), ""]).encode()


def tar_archive(name: str, contents: bytes) -> bytes:
    """With no time or owner, so that the same image gives the same bytes."""
    stream, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(contents)
    with tarfile.open(fileobj=stream, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        archive.addfile(member, io.BytesIO(contents))
    return stream.getvalue()
