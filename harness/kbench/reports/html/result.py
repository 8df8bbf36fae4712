"""The HTML page of one result."""

from collections.abc import Iterator
from dataclasses import replace

from kbench.reports import grids, summary, timeline
from kbench.reports.blocks import LAYER, OPERATOR, Grid
from kbench.reports.html.charts import chart_sections
from kbench.reports.html.explanation import explanation_sections
from kbench.reports.html.first_screen import headlines, leading_sections
from kbench.reports.html.memory import memory_sections
from kbench.reports.html.panel import panels
from kbench.reports.html.parts import Headline, Page, Section
from kbench.reports.html.roofline import floor_sections
from kbench.result.record import Result

_OUTPUT_TONES = {"match": "good", "mismatch": "bad", "unchecked": "doubt"}


def result_page(result: Result) -> Page:
    notes = [note for note in result.notes if note not in result.doubts]
    if not result.ops:
        notes += [] if result.program else [timeline.NO_OPERATORS]
    elif result.ops_are_types:
        notes.append(timeline.ONLY_TYPES)
    elif not (result.program or any(op.outputs for op in result.ops)):
        notes.append("Shapes, MACs and live tensors need the model: give --model to kbench parse.")
    if result.model and result.model.description:
        notes.insert(0, result.model.description)
    return Page(
        title=summary.title(result),
        subtitle=summary.measure_sentence(result),
        headlines=[*headlines(result), outputs_headline(result, "Outputs")],
        notes=notes,
        warnings=[
            *output_warnings(result),
            *(s[:1].upper() + s[1:] for s in result.shortfalls),
            *result.doubts,
        ],
        sections=[replace(s, grid=s.grid and _arranged(s.grid)) for s in _sections(result)],
        panels=panels(result),
        callers={piece.key: piece.caller for piece in timeline.slices(result) if piece.caller},
    )


def output_warnings(result: Result, prefix: str = "") -> Iterator[str]:
    if result.outputs == "mismatch":
        yield f"{prefix}Outputs {summary.outputs_sentence(result)}"


def _arranged(grid: Grid) -> Grid:
    """A layer's name follows its type, and code follows its cost, so that a phone shows both."""
    columns = list(grid.columns)
    if OPERATOR not in columns or not grid.rows:
        return grid
    named = [at for at, column in enumerate(columns) if column == LAYER]
    order = [at for at in range(len(columns)) if at not in named]
    after = columns.index(OPERATOR) + 1
    order[after:after] = named
    kinds = {cell.style: at for at, cell in enumerate(grid.rows[0])}
    if {"code", "share"} <= kinds.keys():
        order.remove(kinds["code"])
        order.insert(order.index(kinds["share"]) + 1, kinds["code"])
    styles = {LAYER.title: "layer", "Shapes": "wide-only"}
    styled = [column._replace(style=styles.get(column.title, "")) for column in columns]
    return Grid(styled, grid.rows).keeping(order)


def outputs_headline(result: Result, label: str) -> Headline:
    reason = summary.outputs_sentence(result).removeprefix(result.outputs).lstrip(":, ")
    return Headline(label, result.outputs, reason, _OUTPUT_TONES[result.outputs])


def _sections(result: Result) -> Iterator[Section]:
    yield from leading_sections(result)
    if result.ops:
        yield from chart_sections(result.inference)
    yield from memory_sections(result)
    if result.ops_are_types and result.ops:
        yield Section("operators", "Types of operator", grid=grids.type_grid(result.inference))
    elif result.ops:
        caption = grids.NESTING if any(op.children for op in result.ops) else ""
        yield Section("operators", "Operators", caption, grid=grids.operator_grid(result.inference))
    yield from floor_sections(result)
    yield from explanation_sections(result)
    yield from fact_sections(result)


def fact_sections(result: Result, side: str = "") -> Iterator[Section]:
    """`side` tells the results of a comparison apart."""
    suffix = f" of {side}" if side else ""
    set_up = {
        "Model": result.model and result.model.name,
        "Model SHA-256": result.model and result.model.sha256,
        "Program SHA-256": result.program and result.program.sha256,
        "Input": result.input and result.input.source,
        "Measure": result.measure,
        "Target": result.target,
        "ISA": result.isa,
        "Runner": result.runner,
        "Runtime": result.runtime,
        "Kernels": result.kernels,
        "Compiler": result.compiler,
        "Flags": " ".join(result.flags),
        "Tools": ", ".join(f"{name} {version}" for name, version in result.tools.items()),
        "Build": result.build_id,
    }
    if result.setup:
        set_up |= {
            fact.name.capitalize(): fact.text for fact in result.setup.facts() if fact.is_notable
        }
    if result.provenance:
        set_up |= {"Commit": result.provenance.commit, "Branch": result.provenance.branch}
    known = [(label, text) for label, text in set_up.items() if isinstance(text, str) and text]
    figures = [fact for fact in summary.facts(result) if fact[0] != "Model"]
    yield Section(f"figures{side}", f"Counts and memory{suffix}", facts=figures, half=True)
    yield Section(f"set-up{side}", f"Set-up{suffix}", facts=known, half=True)
