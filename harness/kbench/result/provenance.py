"""When, where and for whom a result was made. None of it changes a number."""

import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from kbench.base.errors import RunError
from kbench.base.processes import spawn
from kbench.base.text import printable

_MOST_COUNTED = 50_000  # commits; counting more would slow every run
_SUBJECT_LENGTH = 200


@dataclass(frozen=True, kw_only=True)
class Provenance:
    date: str = field(compare=False)  # so that one log, read twice, gives equal results
    commit: str | None = None
    branch: str | None = None
    commit_date: str | None = None
    commit_subject: str | None = None
    commit_parents: tuple[str, ...] = ()
    commit_depth: int | None = None  # it exceeds that of every ancestor, whatever the dates say
    is_dirty: bool | None = None
    labels: dict[str, str] = field(default_factory=dict)
    settings: dict[str, dict[str, str]] = field(default_factory=dict)
    model_path: str | None = None  # of a sweep's run: its file, or its bundled name


def stamp(labels: Mapping[str, str], settings: Mapping[str, dict[str, str]]) -> Provenance:
    """Now, in the working folder."""
    date = datetime.now(UTC).isoformat(timespec="seconds")
    return relabelled(_in_checkout(Provenance(date=date)), labels, settings)


def relabelled(
    provenance: Provenance, labels: Mapping[str, str], settings: Mapping[str, dict[str, str]]
) -> Provenance:
    texts = {printable(key): printable(value) for key, value in labels.items()}
    return replace(provenance, labels=texts, settings=dict(settings))


def ask_git(*words: str) -> str | None:
    """Its answer in the working folder, or None if there is no git or no repository."""
    try:
        with spawn(["git", "--no-optional-locks", *words], stderr=subprocess.DEVNULL) as git:
            said, _ = git.communicate()
            return None if git.returncode else said.decode(errors="replace")
    except RunError:
        return None


def utc_date(seconds: str) -> str:
    return datetime.fromtimestamp(int(seconds), UTC).isoformat(timespec="seconds")


def _in_checkout(provenance: Provenance) -> Provenance:
    said = ask_git("rev-parse", "--is-shallow-repository", "HEAD", "--abbrev-ref", "HEAD")
    if not said:
        return provenance
    is_shallow, commit, branch = said.split("\n")[:3]
    # A shallow clone hides the parents from `git log`, but they are in the object.
    header, _, message = (ask_git("cat-file", "commit", commit) or "").partition("\n\n")
    committed = re.search(r"^committer .* (\d{1,11}) \S+$", header, re.MULTILINE)
    changes = ask_git("status", "--porcelain", "--untracked-files=no")
    return replace(
        provenance,
        commit=commit,
        branch=None if branch == "HEAD" else branch,
        commit_date=utc_date(committed[1]) if committed else None,
        commit_subject=printable(message.partition("\n")[0].strip()[:_SUBJECT_LENGTH]) or None,
        commit_parents=tuple(re.findall(r"^parent (\w+)$", header, re.MULTILINE)),
        commit_depth=_depth(commit) if is_shallow == "false" else None,
        is_dirty=None if changes is None else bool(changes),
    )


def _depth(commit: str) -> int | None:
    depth = int(ask_git("rev-list", "--count", f"--max-count={_MOST_COUNTED}", commit, "--") or 0)
    return depth if 0 < depth < _MOST_COUNTED else None
