"""What other ports of TFLM print in place of `Log()`: Arm's, Ambiq's, Silicon Labs' and ESP's."""

import re
from collections.abc import Iterator

from kbench.base.measures import Measure
from kbench.log.grammar import NAME

MICROSECONDS = "The log counts microseconds, not cycles: each tick here is one microsecond."
ESP_TIMES = (
    "These are the times of ESP's example, by type of operator. A tick here is their unit, "
    "which is a millisecond as the example comes, and not a cycle."
)

_TAG = rf"(?<![\w-])({NAME})"
# Each gives a tag and a count. `ticks` stands for microseconds, and None for a timer's own ticks.
ROWS: list[tuple[re.Pattern[str], Measure | None]] = [
    (re.compile(rf"{_TAG} : cycle_cnt : (\d{{1,20}}) cycles"), "cycles"),
    (re.compile(rf"{_TAG} took -?\d+ us \((-?\d{{1,20}}) cycles\)"), "cycles"),
    (re.compile(rf"{_TAG} took (-?\d{{1,20}}) cycles"), "cycles"),
    (re.compile(rf"{_TAG} took [\d.]+ ms \((\d{{1,20}}) ticks\)"), None),
    (re.compile(rf"{_TAG} took (\d{{1,20}}) (?:microseconds|us\.)"), "ticks"),
]
HEADING = re.compile(r"Profiler report, CPU cycles per operator")
SUM_OF_ROWS = re.compile(r"(?:Operator\(s\) total|Total CPU cycle count): +(\d[\d,]{0,25})")
WHOLE_INFERENCE = re.compile(r"Inference runtime: (\d{1,20}) CPU cycles total")

ESP_TYPES = {
    "Softmax": "SOFTMAX", "FC": "FULLY_CONNECTED", "DC": "DEPTHWISE_CONV_2D", "conv": "CONV_2D",
    "Pooling": "POOLING", "add": "ADD", "mul": "MUL",
}  # fmt: skip
ESP_TIME = re.compile(rf"\b(Total|{'|'.join(ESP_TYPES)}) time = (\d{{1,20}})\s*$")

SILABS_COUNT = "CPU cycle count:"
_SILABS_ROW = re.compile(rf"(?<!Total ){SILABS_COUNT}(?: +(\d{{1,3}}(?:,\d{{3}}){{0,6}})\s*$)?")


def silabs_rows(lines: list[str]) -> Iterator[str]:
    """Silicon Labs puts a tag under a rule, and its count lines later. This makes Arm's of them."""
    tag, is_under_rule = "", False
    for line in lines:
        if found := _SILABS_ROW.search(line):
            yield f"{tag} : cycle_cnt : {(found[1] or '').replace(',', '')} cycles"
            tag = ""
        else:
            tag = line.strip().rpartition(" ")[2] if is_under_rule else tag
            yield line
        is_under_rule = "-----" in line
