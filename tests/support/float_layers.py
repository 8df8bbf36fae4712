"""Small float models, one for each kind of layer, and Google's interpreter to run them."""

import numpy as np
from tflite_micro.python.tflite_micro import runtime

from kbench.model.reader import read_model
from kbench.model.rewrites import rewrites
from kbench.model.writer import GraphBuilder, write_model
from kbench.runtimes.builtin.program import prepare

SAME, VALID = 0, 1
STRIDES = {"stride_w": 1, "stride_h": 1}
WINDOW = {**STRIDES, "dilation_w_factor": 1, "dilation_h_factor": 1}


class Net(GraphBuilder):
    def __init__(self, *shape):
        super().__init__()
        self.random = np.random.default_rng(0)
        self.x = self.input(shape, "float32")

    def weights(self, *shape):
        spread = np.prod(shape[1:]) ** -0.5
        return self.constant(self.random.normal(0, spread, shape).astype(np.float32))

    def ints(self, *values):
        return self.constant(np.array(values, np.int32))

    def layer(self, kind, inputs, shape=None, name="", dtype="float32", **options):
        name = name and f"model/{name}/BiasAdd"
        output = self.tensor(shape or inputs[0].shape, dtype, name=name)
        self.add(kind, inputs, [output], **options)
        return output

    def conv(self, x, channels, name="", size=1, stride=1, padding=VALID):
        sides = [-(-(n - (size - 1) * padding) // stride) for n in x.shape[1:3]]
        inputs = [x, self.weights(channels, size, size, x.shape[3]), self.weights(channels)]
        options = WINDOW | {"stride_w": stride, "stride_h": stride, "padding": padding}
        return self.layer("CONV_2D", inputs, (1, *sides, channels), name, **options)

    def depthwise(self, x, name="", multiplier=1):
        channels = x.shape[3] * multiplier
        inputs = [x, self.weights(1, 3, 3, channels), self.weights(channels)]
        options = WINDOW | {"depth_multiplier": multiplier, "padding": SAME}
        return self.layer("DEPTHWISE_CONV_2D", inputs, (*x.shape[:3], channels), name, **options)

    def dense(self, x, units, name=""):
        inputs = [x, self.weights(units, x.shape[-1]), self.weights(units)]
        shape = (*x.shape[:-1], units)
        return self.layer("FULLY_CONNECTED", inputs, shape, name, keep_num_dims=True)

    def handle(self):
        return self.layer("VAR_HANDLE", [], (1,), dtype="resource", container="", shared_name="s")

    def model(self, *outputs, others=()):
        return read_model(write_model([self.finish(outputs), *others]), "net")


def rewritten(model, lanes=1):
    """By name: the words, and the model, which the builtin runtime must take."""
    found = {r.name: (r.change, read_model(r.data, r.name)) for r in rewrites(model, lanes)}
    for _, each in found.values():
        prepare(each)
    return found


def types(model):
    return [op.type for op in model.main.operators]


def interpreted(model, inferences=3):
    """The last inference's first output."""
    interpreter = runtime.Interpreter.from_bytes(model.data, arena_size=2**23)
    random = np.random.default_rng(1)
    for _ in range(inferences):
        for at, tensor in enumerate(model.main.inputs):
            values = random.uniform(-1, 1, tensor.shape) * (100 if tensor.quantization else 1)
            interpreter.set_input(values.astype(tensor.dtype), at)
        interpreter.invoke()
    return interpreter.get_output(0).astype(float)


def assert_close(model, original, share=0.1):
    found, expected = interpreted(model), interpreted(original)
    assert np.linalg.norm(found - expected) <= share * np.linalg.norm(expected)
