"""When, where and for whom a result was made. None of it changes a number."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from kbench.base.errors import RunError
from kbench.base.processes import output_of
from kbench.base.text import printable


@dataclass(frozen=True, kw_only=True)
class Provenance:
    date: str = field(compare=False)  # so that one log, read twice, gives equal results
    commit: str | None = None
    branch: str | None = None
    labels: dict[str, str] = field(default_factory=dict)
    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    model_path: str | None = None  # of a sweep's run: its file, or its bundled name


def stamp(labels: Mapping[str, str], settings: Mapping[str, dict[str, str]]) -> Provenance:
    """Now, in the working folder."""
    commit, branch = _checkout()
    date = datetime.now(UTC).isoformat(timespec="seconds")
    return relabelled(Provenance(date=date, commit=commit, branch=branch), labels, settings)


def relabelled(
    provenance: Provenance, labels: Mapping[str, str], settings: Mapping[str, dict[str, str]]
) -> Provenance:
    texts = {printable(key): printable(value) for key, value in labels.items()}
    return replace(provenance, labels=texts, settings=dict(settings))


def _checkout() -> tuple[str | None, str | None]:
    try:
        status, said = output_of(["git", "rev-parse", "HEAD", "--abbrev-ref", "HEAD"])
    except RunError:  # there is no git
        return None, None
    if status:
        return None, None
    commit, branch = said.splitlines()[-2:]
    return commit, None if branch == "HEAD" else branch
