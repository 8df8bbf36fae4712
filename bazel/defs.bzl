"""kbench's macros. The other files of this repository are private."""

load(":image.bzl", "flash_archive", "image_targets", "image_test", "test_flags")
load(":installation.bzl", "CORE_SIM", "OPTIONS")
load(":tflm.bzl", _kbench_tflm = "kbench_tflm")
load(":upstream.bzl", "check_upstream_call")

kbench_tflm = _kbench_tflm

_COMMON_KEYWORDS = ["tags", "visibility"]
_TEST_KEYWORDS = ["core_sim"] + [name for name, option in OPTIONS.items() if option["stage"] == "test"]
_BUILD_KEYWORDS = ["tflm"] + [name for name, option in OPTIONS.items() if option["stage"] == "build" and name != "target"]

def _picked(kwargs, keys):
    return {key: kwargs[key] for key in keys if key in kwargs}

def _build_options(name, target, iterations, profile, kwargs):
    check_upstream_call(name, target, profile, kwargs, _COMMON_KEYWORDS + _TEST_KEYWORDS + _BUILD_KEYWORDS)
    return dict(
        _picked(kwargs, _BUILD_KEYWORDS),
        arena = kwargs.get("arena_size_bytes") or kwargs.get("arena"),
        input = kwargs.get("test_data_input") or kwargs.get("input"),
        iterations = iterations,
        mimics_upstream = True,
        profile = profile,
    )

def kbench_benchmark(
        name,
        model,
        *,
        target = "iss",
        runner = None,
        core_sim = None,
        hw_test_size = "medium",
        hw_test_tags = [],
        iss_test_size = "small",
        iss_test_tags = [],
        tags = [],
        visibility = None,
        **options):
    """Gives N_elf.elf, N_elf.bin, the test N_iss, perhaps the test N_hw, and the suite N.

    Args:
      name: N, which is also BENCHMARK_NAME.
      model: A .tflite file, a C array, or a bundled model such as "@kbench//models:kws".
      target: A name from `kbench targets`, or the label of a target file.
      runner: What runs N_iss, by default the target's runner.
      core_sim: The RTL simulator that runs N_hw. For "kelvin" it defaults to the workspace's.
      hw_test_size: The size of N_hw.
      hw_test_tags: More tags for N_hw.
      iss_test_size: The size of N_iss.
      iss_test_tags: More tags for N_iss.
      tags: Tags for every target.
      visibility: The visibility of every target.
      **options: Those of `kbench run`, and `tflm`. The ones that decide no image apply to N_iss,
        and `expect_output` and `tolerance` to N_hw as well.
    """
    image = name + "_elf"
    run_options = _picked(options, _TEST_KEYWORDS)
    build_options = {key: value for key, value in options.items() if key not in run_options}
    expected, tolerance = run_options.pop("expect_output", None), run_options.get("tolerance")
    image_targets(image, name, model, target, dict(tags = tags, visibility = visibility), prints_all = bool(tolerance), **build_options)
    flags = test_flags(run_options, options.get("kernels"))

    tests = {name + "_iss": dict(options = flags, runner = runner, size = iss_test_size, tags = ["iss"] + iss_test_tags)}
    core_sim = core_sim or (CORE_SIM if target == "kelvin" else None)
    if core_sim:
        tests[name + "_hw"] = dict(
            core_sim = core_sim,
            options = test_flags({"tolerance": tolerance}, None),
            runner = "core_sim",
            size = hw_test_size,
            tags = ["systemc"] + hw_test_tags,
        )
    for test, attributes in tests.items():
        attributes["tags"] = depset(attributes["tags"] + tags).to_list()
        image_test(name = test, image = image, expect_output = expected, visibility = visibility, **attributes)
    native.test_suite(name = name, tests = tests.keys(), tags = tags, visibility = visibility)

def kelvin_benchmark_simulator(
        name,
        model,
        iterations,
        profile = False,
        hw_test_size = "medium",
        hw_test_tags = [],
        iss_test_size = "small",
        iss_test_tags = [],
        **kwargs):
    """`kbench_benchmark` for the kelvin target, with the arguments of upstream's macro.

    Args:
      name: As for `kbench_benchmark`, like all but the last.
      model: The model.
      iterations: Inferences to time.
      profile: Whether to time each operator of one inference instead.
      hw_test_size: The size of N_hw.
      hw_test_tags: More tags for N_hw.
      iss_test_size: The size of N_iss.
      iss_test_tags: More tags for N_iss.
      **kwargs: `test_data_input`, `test_data_output`, `arena_size_bytes` and kbench's own. One
        that would change what is measured is refused, and the rest are ignored.
    """
    options = _build_options(name, "kelvin", iterations, profile, kwargs)
    kwargs["expect_output"] = kwargs.get("test_data_output") or kwargs.get("expect_output")
    kbench_benchmark(
        name = name,
        model = model,
        target = "kelvin",
        hw_test_size = hw_test_size,
        hw_test_tags = hw_test_tags,
        iss_test_size = iss_test_size,
        iss_test_tags = iss_test_tags,
        **(options | _picked(kwargs, _COMMON_KEYWORDS + _TEST_KEYWORDS))
    )

def _device_targets(name, model, device, options, kwargs):
    common, image, archive = _picked(kwargs, _COMMON_KEYWORDS), name + "_kelvin", name + "_extflash"
    image_targets(image, name, model, kwargs.get(device + "_target", device), common, **options)
    flash_archive(
        name = archive,
        host_images = kwargs.get("host_images", []) + kwargs.get(device + "_host_images", []),
        image = image,
        tar = archive + ".tar",
        **common
    )
    native.filegroup(name = name, srcs = [image, archive], **common)

def kelvin_benchmark_fpga(name, model, iterations, profile = False, **kwargs):
    """Gives N_kelvin.elf, N_kelvin.bin, the flash archive N_extflash, and the filegroup N.

    Args:
      name: N, which is also BENCHMARK_NAME.
      model: The model.
      iterations: Inferences to time.
      profile: Whether to time each operator of one inference instead.
      **kwargs: As for `kelvin_benchmark_simulator`. `host_images` and `fpga_host_images` join
        the archive, and `fpga_target` is the label of a target file to use instead of "fpga".
    """
    _device_targets(name, model, "fpga", _build_options(name, "fpga", iterations, profile, kwargs), kwargs)

def kelvin_benchmark_asic(name, model, iterations, profile = False, **kwargs):
    """`kelvin_benchmark_fpga` for the ASIC, with `asic_host_images` and `asic_target`."""
    _device_targets(name, model, "asic", _build_options(name, "asic", iterations, profile, kwargs), kwargs)

def kelvin_benchmark_devices(name, model, iterations, profile = False, **kwargs):
    """Both of those, as N_fpga and N_asic, and the filegroup N."""
    kelvin_benchmark_asic(name + "_asic", model, iterations, profile, **kwargs)
    kelvin_benchmark_fpga(name + "_fpga", model, iterations, profile, **kwargs)
    native.filegroup(name = name, srcs = [name + "_asic", name + "_fpga"], **_picked(kwargs, _COMMON_KEYWORDS))
