"""A target's extensions as one word, in which a loader tells what its core can run."""

from kbench.target.encodings import with_implied
from kbench.target.spec import Target

# From bit 0 up. Loaders on boards keep this order, so it may only grow at its end.
_NAMES = (
    *("m", "a", "f", "d", "zca", "zmmul", "zba", "zbb", "zbc", "zbs", "zicond", "zfhmin", "zfh"),
    *("zve32x", "zve32f", "zve64x", "zve64f", "zve64d", "zfbfmin", "zvfbfmin", "zvfbfwma"),
)


def extension_bits(target: Target) -> int:
    present = with_implied(target.extensions)
    return sum(1 << bit for bit, name in enumerate(_NAMES) if name in present)


def lacked_extensions(target: Target, bits: int) -> list[str]:
    """Those of the target's ISA that need something which is not in `bits`."""
    absent = {name for bit, name in enumerate(_NAMES) if not bits >> bit & 1}
    return [name for name in target.extensions if absent & with_implied([name])]
