"""The rule for a file that the user names as an output: only kbench's own may be replaced."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from kbench.base.errors import InputError
from kbench.base.files import PathLike, write_atomically
from kbench.base.storage import decode_text

_SNIFFED_BYTES = 2**20  # from each end
_STANDARD_STREAM = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+")


@dataclass(frozen=True)
class Product:
    """Something that kbench writes, and a pattern that every release's files of it have."""

    name: str
    mark: str


RESULT = Product(
    "result", r'\A\s*\{(?=\s*"format_version")(?s:(?=.*"measure":)(?=.*"ops":)(?!.*"pairs":))'
)
REPORT = Product(
    "report",
    "|".join(
        (
            r'\A\s*\{(?=\s*"format_version")(?s:.*)"pairs":',
            r'\A\{"traceEvents":\[\{"pid"',
            r"\Aresult,index,op,",
            r"\A(## )?History of [\d,]+ results?\b",
            r'\A\{\s+".*[)\]]": \{\s+"(instructions|modelled-cycles|cycles|ticks|faults)": \{',
            r"\A# callgrind format\s+version: 1\s+creator: kbench",
            r"\A(instructions|modelled_cycles)(_until_timeout)?;.* \d+\r?\n",
            r'<testsuites name="kbench"',
            r"· kbench</title>",
            r"(?m:^(\| )?(Inference|Steady state|Total|Until the timeout)[ |]+[\d,.]+ "
            r"(instructions|modelled cycles|cycles|ticks))",
            r"(?m:^(#+ )?The gate (passed|failed)|\(NEW\)\r?$|  BASE +NEW |\| BASE \| NEW \|)",
        )
    ),
)
ADVICE = Product(
    "piece of advice",
    r'\A\s*\{(?=\s*"format_version")(?s:.*)"suggestions":|\A(#+ )?The verdict on |'
    r"<title>Advice on .* · kbench</title>",
)
MODEL = Product("model", r"\A(?s:.{1,4})TFL3")


@dataclass(frozen=True)
class Destination:
    flag: str
    path: PathLike | None  # None and `-` are no file
    product: Product | None  # None if nothing in such a file tells whose it is

    @property
    def is_file(self) -> bool:
        """Pipes, devices and the shell's redirections lose nothing by being written."""
        if not self.path or self.path == "-" or _STANDARD_STREAM.fullmatch(str(self.path)):
            return False
        return os.path.isfile(self.path) or not os.path.exists(self.path)  # noqa: PTH110, PTH113


def check_destinations(
    outputs: Iterable[Destination], inputs: Mapping[str, Iterable[object]] | None = None
) -> None:
    """Call it before the work. `inputs` are by what they are; any but paths are passed over."""
    files = [output for output in outputs if output.is_file]
    for position, output in enumerate(files):
        cure = f"give {output.flag} another name"
        for what, paths in (inputs or {}).items():
            if any(is_same_file(output.path, path) for path in paths):
                raise InputError(f"{output.path} is {what}, which would be lost; {cure}")
        for other in files[:position]:
            if is_same_file(output.path, other.path):
                raise InputError(
                    f"{output.path} would be written twice, also by {other.flag}; {cure}"
                )
        if output.product and _is_foreign(Path(output.path or ""), output.product):
            raise InputError(
                f"{output.path} is already there, and is not a {output.product.name} from kbench; "
                f"delete it, or {cure}"
            )


def write_product(destination: Destination, content: bytes | str) -> None:
    """Checks again, since the work may have taken long, or made a file of that name itself."""
    assert destination.path is not None
    check_destinations([destination])
    write_atomically(Path(destination.path), content)


def is_same_file(first: object, second: object) -> bool:
    """By any spelling or link, and whether or not it exists yet."""
    if not (isinstance(first, str | os.PathLike) and isinstance(second, str | os.PathLike)):
        return False
    try:
        return Path(first).samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def _is_foreign(path: Path, product: Product) -> bool:
    try:
        with path.open("rb") as stream:
            data = stream.read(_SNIFFED_BYTES)
            stream.seek(max(len(data), os.fstat(stream.fileno()).st_size - _SNIFFED_BYTES))
            data += stream.read()
    except OSError as error:  # any other, the write will name
        return isinstance(error, PermissionError) and os.path.lexists(path)
    text = data.decode("latin-1") if product is MODEL else decode_text(data)
    return bool(text.strip()) and not re.search(product.mark, text)
