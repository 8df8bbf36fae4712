"""The formats of a report, and the choice among them."""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from rich.console import Console

from kbench.base.destinations import REPORT, Destination, check_destinations
from kbench.base.errors import InputError
from kbench.base.files import PathLike, write_atomically
from kbench.base.text import printable
from kbench.comparison.history.record import History
from kbench.comparison.history.search import results_under
from kbench.config.kinds import check_choice
from kbench.reports.formats.bencher import format_bencher
from kbench.reports.formats.csv_rows import format_csv
from kbench.reports.formats.markdown import format_document
from kbench.reports.formats.markdown_layer import format_layer
from kbench.reports.formats.markdown_result import format_markdown
from kbench.reports.formats.perfetto import format_trace
from kbench.reports.formats.stacks import format_callgrind, format_folded
from kbench.reports.history_layout import history_blocks
from kbench.reports.html.comparison import comparison_page
from kbench.reports.html.history import history_page
from kbench.reports.html.parts import format_page
from kbench.reports.html.result import result_page
from kbench.reports.layer import find_layer
from kbench.reports.terminal.brief import print_brief
from kbench.reports.terminal.comparison import format_blocks
from kbench.reports.terminal.one_layer import print_layer
from kbench.reports.terminal.result import print_result
from kbench.result.record import Result, load


def _table(
    results: Mapping[str, Result], show: Callable[[Result, Console], None] = print_result
) -> str:
    text = io.StringIO()
    console = Console(file=text, color_system=None, force_jupyter=False)
    for position, result in enumerate(results.values()):
        console.line(1 if position else 0)
        show(result, console)
    return text.getvalue()


def _html(results: Mapping[str, Result]) -> str:
    if len(results) > 2:
        return _history_html(results)
    if len(results) == 1:
        return format_page(result_page(*results.values()))
    from kbench.comparison.changes import compare_results  # it loads numpy

    return format_page(comparison_page(compare_results(*results.values()), list(results)))


def _markdown(results: Mapping[str, Result]) -> str:
    return "\n".join(format_markdown(label, result) for label, result in results.items())


def _one_layer(results: Mapping[str, Result], format: str, op: int | str, brief: bool) -> str:
    if format == "table":
        return _table(results, lambda r, console: print_layer(r, find_layer(r, op), console, brief))
    if format == "markdown":
        return "\n".join(format_layer(r, find_layer(r, op)) for r in results.values())
    raise InputError(f"--op gives a table or Markdown, not {format}; drop it, or change the format")


def _history(results: Mapping[str, Result]) -> History:
    from kbench.comparison.history.steps import trace_history  # it loads numpy

    return trace_history(results)


def _history_table(results: Mapping[str, Result]) -> str:
    return format_blocks(history_blocks(_history(results)))


def _brief(results: Mapping[str, Result]) -> str:
    """No script reads a terminal, so there many commits end with their history."""
    commits = {result.provenance.commit for result in results.values() if result.provenance}
    has_history = len(results) > 2 and len(commits) > 1
    return _table(results, print_brief) + (f"\n{_history_table(results)}" if has_history else "")


def _history_html(results: Mapping[str, Result]) -> str:
    return format_page(history_page(_history(results)))


_FORMATS: dict[str, Callable[[Mapping[str, Result]], str]] = {
    "table": _table,
    "html": _html,
    "csv": format_csv,
    "markdown": _markdown,
    "perfetto": format_trace,
    "callgrind": format_callgrind,
    "folded": format_folded,
    "bencher": format_bencher,
}
# Given a folder, these show its history in place of each result.
_FORMATS_OF_FOLDERS = _FORMATS | {
    "table": _history_table,
    "markdown": lambda results: format_document(history_blocks(_history(results))),
    "html": _history_html,
}
_ENDINGS = {
    ".txt": "table",
    ".html": "html",
    ".htm": "html",
    ".csv": "csv",
    ".md": "markdown",
    ".json": "perfetto",
    ".callgrind": "callgrind",
    ".folded": "folded",
}


def write_report(
    results: Sequence[Result | PathLike],
    format: str | None,
    output: PathLike | None,
    op: int | str | None = None,
    brief: bool = False,
) -> str:
    path = None if output is None else Path(output)
    chosen = _format_for(path) if format is None else format
    check_choice("format", chosen, tuple(_FORMATS))
    if not results:
        raise InputError("there is nothing to report; give at least one result")
    has_folder = any(map(_is_folder, results))
    sources, loaded = zip(*(each for given in results for each in _opened(given)), strict=True)
    check_destinations([Destination("-o", path, REPORT)], {"one of the results": sources})
    labelled = dict(zip(_labels(sources, may_be_brief=not has_folder), loaded, strict=True))
    if op is not None:
        text = _one_layer(labelled, chosen, op, brief)
    elif has_folder:
        text = _FORMATS_OF_FOLDERS[chosen](labelled)
    elif brief and chosen == "table":
        text = _brief(labelled)
    else:
        text = _FORMATS[chosen](labelled)
    if path:
        write_atomically(path, text)
    return text


def _is_folder(given: Result | PathLike) -> bool:
    return not isinstance(given, Result) and os.path.isdir(given)  # noqa: PTH112 (Path("") is one)


def _opened(given: Result | PathLike) -> Iterable[tuple[Result | PathLike, Result]]:
    """Each result, after where it came from."""
    if isinstance(given, Result):
        return [(given, given)]
    return results_under(Path(given)).items() if _is_folder(given) else [(given, load(given))]


def _format_for(path: Path | None) -> str:
    if path is None:
        return "table"
    if path.name.startswith("callgrind.out"):  # the name that KCachegrind looks for
        return "callgrind"
    if path.suffix.lower() not in _ENDINGS:
        raise InputError(
            f"the name {path} does not tell the format; give --format, "
            f"or end it in one of {', '.join(_ENDINGS)}"
        )
    return _ENDINGS[path.suffix.lower()]


def _labels(results: Sequence[Result | PathLike], may_be_brief: bool = True) -> list[str]:
    """A name for each result, which no other has."""
    for brief in (may_be_brief, False):
        labels = [_label(given, brief) for given in results]
        if len(set(labels)) == len(labels):
            return labels
    return [f"{label} ({number})" for number, label in enumerate(labels, 1)]


def _label(given: Result | PathLike, brief: bool) -> str:
    if isinstance(given, Result):
        return given.name or "result"
    return printable(Path(given).name if brief else str(given))
