"""What an HTML page is made of, and how those parts become one file."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from kbench.base import resources
from kbench.base.text import printable
from kbench.reports.blocks import Grid
from kbench.version import __version__

Spec = dict[str, Any]

SERIES_COLOURS = tuple(f"var(--series{number})" for number in range(7))  # all that page.css has
LABEL_LENGTH = 28  # on an axis or in a legend; a longer name would squeeze the chart
NAME_LENGTH = 60  # in hover text or a caption; Plotly does not wrap
HALF_HEIGHT = 300  # in pixels; it suits the width of a card that shares its row


@dataclass(frozen=True)
class Headline:
    label: str
    value: str
    unit: str
    tone: str = ""


@dataclass(frozen=True)
class Section:
    """One card. A chart is a Plotly figure whose colours may name CSS variables."""

    key: str
    title: str
    caption: str = ""
    chart: Spec | None = None
    grid: Grid | None = None
    facts: Sequence[tuple[str, str]] = ()
    legend: Sequence[tuple[str, str]] = ()  # names and colours; it wraps, as Plotly's does not
    half: bool = False  # may share a row with its neighbour


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    headlines: Sequence[Headline]
    notes: Sequence[str]
    sections: Sequence[Section]
    warnings: Sequence[str] = ()


def chart_text(*lines: str) -> str:
    """Plotly obeys tags in labels and hover text, and does not decode an escaped quote."""
    return "<br>".join(html.escape(printable(line), quote=False) for line in lines if line)


def shortened(name: str, length: int) -> str:
    return name if len(name) <= length else f"{name[: length - 1]}…"


def chart(traces: Sequence[Spec], height: int, **layout: object) -> Spec:
    return {"data": traces, "layout": {"height": height, **layout}}


def axis(title: str, **settings: object) -> Spec:
    return {"title": {"text": title}, **settings}


def label_axis(labels: Sequence[str]) -> Spec:
    """Rows from the top down. They go by position, since labels may repeat or look like numbers."""
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [chart_text(shortened(label, LABEL_LENGTH)) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "fixedrange": True,
    }


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.TEMPLATES / "report"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def plotly_source() -> str:
    return (files("plotly") / "package_data" / "plotly.min.js").read_text("utf-8")


def format_template(name: str, **values: object) -> str:
    """`name` is the page's template, or one that extends it."""
    defaults = {"version": __version__, "plotly": None, "plotly_file": None}
    return _environment().get_template(name).render(defaults | values)


def format_page(page: Page, plotly_file: str | None = None) -> str:
    """The page holds Plotly, unless `plotly_file` is the relative path of a copy."""
    if not any(section.chart for section in page.sections):
        return format_template("page.html.j2", page=page)
    if plotly_file:
        return format_template("page.html.j2", page=page, plotly_file=plotly_file)
    return format_template("page.html.j2", page=page, plotly=plotly_source())
