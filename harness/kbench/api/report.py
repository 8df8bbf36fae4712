"""`kbench.report`."""

from kbench.base.files import PathLike
from kbench.reports.catalog import write_report
from kbench.result.record import Result


def report(
    *results: Result | PathLike, format: str | None = None, output: PathLike | None = None
) -> str:
    """The report of results or result files, which is also written to `output`.

    Without `format`, the ending of `output` decides; without either, it is the table.
    """
    return write_report(results, format, output)
