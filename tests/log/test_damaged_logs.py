"""Damage that shows in the text never gives a wrong total without a word on what may be wrong."""

import io
import random
import re

import pytest

import kbench
from kbench.log.lines import read_excerpt
from kbench.log.parser import read_log
from kbench.model.source import find_model
from support.made_logs import as_csv, as_log, as_totals, model_of

TAGS = ["QUANTIZE", *["CONV_2D", "DEPTHWISE_CONV_2D"] * 2, "ADD", "FULLY_CONNECTED", "SOFTMAX"]
PREFIXES = ["", "I (1234) app: ", "[2025-01-02 12:00:01.234] [00:00:01.000,456] <inf> tflm: "]
FORMS = [as_csv, as_log, lambda rows: as_csv(rows * 2), lambda rows: as_csv(rows) + as_totals(rows)]


def wrap(text, generator):
    lines = text.splitlines()
    width = generator.randint(4, max(map(len, lines)))
    return "".join(f"{s[at : at + width]}\r\n" for s in lines for at in range(0, len(s), width))


def a_line_end(text, generator):
    return generator.choice([found.start() for found in re.finditer("\r\n", text)])


def drop(text, generator):
    """A digit that goes alone leaves no trace, so the line end goes with it."""
    at = a_line_end(text, generator)
    return text[: at - generator.randint(0, 3)] + text[at + generator.randint(1, 2) :]


def swap(text, generator):
    at = a_line_end(text, generator) + generator.randint(-1, 1)
    return text[:at] + text[at : at + 2][::-1] + text[at + 2 :]


def garble(text, generator):
    at = a_line_end(text, generator) - generator.randint(1, 4)
    return text[:at] + generator.choice('\0\xff ,."x') + text[at + 1 :]


def cut(text, generator):
    return text[: generator.randrange(len(text))]


@pytest.mark.parametrize("form", [as_csv, as_log])
def test_rows_are_joined_again_at_every_width(form):
    rows = [(tag, 3 ** (n + 2)) for n, tag in enumerate(TAGS + TAGS[3:])]
    lines = [PREFIXES[1] + line for line in form(rows).splitlines()]
    for width in range(8, max(map(len, lines))):
        text = "".join(f"{s[at : at + width]}\n" for s in lines for at in range(0, len(s), width))
        found = read_log(read_excerpt(io.BytesIO(text.encode())), None)
        assert [(event.tag, event.ticks) for event in found.events] == rows, width


@pytest.mark.parametrize("damage", [wrap, drop, swap, garble, cut])
def test_no_wrong_total_goes_unremarked(damage):
    generator, right, silent = random.Random(14), 0, []
    graph = find_model(model_of(TAGS)).read()
    for turn in range(600):
        rows = [(tag, int(10 ** generator.uniform(2, 7))) for tag in TAGS]
        prefix, form = generator.choice(PREFIXES), generator.choice(FORMS)
        text = damage("".join(f"{prefix}{s}\r\n" for s in form(rows).splitlines()), generator)
        excerpt = read_excerpt(io.BytesIO(text.encode("latin-1")))
        try:
            found = read_log(excerpt, graph if turn % 2 else None)
        except kbench.InputError:
            continue
        if (found.total or sum(e.ticks for e in found.events)) == sum(n for _, n in rows):
            right += 1
        # That a table may be cut short is a fair warning only where its end is what is missing.
        elif not (found.doubts or (found.may_be_cut and damage is cut)):
            silent.append(text)
    assert not silent, "\n".join(map(repr, silent))
    assert right > 50
