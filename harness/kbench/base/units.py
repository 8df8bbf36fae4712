"""Reads quantities as people type them, and refuses those that could mean two things."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction

from kbench.base.errors import InputError

Quantity = str | float

# A comma is taken only between thousands: 1,5 is a decimal fraction in half the world.
_QUANTITY = re.compile(
    r"(?P<number>(?:[1-9]\d{0,2}(?:,\d{3})+|\d+(?:_\d+)*)?(?:\.\d+)?(?:e[-+]?\d{1,2})?)"
    r"\s*(?P<unit>[a-z%]*)",
    re.ASCII,
)
_MAX_LENGTH = 40
_DECIMAL = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
_BINARY = {"": 1, "ki": 2**10, "mi": 2**20, "gi": 2**30}
_SECONDS = {"s": Fraction(1), "ms": Fraction(1, 10**3), "us": Fraction(1, 10**6)}


def parse_count(option: str, value: Quantity) -> int:
    return _whole(option, value, _DECIMAL, "give a whole number, such as 1_500_000 or 1.5M")


def parse_size(option: str, value: Quantity) -> int:
    """In bytes."""
    cure = "give whole bytes, such as 65536 or 64KiB"
    if _amount(value, _with_unit({"k": 1, "m": 1, "g": 1}, "b")) is not None:
        cure = f"K and M may be powers of 1,000 or of 1,024, so {cure}"
    return _whole(option, value, _with_unit(_BINARY, "b"), cure)


def parse_clock(value: Quantity) -> float:
    """In hertz."""
    hertz = _amount(value, _with_unit(_DECIMAL, "hz"))
    # A bare 50 is far more likely to mean MHz than Hz.
    if not hertz or (hertz < 1000 and not str(value).lower().endswith("hz")):
        raise _refusal("clock", value, "give a frequency with its unit, such as 50MHz")
    return float(hertz)


def parse_seconds(option: str, value: Quantity) -> float:
    try:
        seconds = float(value)
    except (TypeError, ValueError, OverflowError):
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise _refusal(option, value, "give a number of seconds above 0")
    return seconds


def parse_duration(option: str, value: Quantity) -> float:
    """In seconds. A bare 20 could be those or milliseconds."""
    if not (seconds := _seconds(value)):
        raise _refusal(option, value, "give a time above 0 with its unit, such as 20ms")
    return float(seconds)


def parse_rate(subject: str, value: str) -> Fraction:
    """In hertz, from a frequency or a period."""
    if seconds := _seconds(value):
        return 1 / seconds
    if value.strip().lower().endswith("hz") and (hertz := _amount(value, {"hz": 1, "khz": 10**3})):
        return hertz
    raise InputError(
        f"{subject} is no file, and {value!r} is no rate; give one with its unit, as 50Hz or 20ms"
    )


def _seconds(value: Quantity) -> Fraction | None:
    text = str(value).replace("\N{MICRO SIGN}", "u").replace("\N{GREEK SMALL LETTER MU}", "u")
    return _amount(text, _SECONDS) if text.strip().lower().endswith("s") else None


def parse_percent(option: str, value: Quantity) -> Fraction:
    """As an exact share, so that a change of just the limit is not above it."""
    amount = _amount(value, {"": 1, "%": 1})
    if amount is None:
        raise _refusal(option, value, "give a percentage of 0 or more, such as 2% or 0.5%")
    return amount / 100


def _with_unit(prefixes: Mapping[str, int], unit: str) -> dict[str, int]:
    return {prefix + end: factor for prefix, factor in prefixes.items() for end in ("", unit)}


def _whole(option: str, value: Quantity, units: Mapping[str, int], cure: str) -> int:
    amount = _amount(value, units)
    if amount is None or amount.denominator != 1:
        raise _refusal(option, value, cure)
    return int(amount)


def _amount(value: Quantity, units: Mapping[str, int | Fraction]) -> Fraction | None:
    text = str(value).strip().lower()
    if len(text) > _MAX_LENGTH:
        return None
    if re.fullmatch(r"0x[\da-f]+(_[\da-f]+)*", text):
        return Fraction(int(text, 16))
    found = _QUANTITY.fullmatch(text)
    if not found or found["unit"] not in units or not re.match(r"[\d.]", found["number"]):
        return None
    return Fraction(found["number"].replace(",", "")) * units[found["unit"]]


def _refusal(option: str, value: Quantity, cure: str) -> InputError:
    return InputError(f"--{option} is {value!r}; {cure}")
