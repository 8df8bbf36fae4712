"""Faults are planted in a rendered folder, which is rebuilt by hand and run on real Spike."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import kbench
from kbench.model.writer import GraphBuilder
from support import assert_refused, cli, processes_mentioning, rebuild, save_model, wait_until

SECOND_LAYER = "void Op1() { "


@pytest.fixture
def image(dense):
    return kbench.build(dense, profile=True, output="out")


def plant(image, code):
    rebuild(image, "model.cc", SECOND_LAYER, SECOND_LAYER + code)


def kept_log(image):
    [log] = image.folder.glob("runs/*/console.log")
    return log


@pytest.mark.slow
def test_a_wrong_layer_is_caught_though_the_softmax_hides_it(image):
    # The same amount added to every logit changes no probability.
    args = (image.folder / "model.cc").read_text().partition("kOp1 =")[2]
    args = args[: args.index(".output_offset = 0") + len(".output_offset = 0")]
    rebuild(image, "model.cc", "kOp1 =" + args, "kOp1 =" + args[:-1] + "1")
    done = cli("run", image.folder, "--json", "-")
    assert_refused(done, 1, "operator 1 (FULLY_CONNECTED)")
    result = json.loads(done.stdout)
    assert (result["outputs"], result["mismatch_index"]) == ("mismatch", 1)


@pytest.mark.slow
def test_a_broken_kernel_is_caught(image):
    rebuild(image, "firmware/builtin/quantized.h", "+ (1 << 30)", "- (int64_t{1} << 38)")
    result = kbench.run(image)
    assert (result.outputs, result.mismatch_index) == ("mismatch", 0)


@pytest.mark.slow
def test_a_wrong_float_layer_is_named(tmp_path):
    graph = GraphBuilder()
    x, y, z = graph.input((1, 8), "float32"), *(graph.tensor((1, 8), "float32") for _ in "yz")
    graph.add("LEAKY_RELU", [x], [y], alpha=0.25)
    graph.add("SOFTMAX", [y], [z], beta=1.0)
    image = kbench.build(save_model([graph.finish([z])], tmp_path / "float.tflite"))
    assert kbench.run(image).outputs == "match"
    rebuild(image, "model.cc", "0.25f", "0.26f")
    result = kbench.run(image)
    assert (result.outputs, result.mismatch_index) == ("mismatch", 0)


@pytest.mark.slow
def test_a_fault_after_the_warm_up_is_caught(image):
    plant(image, "static int calls; if (calls++) return; ")
    result = kbench.run(image)
    assert result.outputs == "mismatch"
    assert "after the last inference: element" in result.outputs_reason


@pytest.mark.slow
def test_an_operator_above_32_bits_counts_correctly(image):
    before = kbench.run(image).ops[1].cycles
    # Moves mcycle on by five whole wraps of its low word.
    plant(image, r'asm volatile("csrr t0, mcycleh; addi t0, t0, 5; csrw mcycleh, t0" ::: "t0"); ')
    result = kbench.run(image)
    assert result.ops[1].cycles - before == pytest.approx(5 * 2**32, abs=4)
    assert 0 < result.remainder < 1000


@pytest.mark.slow
def test_a_trap_names_its_cause_and_function(image):
    plant(image, "*reinterpret_cast<volatile int*>(0x70000000) = 1; ")
    done = cli("run", image.folder)
    words = ("store access fault", "0x70000000", "kbench::Op1", "operator 1 (FULLY_CONNECTED)")
    assert_refused(done, 3, *words, str(kept_log(image)))


@pytest.mark.slow
def test_a_stack_overflow_is_not_a_result(image):
    plant(image, "volatile char big[16400]; for (auto& byte : big) byte = 1; ")
    assert_refused(cli("run", image.folder), 3, "stack overflowed")


@pytest.mark.slow
def test_an_endless_run_is_stopped(image):
    plant(image, 'for (;;) asm volatile(""); ')
    assert_refused(cli("run", image.folder, "--timeout", 3), 3, "stopped after 3 s", "operator 1")
    assert "phase warm-up" in kept_log(image).read_text()
    assert processes_mentioning(image.elf) == []


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_an_interrupt_leaves_no_child(image, how):
    plant(image, 'for (;;) asm volatile(""); ')
    command = [sys.executable, "-m", "kbench", "run", "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        wait_until(
            lambda: any("operator" in p.read_text() for p in Path("out").glob("runs/*/*.log"))
        )
        assert processes_mentioning(image.elf)
        child.send_signal(how)
        assert "Traceback" not in child.communicate()[1]
    assert child.returncode in (128 + how, -signal.SIGKILL)
    wait_until(lambda: not processes_mentioning(image.elf), 10)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_that_lands_in_a_fork_hook_still_ends_the_program(how):
    program = f"""
import os, signal, subprocess, time
from kbench.cli.signals import raise_on_signals
signal.signal({int(how)}, signal.SIG_DFL)
raise_on_signals()
os.register_at_fork(after_in_parent=lambda: signal.raise_signal({int(how)}))
subprocess.run(["true"], preexec_fn=lambda: None)
time.sleep(20)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (128 + how, b"")
