"""What a runtime gives to an export, and what the caller is told of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from kbench.measurement.plan import Plan


@dataclass(frozen=True, kw_only=True)
class Job(Plan):
    """A plan, with what an example's outputs are held to."""

    expect_output: str | None
    tolerance: int


@dataclass(frozen=True)
class Contents:
    """What `contents(job, name)` returns, in the module that a runtime names as its `exporter`."""

    files: Mapping[str, bytes]  # by path in the folder; the licence and the note are added
    facts: Mapping[str, str] = field(default_factory=dict)  # for the summary and the note
    usage: str = ""  # Markdown for the note: how to build and call these files


@dataclass(frozen=True)
class Export:
    """A folder that `kbench.export` wrote. Its symbols begin with `name`."""

    folder: Path
    name: str
    files: tuple[str, ...]
    facts: Mapping[str, str]

    def __repr__(self) -> str:
        return f"<Export of {self.name} in {self.folder}>"
