"""A way to run a model, the command that repeats it, and its measurement by a sweep."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from kbench.advice.tasks import Task
from kbench.base import cache
from kbench.base.digests import digest, digest_of_values
from kbench.base.errors import KbenchError
from kbench.base.files import write_atomically
from kbench.base.text import slug
from kbench.config.options import table
from kbench.result.record import Result
from kbench.result.setup import HASH_DIGITS, Setup
from kbench.sweeps.collector import collect, resolve
from kbench.sweeps.plan import Run
from kbench.sweeps.rows import Row


@dataclass(frozen=True)
class Trial:
    task: Task
    source: str
    arguments: Mapping[str, Any]
    changes: tuple[str, ...] = ()  # in words; the last is its own
    added_bytes: Mapping[str, int] = field(default_factory=dict)  # to the chip, by region

    def changed(self, words: str, **arguments: Any) -> "Trial":
        merged = {**self.arguments, **arguments}
        kept = {name: value for name, value in merged.items() if value is not None}
        return replace(self, arguments=kept, changes=(*self.changes, words))

    @property
    def command(self) -> tuple[str, ...]:
        options = (_words(name, self.arguments[name]) for name in table() if name in self.arguments)
        return ("run", self.source, *(word for words in options for word in words))


def _words(name: str, value: Any) -> Iterator[str]:
    row = table()[name]
    if row.kind.form == "switch":
        yield f"--{row.flag}" if value else f"--no-{row.flag}"
        return
    if row.kind.form == "pairs":
        values = [f"{key}={text}" for key, text in value.items()]
    elif row.kind.form == "paths":
        values = list(value)
    elif isinstance(value, tuple):
        values = [",".join(value)]
    else:
        values = [str(value)]
    for text in values:
        yield from (f"--{row.flag}", text)


@dataclass(frozen=True)
class Measured:
    trial: Trial
    result: Result

    @property
    def setup(self) -> Setup:
        assert self.result.setup
        return self.result.setup


class Failed(msgspec.Struct, frozen=True):
    reason: str
    is_refusal: bool  # as of a model that is too big


@dataclass(frozen=True)
class Bench:
    """Where trials are run, and where the files that their commands name are kept."""

    folder: Path
    jobs: int | None
    scheduler: str | None

    def save(self, stem: str, suffix: str, data: bytes) -> str:
        """Named by its contents, so that later advice leaves an earlier command as it was."""
        path = self.folder / f"{slug(stem)}-{digest(data)[: HASH_DIGITS // 2]}{suffix}"
        if not (path.is_file() and path.read_bytes() == data):
            write_atomically(path, data)
        return str(path)

    def measure(self, stage: str, trials: Sequence[Trial]) -> list[Measured | Failed]:
        runs = [_run(number, trial) for number, trial in enumerate(trials, 1)]
        known: dict[str, Result | Failed] = {}
        keys = {}
        for run in runs:
            try:
                keys[run.name] = key = _refusal_key(run)
            except KbenchError as error:
                known[run.name] = Failed(str(error), is_refusal=error.exit_status == 2)
                continue
            if key and (body := cache.fetch("results", key)):
                known[run.name] = msgspec.json.decode(body, type=Failed)
        if pending := [run for run in runs if run.name not in known]:
            for row in collect(pending, self.folder / "runs" / stage, self.jobs, self.scheduler):
                known[row.name] = row.result or _failed(row, keys[row.name])
        found = zip(trials, (known[run.name] for run in runs), strict=True)
        return [each if isinstance(each, Failed) else Measured(t, each) for t, each in found]


def _run(number: int, trial: Trial) -> Run:
    name = "-".join([str(number), slug(trial.task.label), *map(slug, trial.changes[-1:])])
    return Run(name, trial.task.label, trial.source, "", {}, trial.arguments, ())


def _refusal_key(run: Run) -> str | None:
    """None if a file that the set-up has no hash of could be the cause of a refusal."""
    setup = (found := resolve(run)).setup
    is_closed = found.is_repeatable and not (setup.sources or setup.local_need)
    return digest_of_values("refused", found.key) if is_closed else None


def _failed(row: Row, key: str | None) -> Failed:
    """A sweep would build a model that is too big again each time, and advice often meets one."""
    failed = Failed(row.reason, row.refusal is not None)
    if key and row.refusal == "too big":
        cache.keep("results", key, msgspec.json.encode(failed))
    return failed
