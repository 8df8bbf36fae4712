"""A capture reads the same in each encoding, and behind the noise of a serial line."""

from pathlib import Path

import pytest

import kbench

ROWS = [("CONV_2D", 1_234_567), ("Größe_畳み込み", 4000), ("SOFTMAX", 52_000)]
TABLE = '"Event";"Tag";"Ticks"\r\n' + "".join(
    f"{n};{tag};{ticks:,}\r\n".replace(",", "\u202f") for n, (tag, ticks) in enumerate(ROWS)
)
TEXTS = {
    "plain": TABLE,
    "coloured": TABLE.replace("\r\n", "\x1b[0m\r\n"),
    "russian": "Запуск платы\r\n" * 3 + TABLE,
    "lone-surrogate": "\ud8d8\r\n" + TABLE,
    "long": "sensor ready\r\n" * 400 + TABLE,
}


def rows_in(data):
    Path("capture.log").write_bytes(data)
    return [(op.op, op.cycles) for op in kbench.parse("capture.log").ops]


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", TEXTS)
def test_tags_and_grouped_digits_survive(name, encoding, mark):
    assert rows_in((mark + TEXTS[name]).encode(encoding, "surrogatepass")) == ROWS


@pytest.mark.parametrize("noise", ["fffe", "feff", "fffe0000", "00", "000000", "ff00", "c3"])
def test_boot_noise_is_no_byte_order_mark(noise):
    assert rows_in(bytes.fromhex(noise) + b"\n" + TABLE.encode()) == ROWS


@pytest.mark.parametrize("name", ["plain", "coloured"])
def test_stray_zeros_do_not_make_it_utf_16(name):
    data = TEXTS[name].encode()
    assert rows_in(data.replace(b"\n", b"\n\0")) == ROWS
    assert rows_in(data + bytes(8000)) == ROWS
