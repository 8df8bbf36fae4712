"""The HTML page of one result."""

from collections.abc import Iterator

from kbench.base.text import count, plural
from kbench.reports import arenas, grids, numbers, summary, timeline
from kbench.reports.html.charts import chart_sections
from kbench.reports.html.explanation import explanation_sections
from kbench.reports.html.parts import Headline, Page, Section, shortened
from kbench.reports.html.roofline import floor_sections
from kbench.result.record import Result
from kbench.result.type_totals import total_macs

_HEADLINE_LENGTH = 40  # a longer name would stretch the row of cards
_OUTPUT_TONES = {"match": "good", "mismatch": "bad", "unchecked": "doubt"}


def result_page(result: Result) -> Page:
    notes = list(result.notes)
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
        headlines=list(_headlines(result)),
        notes=notes,
        warnings=list(output_warnings(result)),
        sections=list(_sections(result)),
    )


def output_warnings(result: Result, prefix: str = "") -> Iterator[str]:
    if result.outputs == "mismatch":
        yield f"{prefix}Outputs {summary.outputs_sentence(result)}"


def _headlines(result: Result) -> Iterator[Headline]:
    if result.program:
        unit = f"{result.measure}, {result.program.span}"
        yield Headline(summary.total_label(result), count(result.cycles), unit)
    result = result.inference
    if result.ops or not result.program:
        yield Headline("One inference", count(result.cycles), result.measure)
    if result.ops:
        hottest = max(result.ops, key=lambda op: op.cycles)
        kind, number = ("type", "") if result.ops_are_types else ("operator", f"#{hottest.index} ")
        where = f"of the {result.measure}, in {number}{shortened(hottest.label, _HEADLINE_LENGTH)}"
        yield Headline(f"Hottest {kind}", grids.share(hottest.cycles, result), where)
    if macs := total_macs(result.ops):
        unit = f"{result.measure} per MAC, over {numbers.brief(macs)} MACs"
        label = plural(len(result.ops), "operator")
        yield Headline(label, numbers.ratio(result.cycles / macs), unit)
    if result.arena_bytes is not None:
        yield Headline("Arena", f"{result.arena_bytes:,}", arenas.used_words(result))
    if (needed := result.tflm_arena_bytes) is not None:
        yield Headline(arenas.TFLM_LABEL, f"{needed:,}", arenas.needed_words(result))
    yield outputs_headline(result, "Outputs")


def outputs_headline(result: Result, label: str) -> Headline:
    reason = summary.outputs_sentence(result).removeprefix(result.outputs).lstrip(":, ")
    return Headline(label, result.outputs, reason, _OUTPUT_TONES[result.outputs])


def _sections(result: Result) -> Iterator[Section]:
    if result.ops:
        yield from chart_sections(result.inference)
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
