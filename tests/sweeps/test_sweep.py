"""`kbench sweep`: the plan, the keys, resuming, and running here and on Dask."""

import asyncio
import dataclasses
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

import kbench
from kbench.base.errors import InputError
from kbench.base.processes import spawn
from kbench.base.resources import cache_folder
from kbench.sweeps import collector, local
from kbench.sweeps.job import Job, Reply
from kbench.sweeps.plan import Run, plan
from kbench.sweeps.shipment import Packer
from kbench.sweeps.suite import make_suite
from support import ROOT, assert_refused, cli, dense_graph, save_model

SCHEDULER = """
import asyncio, logging, sys
logging.disable()  # the first line must be the address
sys.modules["kbench"] = None
from distributed import Scheduler

async def serve():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()

asyncio.run(serve())
"""


def runs_of(*words, **flags):
    return plan(make_suite([*map(str, words)], flags))


@pytest.fixture
def executed(monkeypatch):
    """The jobs that ran. Each gives the sample result at once."""
    jobs = []
    result = replace(kbench.load(ROOT / "tests/data/samples/result-v1.json"), outputs="match")

    def execute(job, stop):
        jobs.append(job)
        if job.arguments.get("seed") == 13:
            return Reply(failure="it trapped", log=b"raw")
        run = Run("", "", job.model, "", {}, job.arguments, ())
        setup = dataclasses.replace(collector.resolve(run).setup, dependencies={})
        return Reply(replace(result, setup=setup))

    monkeypatch.setattr(local, "execute", execute)
    return jobs


def test_a_suite_is_multiplied_out_less_its_exclusions():
    runs = runs_of(ROOT / "tests/data/samples/suite-v1.toml")
    endings = "iss-reference", "coralnpu-reference", "coralnpu-rvv"
    assert [run.name for run in runs] == [f"{m}-{end}" for m in ("kws", "ad") for end in endings]
    assert [len(run.budgets) for run in runs] == [0, 1, 1, 0, 0, 0]


def test_models_of_one_name_stay_apart(dense):
    for name in ("a/m.tflite", "b/m.tflite", "b/M.tflite"):
        Path("zoo", name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(dense, Path("zoo", name))
    runs = runs_of("zoo", timing=["x.y=1,2"], cflags=["-DA=1", "-DA+1"])
    assert len({run.name.lower() for run in runs}) == 12
    assert {run.model for run in runs} == {"a/m", "b/m", "M"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[options]\ntraget = 'iss'", "no option `traget`"),
        ("[options]\ntarget = 'nope'", "no target .*nope"),
        ("[options]\nseed = []", "at least one"),
        ("[options]\nseed = 'x'", "whole number"),
        ("[[budget]]\nmodel = 'kwz'\nmax_cycles = 1", "kwz, which is not in the sweep"),
        ("[[exclude]]\nmodel = 'kws'", "leave no run"),
        ("format_version = 2", "upgrade"),
    ],
)
def test_a_bad_suite_is_refused(text, words):
    Path("suite.toml").write_text(f"models = ['kws']\n{text}")
    with pytest.raises(InputError, match=words):
        runs_of("suite.toml")


def test_the_key_follows_the_contents_of_every_file(dense):
    files = {
        "t.toml": "base = 'iss'\nstack_bytes = 4096",
        "in.bin": "4096",
        "own.cc": "4096",
        "lib.a": "4096",
    }
    Path("tree").mkdir()
    for name, text in files.items():
        Path(name).write_text(text)
    flags = {"source": "own.cc", "tflm_lib": "lib.a", "tflm_include": "tree"}
    [run] = runs_of(dense, target="t.toml", input="in.bin", **flags)
    keys = [collector.resolve(run).key]
    assert collector.resolve(run).key == keys[0]
    for name, text in files.items():
        Path(name).write_text(text.replace("4096", "16000"))
        keys.append(collector.resolve(run).key)
    save_model([dense_graph(layers=1)], dense)
    assert len({*keys, collector.resolve(run).key}) == len(files) + 2
    timed = runs_of(dense, target="coralnpu", timing=["x=1,2"], opt=["2", "s"])
    assert len({collector.resolve(run).key for run in timed}) == 4


def test_only_what_changed_or_failed_runs_again(dense, executed):
    runs = runs_of(dense, seed=["1", "2", "13"])
    rows = collector.collect(runs, Path("a"), 2, None)
    assert rows[2].failure == "it trapped (log: logs/dense-seed_13.log)"
    assert Path("a/logs/dense-seed_13.log").read_text() == "raw"
    Path("a/dense-seed_1.json").write_text("{")
    for folder in "ab":
        assert collector.collect(runs, Path(folder), 2, None) == rows
    assert sorted(job.arguments["seed"] for job in executed) == [1, 2, 13, 13, 13]
    collector.collect(runs_of(dense, seed=["2", "3"]), Path("a"), 2, None)
    assert sorted(path.stem for path in Path("a").glob("*.json")) == [
        "dense-seed_2",
        "dense-seed_3",
    ]


def test_a_run_on_a_board_is_never_cached(dense, executed):
    for _ in range(2):
        collector.collect(runs_of(dense, port="loop://"), Path("a"), 1, None)
    assert len(executed) == 2 and not cache_folder("results").exists()


@pytest.mark.parametrize("flags", [{"port": "loop://"}, {"cflags": "-include /some/x.h"}])
def test_what_only_this_machine_has_is_not_shipped(dense, flags):
    [run] = runs_of(dense, **flags)
    resolved = collector.resolve(run)
    with pytest.raises(InputError, match="without --scheduler"):
        Packer().pack(run, resolved.setup, resolved.job)


def test_runs_on_one_port_take_turns(monkeypatch):
    in_use = threading.Lock()

    def execute(job, stop):
        assert in_use.acquire(blocking=False)
        time.sleep(0.02)
        in_use.release()
        return Reply()

    monkeypatch.setattr(local, "execute", execute)
    Path("alias").symlink_to("tty")
    jobs = {str(n): Job("m", {"port": ("tty", "alias")[n % 2]}) for n in range(4)}
    assert len(list(local.run_locally(jobs, 4))) == 4


def test_a_run_whose_process_dies_is_no_verdict(dense):
    dies = "import os, sys\nif 'kbench.sweeps.job_child' in sys.orig_argv: os._exit(9)"
    Path("sitecustomize.py").write_text(dies)
    search_path = os.pathsep.join([str(Path.cwd()), *sys.path])
    done = cli("sweep", dense, "--target", "coralnpu", env={"PYTHONPATH": search_path})
    assert_refused(done, 3, "ended with status 9")


@pytest.mark.slow
def test_the_command_measures_what_run_does_and_reports_failures(dense):
    Path("cut.tflite").write_bytes(dense.read_bytes()[:100])
    Path("s.toml").write_text("models = ['.']\n[[budget]]\nmodel = 'dense'\nmax_cycles = 10")
    done = cli("sweep", "s.toml", "-o", "out")
    assert done.returncode == 1, done.stderr
    assert "error: cut: " in done.stderr and "--max-cycles is 10" in done.stderr
    assert kbench.load("out/dense.json").iterations == kbench.run(dense).iterations
    assert_refused(cli("sweep", dense, "--baseline", "out", "-o", "out"), 2, "another -o")


@pytest.mark.slow
def test_a_worker_gets_its_files_through_a_scheduler_that_lacks_kbench(dense, monkeypatch):
    monkeypatch.setattr(collector.cache, "fetch", lambda *_: None)
    distributed = pytest.importorskip("distributed")
    Path("mine.toml").write_text("base = 'iss'")
    Path("in.bin").write_bytes(bytes(range(16)))
    runs = runs_of(dense.name, target="mine.toml", input="in.bin")
    with (
        spawn([sys.executable, "-c", SCHEDULER], stdout=subprocess.PIPE) as scheduler,
        ThreadPoolExecutor() as pool,
    ):
        address = scheduler.stdout.readline().decode().strip()
        collected = pool.submit(collector.collect, runs, Path("out"), None, address)

        async def work():
            local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
            async with distributed.Worker(address, nthreads=1, **local):
                return await asyncio.wrap_future(collected)

        [row] = asyncio.run(work())
    here = kbench.run(dense, target="mine.toml", input="in.bin")
    assert row.result, row.failure
    local = {"log": None, "build_id": None, "provenance": None}  # a sweep adds the model's path
    assert replace(row.result, **local) == replace(here, **local)
    assert row.result.setup.run_key == here.setup.run_key


@pytest.mark.parametrize(
    "name",
    [
        *("index.html", "sweep.csv", "sweep.md", "junit.xml", "dense.json"),
        *("logs/dense.log", "reports/dense.html", "reports/d3.min.js"),
    ],
)
def test_a_file_of_the_users_is_never_replaced(dense, executed, name):
    own = Path("out", name)
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    for _ in range(2):
        with pytest.raises(InputError, match="not written by a sweep"):
            kbench.sweep(dense, output="out")
    assert (own.read_text(), executed) == ("mine", [])
    own.rename("elsewhere")
    own.symlink_to(Path("elsewhere").absolute())
    with pytest.raises(InputError, match="not written by a sweep"):
        kbench.sweep(dense, output="out")


def test_an_edited_file_is_kept_and_an_archived_folder_is_swept_again(dense, executed):
    kbench.sweep(dense, output="out")
    for name in ("sweep.csv", "dense.json"):
        with Path("out", name).open("a") as stream:
            stream.write("my remark")
    for seed in (1, 2):
        kbench.sweep(dense, output="out", seed=seed)
    kept = [path.read_text() for path in Path("out/.sweep/earlier").iterdir()]
    assert sum(text.endswith("my remark") for text in kept) == 2
    shutil.rmtree("out/.sweep")
    assert kbench.sweep(dense, output="out").passed
