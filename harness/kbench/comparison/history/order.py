"""Puts results in the order of their commits."""

import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from msgspec.structs import replace

from kbench.base.text import plural
from kbench.comparison.history.record import Revision, Run
from kbench.result.provenance import ask_git, utc_date
from kbench.result.record import Result

_HASH = re.compile(r"(?<![0-9A-Za-z])[0-9a-f]{7,64}(?![0-9A-Za-z])")
_LOG_LINE = re.compile(r"^(\w+)\0(\d{1,11})\0([\w ]*)\0(.*)$", re.MULTILINE)
_LOG = ("log", "--no-show-signature", "--ignore-missing", "--format=%H%x00%ct%x00%P%x00%s")


def in_order(results: Mapping[str, Result]) -> tuple[list[Run], list[str]]:
    """The runs, oldest first, and a note on each way in which that order is a guess."""
    runs = [Run(label, result, _revision(result)) for label, result in results.items()]
    unplaced = sum(not run.revision.commit for run in runs)
    known = _from_git(runs)
    runs = [_completed(run, known) for run in runs]
    runs.sort(key=_measured)
    firsts: dict[str, Run] = {}
    for run in sorted(runs, key=lambda run: run.revision.depth is None):  # a shallow clone has none
        if run.revision.commit:
            firsts.setdefault(run.revision.commit, run)
    places = {commit: at for at, commit in enumerate(_parents_first(_roughly(firsts, known)))}
    runs.sort(key=lambda run: (places.get(run.revision.commit or "", -1), run.revision.is_dirty))
    return runs, list(_notes(runs, unplaced))


def _revision(result: Result) -> Revision:
    if not (stamp := result.provenance):
        return Revision()
    return Revision(
        commit=stamp.commit or None,
        date=stamp.commit_date,
        subject=stamp.commit_subject,
        parents=stamp.commit_parents,
        depth=stamp.commit_depth,
        is_dirty=bool(stamp.commit and stamp.is_dirty),
    )


def _hashes(run: Run) -> list[str]:
    """Its commit, or else the words of its path that may be one, the innermost first."""
    return _HASH.findall(run.revision.commit or run.label)[::-1]


def _from_git(runs: list[Run]) -> dict[str, Revision]:
    """What the working folder's repository knows, if needed, with parents before children."""
    if all(run.revision.depth is not None for run in runs):
        return {}
    wanted = {each for run in runs for each in _hashes(run)}
    said = ask_git(*_LOG, "--date-order", "--reverse", *wanted, "--") if wanted else None
    lengths = {len(each) for each in wanted}
    return {
        name: Revision(
            commit=commit, date=utc_date(seconds), subject=subject, parents=tuple(parents.split())
        )
        for commit, seconds, parents, subject in _LOG_LINE.findall(said or "")
        for name in (commit, *(commit[:length] for length in lengths))
        if any(commit[:length] in wanted for length in lengths)
    }


def _completed(run: Run, known: Mapping[str, Revision]) -> Run:
    found = next((known[each] for each in _hashes(run) if each in known), None)
    if run.revision.date or not found:
        return run
    return replace(run, revision=replace(found, is_dirty=run.revision.is_dirty))


def _time(date: str | None) -> float:
    try:
        moment = datetime.fromisoformat(date or "")
    except ValueError:
        return 0
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _measured(run: Run) -> float:
    return _time(run.result.provenance.date) if run.result.provenance else 0


def _roughly(firsts: Mapping[str, Run], known: Mapping[str, Revision]) -> dict[str, Revision]:
    """Dates come last, since a rebase gives many commits one date, and clocks can be wrong."""
    has_depths = all(run.revision.depth is not None for run in firsts.values())
    logged = {name: at for at, name in enumerate(known)} if firsts.keys() <= known.keys() else {}

    def place(commit: str) -> tuple[float, ...]:
        run = firsts[commit]
        depth = run.revision.depth or 0
        first = depth if has_depths else logged.get(commit, 0)
        return first, _time(run.revision.date) or _measured(run), depth, _measured(run)

    return {commit: firsts[commit].revision for commit in sorted(firsts, key=place)}


def _parents_first(revisions: Mapping[str, Revision]) -> list[str]:
    """The same order, but that no commit comes before a parent of its own."""
    commits = list(revisions)
    waiting = [{*revisions[commit].parents} & revisions.keys() for commit in commits]
    children = defaultdict(list)
    for at, parents in enumerate(waiting):
        for parent in parents:
            children[parent].append(at)
    ready = [at for at, parents in enumerate(waiting) if not parents]
    ordered = []
    while ready:
        ordered.append(commit := commits[heapq.heappop(ready)])
        for at in children[commit]:
            waiting[at].remove(commit)
            if not waiting[at]:
                heapq.heappush(ready, at)
    return list(dict.fromkeys([*ordered, *commits]))  # edited files can name parents in a circle


def _notes(runs: list[Run], unplaced: int) -> Iterator[str]:
    loose = [run for run in runs if not run.revision.commit]
    first = ", before all commits" if len(loose) < len(runs) else ""
    if named := unplaced - len(loose):
        yield f"The commit of {plural(named, 'result')} is taken from the file's path."
    if undated := sum(not _measured(run) for run in loose):
        yield (
            f"No commit or date is recorded in {plural(undated, 'result')}. Such results are in "
            f"the order given, or in a folder that of their names{first}."
        )
    if dated := len(loose) - undated:
        yield (
            f"No commit is recorded in {plural(dated, 'result')}. Such results are in the order "
            f"in which they were measured{first}."
        )
    if guessed := {run.revision.commit for run in runs if not run.revision.date} - {None}:
        yield (
            f"Only the day of measuring places {plural(len(guessed), 'commit')}, so the order may "
            "be wrong. Make the report inside the repository to have git's order."
        )
    if dirty := sum(run.revision.is_dirty for run in runs):
        yield (
            f"The mark +edits, on {plural(dirty, 'result')}, means that tracked files had "
            "uncommitted changes."
        )
