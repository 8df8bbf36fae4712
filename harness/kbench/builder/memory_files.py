"""A flat image in the forms that programmers, block RAM and flash take."""

import io
import struct
import tarfile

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
