"""kbench's kernels for one model, as an op resolver for an application that keeps its TFLM."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from kbench.base import progress
from kbench.base.errors import InputError
from kbench.base.templates import fill
from kbench.builder.toolchain import find_toolchain, gcc_isa
from kbench.config.kinds import REFERENCE_KERNELS
from kbench.exports.kernel_counts import kernel_counts
from kbench.exports.record import Contents
from kbench.exports.standalone.build_files import build_files
from kbench.exports.standalone.build_flags import BuildFlags
from kbench.exports.standalone.library import Block
from kbench.exports.standalone.literals import byte_string
from kbench.exports.standalone.relocation import ROOT, Relocation
from kbench.exports.standalone.trial import trial_of
from kbench.measurement.plan import Plan
from kbench.measurement.sources import render
from kbench.model.validation import check_runnable
from kbench.runtimes.builtin.selection import kernel_set
from kbench.runtimes.builtin.weights import Weights
from kbench.runtimes.sources import Unit
from kbench.runtimes.tflm.division import Division, divide
from kbench.runtimes.tflm.fast_operators import render_operators
from kbench.runtimes.tflm.library import open_library
from kbench.runtimes.tflm.resolver import resolver_values, usual_library
from kbench.runtimes.tflm.stripping import CUSTOM_PREFIX, stripped
from kbench.runtimes.user_sources import given_as_source, user_units

_SPACE = "exported"
_ALIGNMENT = 32  # the most that any kernel asks for


@dataclass(frozen=True)
class _Library(Relocation):
    files: Mapping[str, bytes]
    units: tuple[Unit, ...]
    resolver: str  # which the application compiles, with the flags that its TFLM needs

    def sources(self) -> tuple[dict[str, bytes], list[Unit]]:
        tree, units = self.relocated(self.files, [*self.units, Unit(self.resolver)])
        return tree, [unit for unit in units if unit.source != f"{ROOT}/{self.resolver}"]


def contents(plan: Plan, name: str) -> Contents:
    options, division = plan.options, _division(plan)
    model, light = division.model, stripped(division)
    models = {f"{name}.tflite": model.data} | ({f"{name}_stripped.tflite": light} if light else {})
    symbol = f"{name}_weights"
    weights = Weights(is_spread=False, symbol=symbol)
    files, own = render_operators(division, weights, _SPACE, [*models.values()], is_exported=True)
    block = Block(symbol, f".rodata.{symbol}", bytes(weights.data), {})
    values = {
        **_resolver_values(plan, division, has_stripped=bool(light)),
        "prefix": name,
        "PREFIX": name.upper(),
        "model": model,
        "models": models,
        "block": block,
        "target": plan.target,
        "has_vectors": any(kernel_set(each).uses_vectors for each in options.kernel_sets),
        "arena_bytes": _measured_arena(plan),
    }
    data, resolver = Unit(f"{name}_data.c"), f"{name}_resolver.cc"
    placing = {"blocks": [block], "alignment": _ALIGNMENT, "state_bytes": 0}
    files[data.source] = fill("export/data.c", **values, **placing, byte_string=byte_string)
    given = given_as_source(plan.user_files, options)
    kernels = {path: text for path, text in plan.user_files.items() if path not in given}
    files |= {**kernels, resolver: fill("tflm_export/resolver.cc", **values)}

    plain = replace(options, tflm_lib=(), tflm_include=(), source=())
    bare = replace(plan, options=plain, user_files=kernels)
    bare = replace(bare, toolchain=find_toolchain(plan.target, plain))
    library = _Library(bare, name, files, (*own, data, *user_units(kernels)), resolver)
    with trial_of(bare, name) as trial:
        tree, units = library.with_users_names(trial).sources()
        trial.compile(tree, units)
    trial.warn_of_outside_files()
    tree[f"{name}.h"] = fill("tflm_export/header.h", **values)
    flags = BuildFlags.of(bare.toolchain)
    usage = fill(
        "tflm_export/usage.md",
        **values,
        gcc_isa=gcc_isa(plan.target, options.cflags),
        groups=flags.grouped(units),
        machine=flags.users_machine,
    )
    return Contents(
        {**tree, **models, **build_files(bare, name, tree, units, [])},
        _facts(division, block, models, values["arena_bytes"]),
        usage.decode(errors="replace"),
    )


def _division(plan: Plan) -> Division:
    options = plan.options
    if options.only is not None:
        raise InputError("--only is not for an export to TFLM, which loads a whole model; drop it")
    if options.register and not options.tflm_lib:
        raise InputError("--register needs your TFLM; give --tflm-lib and --tflm-include")
    if options.kernels == REFERENCE_KERNELS:
        raise InputError(
            "TFLM needs no export to run its own kernels; give --kernels rvv, kelvin or a folder, "
            "or --runtime builtin"
        )
    model = plan.source.read(options.signature)
    check_runnable(model, has_own_kernels=True)
    division = divide(model, plan.target, options, plan.user_files)
    if not division.calls:
        reasons = "; ".join(dict.fromkeys(each.declined or "" for each in division.choices))
        raise InputError(
            f"--kernels takes no operator of {model.name}{reasons and f' ({reasons})'}, so there "
            "is nothing to export; keep TFLM's own resolver"
        )
    if model.data != plan.source.data:
        progress.warn("the export is for its own copy of the model, which differs from your file")
    return division


def _resolver_values(plan: Plan, division: Division, has_stripped: bool) -> dict[str, object]:
    options, model = plan.options, division.model
    library = open_library(options, plan.target) if options.tflm_lib else usual_library(model)
    given = given_as_source(plan.user_files, options)
    values = resolver_values(
        model, replace(library, has_hook=True), given, options.register, division
    )
    # The files of --source are the application's own, and a weak symbol would leave them unlinked.
    values["registered"] = [
        replace(
            each,
            header=PurePosixPath(each.header).name if each.header in given else each.header,
            may_be_absent=len(each.symbols) > 1,
        )
        for each in values["registered"]
    ]
    renamed = [CUSTOM_PREFIX + each for each in values["fast"]] if has_stripped else []
    return {**values, "renamed": renamed, "space": _SPACE}


def _measured_arena(plan: Plan) -> int | None:
    if not plan.options.tflm_lib:
        return None
    return render(replace(plan, options=replace(plan.options, arena=None))).tflm_arena_bytes


def _facts(
    division: Division, block: Block, models: Mapping[str, bytes], arena_bytes: object
) -> dict[str, str]:
    (whole, data), *others = models.items()
    repacking = division.repacking()
    facts = {
        "Kernels": kernel_counts(division.model, division.choices, "TFLM's own"),
        "Packed weights": f"{len(block.data):,} bytes are added, in {block.section}",
        whole: f"{len(data):,} bytes; it keeps its weights, of which "
        f"{repacking.unread if repacking else 0:,} bytes are no longer read",
    }
    for path, light in others:
        net = len(block.data) + len(light) - len(data)
        facts[path] = (
            f"{len(light):,} bytes without those, for this resolver only; with it the weights "
            f"change by {net:+,} bytes in all"
        )
    needed = f"{arena_bytes:,} bytes needed, measured" if arena_bytes else None
    return {**facts, "TFLM arena": needed or "not measured; that needs --tflm-lib and Spike"}
