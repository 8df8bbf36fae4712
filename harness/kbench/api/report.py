"""`kbench.report`."""

from kbench.base.files import PathLike
from kbench.reports.catalog import write_report
from kbench.result.record import Result


def report(
    *results: Result | PathLike,
    format: str | None = None,
    output: PathLike | None = None,
    op: int | str | None = None,
    brief: bool = False,
) -> str:
    """The report of results or result files, which is also written to `output`.

    Without `format`, the ending of `output` decides; without either, it is the table.
    A folder gives the history of the results under it, as do three or more in HTML.
    `op` shows one layer whole, by its number, such as 7 or "3/0", or by its name.
    `brief` gives the table as a terminal gets it: the answer first, in about one screen.
    """
    return write_report(results, format, output, op, brief)
