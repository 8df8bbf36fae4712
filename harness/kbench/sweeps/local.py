"""Runs jobs on this machine's cores."""

import os
import queue
import threading
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from kbench.sweeps.job import Job, Reply, execute


def run_locally(jobs: Mapping[str, Job], width: int | None) -> Generator[tuple[str, Reply]]:
    """Each job's name and reply, as they arrive."""
    arrivals: queue.SimpleQueue[tuple[str, Reply] | Exception] = queue.SimpleQueue()
    stop = threading.Event()

    def work(names: Sequence[str]) -> None:
        try:
            for name in names:
                if not stop.is_set():
                    arrivals.put((name, execute(jobs[name], stop)))
        except Exception as error:  # or the caller would wait for ever
            arrivals.put(error)

    with ThreadPoolExecutor(width or _cores()) as pool:
        try:
            for names in _lanes(jobs):
                pool.submit(work, names)
            for _ in jobs:
                if isinstance(arrival := arrivals.get(), Exception):
                    raise arrival
                yield arrival
        finally:
            stop.set()


def _lanes(jobs: Mapping[str, Job]) -> list[list[str]]:
    """The jobs of a lane take turns. Each serial port is one lane, and those start first."""
    ports: dict[str, list[str]] = {}
    others = []
    for name, job in jobs.items():
        if port := job.arguments.get("port"):
            ports.setdefault(os.path.realpath(port.partition("?")[0]), []).append(name)
        else:
            others.append([name])
    return [*ports.values(), *others]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
