"""Reads the console captures in a folder, for a comparison."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from kbench.base.errors import KbenchError
from kbench.config.settings import Settings
from kbench.model.source import ModelLike
from kbench.result.record import Result

LOG_SUFFIXES = (".log", ".txt", ".csv", ".tsv", ".out")


def read_logs(
    paths: Iterable[Path],
    results: Mapping[Path, Result],
    model: ModelLike | None,
    measure: str | None,
) -> dict[Path, Result]:
    """A file with no profiler output is passed over, and so is the log of one of `results`."""
    stems = {path.with_suffix("") for path in results}
    sources = {Path(result.log).name for result in results.values() if result.log}
    found = {}
    for path in paths:
        plain = path.with_suffix("") if path.suffix.lower() == ".gz" else path
        is_read = plain.with_suffix("") in stems or path.name in sources
        if plain.suffix.lower() not in LOG_SUFFIXES or is_read or not path.is_file():
            continue
        from kbench.log.parser import NoProfile  # the parser loads numpy
        from kbench.result.from_log import result_of_log

        try:
            # Under its plain name, an archived log pairs with a fresh one.
            name = path if plain.exists() else plain
            found[name] = result_of_log(path, model, measure, Settings({}))
        except NoProfile:
            continue
        except KbenchError as error:
            error.args = (f"{path}: {error}",)
            raise
    return found
