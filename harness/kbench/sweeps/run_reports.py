"""The HTML report of each run of a sweep, made again only when its result has changed."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from kbench.base import installation, storage
from kbench.base.digests import digest
from kbench.base.files import write_atomically
from kbench.reports.html.parts import format_page, library_source
from kbench.reports.html.result import result_page
from kbench.result.record import Result
from kbench.sweeps.folder import LIBRARY_PATH
from kbench.sweeps.rows import Row

_LIBRARY = Path(LIBRARY_PATH).name
_BACK = "All runs of the sweep", "../index.html"
_FORMER_LIBRARY, _FORMER_START = "plotly.min.js", "/**\n* plotly.js v"  # of kbench before d3


def report_of(row: Row) -> str:
    """Its path within the sweep's folder."""
    return f"reports/{row.name}.html"


def write_reports(rows: Sequence[Row], folder: Path) -> None:
    library = folder / LIBRARY_PATH
    has_written = False
    for row in (row for row in rows if row.is_run):
        path = folder / report_of(row)
        if row.result is None:
            path.unlink(missing_ok=True)
            continue
        # The stored result has no budgets, since another sweep may use it with others.
        result = replace(row.result, budgets=row.budgets, shortfalls=row.budget_failures)
        if not _starts_with(path, stamp := _stamp(row.title, result)):
            write_atomically(path, stamp + _report(row.title, result))
            has_written = True
    if has_written or (any(row.result for row in rows) and not library.is_file()):
        write_atomically(library, library_source())
    _remove_former_library(library.parent)


def _remove_former_library(reports: Path) -> None:
    """It stays while a page needs it, such as one that the user put there."""
    former, use = reports / _FORMER_LIBRARY, f'src="{_FORMER_LIBRARY}"'.encode()
    if _starts_with(former, _FORMER_START) and not former.is_symlink():
        with contextlib.suppress(OSError):
            if not any(use in page.read_bytes() for page in reports.glob("*.html")):
                former.unlink()


def _report(title: str, result: Result) -> str:
    page = result_page(result)
    subtitle = f"{page.title}. {page.subtitle}"
    page = dataclasses.replace(page, title=title, subtitle=subtitle, back=_BACK)
    return format_page(page, library_file=_LIBRARY)


def _stamp(title: str, result: Result) -> str:
    """By content, since copying a folder or restoring it in CI changes the times of its files."""
    # A report does not show the date, which every call renews.
    undated = result.provenance and dataclasses.replace(result.provenance, date="")
    shown = installation.fingerprint(), title, replace(result, provenance=undated)
    return f"<!-- {digest(storage.packed_json(shown))} -->\n"


def _starts_with(path: Path, start: str) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(len(start)) == start.encode()
    except OSError:
        return False
