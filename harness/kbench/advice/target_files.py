"""Writes a copy of a target with other sizes of memory."""

from collections.abc import Mapping

from msgspec.structs import replace

from kbench.advice.trials import Bench
from kbench.target.spec import Target
from kbench.target.writer import target_file


def save_resized(target: Target, sizes: Mapping[str, int], words: str, bench: Bench) -> str:
    memory = tuple(replace(each, size=sizes.get(each.name, each.size)) for each in target.memory)
    return bench.save(
        f"{target.name}-{words}", ".toml", target_file(replace(target, memory=memory))
    )
