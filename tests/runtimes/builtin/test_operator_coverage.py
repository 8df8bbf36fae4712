"""Every operator that Google's interpreter registers has a kernel, or a stated reason."""

import re
from pathlib import Path

import flatbuffers
import pytest

from kbench.runtimes.builtin.ops import preparers
from support import missing

# Why an operator has no kernel. Ethos-U's needs no entry: this interpreter is built without it.
REASONS: dict[str, str] = {}


def model_of(schema, code, name):
    """One operator, and then one that nothing registers, so that set-up goes no further."""
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.subgraphs, model.buffers = 3, [graph], [schema.BufferT()]
    graph.tensors, graph.inputs, graph.outputs, graph.operators = [], [], [], []
    model.operatorCodes = []
    for index, number in enumerate((code, schema.BuiltinOperator.DELEGATE)):
        kind, op = schema.OperatorCodeT(), schema.OperatorT()
        kind.builtinCode, kind.deprecatedBuiltinCode, kind.customCode = (
            number,
            min(number, 127),
            name,
        )
        # A builtin operator with custom options is refused just after it is looked up.
        op.opcodeIndex, op.inputs, op.outputs, op.customOptions = index, [], [], [0]
        op.builtinOptionsType = schema.BuiltinOptions.VarHandleOptions  # Python counts variables
        op.builtinOptions = schema.VarHandleOptionsT()
        model.operatorCodes.append(kind)
        graph.operators.append(op)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


@pytest.fixture
def registered(capfd):
    """The interpreter has no list to give, so it is offered each name that it could know."""
    try:
        from tflite_micro.python.tflite_micro import _runtime, runtime
    except ImportError:
        missing("Google's interpreter is not installed")
    schema = runtime.schema_fb
    codes = {name: code for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    # A custom operator's name must be among the strings of the interpreter's library.
    strings = re.findall(
        rb"(?<![!-~])[A-Za-z][\w-]{3,60}(?=\0)", Path(_runtime.__file__).read_bytes()
    )
    offers = [(name, name) for name in codes.keys() - {"CUSTOM"}]
    offers += [(name.decode(), "CUSTOM") for name in set(strings)]

    def is_registered(name, kind):
        with pytest.raises(RuntimeError):
            runtime.Interpreter.from_bytes(model_of(schema, codes[kind], name), arena_size=2**14)
        said = capfd.readouterr().err
        assert "registration" in said or "with custom options" in said, said
        return not re.search(rf"Failed to get registration from op code {kind}\s", said)

    return {name for name, kind in offers if is_registered(name, kind)}


@pytest.mark.slow
def test_every_operator_of_the_interpreter_has_a_kernel_or_a_reason(registered):
    assert {"CONV_2D", "SignalRfft"} <= registered
    assert registered.isdisjoint({"STABLEHLO_ABS", "DELEGATE"})
    assert sorted(registered - preparers().keys() - REASONS.keys()) == []
    assert sorted(REASONS.keys() - (registered - preparers().keys())) == []
