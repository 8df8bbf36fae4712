"""A call of each macro, with every keyword."""

load(
    "@kbench//:defs.bzl",
    "kbench_benchmark",
    "kbench_tflm",
    "kelvin_benchmark_asic",
    "kelvin_benchmark_devices",
    "kelvin_benchmark_fpga",
    "kelvin_benchmark_simulator",
)

BUILD = dict(
    arena_in = "ram",
    cflags = "-fno-inline",
    kernels = "reference",
    max_events = 64,
    opt = "s",
    runtime = "builtin",
    seed = 3,
    tflm = ":library",
    toolchain = "riscv64-unknown-elf-",
    warmup = 2,
    weights_in = "ram",
)

TESTS = dict(
    core_sim = "core_sim.sh",
    hw_test_size = "large",
    hw_test_tags = ["a"],
    iss_test_size = "medium",
    iss_test_tags = ["b"],
    runner = "cyclesim",
)

COMMON = dict(
    iterations = 2,
    model = "dense.tflite",
    profile = False,
    tags = ["c"],
    visibility = ["//visibility:public"],
)

UPSTREAM = dict(
    arena_size_bytes = 4096,
    test_data_input = "input.bin",
    unknown_to_kbench = True,
)

HOST = dict(
    asic_host_images = ["input.bin"],
    asic_target = "asic",
    fpga_host_images = ["input.bin"],
    fpga_target = "fpga",
    host_images = ["core_sim.sh"],
)

def calls():
    kbench_tflm(
        name = "library",
        archives = [],
        defines = ["A"],
        hdrs = [],
        includes = ["."],
        platform = None,
        deps = [],
    )

    kbench_benchmark(
        name = "plain",
        arena = 4096,
        input = "input.bin",
        target = "iss",
        **(BUILD | TESTS | COMMON)
    )

    kelvin_benchmark_simulator(
        name = "simulator",
        **(BUILD | TESTS | COMMON | UPSTREAM)
    )

    kelvin_benchmark_fpga(
        name = "fpga",
        **(BUILD | COMMON | UPSTREAM | HOST)
    )

    kelvin_benchmark_asic(
        name = "asic",
        **(BUILD | COMMON | UPSTREAM | HOST)
    )

    kelvin_benchmark_devices(
        name = "devices",
        **(BUILD | COMMON | UPSTREAM | HOST)
    )
