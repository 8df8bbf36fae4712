"""Spreads a model's constant tensors over several regions, the most-read bytes in the fastest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

ALIGNMENT = 32  # of each piece; the most that any kernel asks for
INPUTS = "inputs"  # the key of the model's inputs, which are kept with the weights


@dataclass(frozen=True)
class Piece:
    """Bytes that must stay together."""

    key: str  # from its contents, so that it is the same in a part of the model
    nbytes: int
    reads: float = 0  # of each byte, in one inference
    offset: int = 0  # in the file of weights
    readers: tuple[tuple[int, int], ...] = ()  # by subgraph and operator
    is_apart: bool = False  # whether it is placed by itself, even if no option spreads the weights

    @property
    def room(self) -> int:
        return -(-self.nbytes // ALIGNMENT) * ALIGNMENT


class Share(Struct, frozen=True):
    """The pieces that one region holds."""

    region: str
    nbytes: int
    pieces: tuple[str, ...]


def with_inputs(pieces: Sequence[Piece], nbytes: int) -> tuple[Piece, ...]:
    """No pieces stand for weights that cannot be parted."""
    return (*pieces, Piece(INPUTS, nbytes)) if pieces else ()


def homes(shares: Sequence[Share]) -> dict[str, str]:
    """The region of each piece."""
    return {key: share.region for share in shares for key in share.pieces}


def spread(
    pieces: Sequence[Piece], free: Mapping[str, int], kept: Mapping[str, str]
) -> tuple[Share, ...]:
    """`free` has each region's bytes, fastest first. The pieces in `kept` go where it says.

    If there is no room for all, some share is larger than its region's.
    """
    room = {region: nbytes - ALIGNMENT for region, nbytes in free.items()}  # to align the first
    by_use = _filled(sorted(pieces, key=lambda p: (-p.reads, -p.nbytes)), room, kept)
    # Small tensors that went first may leave no gap for a large one.
    by_size = _filled(sorted(pieces, key=lambda p: -p.nbytes), room, kept)
    return min(by_use, by_size, key=lambda s: sum(max(0, x.nbytes - room[x.region]) for x in s))


def _filled(
    pieces: Sequence[Piece], room: Mapping[str, int], kept: Mapping[str, str]
) -> tuple[Share, ...]:
    left = dict(room)
    held: dict[str, list[str]] = {region: [] for region in room}
    for piece in sorted(pieces, key=lambda piece: piece.key not in kept):
        fits = (region for region, nbytes in left.items() if piece.room <= nbytes)
        region = kept.get(piece.key) or next(fits, max(left, key=left.__getitem__))
        left[region] -= piece.room
        held[region].append(piece.key)
    return tuple(Share(r, room[r] - left[r], tuple(keys)) for r, keys in held.items() if keys)


def slowness(pieces: Sequence[Piece], shares: Sequence[Share], regions: Sequence[str]) -> float:
    """Orders two ways to spread the same pieces over `regions`, which are fastest first."""
    home = homes(shares)
    return sum(piece.reads * piece.nbytes * regions.index(home[piece.key]) for piece in pieces)
