"""What budgets and growth limits count as an image's code and as its weights."""

from kbench.result.record import Result
from kbench.target.placement import CODE_SECTIONS

PARTS = {"code": CODE_SECTIONS, "weights": (".weights",)}


def part_bytes(result: Result, part: str) -> int | None:
    """None where the result has no sizes, as a log's has not."""
    sizes = (result.sections.get(name, 0) for name in PARTS[part])
    return sum(sizes) if result.sections else None
