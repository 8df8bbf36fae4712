"""`kbench.sim`."""

from collections.abc import Callable, Sequence

from kbench.base.files import PathLike
from kbench.measurement.firmware import measure_program
from kbench.measurement.simulation import Request
from kbench.result.record import Result
from kbench.runners.cyclesim.timing import Overrides


def sim(
    elf: PathLike,
    target: PathLike,
    *,
    explain: bool = False,
    from_: str | None = None,
    until: str | None = None,
    print: str | Sequence[str] = (),
    isa: str | None = None,
    timing: Overrides = (),
    timeout: float | None = None,
    console: Callable[[bytes], object] | None = None,
) -> Result:
    """Runs any program on the cycle simulator, and counts it from `from_` until it stops.

    `console` is called with what the program prints, and `program.words` holds what `print` names.
    After a timeout the result has what was counted, and its `failures` say so.
    """
    symbols = (print,) if isinstance(print, str) else tuple(print)
    request = Request(elf, target, symbols, timing, timeout, isa, from_, until, explain)
    return measure_program(request, console)[1]
