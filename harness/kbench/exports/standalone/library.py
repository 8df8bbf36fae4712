"""The library itself: its header, and under src/ the model, its kernels and its weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from kbench.base.templates import fill
from kbench.exports.standalone.literals import byte_string
from kbench.exports.standalone.ports import TYPES, ports
from kbench.exports.standalone.relocation import Relocation
from kbench.model.graph import Model
from kbench.model.strides import calls_per_inference
from kbench.runtimes.builtin.emitter import Translation
from kbench.runtimes.packing import aligned
from kbench.runtimes.sources import Unit
from kbench.runtimes.user_sources import is_users
from kbench.target.spreading import INPUTS, Piece, Share


@dataclass(frozen=True)
class Block:
    """Weights that lie together."""

    symbol: str
    section: str
    data: bytes
    offsets: Mapping[str, int]  # by the name that the model's code knows


@dataclass(frozen=True)
class Library(Relocation):
    model: Model
    translation: Translation

    @property
    def alignment(self) -> int:
        return 32 if self.translation.sources.uses_simd else 16

    @property
    def arena_bytes(self) -> int:
        """A multiple of the alignment, as aligned_alloc wants, and never 0, as an array does."""
        layout = self.translation.plan
        needed = layout.transient_bytes + (layout.overread if layout.fills else 0)
        return aligned(needed or 1, self.alignment)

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
        files = {path: text for path, text in given.files.items() if is_users(path)}
        files[model] = fill("export/model.cc", **values, layout=self.translation.plan)
        files[data] = fill("export/data.c", **values, byte_string=byte_string)
        units = [Unit(model, is_shared=False), Unit(data, is_shared=False)]
        units += [unit for unit in given.units if unit.source.startswith("kernels/")]
        units += [unit for unit in given.units if unit.is_users]
        files |= {u.source: given.files[u.source] for u in units if u.source in given.files}
        tree, units = self.relocated(files, units)
        return {**tree, f"{self.name}.h": fill("export/header.h", **values, types=TYPES)}, units

    def _blocks(self, shares: Sequence[Share]) -> list[Block]:
        given = self.translation.sources
        weights, symbol = given.files[given.weights_file], f"{self.name}_weights"
        whole = Block(symbol, f".rodata.{symbol}", weights, {"kbench_weights": 0})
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
