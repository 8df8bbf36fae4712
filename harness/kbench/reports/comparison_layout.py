"""What a comparison report says, before it is drawn for a terminal or as Markdown."""

from collections.abc import Iterator, Sequence

from kbench.base.text import count, plural
from kbench.comparison.outcome import Outcome, Pair
from kbench.comparison.record import Change, Comparison, FunctionChange, OperatorChange, TypeChange
from kbench.comparison.wording import growth
from kbench.reports.blocks import Block, Cell, Column, Grid, Heading, text_grid, with_layers
from kbench.reports.numbers import signed
from kbench.reports.slow_path import slow_path
from kbench.reports.speedup import speedup
from kbench.reports.summary import measure_sentence

MOST_ROWS = 15  # a table fits on a screen or in a pull request's comment; --json has the rest
_VERDICTS = {
    "failed": "FAILED",
    "accepted": "Accepted",
    "inconclusive": "Inconclusive",
    "passed": "Passed",
}

Row = tuple[str, ...]
_Part = TypeChange | OperatorChange | FunctionChange


def verdict_blocks(outcome: Outcome) -> Iterator[Block]:
    if outcome.passed is None:
        return
    yield Heading("The gate passed" if outcome.passed else "The gate failed")
    for status in _VERDICTS:
        # Of several results, the overview tells which passed.
        if status != "passed" or len(outcome.pairs) == 1:
            yield from check_lines(status, outcome.messages(status))


def check_lines(status: str, messages: Sequence[str]) -> Iterator[str]:
    word = _VERDICTS[status]
    yield from (f"{word}: {message.removesuffix('.')}." for message in messages[:MOST_ROWS])
    if len(messages) > MOST_ROWS:
        yield f"{word}: {len(messages) - MOST_ROWS:,} more, which the JUnit file lists."


def overview_blocks(outcome: Outcome) -> Iterator[Block]:
    if len(outcome.pairs) == 1:
        return

    def size(pair: Pair) -> float:
        return -abs((pair.comparison.total.ratio or 0) - 1) if pair.comparison else -float("inf")

    yield Heading(plural(len(outcome.pairs), "result"))
    pairs = sorted(outcome.pairs, key=size)
    grid = text_grid(("Result", "Measure", "BASE", "NEW", "Change"), map(_overview_row, pairs), 2)
    if outcome.passed is not None:
        rows = [[*row, Cell(_verdict(pair))] for row, pair in zip(grid.rows, pairs, strict=True)]
        grid = Grid([*grid.columns, Column("Gate", numeric=False)], rows)
    yield grid
    yield from unchanged_blocks(outcome)


def _verdict(pair: Pair) -> str:
    statuses = {found.status for found in pair.checks}
    return next((word for status, word in _VERDICTS.items() if status in statuses), "")


def unchanged_blocks(outcome: Outcome) -> Iterator[Block]:
    same = [pair.comparison for pair in outcome.pairs if pair.comparison and _is_unchanged(pair)]
    if len(outcome.pairs) == 1 or not same:
        return
    said = f"Not shown in detail: {plural(len(same), 'result')} in which no figure changed."
    if names := dict.fromkeys(d.name for found in same for d in found.setup if d.is_known):
        said += f" The set-up differs in: {', '.join(names)}."
    if notes := sum(bool(found.notes) for found in same):
        said += f" Notes on {notes:,} of them are in their results."
    yield said


def detail_blocks(outcome: Outcome, in_words: bool = False) -> Iterator[Block]:
    """`in_words` adds the speed-up and the fast path, which a script does not expect."""
    for pair in outcome.pairs:
        if pair.comparison and not (len(outcome.pairs) > 1 and _is_unchanged(pair)):
            yield Heading(f"{pair.base_name} (BASE) against {pair.new_name} (NEW)")
            if in_words:
                yield speedup(pair.comparison).sentence
            yield from _setup(pair.comparison)
            yield from _counts(pair.comparison)
            if in_words:
                yield from _slow_path(pair.comparison)
            yield from _memory(pair.comparison)
            sides = pair.comparison.base, pair.comparison.new
            yield from dict.fromkeys(map(measure_sentence, sides))
            if pair.comparison.outputs.status == "same":
                yield "The outputs are the same."
            yield from pair.comparison.notes


def _is_unchanged(pair: Pair) -> bool:
    if not (found := pair.comparison) or not found.same_measure:
        return False
    base, new = found.base, found.new
    if found.outputs.status in ("changed", "incomparable") or new.outputs == "mismatch":
        return False
    # A log's notes say what may be wrong with its numbers.
    if base.outputs != new.outputs or (found.notes and not (base.runner and new.runner)):
        return False
    changes = found.total, *(row.change for row in found.memory if row.change.ratio is not None)
    rows = *map(_differs, found.types), *map(_differs, found.operators)
    return all(change.base == change.new for change in changes) and not any(rows)


def _overview_row(pair: Pair) -> Row:
    if not (found := pair.comparison):
        return pair.name, "", "", "", "only in BASE" if pair.base_name else "only in NEW"
    measures = " / ".join(dict.fromkeys([found.base.measure, found.new.measure]))
    base, new, *_, relative = _cells(found.total, found.same_measure)
    return (
        pair.name,
        measures,
        base,
        new,
        f"{relative} (noise)" if found.total.is_noise else relative,
    )


def _setup(comparison: Comparison) -> Iterator[Block]:
    known = [(d.name, d.base or "", d.new or "") for d in comparison.setup if d.is_known]
    if known:
        yield text_grid(("Set-up", "BASE", "NEW"), known, text_columns=3)
    elif comparison.base.runner and comparison.new.runner and not comparison.setup:
        setups = comparison.base.setup, comparison.new.setup
        if all(setup and setup.kbench for setup in setups):
            yield "The set-up is the same."
        elif comparison.base.program and comparison.new.program:
            yield "The program and the set-up are the same."
        else:
            yield "No difference is known in the set-up, but an older kbench recorded less of it."
    else:
        yield "No difference is known in the set-up, but a log says little about it."
    for side in ("base", "new"):
        if unknown := [d.name for d in comparison.setup if getattr(d, side) is None]:
            yield f"Unknown for {side.upper()}: {', '.join(unknown)}."


def _cells(change: Change, same_measure: bool = True) -> Row:
    figures = ["-" if value is None else count(value) for value in (change.base, change.new)]
    if not same_measure:
        spec = ",.3f" if (change.ratio or 0) >= 0.1 else ".3g"  # three digits at the least
        return *figures, "" if change.ratio is None else f"{change.ratio:{spec}}x"
    return *figures, signed(change.delta), growth(change)


def _counts(comparison: Comparison) -> Iterator[Block]:
    base, new, total = comparison.base, comparison.new, comparison.total
    columns: Row = (f"BASE {base.measure}", f"NEW {new.measure}", "Ratio")
    if comparison.same_measure:
        columns = ("BASE", "NEW", "Change", "%")

    def title(subject: str) -> str:
        return f"{subject} ({new.measure})" if comparison.same_measure else subject

    whole = " / ".join(dict.fromkeys("Program" if r.program else "Inference" for r in (base, new)))
    yield text_grid((title("Total"), *columns), [(whole, *_cells(total, comparison.same_measure))])
    if total.p_value is not None:
        finding = "may be noise" if total.is_noise else "is significant"
        sizes = f"{len(base.iterations):,} and {len(new.iterations):,} samples"
        yield f"The change {finding}: p = {total.p_value:.2g}, from {sizes}."
    tables: list[tuple[str, Sequence[_Part]]] = [
        ("type", comparison.types),
        ("operator", comparison.operators),
        ("function", comparison.functions),
    ]
    for noun, rows in tables:
        changed = [row for row in rows if not comparison.same_measure or _differs(row)]
        if changed:
            cells = [
                (_label(row), *_cells(row.change, comparison.same_measure))
                for row in changed[:MOST_ROWS]
            ]
            grid = text_grid((title(noun.capitalize()), *columns), cells)
            layers = [row.latest.name for row in changed if isinstance(row, OperatorChange)]
            yield with_layers(grid, layers[:MOST_ROWS])
        hidden = []
        if unchanged := len(rows) - len(changed):
            hidden.append(f"{plural(unchanged, noun)} with no change")
        if rest := changed[MOST_ROWS:]:
            net = f" ({sum(row.change.delta for row in rest):+,.0f} in all)"
            hidden.append(
                f"{len(rest):,} that changed less" + (net if comparison.same_measure else "")
            )
        if hidden:
            yield f"Not shown: {', and '.join(hidden)}."


def _slow_path(comparison: Comparison) -> Iterator[Block]:
    if not (found := slow_path(comparison.new, "NEW")):
        return
    sentence, grid = found
    if grid:
        columns = [Column("Outside the fast path", numeric=False), *grid.columns[1:]]
        yield Grid(columns, grid.rows[:MOST_ROWS])
        if rest := grid.rows[MOST_ROWS:]:
            yield f"Not shown: {plural(len(rest), 'more row')}."
    yield sentence


def _differs(row: _Part) -> bool:
    return row.change.base != row.change.new or bool(_remarks(row))


def _remarks(row: _Part) -> list[str]:
    if isinstance(row, FunctionChange):
        return []
    if isinstance(row, TypeChange):
        counts = row.base_count, row.new_count
        is_recounted = None not in counts and row.base_count != row.new_count
        return [f"{row.base_count} to {row.new_count} ops"] if is_recounted else []
    remarks: list[str] = [] if row.status == "kept" else [row.status]
    return [*remarks, "noise"] if row.change.is_noise else remarks


def _label(row: _Part) -> str:
    if isinstance(row, FunctionChange):
        return row.name
    name, remarks = row.op, _remarks(row)
    if isinstance(row, OperatorChange):
        name = f"{row.latest.index} {name}"
        if row.base and row.base.index != row.latest.index:
            remarks.insert(0, f"was {row.base.index}")
    return f"{name} ({', '.join(remarks)})" if remarks else name


def _memory(comparison: Comparison) -> Iterator[Block]:
    known = [row for row in comparison.memory if row.change.ratio is not None]
    shown = [row for row in known if row.change.delta or row.is_arena]
    if shown:
        rows = [
            (r.name, *_cells(r.change)) for r in sorted(shown, key=lambda r: -abs(r.change.delta))
        ]
        yield text_grid(("Memory (bytes)", "BASE", "NEW", "Change", "%"), rows)
    if same := [row.name for row in known if row not in shown]:
        yield f"The same size: {', '.join(same)}."
    if lone := [row.name for row in comparison.memory if row not in known]:
        yield f"Sizes that only one side gives: {', '.join(lone)}."
