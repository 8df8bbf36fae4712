"""Gets a row for each run: from the sweep's folder, from the cache, or by running it."""

import contextlib
from collections.abc import Generator, Sequence
from pathlib import Path

from kbench.base import progress
from kbench.base.errors import InputError, KbenchError
from kbench.base.text import plural
from kbench.check.oracle import oracle_version
from kbench.result.record import Result
from kbench.sweeps import key, store
from kbench.sweeps.cluster import run_on_cluster
from kbench.sweeps.folder import SweepFolder
from kbench.sweeps.job import Job, Reply
from kbench.sweeps.local import run_locally
from kbench.sweeps.plan import Run
from kbench.sweeps.rows import Row
from kbench.sweeps.shipment import Packer


class Collector:
    def __init__(self, runs: Sequence[Run], folder: SweepFolder) -> None:
        self._runs, self._folder = {run.name: run for run in runs}, folder
        self._rows: dict[str, Row] = {}
        self._identities: dict[str, key.Identity] = {}
        self._warnings: set[str] = set()
        for run in runs:
            try:
                self._identities[run.name] = key.identify(run)
            except KbenchError as error:
                self._add(run.name, None, str(error))
        if not self._identities:
            raise InputError(str(self._rows[runs[0].name].failure))

    def collect(self, jobs: int | None, scheduler: str | None) -> list[Row]:
        self._resume()
        for name in self._pending():
            if (reply := self._cached(name)) and reply.result:
                identity = self._identities[name]
                self._add(name, self._folder.save(name, identity.key, reply.result, reply.log))
        pending = self._pending()
        reused = len(self._identities) - len(pending)
        progress.step(f"Sweeping {plural(len(self._runs), 'run')}, {reused:,} already measured")
        if pending:
            with contextlib.closing(self._start(pending, jobs, scheduler)) as arrivals:
                self._show_progress()
                for name, reply in arrivals:
                    self._receive(name, reply)
                    self._show_progress()
        for name, identity in self._identities.items():
            if not identity.is_repeatable:  # it was kept only in case of an interruption
                self._folder.expire(name)
        return [self._rows[name] for name in self._runs]

    def _resume(self) -> None:
        saved = {n: self._folder.current(n, each.key) for n, each in self._identities.items()}
        current = {name: result for name, result in saved.items() if result}
        self._folder.keep_only(current, self._runs)
        for name, result in current.items():
            self._add(name, result)

    def _pending(self) -> list[str]:
        return [name for name in self._runs if name not in self._rows]

    def _cached(self, name: str) -> Reply | None:
        identity = self._identities[name]
        return store.fetch(identity.key) if identity.is_repeatable else None

    def _start(
        self, names: Sequence[str], jobs: int | None, scheduler: str | None
    ) -> Generator[tuple[str, Reply]]:
        pairs = [(self._runs[name], self._identities[name].runner) for name in names]
        if scheduler is None:
            work = {run.name: Job(run.source, dict(run.arguments), by) for run, by in pairs}
            return run_locally(work, jobs)
        packer = Packer()
        return run_on_cluster({run.name: packer.pack(run, by) for run, by in pairs}, scheduler)

    def _receive(self, name: str, reply: Reply) -> None:
        for warning in sorted(set(reply.warnings) - self._warnings):
            self._warnings.add(warning)
            progress.warn(f"{name}: {warning}")
        if reply.result is None:
            log = f" (log: {self._folder.save_log(name, reply.log)})" if reply.log else ""
            self._add(name, None, f"{reply.failure}{log}")
            return
        identity, outputs = self._identities[name], reply.result.outputs
        # An oracle that gave no answer may only have run out of time.
        is_sound = outputs == "match" or (outputs == "unchecked" and not oracle_version())
        is_reusable = is_sound and reply.tools[0] == key.installation() and self._is_unchanged(name)
        saved = self._folder.save(name, identity.key * is_reusable, reply.result, reply.log)
        has_our_tools = reply.tools[1] == key.simulators(identity.runner)
        if is_reusable and identity.is_repeatable and has_our_tools:
            store.keep(identity.key, reply)
        self._add(name, saved)

    def _is_unchanged(self, name: str) -> bool:
        """If a file was edited during the sweep, the key may not be that of what ran."""
        try:
            return key.identify(self._runs[name]) == self._identities[name]
        except KbenchError:
            return False

    def _add(self, name: str, result: Result | None, failure: str | None = None) -> None:
        run = self._runs[name]
        overruns = (
            [line for each in run.budgets for line in each.overruns(result)] if result else []
        )
        self._rows[name] = Row(
            name, run.model, run.configuration, run.options, result, failure, tuple(overruns)
        )

    def _show_progress(self) -> None:
        done, total = len(self._rows), len(self._runs)
        progress.LOGGER.debug(f"{done:,} of {total:,}", extra={"fraction": done / total})


def collect(runs: Sequence[Run], path: Path, jobs: int | None, scheduler: str | None) -> list[Row]:
    folder = SweepFolder(path)
    collector = Collector(runs, folder)  # before the folder exists, so bad input leaves nothing
    with folder.locked():
        return collector.collect(jobs, scheduler)
