import subprocess
import sys
from collections import Counter
from functools import cache

import numpy as np
import pytest

from kbench.model.reader import read_model
from kbench.model.source import bundled_models, find_model
from support import ROOT, missing

STREAMING = ["soundstream", "soundstream_decoder"]
PUBLISHED = {"kws": "kws", "resnet": "resnet", "vww": "vww", "ad": "ad01"}
DIGESTS = {
    "soundstream": "284015e71cc42e99",
    "soundstream_decoder": "748f0bb04f7aae6e",
    "kws": "9b7ca7bec22ef91f",
    "resnet": "12510abec90f8737",
    "vww": "6c6ca176812b7a83",
    "ad": "1fa50325cb01983e",
}
FILTERED = {"CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV"}


@cache
def load(name):
    return find_model(name).read()


def run_oracle(model, seed, invocations=1):
    """Each computed tensor of the main subgraph after the last of some random inputs."""
    try:
        from tflite_micro.python.tflite_micro import runtime
    except ImportError:
        missing("tflite-micro has no wheel for this host")
    interpreter = runtime.Interpreter.from_bytes(
        model.data,
        arena_size=2**22,
        intrepreter_config=runtime.InterpreterConfig.kPreserveAllTensors,
    )
    (data,) = model.main.inputs
    limit = {"int8": 128, "int16": 8192}[data.dtype]
    random = np.random.RandomState(seed)
    for _ in range(invocations):
        interpreter.set_input(random.randint(-limit, limit, data.shape, data.dtype), 0)
        interpreter.invoke()
    computed = [t for op in model.main.operators for t in op.outputs if t.is_numeric]
    return {t: interpreter.GetTensor(t.index, 0)["tensor_data"].copy() for t in computed}


def test_listing_the_models_does_not_import_numpy():
    code = "import sys, models; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"False"


def test_descriptions_admit_what_the_models_are():
    assert set(bundled_models()) == {*STREAMING, *PUBLISHED}
    assert all("random weights" in line for line in bundled_models().values())
    assert all("stand-in" in bundled_models()[name].lower() for name in STREAMING)


@pytest.mark.parametrize("name", bundled_models())
def test_files_are_the_same_on_every_host(name):
    assert load(name).sha256[:16] == DIGESTS[name]


@pytest.mark.parametrize("name", bundled_models())
def test_tensor_names_are_unique(name):
    names = [tensor.name for tensor in load(name).main.tensors]
    assert len(set(names)) == len(names)


@pytest.mark.parametrize("name", PUBLISHED)
def test_mlperf_models_have_the_published_architecture(name, shared):
    def describe(model):
        producers = {op.outputs[0]: op.index for op in model.main.operators}

        def layout(tensor):
            scales = len(tensor.quantization.scales) if tensor.quantization else 0
            return tensor.dtype, tensor.shape, scales, producers.get(tensor)

        return [
            (op.type, op.options, [layout(tensor) for tensor in op.inputs + op.outputs])
            for op in model.main.operators
        ]

    published = (shared / "models" / f"{PUBLISHED[name]}_int8.tflite").read_bytes()
    assert describe(load(name)) == describe(read_model(published, name))


@pytest.mark.parametrize(
    ("name", "operators", "variables", "state_bytes", "biases"),
    [
        (
            "soundstream",
            {"CONV_2D": 23, "ADD": 9, "CONCATENATION": 14, "STRIDED_SLICE": 14},
            14,
            27_616,
            5_056,
        ),
        (
            "soundstream_decoder",
            {
                "CONV_2D": 19,
                "TRANSPOSE_CONV": 8,
                "ADD": 17,
                "SUB": 8,
                "SPLIT": 2,
                "CONCATENATION": 20,
                "STRIDED_SLICE": 26,
            },
            18,
            25_824,
            4_993,
        ),
    ],
)
def test_soundstream_has_the_layers_of_lyra(name, operators, variables, state_bytes, biases):
    main, init = load(name).subgraphs
    common = {"CALL_ONCE": 1, "RESHAPE": 2, "DEPTHWISE_CONV_2D": 9, "LEAKY_RELU": 22}
    stores = {"VAR_HANDLE": variables, "ASSIGN_VARIABLE": variables}
    expected = {**operators, **common, **stores, "READ_VARIABLE": variables}
    assert Counter(op.type for op in main.operators) == expected
    assert Counter(op.type for op in init.operators) == stores
    assert sum(tensor.nbytes for tensor in init.tensors) == state_bytes

    layers = [op for op in main.operators if op.type in FILTERED]
    steps = [(op.inputs[2] if op.type == "TRANSPOSE_CONV" else op.outputs[0]) for op in layers]
    weights = np.array([op.inputs[1].size for op in layers])
    assert weights.sum() == 655_296
    assert weights @ [tensor.shape[2] for tensor in steps] == 1_995_008
    assert sum(op.inputs[-1].size for op in layers) == biases


@pytest.mark.parametrize("name", bundled_models())
@pytest.mark.slow
def test_every_layer_is_alive_unsaturated_and_depends_on_the_input(name):
    # Enough frames to fill the longest history, which starts as zeros.
    invocations = 25 if name in STREAMING else 1
    runs = [run_oracle(load(name), seed, invocations) for seed in range(8)]
    for tensor in runs[0]:
        values = np.array([run[tensor] for run in runs])
        limits = np.iinfo(tensor.dtype)
        rectified = tensor.quantization.zero_points[0] == limits.min
        assert np.mean(values == limits.max) < 0.001, tensor.name
        assert np.mean(values == limits.min) < (0.7 if rectified else 0.001), tensor.name
        assert values.std() > {"int8": 2, "int16": 100}[tensor.dtype], tensor.name
        assert np.mean(values[1:] != values[:-1]) > 0.1, tensor.name
