"""The ways in which people save a console capture."""

import csv
import io
import random


def each_line(form):
    def save(text):
        lines = (form(number, line) for number, line in enumerate(text.splitlines()))
        return "".join(f"{line}\r\n" for line in lines).encode()

    return save


def noisy(text):
    generator = random.Random(0)
    chatter = ["[WARNING] sysbus: ReadByte from 0x4000", "sensor: 12,temp,45", "1,2,3", "", "..."]
    lines = [f"{line}\n{generator.choice(chatter)}\n".encode() for line in text.splitlines()]
    return b"\xff\xfe\x00\x80" + generator.randbytes(300) + b"\nROM v1\n\xc3" + b"".join(lines)


def spreadsheet(delimiter, quoting=csv.QUOTE_MINIMAL, group=None):
    def save(text):
        stream = io.StringIO()
        writer = csv.writer(stream, delimiter=delimiter, quoting=quoting)
        for row in [["Profile, run 3"], [], *csv.reader(text.splitlines())]:
            if group and len(row) > 1 and row[-1].strip().removeprefix("-").isdigit():
                row[-1] = f"{int(row[-1]):,}".replace(",", group)
            writer.writerow(row + [""] * (4 - len(row)))
        return stream.getvalue().encode("utf-8-sig")

    return save


FORMS = {
    "lf": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "printk": lambda text: text.replace("\n", "\r\r\n").encode(),
    "no-last-line-end": lambda text: text.rstrip().encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "noisy": noisy,
    "colours": each_line(lambda n, s: f"\x1b[1;32m{s[:3]}\x1b[0m{s[3:]}\x1b[K"),
    "renode": each_line(
        lambda n, s: f"12:00:01.2345 [INFO] uart0: [host: 1.2s (+0.3ms)|virt: 5ms (+2.1µs)] {s}"
    ),
    "renode-2017": each_line(lambda n, s: f"[+0.3s host +0.1s virt 2s virt from start]   {s}[0m"),
    "zephyr": each_line(lambda n, s: f"[00:00:01.234,{n:03}] \x1b[0m<inf> app: {s}\x1b[0m"),
    "esp-idf": each_line(lambda n, s: f"\x1b[0;32mI ({n}) app: {s}\x1b[0m"),
    "opentitan": each_line(lambda n, s: f"I{n:05} main.c:34] {s}\r\n"),
    "minicom": each_line(lambda n, s: f"[2025-01-02 12:00:01.234] {s}"),
    "minicom-own-line": each_line(lambda n, s: f"[2025-01-02 12:00:01]\r\n{s}"),
    "arduino": each_line(lambda n, s: f"12:00:01.234 -> {s}"),
    "python-logging": each_line(lambda n, s: f"2025-01-02 12:00:01,234 INFO {s}"),
    "core-sim": each_line(lambda n, s: f"\x1b[0m[{n:7}] {s}"),
    "stacked": each_line(
        lambda n, s: f"job 2\tRun it\t2025-01-02T12:00:01.2345678Z [00001234] <inf> app: {s}"
    ),
    "semicolons": spreadsheet(";"),
    "tabs": spreadsheet("\t"),
    "quoted": spreadsheet(",", csv.QUOTE_ALL),
    "grouped": spreadsheet(",", group=","),
    "grouped-by-points": spreadsheet(";", group="."),
}
