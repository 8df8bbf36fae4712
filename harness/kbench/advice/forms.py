"""Advice for a terminal, as Markdown and as an HTML page."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from kbench.advice import wording
from kbench.advice.record import Advice, Verdict
from kbench.base.errors import InputError
from kbench.base.files import PathLike
from kbench.base.text import printable
from kbench.reports.blocks import Block, Heading, text_grid
from kbench.reports.formats.markdown import format_document
from kbench.reports.html.parts import Headline, Page, Section, format_page
from kbench.reports.numbers import percent
from kbench.reports.terminal.comparison import format_blocks
from kbench.reports.terminal.table import hanging_lines

_WIDTH = 80
_INDENT = " " * 7  # past the gain


def _verdict_blocks(advice: Advice, heading: str, verdict: Verdict) -> Iterator[Block]:
    yield Heading(heading)
    yield from wording.verdict_sentences(advice, verdict)
    yield wording.workload_grid(advice, verdict)


def _opening(advice: Advice) -> Iterator[Block]:
    return _verdict_blocks(advice, f"The verdict on {advice.target}", advice.verdict)


def format_text(advice: Advice) -> str:
    """A command is never wrapped, so that it can be pasted."""
    parts = [format_blocks(_opening(advice))]
    for topic in wording.topics(advice):
        parts.append(format_blocks([Heading(topic.title), topic.caption]))
        for each in topic.suggestions:
            cost = f"{wording.counts(each)} {advice.measure}; bytes: {wording.memory_cost(each)}"
            first, *rest = _lines(f"{each.model}: {each.change}", cost)
            gain = f"{percent(each.gain):>5}".ljust(len(_INDENT))
            lines = [*rest, printable(wording.command_line(each.command))]
            parts.append(f"{gain}{first}\n" + "".join(f"{_INDENT}{line}\n" for line in lines))
        if topic.key == "build":
            parts += _together_text(advice)
    if not any(each.kind == "build" for each in advice.suggestions):
        parts += _together_text(advice)
    return "\n".join([*parts, format_blocks(wording.notes(advice))])


def _lines(*texts: str) -> list[str]:
    return [
        line for text in texts for line in hanging_lines(printable(text), _WIDTH - len(_INDENT))
    ]


def _together_text(advice: Advice) -> Iterator[str]:
    if advice.together:
        yield format_blocks(_verdict_blocks(advice, wording.TOGETHER, advice.together))
        commands = (wording.command_line(each.command) for each in advice.together.models)
        yield "".join(f"{printable(command)}\n" for command in commands)


def _choices(verdict: Verdict) -> list[tuple[str, str, str]]:
    return [
        (each.model, "; ".join(each.changes) or "none", wording.command_line(each.command))
        for each in verdict.models
    ]


def format_markdown(advice: Advice) -> str:
    blocks = list(_opening(advice))
    for topic in wording.topics(advice):
        blocks += [Heading(topic.title), topic.caption, wording.suggestion_grid(advice, topic)]
    if advice.together:
        blocks += _verdict_blocks(advice, wording.TOGETHER, advice.together)
        blocks.append(text_grid(("Model", "Changes", "Command"), _choices(advice.together), 3))
    return format_document([*blocks, *wording.notes(advice)])


def _headlines(advice: Advice, verdict: Verdict, which: str) -> Iterator[Headline]:
    assumed = ", at one instruction a cycle" if advice.measure == "instructions" else ""
    if verdict.load is not None and advice.clock_hz:
        unit, tone = f"of {wording.hertz(advice.clock_hz)}", "good" if verdict.keeps_up else "bad"
        yield Headline(f"Load {which}", wording.load(verdict.load), unit + assumed, tone)
    if verdict.least_clock_hz is not None:
        clock = wording.hertz(verdict.least_clock_hz, rounds_up=True)
        yield Headline(f"Least clock {which}", clock, f"to keep up{assumed}")
    value, tone = ("fits", "good") if verdict.fits else ("does not fit", "bad")
    yield Headline(f"Memory {which}", value, "", tone)


def _verdict_section(advice: Advice, key: str, title: str, verdict: Verdict) -> Section:
    return Section(
        key,
        title,
        " ".join(wording.verdict_sentences(advice, verdict)),
        grid=wording.workload_grid(advice, verdict),
        facts=[(model, printable(command)) for model, _, command in _choices(verdict)],
    )


def format_html(advice: Advice) -> str:
    headlines = list(_headlines(advice, advice.verdict, "as given"))
    sections = [_verdict_section(advice, "verdict", "The verdict", advice.verdict)]
    for topic in wording.topics(advice):
        grid = wording.suggestion_grid(advice, topic)
        sections.append(Section(topic.key, topic.title, topic.caption, grid=grid))
    if advice.together:
        headlines += _headlines(advice, advice.together, "with the best build")
        sections.append(_verdict_section(advice, "together", wording.TOGETHER, advice.together))
    if rows := [(each.model, each.change, each.reason) for each in advice.rejected]:
        grid = text_grid(("Model", "Change", "Why not"), rows, text_columns=3)
        sections.append(Section("rejected", "Tried, and not advised", grid=grid))
    subtitle, notes = f"{advice.target}, in {advice.measure}", list(wording.notes(advice))
    page = Page(wording.title(advice), subtitle, headlines, notes, sections, advice.failures)
    return format_page(page)


FORMS: Mapping[str, Callable[[Advice], str]] = {
    "table": format_text,
    "markdown": format_markdown,
    "html": format_html,
}
_ENDINGS = {".txt": "table", ".md": "markdown", ".html": "html", ".htm": "html"}


def form_of(path: PathLike) -> str:
    if form := _ENDINGS.get(Path(path).suffix.lower()):
        return form
    raise InputError(f"the name {path} does not tell the format; end it in {', '.join(_ENDINGS)}")
