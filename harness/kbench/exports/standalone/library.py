"""The library itself: its header, and under src/ the model, its kernels and its weights."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.builder import maths
from kbench.builder.simd import with_mnemonics
from kbench.exports.standalone.literals import byte_string
from kbench.exports.standalone.ports import TYPES, ports
from kbench.exports.standalone.tree import moved
from kbench.measurement.plan import Plan
from kbench.model.graph import Model
from kbench.model.strides import calls_per_inference
from kbench.runtimes.builtin.emitter import Translation
from kbench.runtimes.sources import Sources, Unit, with_includes
from kbench.target.spreading import INPUTS, Piece, Share

ROOT = "src"
_NAMES, _USER_NAMES, _MATHS_NAMES = "names.h", "user_names.h", "maths_names.h"
# Kernels include these, whose own versions would bring in the benchmark.
_STAND_INS = {"firmware/builtin/stop.h": "stop.h", "firmware/bench/region.h": "region.h"}
_HARNESS = ("firmware/bench/", "firmware/platform/")
_MATHS_FUNCTION = re.compile(rb"^KBENCH_MATHS \w+ (\w+)\(", re.MULTILINE)


@dataclass(frozen=True)
class _Block:
    """Weights that lie together."""

    symbol: str
    section: str
    data: bytes
    offsets: Mapping[str, int]  # by the name that the model's code knows


@dataclass(frozen=True)
class Library:
    plan: Plan
    name: str
    model: Model
    translation: Translation
    # The global names that the user's kernels define. None while they are being found.
    users_names: Collection[str] | None = ()

    @property
    def alignment(self) -> int:
        return 32 if self.translation.sources.uses_simd else 16

    @property
    def arena_bytes(self) -> int:
        """A multiple of the alignment, as aligned_alloc wants, and never 0, as an array does."""
        layout = self.translation.plan
        needed = layout.transient_bytes + (layout.overread if layout.fills else 0)
        return max(-(-needed // self.alignment), 1) * self.alignment

    @property
    def state_bytes(self) -> int:
        return self.translation.plan.size - self.translation.plan.transient_bytes

    @property
    def pieces(self) -> tuple[Piece, ...]:
        """Of the weights, if they are spread over regions."""
        return self.translation.sources.pieces if len(self.plan.options.weight_regions) > 1 else ()

    @cached_property
    def values(self) -> dict[str, object]:
        """What every template of the export may use."""
        return {
            "prefix": self.name,
            "PREFIX": self.name.upper(),
            "model": self.model,
            "inputs": ports("input", self.model.main.inputs),
            "outputs": ports("output", self.model.main.outputs),
            "calls_per_output": calls_per_inference(self.model),
            "alignment": self.alignment,
            "arena_bytes": self.arena_bytes,
            "state_bytes": self.state_bytes,
            "vlen": self.plan.target.vlen if self.translation.sources.uses_vectors else None,
        }

    def sources(self, shares: Sequence[Share] = ()) -> tuple[dict[str, bytes], list[Unit]]:
        """With no `shares`, the weights are in one section."""
        model, data = f"{self.name}_model.cc", f"{self.name}_data.c"
        given, blocks = self.translation.sources, self._blocks(shares)
        values = {**self.translation.values, **self.values, "blocks": blocks}
        files = {path: text for path, text in given.files.items() if path.startswith("user")}
        files |= {path: fill(f"export/{each}", **values) for path, each in _STAND_INS.items()}
        files[model] = fill("export/model.cc", **values, layout=self.translation.plan)
        files[data] = fill("export/data.c", **values, byte_string=byte_string)
        units = [Unit(model, is_shared=False), Unit(data, is_shared=False)]
        units += [unit for unit in given.units if unit.source.startswith("kernels/")]
        units += [unit for unit in given.units if unit.is_users]
        units += maths.maths_units(self.plan.target, self.plan.options)
        files |= {u.source: given.files[u.source] for u in units if u.source in given.files}
        reached = self._reached(files, units)
        whole = with_mnemonics(Sources(reached, tuple(units), (), (), 0), self.plan.target)
        tree, units = moved(ROOT, self._with_names(whole.files), whole.units, _preludes)
        return {**tree, f"{self.name}.h": fill("export/header.h", **values, types=TYPES)}, units

    def _reached(self, files: Mapping[str, bytes], units: Sequence[Unit]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        for path in (*(unit.source for unit in units), *self.plan.user_files):
            found |= with_includes(path, files)
            harness = [each for each in found if each.startswith(_HARNESS) and each not in files]
            if harness:
                raise InputError(
                    f"{path} includes {harness[0].removeprefix('firmware/')}, which is part of "
                    "the benchmark and is not exported; take it out of the kernel"
                )
        return found

    def _with_names(self, given: Mapping[str, bytes]) -> dict[str, bytes]:
        files, functions = dict(given), []
        if text := files.get(maths.LIBRARY.source):
            functions = [found.decode() for found in _MATHS_FUNCTION.findall(text)]
            files[maths.LIBRARY.source] = b"#ifdef __riscv_flen\n" + text + b"#endif\n"
            files[_MATHS_NAMES] = self._names(defined=functions)
        files[_NAMES] = self._names(called=functions)
        if self.plan.user_files:
            own = self.users_names
            called = [] if own is None else [each for each in functions if each not in own]
            files[_USER_NAMES] = self._names(defined=sorted(own or ()), called=called)
        return files

    def _names(self, defined: Sequence[str] = (), called: Sequence[str] = ()) -> bytes:
        return fill("export/names.h", prefix=self.name, defined=defined, called=called)

    def _blocks(self, shares: Sequence[Share]) -> list[_Block]:
        given = self.translation.sources
        weights, symbol = given.files[given.weights_file], f"{self.name}_weights"
        whole = _Block(symbol, f".rodata.{symbol}", weights, {"kbench_weights": 0})
        if not self.pieces:
            return [whole]
        pieces = {piece.key: piece for piece in self.pieces}
        groups = {share.region: share.pieces for share in shares} or {"all": tuple(pieces)}
        blocks = []
        for region, keys in groups.items():
            data, offsets = bytearray(), {}
            for piece in (pieces[key] for key in keys if key != INPUTS):
                offsets[f"kbench_weights_{piece.key}"] = len(data)
                data += weights[piece.offset : piece.offset + piece.nbytes].ljust(piece.room, b"\0")
            if offsets:
                names = replace(whole, symbol=f"{symbol}_{region}", offsets=offsets)
                blocks.append(replace(names, section=f"{whole.section}.{region}", data=bytes(data)))
        return blocks

    def sections(self, shares: Sequence[Share]) -> dict[str, int]:
        """The bytes of each that a linker script can place."""
        found = {block.section: len(block.data) for block in self._blocks(shares)}
        return found | ({f".bss.{self.name}_state": self.state_bytes} if self.state_bytes else {})


def _preludes(unit: Unit) -> list[str]:
    if unit == maths.LIBRARY:
        return [_MATHS_NAMES]
    if unit.is_users:
        return [_USER_NAMES]
    return [_NAMES] if unit.source.endswith(".cc") else []
