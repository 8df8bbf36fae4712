"""What an HTML page is made of, and how those parts become one file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import jinja2
from markupsafe import Markup, escape

from kbench.base import resources
from kbench.reports.blocks import Grid
from kbench.reports.html import embedding
from kbench.reports.html.drawing import Chart
from kbench.version import __version__

LABEL_LENGTH = 28  # in a legend
NAME_LENGTH = 60  # in hover text or a caption
HALF_HEIGHT = 300  # in pixels; it suits the width of a card that shares its row
_TYPED = re.compile(r"(?<!\S)--[a-z][a-z-]*|kbench advise")
# Each comes after those that it needs.
_D3_MODULES = ("array", "color", "format", "interpolate", "path", "scale", "selection", "shape")


@dataclass(frozen=True)
class Headline:
    label: str
    value: str
    unit: str
    tone: str = ""
    section: str = ""  # the key of the one that its label links to


@dataclass(frozen=True)
class Finding:
    text: str
    layer: str = ""  # the key of the one that it is about, which is linked ahead of the text


@dataclass(frozen=True)
class Section:
    """One card."""

    key: str
    title: str
    caption: str = ""
    chart: Chart | None = None
    grid: Grid | None = None
    facts: Sequence[tuple[str, str]] = ()
    legend: Sequence[tuple[str, str]] = ()  # names and colours
    half: bool = False  # may share a row with its neighbour
    folded: bool = False  # shows only its title until it is opened
    findings: Sequence[Finding] = ()
    leads: bool = False  # is on the first screen, above the notes, and its grid has no filter


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    headlines: Sequence[Headline]
    notes: Sequence[str]
    sections: Sequence[Section]
    warnings: Sequence[str] = ()
    back: tuple[str, str] | None = None  # the words and relative URL of a link above the title
    panels: Sequence[object] = ()  # one for each layer that can be chosen; see panel.py
    callers: Mapping[str, str] = field(default_factory=dict)  # of nested layers, by their keys


def _prose(text: str) -> Markup:
    """Options and commands are set as code, so that none is broken at its hyphens."""
    return Markup(_TYPED.sub(r"<code>\g<0></code>", str(escape(text))))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.TEMPLATES / "report"),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        embedded=embedding.embedded, grid_data=embedding.grid_data, prose=_prose
    )
    return environment


def library_source() -> str:
    """The library that draws the charts, after its licence."""
    folder = resources.TEMPLATES / "report" / "d3"
    paths = [folder / "LICENSE", *(folder / f"d3-{name}.min.js" for name in _D3_MODULES)]
    licence, *modules = (path.read_text("utf-8") for path in paths)
    return "\n".join([f"/*\n{licence}*/", *modules])


def format_page(
    page: Page, library_file: str | None = None, template: str = "page.html.j2", **values: object
) -> str:
    """The page holds the library of charts, unless `library_file` is the relative path of a copy.

    `template` may be one that extends the page's, and takes `values`.
    """
    has_charts = any(section.chart for section in page.sections)
    return (
        _environment()
        .get_template(template)
        .render(
            page=page,
            version=__version__,
            library=library_source() if has_charts and not library_file else None,
            library_file=library_file if has_charts else None,
            **values,
        )
    )
