"""The HTML report of each run of a sweep, made again only when its result has changed."""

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
        elif not _starts_with(path, stamp := _stamp(row.result)):
            write_atomically(path, stamp + _report(row.result))
            has_written = True
    if has_written or (any(row.result for row in rows) and not library.is_file()):
        write_atomically(library, library_source())


def _report(result: Result) -> str:
    return format_page(result_page(result), library_file=_LIBRARY)


def _stamp(result: Result) -> str:
    """By content, since copying a folder or restoring it in CI changes the times of its files."""
    # A report does not show the date, which every call renews.
    undated = result.provenance and dataclasses.replace(result.provenance, date="")
    shown = storage.packed_json((installation.fingerprint(), replace(result, provenance=undated)))
    return f"<!-- {digest(shown)} -->\n"


def _starts_with(path: Path, stamp: str) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.readline(len(stamp)) == stamp.encode()
    except OSError:
        return False
