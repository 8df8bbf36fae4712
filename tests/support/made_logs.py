"""Profiler logs and their models, made for a test."""

from pathlib import Path

import kbench
from kbench.model.writer import GraphBuilder
from support import save_model


def as_csv(rows, lost=()):
    body = (f"{n},{tag},{ticks}\n" for n, (tag, ticks) in enumerate(rows) if n not in lost)
    return '"Event","Tag","Ticks"\n' + "".join(body)


def as_log(rows):
    return "".join(f"{tag} took {ticks} ticks (0 ms).\n" for tag, ticks in rows)


def as_totals(rows, stale=1):
    sums = {tag: sum(n for t, n in rows if t == tag) for tag, _ in rows}
    body = "".join(f"{tag}, {ticks * stale}\n" for tag, ticks in sums.items())
    head = '"Unique Tag","Total ticks across all events with that tag."\n'
    return f'{head}{body}"total number of ticks", {sum(sums.values())}\n'


def parse(text, model=None):
    Path("capture.log").write_bytes(text if isinstance(text, bytes) else text.encode())
    return kbench.parse("capture.log", model)


def model_of(*subgraphs):
    """Each operator is a tag, or a tag and its options."""
    graphs = []
    for operators in subgraphs:
        graph = GraphBuilder()
        for operator in operators:
            kind, options = (operator, {}) if isinstance(operator, str) else operator
            graph.add(kind, [], [], **options)
        graphs.append(graph.finish([]))
    return save_model(graphs, Path("model.tflite"))


def rows_of(ops):
    return [(op.op, op.cycles) for op in ops]
