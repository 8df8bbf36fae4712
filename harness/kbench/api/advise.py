"""`kbench.advise`."""

from collections.abc import Sequence
from typing import Any

from kbench.advice.record import Advice
from kbench.advice.request import give_advice
from kbench.base.files import PathLike


def advise(
    *models: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    report: PathLike | Sequence[PathLike] = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> Advice:
    """Tells whether models keep up on one core, and measures what would make them cheaper.

    Each model is a name or a path, with or without a rate: `"kws@10Hz"`. `report` names files to
    write: `.html`, `.md` or `.txt`. The other keywords are the options of `kbench advise`.
    """
    words = [word for each in models for word in _listed(each)]
    return give_advice(words, options, output, _listed(report), jobs, scheduler)


def _listed(value: Any) -> list[PathLike]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]
