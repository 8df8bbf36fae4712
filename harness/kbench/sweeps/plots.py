"""The charts of a sweep's overview: speed against memory, and each model's runs in order."""

from collections.abc import Collection, Iterable, Iterator, Sequence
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
from kbench.sweeps.ranking import Ranking
from kbench.sweeps.rows import Row
from kbench.sweeps.run_reports import report_of
from kbench.sweeps.times import time_words

_GLYPHS = "●■▲◆✚★Y"  # how text shows each of SYMBOLS
_HEIGHT, _DOT, _BEST_DOT = 380, 9, 14  # in pixels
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
    drawn.sort(key=lambda run: run[0].name not in best)  # the first label in a place is kept
    models = list(dict.fromkeys(row.model for row, _ in runs))
    symbols = dict(zip(models, SYMBOLS, strict=False)) if 1 < len(models) <= len(SYMBOLS) else {}
    shown = {row.name for row, _ in drawn}
    colours = _colours(row.label for row, _ in runs if row.name in shown)
    places: dict[tuple[int, float], list[tuple[Row, Result]]] = {}
    for row, result in drawn:
        places.setdefault((result.arena_bytes or 0, result.cycles), []).append((row, result))
    dots = []
    for place, ((row, result), *others) in places.items():
        # A label says what the colour and the shape do not.
        words = [row.model] * (row.name in best or not symbols) + [row.label] * (not colours)
        label = ", ".join(words) + (f" and {len(others):,} more" if others and words else "")
        same = [f"The same: {other.title}" for other, _ in others[:_MOST_SHARING]]
        dots.append(
            Dot(
                *place,
                size=_BEST_DOT if row.name in best else _DOT,
                symbol=symbols.get(row.model, "circle"),
                colour=colours.get(row.label, SERIES_COLOURS[0]),
                label=printable(label) if len(models) > 1 or not colours else "",
                hover=hover_text(*_facts(row, result), *same),
                link=quote(report_of(row)),
            )
        )
    x = Axis("arena bytes that the runtime used", log=True)
    figure = Chart(dots, x, Axis(f"{measure} per inference", log=True), _HEIGHT)
    caption = "Lower left is better. Both axes are logarithmic. Click a point for its run's report."
    if shown.intersection(best):
        caption += " A large point is a best run."
    if len(places) < len(drawn):
        caption += " Runs with the same figures share a point."
    if symbols:
        shapes = (f"{glyph}\u00a0{model}" for glyph, model in zip(_GLYPHS, symbols, strict=False))
        caption += f" The shapes are models: {', '.join(shapes)}."
    if left_out := len(runs) - len(drawn):
        caption += f" Left out for wrong outputs, no count or no arena figure: {left_out}."
    key, title = f"plot-{slug(measure)}", f"Speed against memory, in {measure}"
    return Section(key, title, caption, figure, legend=list(colours.items()))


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
            bars.append((row.label, [bar]))
        caption = "The fastest is first."
        if len(bars) < len(ranking.costs):
            caption = f"The fastest {len(bars)} of {len(ranking.costs):,} runs."
        if ranking.left_out:
            caption += f" Left out, for going wrong: {plural(ranking.left_out, 'run')}."
        unit = f"ms, from {ranking.measure}" if ranking.by_time else ranking.measure
        title = f"The runs of {printable(ranking.subject)}, in {ranking.measure}"
        chart = bar_chart(bars, Axis(unit))
        yield Section(f"runs-{at}", title, caption, chart, half=True, folded=at >= _MOST_OPEN)
