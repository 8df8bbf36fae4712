"""A user's FULLY_CONNECTED with faults in it, of which a word in the image chooses one."""

import struct

import kbench
from kbench.runtimes.builtin.starter import new_kernels

_MARK = 0x7E57AB1E
RIGHT = "Kernel<int8_t, int8_t, int32_t>(args);"

# `call` counts this layer's calls, `at` is an element, and `victim` a layer: the seed picks both.
FAULTS = {
    "computes nothing": "",
    "leaves one element out": f"const int8_t old = out[at]; {RIGHT} out[at] = old;",
    "is one step off in one element": f"{RIGHT} out[at] ^= 1;",
    "works only in its first call": f"if (call == 0) {RIGHT}",
    "skips its first call": f"if (call > 0) {RIGHT}",
    "skips one timed call": f"if (call != 2) {RIGHT}",
    "skips every timed call": f"if (call == 0 || call > 3) {RIGHT}",
    "is a step off from its second call on": f"{RIGHT} out[at] ^= call > 0;",
    "reads stale state": f"static int8_t last; {RIGHT} out[at] += last; last = in[at] | 1;",
    "counts on a cleared output": f"const int8_t old = out[at]; {RIGHT} out[at] += old;",
    "clobbers its input": f"{RIGHT} in[at] ^= 1;",
    "writes into a live tensor": f"{RIGHT} kept[at] ^= 0x40;",
    "writes into a dead place": f"{RIGHT} dead[at] ^= 1;",
    "writes into the weights": f"{RIGHT} for (int i = 0; i < 16; ++i) weights[i] = ~weights[i];",
}


def write_kernel(model, folder, run):
    [path] = new_kernels("FULLY_CONNECTED", model, folder)
    text = path.read_text()
    assert f"{{ {RIGHT} }}" in text
    path.write_text(text.replace(f"{{ {RIGHT} }}", f"{{\n{run}\n}}"))
    return folder


def build_mutants(model, folder, layers, **options):
    """One image with every fault, since a build for each would take too long."""
    cases = "\n".join(f"case {n}: {{ {code} }} break;" for n, code in enumerate(FAULTS.values(), 1))
    run = f"""
  static volatile uint32_t choice[] = {{{_MARK}, 0, 0, 0}};
  static int calls;
  static int8_t* outputs[{layers}];
  const int layer = calls % {layers}, call = calls++ / {layers}, at = choice[2], victim = choice[3];
  int8_t* const out = outputs[layer] = args.layer.output->mutable_data<int8_t>();
  int8_t* const in = args.layer.input->mutable_data<int8_t>();
  int8_t* const weights = args.layer.weights->mutable_data<int8_t>();
  int8_t* const kept = outputs[0];
  int8_t* const dead = outputs[1];
  switch (layer == victim ? choice[1] : 0) {{
    {cases}
    default: {RIGHT}
  }}"""
    kernels = write_kernel(model, folder / "kernels", run)
    return kbench.build(model, kernels=kernels, output=folder / "image", **options)


def choose(image, fault, at, victim):
    data = bytearray(image.elf.read_bytes())
    mark = struct.pack("<I", _MARK)
    assert data.count(mark) == 1
    number = 0 if fault is None else 1 + list(FAULTS).index(fault)
    struct.pack_into("<3I", data, data.index(mark) + 4, number, at, victim)
    image.elf.write_bytes(data)
