"""Other chips that a simulator can be."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from kbench.advice.builds import Situation
from kbench.advice.target_files import save_resized
from kbench.advice.trials import Trial
from kbench.runners.cyclesim.timing import WAIT_STATES

_LONGEST_VECTOR = 1024
_FACTORS = (2, 4)


def chips(now: Situation) -> Iterator[Trial]:
    if now.is_simulated:
        families = _vector_lengths, _float_units, _latencies, _caches, _upgrades, _coupled_memory
        for family in families:
            yield from family(now)


def _vector_lengths(now: Situation) -> Iterator[Trial]:
    target = now.run.setup.target
    if target.has_vectors and (bits := 2 * target.vlen) <= _LONGEST_VECTOR:
        isa = re.sub(r"_zvl\d+b", "", target.isa) + f"_zvl{bits}b"
        yield now.run.trial.changed(f"vectors of {bits} bits, not {target.vlen}", isa=isa)


def _float_units(now: Situation) -> Iterator[Trial]:
    target = now.run.setup.target
    if "f" in target.timed_core.lacks + target.core_traits.lacks or target.has_float_vectors:
        return
    letters, *named = target.isa.split("_")
    if not target.has_floats:
        letters = re.sub(r"^rv32im?a?", r"\g<0>f", letters)
        yield now.run.trial.changed("a float unit", isa="_".join([letters, *named]))
    if target.has_vectors:
        named = [re.sub(r"^(zve\d+)x$", r"\1f", name) for name in named]
        yield now.run.trial.changed("a vector float unit", isa="_".join([letters, *named]))


def _timed(now: Situation, words: str, changes: Mapping[str, int | str]) -> Trial:
    assert now.run.setup.run
    timing = {**now.run.setup.run.timing, **{key: str(value) for key, value in changes.items()}}
    return now.run.trial.changed(words, timing=timing)


def _latencies(now: Situation) -> Iterator[Trial]:
    timing = now.run.result.timing
    for region in now.run.result.memory:
        if region.used and (waits := timing.get(key := f"{region.name}.{WAIT_STATES}")):
            for fewer in dict.fromkeys((waits // 2, 0)):
                yield _timed(
                    now, f"{fewer} wait states in {region.name}, not {waits}", {key: fewer}
                )
    key = now.chip.timed_core.memory_latency or ""
    if (cycles := timing.get(key, 0)) > 1:
        yield _timed(now, f"a memory latency of {cycles // 2}, not {cycles}", {key: cycles // 2})


def _caches(now: Situation) -> Iterator[Trial]:
    for key, name in now.chip.timed_core.caches.items():
        if size := now.run.result.timing.get(key):
            yield _timed(now, f"{_size(2 * size)} of {name}, not {_size(size)}", {key: 2 * size})


def _upgrades(now: Situation) -> Iterator[Trial]:
    if timing := now.run.result.timing:
        for upgrade in now.chip.timed_core.upgrades(timing):
            yield _timed(now, upgrade.words, upgrade.timing)


def _coupled_memory(now: Situation) -> Iterator[Trial]:
    """Of use only while some weights or the arena lie elsewhere."""
    regions = [r for r in now.chip.memory if r.tightly_coupled and "arena" in r.holds]
    if not (regions and now.run.result.timing):
        return
    region, own = regions[0], now.run.setup.target
    if {*now.homes(".weights"), *now.homes(".arena")} <= {region.name}:
        return
    room = next(each.size for each in own.memory if each.name == region.name)
    needed = sum(use.used for use in now.run.result.memory)
    placed = now.run.setup.options.weights_in or ",".join(now.able("weights"))
    spread = ",".join(dict.fromkeys([region.name, *placed.split(",")]))
    for factor in _FACTORS:
        added = (factor - 1) * region.size
        path = save_resized(own, {region.name: room + added}, f"{region.name}-x{factor}", now.bench)
        words = f"{_size(factor * region.size)} of {region.name}, not {_size(region.size)}"
        trial = now.run.trial.changed(words, target=path, weights_in=spread)
        yield replace(trial, added_bytes={region.name: added})
        if room + added >= needed:
            return


def _size(nbytes: int) -> str:
    for unit, name in ((2**20, "MiB"), (2**10, "KiB")):
        if nbytes % unit == 0:
            return f"{nbytes // unit:,} {name}"
    return f"{nbytes:,} bytes"
