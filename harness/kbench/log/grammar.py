"""The shapes of the lines that profilers print. Each is sought anywhere in a line, or at its end,
so that no list of loggers' prefixes is needed."""

import re
from dataclasses import dataclass
from decimal import Decimal

# A quick test that spares noise the patterns below. Every line that they match passes it.
MAY_MATTER = re.compile(
    r"""[,;\t](?:(?<=[\d" ].) ?"? ?[^\W\d]|(?<=[A-Za-z_" ].) ?"?-?\d|(?<=[A-Za-z_]\d.) ?"?-?\d)"""
    r"|kbench: |[Tt]icks| (?:took |time = |ms\))|Benchmark|Iteration|[Cc]ycle[s_]|[Aa]rena"
    r"|Total|Mismatch|imulation"
    r"|Program exits|[Ff]ailed|find op|Hybrid|errored|returned an|dropped|Booting|rst:0x"
    r"|Inference timings|Profiling Info|node type|\.c:\d"
)

# For a stretch where much noise passes that test. This one misses rows with odd custom tags.
SURELY_MATTERS = re.compile(
    r"""[,;\t](?:"?[A-Z](?:[A-Z0-9_]{2,}|F|ignal\w+)"?[,;\t]"?-?\d| \d+$)| ticks \(|kbench: """
    r"|Ticks|Unique Tag|cycles total|Begin Benchmark|Iterations?: |Total Cycles|Arena a|Booting Z"
    r"|cycle_cnt|cycles\)|Operator\(s\)|CPU cycle|Event\"|[A-Z] took "
    r"|Failed to (?:resize|allocate|get reg)|failed to (?:prepare|invoke)|Hybrid m|messages dropped"
)

_END = r"""[" \t,;]*$"""
# U+FFFD is what a no-break space becomes in a file that is not UTF-8.
_NUMBER = r"-?\d[\d.,'_ \u00a0\u2009\u202f\u2019\u02bc\u066c\ufffd]{0,30}?(?:[Ee][+-]?\d{1,3})?"
# Threes, India's twos before a last three, or East Asia's fours; then perhaps a point and zeros.
_GROUPED = re.compile(
    r"(-?\d{1,3}(\D)\d{3}(?:\2\d{3})*|-?\d\d?(\D)(?:\d\d\3)+\d{3}"
    r"|-?\d{1,4}([, ])\d{4}(?:\4\d{4})*|-?\d+)(?:[.,]00?)?"
)
NAME = r"(?:\w{1,60}::\w{1,60} )?[A-Za-z_][\w-]{0,120}(?:::\w{1,60}){0,4}"

BUILTIN_TAG = re.compile(r"[A-Z][A-Z0-9_]+")

CSV_HEADER = re.compile(r"""(?i)"?Event"* ?[,;\t] ?"*Tag"* ?[,;\t] ?"*Ticks\b""")
# Tags are not escaped, so one may hold a comma; but not a whole field of digits, which would be
# two rows run together.
_CSV_ROW = re.compile(
    r"""(?<![\w.,+-])"?(\d{1,9})(?:\.0)?"? ?([,;\t]) ?"? ?"""
    r"""([^\W\d](?:(?![,;\t] ?"?-?\d).){0,200}?) ?"? ?\2 ?("?) ?"""
    rf"({_NUMBER}|l?u){_END}"
)
_SCIENTIFIC = r'"?(\d(?:[.,]\d{1,20})?[Ee]\+?\d\d?)"?'
_ALL_SCIENTIFIC = re.compile(rf'{_SCIENTIFIC}[,;\t]"?({NAME})"?[,;\t]"?({_NUMBER}){_END}')
_ROW_START = re.compile(r"""(?<![\w.,+-])"?(\d{1,9})"?[,;\t]"?[A-Z]""")
LOG_ROW = re.compile(
    rf"(?<![\w-])({NAME}(?:\(\d{{0,9}}\))?) took (-?\d{{1,20}}|l?u) ticks "
    r"\((-?\d{1,20}|l?u) ms\)(\.?)"
)
# What is left of a damaged row, and the application's own line that looks like one.
LOG_ROW_REMAINS = re.compile(
    r" took .*ticks|ticks \(|(?:^|s )\(-?\d+ ms\)\.|cycle_cnt :.*cycles"
    r"|\b[A-Z][A-Z0-9_]+ took(?: -?\d*(?: t?i?c?k?)?)?$"
)
OWN_TIMING = re.compile(r"([A-Za-z][\w()]{0,120}):? took:? \d[\d,]{0,25} ticks(?! \(\d+ ms\)\.)")
TOTALS_HEADER = re.compile(r"(?i)Unique (?:Tag|Ops in the Graph)")
_TOTALS_ROW = re.compile(
    rf"""(?<![\w-])(total number of ticks|{NAME})"*([,;\t]) ?("?) ?({_NUMBER}){_END}"""
)

BOOT = re.compile(r"\*\*\* Booting |Configured arena size|Starting simulation|\brst:0x[0-9a-f]")
DROPPED = re.compile(r"--- \d+ messages dropped ---")
LINE_COUNTER = re.compile(r"\b[IWEF](\d{5}) [\w./-]+:\d+\] ")  # OpenTitan's logger

KELVIN_BEGIN = re.compile(r"=+ Begin Benchmark(?: \((.*)\) =)?")
KELVIN_ITERATIONS = re.compile(rf"\bIterations: (\d{{1,9}}){_END}")
KELVIN_TOTAL = re.compile(rf"\bTotal Cycles:(?: :)? (0x[0-9a-f]{{16}}|\d{{1,20}}){_END}")
KELVIN_AVERAGE = re.compile(
    rf"Cycles per Iteration:(?: :)? (0x[0-9a-f]{{16}}|[1-9]\d{{0,19}}){_END}"
)
KELVIN_MISMATCHES = re.compile(r"\bMismatch[ _]count: (\d{1,12})")
KELVIN_FAULT = re.compile(r"Kelvin returned an error: -?\d+|Program exits with fault")

CFU_TOTAL = re.compile(r"\( *(\d{1,20}) *\) +cycles total")
ARENA_TOTAL = re.compile(r"Arena allocation total (\d{1,12}) bytes")
ARENA_TABLE = re.compile(r"\[\[ (?:Table|CSV) \]\]: Arena")
ARENA_TABLE_TOTAL = re.compile(r"""(?<![\w-])Total"? *[|,;\t] *"?(\d{1,12})"? *[|,;\t]""")

BENCHMARK_MODEL = re.compile(r"Inference timings in us|Operator-wise Profiling Info|node type\W+")
COUNTS_INSTRUCTIONS = re.compile(r"Starting simulation|Program exits properly|Simulation done: ")
COUNTS_CYCLES = re.compile(r"Info: [\d,]+ cycles +@|\bbenchmark_smc\.c:\d+\].*Total Cycles")


@dataclass(slots=True)
class Row:
    tag: str
    ticks: int
    index: int | None = None
    flaw: str | None = None  # why `ticks` is not known
    odd_number: str | None = None  # its cell to the end of the line, unless that is plain digits


LOST_BY_PRINTF = (
    "the ticks were printed as `lu`, because the firmware's printf lacks the l modifier; "
    "update TFLM, or print them with %u"
)
_ROUNDED = "a spreadsheet rounded the ticks to {}; use the original log, or a whole-number format"


def _number(text: str, separator: str, is_quoted: bool) -> int | str | None:
    """The value; or why it is lost; or None if `text` is no number."""
    if text.removeprefix("-").isdecimal():
        return int(text)
    if text.endswith("u"):
        return LOST_BY_PRINTF
    if "E" in text.upper():
        return _scientific(text)
    if separator in text and not is_quoted:
        return None
    # Ticks are whole, so a mark before three digits groups them, and one before zeros is a point.
    found = _GROUPED.fullmatch(text)
    return int(re.sub(r"[^\d-]", "", found[1])) if found else None


def _scientific(text: str) -> int | str:
    """It is exact only if it has a digit for every place."""
    if re.fullmatch(r"-?\d[.,]\d+[Ee]\+?\d\d?", text):
        value = Decimal(text.replace(",", "."))
        if value == int(value) and int(value.as_tuple().exponent) <= 0:
            return int(value)
    return _ROUNDED.format(text)


def _row(tag: str, value: int | str | None, index: int | None = None) -> Row | None:
    if value is None:
        return None
    return Row(tag, 0, index, value) if isinstance(value, str) else Row(tag, value, index)


def cell_row(tag: str, cell: str, index: int) -> Row | None:
    if not re.fullmatch(rf"{_NUMBER}|l?u", cell):
        return None
    row = _row(tag, _number(cell, ",", is_quoted=True), index)
    if row and not cell.removeprefix("-").isdecimal():
        row.odd_number = cell
    return row


def _is_plain(number: str) -> bool:
    return number == "0" or (number.removeprefix("-").isdecimal() and number[0] != "0")


def csv_row(line: str) -> Row | None:
    found = _CSV_ROW.search(line)
    if not found:
        return None
    index, separator, tag, quote, value = found.groups()
    is_bare = value.isdecimal() and line.endswith(separator + value)
    if is_bare and value[0] != "0" and (index[0] != "0" or index == "0"):  # nearly every row
        return Row(tag, int(value), int(index))
    row = _row(tag, _number(value, separator, bool(quote)), int(index))
    # A zero before the row's number is the last digit of the row before, on the wrong line.
    if row and not (line.endswith(separator + value) and _is_plain(value) and _is_plain(index)):
        row.odd_number = line[found.end(3) :]
    return row


def csv_span(line: str) -> tuple[int, int, str] | None:
    """Where the row in `line` begins and ends, and its tag."""
    found = _CSV_ROW.search(line)
    return (found.start(), found.end(5), found[3]) if found and csv_row(line) else None


def scientific_row(line: str, index: int) -> Row | None:
    """A row in which a spreadsheet wrote even the row's number with an exponent."""
    if "+" in line and (found := _ALL_SCIENTIFIC.search(line)):
        is_next = Decimal(found[1].replace(",", ".")) == index
        return _row(found[2], _number(found[3], ",", is_quoted=True), index) if is_next else None
    return None


def begins_row(line: str, index: int) -> bool:
    """Whether a line that is no row is what is left of this one."""
    return any(int(found[1]) == index for found in _ROW_START.finditer(line))


def totals_row(line: str) -> Row | None:
    if found := _TOTALS_ROW.search(line):
        tag, separator, quote, value = found.groups()
        return _row(tag, _number(value, separator, bool(quote)))
    return None
