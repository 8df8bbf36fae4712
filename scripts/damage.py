"""Feeds kbench damaged models, targets, suites and results, and lists what is not a clean refusal.

The cases run in a child process with a memory cap, so a crash or a hang costs only its own case.
A case depends on the seed, its kind and its number alone.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import resource
import signal
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import kbench
from kbench.base import resources
from kbench.base.errors import KbenchError
from kbench.builder.board_files import resident_files
from kbench.builder.linker_script import render_measuring_script
from kbench.config.settings import Settings
from kbench.measurement.plan import plan_build
from kbench.measurement.sources import render
from kbench.model.source import find_model
from kbench.sweeps.plan import plan
from kbench.sweeps.suite import make_suite

_ROOT = Path(__file__).resolve().parent.parent
_RESULT = _ROOT / "tests/data/samples/result-v1.json"
_SUITE = _ROOT / "tests/data/samples/suite-v1.toml"
_MODELS = ("kws", "resnet", "soundstream")
_ORIGINAL = "original"  # beside each damaged file
_INTACT_MODEL = "intact.tflite"  # beside a damaged target
_ENDINGS = {"model": ".tflite", "target": ".toml", "suite": ".toml", "result": ".json"}
_CLEAN = ("accepted", "refused")
_WORDS = (0, 1, 2, 3, 255, 2**15, 2**16, 2**24, 2**31 - 1, 2**31, 2**32 - 1, 0x7F800000, 0x7FC00000)
_NUMBERS = (0, 1, -1, 3, 2**31, 2**32, 2**63 - 1, -(2**63), 10**400, 0.5, 1e308, 1e-320)
_VALUES: tuple[object, ...] = (*_NUMBERS, "", "x", "\0", "[/b]", "{", "é" * 300, True, [], [0], {})


def _damage_bytes(original: bytes, chance: random.Random) -> bytes:
    data = bytearray(original)
    if chance.random() < 0.05:
        return original[: chance.randrange(len(data))]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data[at] = chance.choice([0, 0xFF, data[at] ^ 1 << chance.randrange(8)])
    return bytes(data)


def _damage_model(original: bytes, chance: random.Random) -> bytes:
    """Aims at small words, which are counts, indices and offsets: most of a file is weights."""
    if chance.random() < 0.2:
        return _damage_bytes(original, chance)
    data = bytearray(original)
    for _ in range(chance.randint(1, 2)):
        for _ in range(1000):
            at = 4 * chance.randrange(len(data) // 4)
            old = int.from_bytes(data[at : at + 4], "little")
            if 0 < old < 256:
                break
        at += 4 if chance.random() < 0.3 else 0  # what follows a count is a vector's first item
        data[at : at + 4] = chance.choice([*_WORDS, *[old + 1] * 3]).to_bytes(4, "little")
    return bytes(data)


def _damage_toml(original: bytes, chance: random.Random) -> bytes:
    if chance.random() < 0.2:
        return _damage_bytes(original, chance)
    text = original.decode()
    line = chance.choice(list(re.finditer(r"(?m)^(\w+ = )(.*)$", text)))
    values = _NUMBERS if line[2][0].isdigit() and chance.random() < 0.8 else _VALUES
    new = "" if chance.random() < 0.15 else line[1] + json.dumps(chance.choice(values))
    return (text[: line.start()] + new + text[line.end() :]).encode()


def _places(node: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])


def _damage_result(original: bytes, chance: random.Random) -> bytes:
    if chance.random() < 0.1:
        return _damage_bytes(original, chance)
    document = json.loads(original)
    parent, key = chance.choice(list(_places(document)))
    if chance.random() < 0.15:
        del parent[key]
    else:
        alike = [value for value in _VALUES if type(value) is type(parent[key])]
        parent[key] = chance.choice(alike if alike and chance.random() < 0.8 else [*_VALUES, None])
    return json.dumps(document).encode()


def _use_model(path: Path) -> None:
    model = render(plan_build(path, Settings({"profile": True}))).model
    sum(operator.macs for _, operator in model.operators())


def _use_target(path: Path) -> None:
    build = plan_build(path.with_name(_INTACT_MODEL), Settings({"target": str(path)}))
    render(build)
    render_measuring_script(build.target)
    resident_files(build.target)


def _use_suite(path: Path) -> None:
    plan(make_suite([str(path)], {}))


def _use_result(path: Path) -> None:
    for form in ("table", "csv", "markdown", "perfetto", "html"):
        kbench.report(path, format=form)
    original = path.with_stem(_ORIGINAL)
    kbench.compare(original, path, fail_above=1, fail_op_above=1, fail_arena_above=1)
    kbench.report(path, original, format="html")


_DAMAGE = {
    "model": _damage_model,
    "target": _damage_toml,
    "suite": _damage_toml,
    "result": _damage_result,
}
_USE: dict[str, Callable[[Path], None]] = {
    "model": _use_model,
    "target": _use_target,
    "suite": _use_suite,
    "result": _use_result,
}


def _outcome(kind: str, path: Path) -> str:
    try:
        _USE[kind](path)
    except KbenchError:
        return "refused"
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith(str(resources.PACKAGE))]
        last = (own or frames)[-1]
        return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}: {error!s:.80}"
    return "accepted"


def _case(kind: str, number: int, originals: Sequence[bytes], seed: int) -> bytes:
    chance = random.Random(f"{seed} {kind} {number}")
    return _DAMAGE[kind](originals[number % len(originals)], chance)


def _work(
    kind: str,
    numbers: range,
    originals: Sequence[bytes],
    path: Path,
    given: argparse.Namespace,
    pipe: Connection,
) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (given.memory << 20,) * 2)
    for number in numbers:
        path.with_stem(_ORIGINAL).write_bytes(originals[number % len(originals)])
        path.write_bytes(_case(kind, number, originals, given.seed))
        # Left unhandled, the signal ends even a loop in native code. It counts CPU time.
        signal.setitimer(signal.ITIMER_PROF, given.seconds)
        pipe.send(_outcome(kind, path))


def _outcomes(
    kind: str, count: int, originals: Sequence[bytes], given: argparse.Namespace
) -> Iterator[str]:
    context, done = multiprocessing.get_context("fork"), 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "damaged" + _ENDINGS[kind])
        path.with_name(_INTACT_MODEL).write_bytes(find_model("kws").read().data)
        while done < count:
            ours, theirs = context.Pipe(duplex=False)
            child = context.Process(
                target=_work, args=(kind, range(done, count), originals, path, given, theirs)
            )
            child.start()
            theirs.close()
            try:
                while ours.poll(10 * given.seconds):  # a blocked case spends no CPU time
                    yield ours.recv()
                    done += 1
                child.kill()
                last = "hang"
            except EOFError:
                child.join()
                last = "hang" if child.exitcode == -signal.SIGPROF else f"crash {child.exitcode}"
            child.join()
            if done < count:
                yield last
                done += 1


def _originals(kind: str, names: Sequence[str]) -> list[bytes]:
    if kind == "suite":
        return [_SUITE.read_bytes()]
    own = [name for name in names if (Path(name).suffix or ".tflite") == _ENDINGS[kind]]
    if kind == "model":
        return [find_model(name).read().data for name in own or _MODELS]
    bundled = sorted(resources.TARGETS.glob("*.toml")) if kind == "target" else [_RESULT]
    return [Path(path).read_bytes() for path in own or bundled]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("originals", nargs="*", help="models, targets or results to start from")
    parser.add_argument("--models", type=int, default=2000)
    parser.add_argument("--targets", type=int, default=500)
    parser.add_argument("--suites", type=int, default=500)
    parser.add_argument("--results", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--memory", type=int, default=2048, help="the cap, in MiB")
    parser.add_argument("--seconds", type=float, default=10, help="of CPU time for each case")
    parser.add_argument("--keep", type=Path, help="a folder for the files that cause a fault")
    given = parser.parse_args()
    os.environ["KBENCH_PROJECT"] = "none"
    faults = 0
    for kind, ending in _ENDINGS.items():
        originals = _originals(kind, given.originals)
        tally: Counter[str] = Counter()
        for number, outcome in enumerate(
            _outcomes(kind, getattr(given, f"{kind}s"), originals, given)
        ):
            tally[outcome if outcome in _CLEAN else "faults"] += 1
            if outcome not in _CLEAN:
                print(f"{kind} {number}: {outcome}", flush=True)
                if given.keep:
                    given.keep.mkdir(parents=True, exist_ok=True)
                    data = _case(kind, number, originals, given.seed)
                    (given.keep / f"{kind}-{number}{ending}").write_bytes(data)
        counts = ", ".join(f"{tally[key]:,} {key}" for key in (*_CLEAN, "faults"))
        print(f"{kind}s: {counts}", flush=True)
        faults += tally["faults"]
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
