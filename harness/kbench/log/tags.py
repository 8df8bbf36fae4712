"""What a row's tag says of it: an operator, a total, a step of the set-up, or nothing."""

import re
from collections.abc import Iterable
from functools import cache

from kbench.model.graph import Model

_KNOWN_CUSTOM = re.compile(
    r"Signal[A-Z]|signal[a-z]|(?i:TFLite_|ethos-u$|edgetpu|CIRCULAR_BUFFER$)"
)
TOTAL = re.compile(r"(?i)(?:grand|sub)?[ _]?totals?(?:[ _:].*|ticks|cycles|time)?|sum:?|overall")
SET_UP = re.compile(r"(?i)init|set[ _-]?up|alloc|prepare|load|creat|construct|interpreter|resolver")
WHOLE_RUN = re.compile(r"(?i)invoke|infer|erations|(?:^|_)run|run$")


@cache
def _builtin() -> frozenset[str]:
    from kbench.model.schema import OPERATOR_NAMES  # it loads numpy, which a warm run does not need

    return frozenset(OPERATOR_NAMES.values())


def is_builtin(tag: str) -> bool:
    return tag in _builtin()


def is_operator(tag: str) -> bool:
    return tag in _builtin() or bool(_KNOWN_CUSTOM.match(tag))


def spellings(tags: Iterable[str], model: Model | None) -> dict[str, str]:
    """The operators' own names, for a table whose tags have all had their case changed.

    Beside tags in capitals, `add` is an event of the user's and no operator.
    """
    tags = set(tags)
    if not _builtin().isdisjoint(tags):
        return {}
    types = (
        _builtin() | {operator.type for _, operator in model.operators()} if model else _builtin()
    )
    known = {name.lower(): name for name in types}
    return {tag: known[tag.lower()] for tag in tags - types if tag.lower() in known}
