"""All that decides a run's numbers. Two runs with the same set-up are the same run.

Whatever asks "is this the same?" asks one of the views here.
"""
# ruff: noqa: RUF009 (each call makes a dataclass field)

import dataclasses
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from kbench.base.digests import ABSENT, digest_of_file, digest_of_values
from kbench.base.text import first_few
from kbench.config.options import Option, Options, RunOptions, chosen, names_of, table
from kbench.config.settings import shown
from kbench.target.spec import Target

HASH_DIGITS = 12  # enough to tell two apart, where a person reads them
_MOST_LISTED = 3  # files, of which a library has hundreds
_BUILD_ID_DIGITS = 16  # the firmware prints them
# Keys of a target that describe it, and change nothing.
_TARGET_PROSE = ("format_version", "name", "description", "unconfirmed")
_DECIDE_CODE = ("abi", "vlen")
_NAMES_NO_FILE = re.compile(r"-[DUOgm][^/]*|-f(?!plugin|pass|profile)[^/]*|-W[^/,]*|-std=.*|-w")

# When a field is known: from the call, once the compiler has said what it read, or for a run.
Stage = Literal["plan", "build", "run"]
Move = Callable[[Option, str], Any]


@dataclass(frozen=True)
class Fact:
    """One thing in which two set-ups can differ."""

    name: str
    value: str | frozenset[str]  # of a set, only what the other side lacks is told
    covered_by: str | None = None  # not worth telling if that fact differs too
    is_notable: bool = False  # worth a line in a report of one run

    @property
    def text(self) -> str:
        return self.value if isinstance(self.value, str) else listed(self.value)


def listed(items: frozenset[str]) -> str:
    return first_few(sorted(items), _MOST_LISTED) or "(none)"


def _text(name: str, value: object) -> Iterator[Fact]:
    yield Fact(name.replace("_", " "), shown(value), is_notable=True)


def _hash(name: str, value: str) -> Iterator[Fact]:
    yield Fact(name, value[:HASH_DIGITS])


def _told_by_the_result(_name: str, _value: object) -> Iterator[Fact]:
    yield from ()


def _each(_name: str, values: Mapping[str, str]) -> Iterator[Fact]:
    """The hash of `spike program` is not worth telling where the version of `spike` differs."""
    return (Fact(name, value, name.partition(" ")[0]) for name, value in values.items())


def _files(covered_by: str) -> Callable[[str, Mapping[str, str]], Iterator[Fact]]:
    def facts(name: str, digests: Mapping[str, str]) -> Iterator[Fact]:
        """Files are the same if their names and contents are, wherever they lie."""
        present = ((Path(path).name, sha) for path, sha in digests.items() if sha != ABSENT)
        files = frozenset(f"{file} ({sha[:HASH_DIGITS]})" for file, sha in present)
        yield Fact(name.replace("_", " "), files, covered_by, is_notable=bool(files))

    return facts


def _options(_name: str, group: object) -> Iterator[Fact]:
    for row in (table()[name] for name in names_of(type(group))):
        if row.is_compared:
            value = getattr(group, row.name)
            text = shown(value) if value not in (None, "", (), {}) else "(none)"
            yield Fact(row.name.replace("_", " "), text, row.covered_by, value != row.default)


def _target_keys(_name: str, target: Target) -> Iterator[Fact]:
    document = msgspec.to_builtins(target.placeless)
    for key in ("instruction", "device"):
        document |= {f"{key}{n or ''}": table for n, table in enumerate(document.pop(key))}
    document["memory"] = {region.pop("name"): region for region in document["memory"]}
    yield Fact("memory", " ".join(document["memory"]), "target")
    pending = [item for item in document.items() if item[0] not in _TARGET_PROSE]
    for key, value in pending:
        if isinstance(value, dict):
            pending += ((f"{key}.{inner}", item) for inner, item in value.items())
        elif key != "vlen" or target.has_vectors:
            text = "(none)" if value in (None, ()) else shown(value)
            yield Fact(key, text, None if key in _DECIDE_CODE else "target")


def _field(
    stage: Stage,
    description: str,
    facts: Callable[[str, Any], Iterator[Fact]] = _text,
    is_edit: bool = False,
    **default: Any,
) -> Any:
    """`is_edit` marks what people change in order to measure the change."""
    traits = {"stage": stage, "description": description, "facts": facts, "is_edit": is_edit}
    return dataclasses.field(metadata=traits, **default)


@dataclass(frozen=True, kw_only=True)
class Setup:
    """A field is None where it was not recorded, which is unknown and not different."""

    # fmt: off
    target: Target = _field(
        "plan", "The target, with its base and --isa applied.", _target_keys)
    options: Options = _field(
        "plan", "The options of the build, with every default filled in.", _options)
    model_name: str = _field(
        "plan", "The model's bundled name, or its file's.", _told_by_the_result)
    model: str | None = _field(
        "plan", "The SHA-256 of the model's file; null for a bundled model.", _told_by_the_result,
        is_edit=True, default=None)
    input: str | None = _field(
        "plan", "The SHA-256 of the input file; null for random input.", _told_by_the_result,
        is_edit=True, default=None)
    sources: dict[str, str] | None = _field(
        "plan", "The SHA-256 of each kernel, source and TFLM archive of the user's, by name.",
        _files("kernels"), is_edit=True, default=None)
    board: str | None = _field(
        "plan", "A hash of the target's `board.source`, with its headers.", _hash, is_edit=True,
        default=None)
    tools: dict[str, str] | None = _field(
        "plan", "The version or the hash of each tool that made or checked the image.", _each,
        is_edit=True, default=None)
    kbench: str | None = _field(
        "plan", "A hash of kbench's own files.", _hash, is_edit=True, default=None)
    dependencies: dict[str, str] | None = _field(
        "build", "The SHA-256 of each other file that the compiler or linker read, by path. An "
        "empty one is of a header that is absent, and would be taken if it were there.",
        _files("runtime"), is_edit=True, default=None)
    run: RunOptions | None = _field(
        "run", "The options of the run.", _options, default=None)
    runner: str | None = _field(
        "run", "What executed the image.", _told_by_the_result, default=None)
    runner_tools: dict[str, str] | None = _field(
        "run", "The hash of the runner's program.", _each, is_edit=True, default=None)
    custom_models: dict[str, str] | None = _field(
        "run", "The hash of each model of custom hardware that the runner loaded, with its "
        "headers, by name.", _files("runner"), is_edit=True, default=None)
    # fmt: on

    def _key(self, *stages: Stage) -> str:
        fields = (f for f in dataclasses.fields(self) if f.metadata["stage"] in stages)
        return digest_of_values([getattr(self, each.name) for each in fields])

    @property
    def build_key(self) -> str:
        """Builds with one key give one image, for as long as `is_current`."""
        return self._key("plan")[:_BUILD_ID_DIGITS]

    @property
    def build_id(self) -> str:
        """What the image calls itself."""
        if not self.dependencies:
            return self.build_key
        return self._key("plan", "build")[:_BUILD_ID_DIGITS]

    @property
    def run_key(self) -> str:
        """On a simulator, runs with one key give one result, for as long as `is_current`."""
        return self._key("plan", "run")

    @property
    def is_current(self) -> bool:
        """Whether every file that the compiler found for itself is still as it was."""
        return self.dependencies is not None and not self.changed_files()

    def changed_files(self) -> list[str]:
        recorded = (self.dependencies or {}).items()
        return [path for path, sha in recorded if digest_of_file(Path(path)) != sha]

    @property
    def pairing_key(self) -> str:
        """The same before and after an edit, and in another checkout."""
        fields = (f for f in dataclasses.fields(self) if not f.metadata["is_edit"])
        values = {each.name: getattr(self, each.name) for each in fields}
        values["options"] = self.arguments(lambda _row, path: Path(path).name)
        values["target"] = self.target.placeless
        return digest_of_values(values)

    def facts(self) -> list[Fact]:
        """What differs between two runs, besides what every result tells."""
        return [
            fact
            for each in dataclasses.fields(self)
            if (value := getattr(self, each.name)) is not None
            for fact in each.metadata["facts"](each.name, value)
        ]

    def arguments(self, move: Move = lambda _row, path: path) -> dict[str, Any]:
        """The options that repeat this run elsewhere. `move` gives each path its new place."""
        found = chosen(self.options, *filter(None, [self.run]))
        found["runtime"] = self.options.runtime
        for name, value in found.items():
            row = table()[name]
            if row.kind.form == "paths":
                found[name] = [move(row, path) for path in value]
            elif row.kind.contents and isinstance(value, tuple):
                found[name] = [move(row, v) if row.kind.is_path(v, Path()) else v for v in value]
            elif row.kind.contents and row.kind.is_path(value, Path()):
                found[name] = move(row, value)
        return found

    @property
    def local_need(self) -> str | None:
        """The option, if any, that may name files which `arguments` cannot move."""
        if self.options.toolchain:
            return "--toolchain"
        words = shlex.split(self.options.cflags)
        return next((f"--cflags {w}" for w in words if not _NAMES_NO_FILE.fullmatch(w)), None)
