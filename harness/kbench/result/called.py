"""Which operators may lie behind the rows below an IF, a WHILE or a CALL_ONCE."""

from collections.abc import Sequence
from itertools import chain, cycle, islice

from kbench.model.graph import Model, Operator


def possible_runs(caller: Operator, model: Model, rows: int) -> list[Sequence[Operator]]:
    """Any one of its subgraphs, or for a WHILE its condition and body in turn, for `rows` rows."""
    runs: list[Sequence[Operator]] = [model.subgraphs[at].operators for at in caller.callees]
    return [tuple(islice(cycle(chain(*runs)), rows))] if caller.type == "WHILE" else runs
