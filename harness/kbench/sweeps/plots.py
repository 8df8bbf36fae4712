"""The charts of a sweep's overview: speed against memory, and each model's runs in order."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import product
from urllib.parse import quote

from kbench.base.text import count, plural, printable, slug
from kbench.reports import summary
from kbench.reports.html.drawing import (
    OTHER_COLOUR,
    SERIES_COLOURS,
    SYMBOLS,
    Axis,
    Bar,
    Chart,
    Dot,
    bar_chart,
    hover_text,
)
from kbench.reports.html.parts import Section
from kbench.result.record import Result
from kbench.sweeps.plan import PLAIN_OPTIONS
from kbench.sweeps.ranking import Ranking
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import report_of
from kbench.sweeps.times import time_words

_GLYPHS = "●■▲◆✚★Y"  # how text shows each of SYMBOLS
_HEIGHT, _DOT, _BEST_DOT = 380, 9, 14  # in pixels
_CELLS = 60  # along each axis; two points less than a cell apart would hide each other
_LEAST_SPAN = math.log(2)  # of an axis, with its margins
_MOST_BARS = 20
_MOST_OPEN = 6  # of the models' charts
_MOST_SHARING = 5  # of the other runs that a point's hover text names


def speed_against_memory(
    rows: Sequence[Row], measure: str, best: Collection[str]
) -> Section | None:
    """Of one measure. The speed of a run that computed wrong outputs means nothing."""
    runs = [(row, row.result) for row in rows if row.result and row.result.measure == measure]
    drawn = [
        (row, result)
        for row, result in runs
        if result.cycles and result.arena_bytes and result.outputs != "mismatch"
    ]
    if not drawn:
        return None
    drawn.sort(key=lambda run: (run[0].name not in best, run[1].cycles))
    models = list(dict.fromkeys(row.model for row, _ in runs))
    symbols = dict(zip(models, SYMBOLS, strict=False)) if 1 < len(models) <= len(SYMBOLS) else {}
    shown = {row.name for row, _ in drawn}
    colours = _colours(row.label for row, _ in runs if row.name in shown)
    crowds, dots = _crowds(drawn), []
    for (row, result), *others in crowds:
        # A label says what the colour and the shape do not.
        names_model = len(models) > 1 and (row.name in best or not symbols)
        words = [printable(row.model)] * names_model + [_short_label(row)] * (not colours)
        label = ", ".join(words) + (f" +{len(others):,}" if others else "")
        near = [f"Also here: {other.title}" for other, _ in others[:_MOST_SHARING]]
        dots.append(
            Dot(
                result.arena_bytes or 0,
                result.cycles,
                size=_BEST_DOT if row.name in best else _DOT,
                symbol=symbols.get(row.model, "circle"),
                colour=colours.get(row.label, SERIES_COLOURS[0]),
                label=label.strip(),
                hover=hover_text(*_facts(row, result), *near),
                link=quote(report_of(row)),
            )
        )
    x = Axis("arena bytes that the runtime used", log=True)
    figure = Chart(dots, x, Axis(f"{measure} per inference", log=True), _HEIGHT)
    caption = "Lower left is better. Both axes are logarithmic. Click a point for its run's report."
    if shown.intersection(best):
        caption += " A large point is a best run."
    if len(crowds) < len(drawn):
        caption += " +1 means that one more run is too close to draw. Point at it to see which."
    if symbols:
        shapes = (f"{glyph}\u00a0{model}" for glyph, model in zip(_GLYPHS, symbols, strict=False))
        caption += f" The shapes are models: {', '.join(shapes)}."
    if left_out := len(runs) - len(drawn):
        caption += f" Left out for wrong outputs, no count or no arena figure: {left_out}."
    key, title = f"plot-{slug(measure)}", f"Speed against memory, in {measure}"
    return Section(key, title, caption, figure, legend=list(colours.items()))


def _crowds(runs: Sequence[tuple[Row, Result]]) -> list[list[tuple[Row, Result]]]:
    """The runs of each point. It stands where the first of them does."""
    xs = _in_cells([result.arena_bytes or 1 for _, result in runs])
    ys = _in_cells([result.cycles for _, result in runs])
    points: dict[tuple[int, int], tuple[float, float, list[tuple[Row, Result]]]] = {}
    for run, x, y in zip(runs, xs, ys, strict=True):
        around = product(*((int(at), int(at) - 1, int(at) + 1) for at in (x, y)))
        for other_x, other_y, crowd in (points[cell] for cell in around if cell in points):
            if abs(other_x - x) < 1 and abs(other_y - y) < 1:
                crowd.append(run)
                break
        else:
            points[int(x), int(y)] = x, y, [run]
    return [crowd for _, _, crowd in points.values()]


def _in_cells(values: Sequence[float]) -> list[float]:
    least = min(values)
    span = math.log(max(values) / least) + _LEAST_SPAN
    return [_CELLS * math.log(value / least) / span for value in values]


def _short_label(row: Row) -> str:
    """Without the names that a value makes plain, since a phone cuts off the end."""
    words = row.label.split(" ")
    return " ".join(w.split("=", 1)[-1] if w.split("=")[0] in PLAIN_OPTIONS else w for w in words)


def _colours(labels: Iterable[str]) -> dict[str, str]:
    """Empty if a colour would stand for several labels."""
    distinct = dict.fromkeys(labels)
    if len(distinct) > len(SERIES_COLOURS):
        return {}
    return dict(zip(distinct, SERIES_COLOURS, strict=False))


def _facts(row: Row, result: Result) -> Iterator[str]:
    yield from (row.title, f"{count(result.cycles)} {result.measure}")
    yield time_words(row)
    yield "" if result.arena_bytes is None else f"arena {result.arena_bytes:,} bytes"
    yield "" if row.status == "ok" else row.status


def ranked_runs(rankings: Sequence[Ranking]) -> Iterator[Section]:
    """Points that lie close together in the plot each have a named bar here."""
    for at, ranking in enumerate(each for each in rankings if len(each.costs) > 1):
        best = {row.name for row in ranking.best}
        bars = []
        for row, result, cost in ranking.costs[:_MOST_BARS]:
            bar = Bar(
                1000 * cost if ranking.by_time else cost,
                "var(--good)" if row.name in best else OTHER_COLOUR,
                hover_text(*_facts(row, result)),
                after=summary.duration(result) if ranking.by_time else count(cost),
                link=quote(report_of(row)),
            )
            bars.append((_short_label(row), [bar]))
        caption = "The fastest is first."
        if len(bars) < len(ranking.costs):
            caption = f"The fastest {len(bars)} of {len(ranking.costs):,} runs."
        if ranking.left_out:
            caption += f" Left out, for going wrong: {plural(ranking.left_out, 'run')}."
        unit = f"ms, from {ranking.measure}" if ranking.by_time else ranking.measure
        title = f"The runs of {printable(ranking.subject)}, in {ranking.measure}"
        chart = bar_chart(bars, Axis(unit))
        yield Section(f"runs-{at}", title, caption, chart, half=True, folded=at >= _MOST_OPEN)
