"""Checks a call of the kelvin_benchmark_* macros, so that nothing else is measured in silence."""

# What would change the program that is measured, and what to give instead.
_REFUSED = {
    "copts": "give `cflags`",
    "defines": "give `cflags`",
    "deps": "give `tflm`",
    "hdrs": "give `source` or `kernels`",
    "kelvin_binary_info": "it replaces the benchmark with your own program, so keep upstream's macro for this call",
    "linkopts": "give `cflags`",
    "local_defines": "give `cflags`",
    "srcs": "give `source` or `kernels`",
    "test_data": "give `test_data_input`",
    "tflm_include": "give `tflm`",
    "tflm_lib": "give `tflm`",
}
_SYNONYMS = {"arena_size_bytes": "arena", "test_data_input": "input", "test_data_output": "expect_output"}

# One dictionary of keywords may serve all the macros, so each takes the others' quietly.
_OF_ANY_MACRO = [
    "asic_host_images",
    "asic_target",
    "benchmark_path",
    "fpga_host_images",
    "fpga_target",
    "host_images",
    "hw_test_size",
    "hw_test_tags",
    "iss_test_size",
    "iss_test_tags",
    "target",
]

def check_upstream_call(name, target, profile, kwargs, own_keywords):
    """Fails on what would change the measurement, and warns of a keyword that nothing knows.

    Args:
      name: The benchmark's.
      target: What the macro builds for.
      profile: The fourth argument, which is the input in upstream's later macros.
      kwargs: The keywords that the macro does not name.
      own_keywords: Those that kbench adds to upstream's.
    """
    if type(profile) not in ("bool", "int", "NoneType"):
        fail("%s: profile is %r; give True or False, and pass what follows `iterations` by keyword" % (name, profile))
    if kwargs.get("target") not in (None, target):
        fail("%s: this macro builds for %s; use kbench_benchmark, fpga_target or asic_target for another target" % (name, target))
    for theirs, ours in _SYNONYMS.items():
        if kwargs.get(theirs) and kwargs.get(ours) and kwargs[theirs] != kwargs[ours]:
            fail("%s: %s and %s differ; give one of them" % (name, theirs, ours))
    for key, value in kwargs.items():
        if key in _REFUSED:
            if value:
                fail("%s: kbench cannot honour %s; %s" % (name, key, _REFUSED[key]))
        elif key not in own_keywords + _OF_ANY_MACRO and key not in _SYNONYMS:
            # Upstream accepts any keyword, but this may be a misspelling of one that matters.
            print("%s: the keyword %s is unknown, and is ignored" % (name, key))  # buildifier: disable=print
