"""Gets a row for each run: from the sweep's folder, from the cache, or by running it."""

import contextlib
import dataclasses
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kbench.base import cache, progress
from kbench.base.errors import InputError, KbenchError
from kbench.base.storage import packed_json
from kbench.base.text import plural
from kbench.check.oracle import oracle_version
from kbench.comparison.budgets import budget_flags, fallbacks, overruns
from kbench.config.options import names_in
from kbench.config.settings import Settings, settle
from kbench.measurement.plan import plan_build, with_run
from kbench.result.provenance import relabelled, stamp
from kbench.result.record import Result
from kbench.result.setup import Setup
from kbench.runners.catalog import choose_runner
from kbench.runtimes.catalog import with_runtime
from kbench.sweeps.cluster import run_on_cluster
from kbench.sweeps.folder import SweepFolder
from kbench.sweeps.job import Job, Reply
from kbench.sweeps.local import run_locally
from kbench.sweeps.plan import Run
from kbench.sweeps.rows import Row
from kbench.sweeps.shipment import Packer, with_moved_files

_NOT_SHIPPED = (
    "the worker built it with another {} than this machine's; sweep it without --scheduler"
)


@dataclass(frozen=True)
class Resolved:
    """A run with the project's defaults applied and its files hashed."""

    run: Run
    settings: Settings
    setup: Setup
    key: str
    is_repeatable: bool

    @property
    def job(self) -> Job:
        timeout = self.settings.handling.timeout
        return Job(self.run.source, {**self.setup.arguments(), "timeout": timeout})


def resolve(run: Run) -> Resolved:
    settings = with_runtime(settle(run.arguments, names_in("sweep")))
    plan = plan_build(run.source, settings)
    choice = choose_runner(plan.target, settings)
    choice.settings.announce()
    setup = with_run(plan.setup, choice)
    return Resolved(run, choice.settings, setup, setup.run_key, choice.runner.is_repeatable)


class Collector:
    def __init__(self, runs: Sequence[Run], folder: SweepFolder) -> None:
        self._runs, self._folder = {run.name: run for run in runs}, folder
        self._rows: dict[str, Row] = {}
        self._resolved: dict[str, Resolved] = {}
        self._warnings: set[str] = set()
        self._packer: Packer | None = None  # where the runs go to a cluster
        self._now = stamp({}, {})
        for run in runs:
            try:
                self._resolved[run.name] = resolve(run)
            except KbenchError as error:
                self._add(run.name, None, str(error))
        if not self._resolved:
            raise InputError(str(self._rows[runs[0].name].failure))

    def collect(self, jobs: int | None, scheduler: str | None) -> list[Row]:
        self._resume()
        for name in self._pending():
            each = self._resolved[name]
            body = cache.fetch("results", each.key) if each.is_repeatable else None
            reply = msgspec.json.decode(body, type=Reply) if body else None
            if reply and reply.result and _is_current(reply.result):
                self._save(name, each.key, reply.result, reply.log)
        pending = self._pending()
        reused = len(self._resolved) - len(pending)
        progress.step(f"Sweeping {plural(len(self._runs), 'run')}, {reused:,} already measured")
        if pending:
            with contextlib.closing(self._start(pending, jobs, scheduler)) as arrivals:
                self._show_progress()
                for name, reply in arrivals:
                    self._receive(name, reply)
                    self._show_progress()
        for name, each in self._resolved.items():
            if not each.is_repeatable:  # it was kept only in case of an interruption
                self._folder.expire(name)
        return [self._rows[name] for name in self._runs]

    def _resume(self) -> None:
        saved = {n: self._folder.current(n, each.key) for n, each in self._resolved.items()}
        current = {name: result for name, result in saved.items() if result and _is_current(result)}
        self._folder.keep_only(current, self._runs)
        for name, result in current.items():
            self._save(name, self._resolved[name].key, result, None)

    def _pending(self) -> list[str]:
        return [name for name in self._runs if name not in self._rows]

    def _start(
        self, names: Sequence[str], jobs: int | None, scheduler: str | None
    ) -> Generator[tuple[str, Reply]]:
        work = {name: self._resolved[name] for name in names}
        if scheduler is None:
            return run_locally({name: each.job for name, each in work.items()}, jobs)
        packer = self._packer = Packer()
        shipments = {n: packer.pack(each.run, each.setup, each.job) for n, each in work.items()}
        return run_on_cluster(shipments, scheduler)

    def _receive(self, name: str, reply: Reply) -> None:
        for warning in sorted(set(reply.warnings) - self._warnings):
            self._warnings.add(warning)
            progress.warn(f"{name}: {warning}")
        if reply.result is None or reply.result.setup is None:
            log = f" (log: {self._folder.save_log(name, reply.log)})" if reply.log else ""
            self._add(name, None, f"{reply.failure}{log}")
            self._rows[name] = dataclasses.replace(
                self._rows[name], has_crashed=reply.has_crashed, refusal=reply.refusal
            )
            return
        planned = self._resolved[name]
        # A worker has the files at other paths, and a run may have raised --max-events.
        setup = dataclasses.replace(reply.result.setup, options=planned.setup.options)
        if setup.target.placeless == planned.setup.target.placeless:
            setup = dataclasses.replace(setup, target=planned.setup.target)
        if self._packer:
            setup = with_moved_files(setup, self._packer.at_home)
            if changed := setup.changed_files():
                self._add(name, None, _NOT_SHIPPED.format(changed[0]))
                return
        result = replace(reply.result, setup=setup)
        # An oracle that gave no answer may only have run out of time.
        is_sound = result.outputs == "match" or (
            result.outputs == "unchecked" and not oracle_version()
        )
        # A file may have been edited during the sweep, and a worker's simulator may not be ours.
        with_our_tools = dataclasses.replace(setup, runner_tools=planned.setup.runner_tools)
        is_reusable = is_sound and with_our_tools.run_key == planned.key
        if is_reusable and planned.is_repeatable and setup.run_key == planned.key:
            cache.keep("results", planned.key, packed_json(replace(reply, result=result)))
        self._save(name, planned.key if is_reusable else "", result, reply.log)

    def _save(self, name: str, key: str, result: Result, log: bytes | None) -> None:
        settings = self._resolved[name].settings
        provenance = relabelled(self._now, settings.handling.label, settings.origins())
        provenance = dataclasses.replace(provenance, model_path=self._runs[name].model_path)
        self._add(name, self._folder.save(name, key, replace(result, provenance=provenance), log))

    def _add(self, name: str, result: Result | None, failure: str | None = None) -> None:
        run, unmet = self._runs[name], []
        held: dict[str, None] = {}
        if result:
            for gates in (*run.budgets, self._resolved[name].settings.gates):
                unmet += [*overruns(result, gates), *fallbacks(result, gates)]
                held |= dict.fromkeys(budget_flags(gates))
        self._rows[name] = Row(
            name,
            run.model,
            run.configuration,
            run.options,
            result,
            failure,
            tuple(unmet),
            budgets=tuple(held),
        )

    def _show_progress(self) -> None:
        done, total = len(self._rows), len(self._runs)
        progress.LOGGER.debug(f"{done:,} of {total:,}", extra={"fraction": done / total})


def _is_current(result: Result) -> bool:
    return result.setup is not None and result.setup.is_current


def collect(runs: Sequence[Run], path: Path, jobs: int | None, scheduler: str | None) -> list[Row]:
    folder = SweepFolder(path)
    collector = Collector(runs, folder)  # before the folder exists, so bad input leaves nothing
    folder.require_free([run.name for run in runs])
    with folder.locked():
        return collector.collect(jobs, scheduler)
