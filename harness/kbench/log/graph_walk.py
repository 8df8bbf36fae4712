"""Finds the last whole inference in a table by walking the model's graph along it."""

from collections.abc import Sequence
from dataclasses import dataclass

from kbench.base.text import plural
from kbench.log.inference import (
    FEW_TAGS,
    UNRELATED,
    Inference,
    OtherModel,
    Rows,
    Unusable,
    distance,
    looks_cut,
)
from kbench.log.readout import Event
from kbench.model.graph import Model, Operator

_OPERATORS_TO_PLACE = 64  # enough to tell where an inference begins, and cheap at every row
_STEPS_PER_ROW = 20  # bounds the search for an inference among another model's rows
_CONVERSIONS = frozenset({"QUANTIZE", "DEQUANTIZE", "CAST", "RESHAPE"})
# A network seldom ends with one of these, so what follows is more of the same network.
_INNER_LAYERS = frozenset(
    {"CONV_2D", "DEPTHWISE_CONV_2D", "MAX_POOL_2D", "AVERAGE_POOL_2D", "PAD", "RELU", "RELU6"}
)


@dataclass(frozen=True)
class _Walk:
    """How far a list of operators went along the rows."""

    events: list[Event | None]  # one for each operator reached; None where a row is missing
    start: int
    end: int
    expected: Operator | None  # the operator that it stopped at, if it did not finish

    @property
    def ticks(self) -> int:
        return sum(event.ticks for event in self.events if event)


class _Walker:
    def __init__(self, rows: list[Event | None], model: Model) -> None:
        self._rows = rows
        self._model = model

    def walk(self, operators: Sequence[Operator], position: int) -> _Walk:
        events: list[Event | None] = []
        start = position
        for operator in operators:
            if position == len(self._rows):
                return _Walk(events, start, position, operator)
            row = self._rows[position]
            if row and row.tag != operator.type:
                return _Walk(events, start, position, operator)
            position += 1
            if operator.callees:
                children, position = self._children(operator, row, position)
                whole = tuple(filter(None, children))
                row = (
                    Event(row.tag, row.ticks, whole)
                    if row and len(whole) == len(children)
                    else None
                )
            events.append(row)
        return _Walk(events, start, position, None)

    def _called(self, indices: Sequence[int], position: int, room: float) -> _Walk | None:
        """The subgraphs in turn, if they are there and their ticks fit inside the caller's."""
        operators = [op for index in indices for op in self._model.subgraphs[index].operators]
        walk = self.walk(operators, position)
        return walk if walk.expected is None and walk.ticks <= room and any(walk.events) else None

    def _children(
        self, operator: Operator, row: Event | None, position: int
    ) -> tuple[list[Event | None], int]:
        room = row.ticks if row else float("inf")
        if operator.type != "WHILE":
            tried = (self._called([index], position, room) for index in operator.callees)
            best = max(filter(None, tried), key=lambda walk: walk.end, default=None)
            return (best.events, best.end) if best else ([], position)
        condition, body = operator.callees
        children: list[Event | None] = []
        turn = self._called([condition], position, room)
        while turn:
            children += turn.events
            position, room = turn.end, room - turn.ticks
            turn = self._called([body, condition], position, room)
        return children, position


def last_inference(rows: Rows, model: Model) -> Inference:
    walks, stop = _walks(rows, model)
    size = len(model.main.operators)
    if rows.ends_in_mid_line and len(walks) > 1 and (last := walks[-1].events[-1]):
        earlier = walks[-2].events[len(walks[-1].events) - 1 :]
        if earlier and looks_cut(last, earlier[0]):
            walks[-1].events[-1] = None
    whole = [walk for walk in walks if len(walk.events) == size and None not in walk.events]
    # Rows without numbers can vanish unseen, but then the model's other inferences vouch for it.
    if stop and whole and _is_beside_another_model(rows, whole, model):
        others = len(rows.events) - sum(walk.end - walk.start for walk in whole)
        doubt = (
            f"{plural(others, 'row')} that are not of {model.name} were left out as another "
            "model's. If all are one network, the total is too low; call ClearEvents() between "
            "models."
        )
        events = tuple(filter(None, whole[-1].events))
        return Inference(events, len(whole), True, True, doubts=(doubt,))
    if stop and (rows.is_numbered or len(whole) < 2):
        raise OtherModel(_difference(rows, model, stop))
    if not whole:
        reached = len(walks[-1].events) if walks else 0
        why = rows.loss() or f"it is cut short after {reached} of the model's {size} operators"
        raise Unusable(f"no inference in the table is whole: {why}; capture it again")
    _check_repeats(walks, model)
    chosen, count = whole[-1], len(walks) + (rows.start != 0)
    return Inference(tuple(filter(None, chosen.events)), count, chosen is walks[-1], True)


def _is_beside_another_model(rows: Rows, whole: list[_Walk], model: Model) -> bool:
    """Whether the other rows can be a second network, and not more of one that holds this model."""
    edges = [0, *(edge for walk in whole for edge in (walk.start, walk.end)), len(rows.events)]
    gaps = [rows.events[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
    others = [event.tag for gap in gaps for event in gap if event]
    types = [operator.type for operator in model.main.operators]
    if len(others) < 2 or set(others) <= _CONVERSIONS:
        return False
    is_short_by_a_row = len(others) == len(types) - 1 and set(others) <= set(types)
    if is_short_by_a_row and not rows.is_numbered:
        return False
    if len(whole) > 1 and len(set(types)) > FEW_TAGS:
        return True
    before, after = gaps[-2][-1:], gaps[-1][:1]
    if len(set(types)) <= FEW_TAGS and any(e and e.tag in types for e in before + after):
        return False
    ends = [event.tag for event in before if event] + types[-1:] * len(after)
    return _INNER_LAYERS.isdisjoint(ends)


def _walks(rows: Rows, model: Model) -> tuple[list[_Walk], _Walk | None]:
    """Each inference in turn, and the first place where the rows left the graph."""
    walker, operators = _Walker(rows.events, model), model.main.operators
    walks: list[_Walk] = []
    stop, steps_left = None, _STEPS_PER_ROW * len(rows.events)
    position = _first_boundary(rows, model, walker)
    while position < len(rows.events):
        walk = walker.walk(operators, position)
        if walk.expected is None or walk.end == len(rows.events):
            walks.append(walk)
        else:
            stop = stop or walk
            # An inference may begin inside rows that looked like the start of one.
            steps_left -= walk.end - position
            if steps_left > 0:
                position += 1
                continue
        position = max(walk.end, position + 1)
    return walks, stop


def _first_boundary(rows: Rows, model: Model, walker: _Walker) -> int:
    """Where the first inference that begins inside the table begins."""
    operators = model.main.operators
    if rows.start == 0:
        return 0
    has_calls = any(operator.callees for operator in operators)
    if rows.start is not None and not has_calls:
        return -rows.start % len(operators)
    if len({operator.type for operator in operators}) == 1:  # every place fits, so go by the end
        return len(rows.events) % len(operators)
    # Twice the operators, since a loop can make an inference longer than the model.
    places = range(min(len(rows.events), 2 * sum(1 for _ in model.operators())))
    head = operators[:_OPERATORS_TO_PLACE]
    fitting = (place for place in places if walker.walk(head, place).expected is None)
    return next(fitting, len(rows.events))


def _check_repeats(walks: list[_Walk], model: Model) -> None:
    """A longer network of the same few types fits the tags again and again, but not the ticks."""
    if len(walks) < 2:
        return
    earlier, last = walks[-2].events, walks[-1].events
    is_partial = len(last) < len(earlier)
    has_few_types = len({operator.type for operator in model.main.operators}) <= FEW_TAGS
    if (is_partial or has_few_types) and distance(earlier, last) > UNRELATED:
        raise OtherModel(
            f"the log is from another model: it has more rows than {model.name} has operators, and "
            "their ticks do not repeat; give the model that the firmware ran"
        )


def _difference(rows: Rows, model: Model, stop: _Walk) -> str:
    row, expected = rows.events[stop.end], stop.expected
    assert row and expected
    or_lost = "" if rows.is_numbered else ", or has lost a row"
    return (
        f"the log is from another model{or_lost}: row {(rows.start or 0) + stop.end} is {row.tag} "
        f"where {model.name} has {expected.type} (operator {expected.index}); "
        "give the model that the firmware ran"
    )
