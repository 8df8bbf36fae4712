"""Makes the installed kbench and its rules a repository. From `kbench bazel --print-loader`.

Keep this file in any package of the workspace, here the top one. In MODULE.bazel:

    kbench_repository = use_repo_rule("//:kbench.bzl", "kbench_repository")
    kbench_repository(name = "kbench")

or in WORKSPACE:

    load("//:kbench.bzl", "kbench_repository")
    kbench_repository(name = "kbench")

BUILD files then load their macros from "@kbench//:defs.bzl".
"""

def _command(ctx):
    if ctx.attr.python and ctx.path(ctx.attr.python).exists:
        return [ctx.attr.python, "-m", "kbench"]
    program = ctx.which("kbench")
    if not program:
        fail("kbench is not on PATH; activate its environment, or give kbench_repository its `python`")
    return [program]

def _kbench_repository_impl(ctx):
    labels = {"core_sim": ctx.attr.core_sim, "tflm": ctx.attr.tflm}
    options = ["--%s=%s" % (key.replace("_", "-"), label) for key, label in labels.items() if label]
    if not hasattr(ctx, "watch"):
        options.append("--cannot-watch")
    ctx.file("BUILD.bazel")  # makes the folder in which kbench is to write
    done = ctx.execute(_command(ctx) + ["bazel-action", "repository"] + options)
    if done.return_code:
        fail("kbench could not write its rules: " + done.stderr)

    # Before Bazel 7.1, an upgrade of kbench is seen only when the server restarts.
    if hasattr(ctx, "watch"):
        for path in json.decode(done.stdout):
            ctx.watch(path)

kbench_repository = repository_rule(
    implementation = _kbench_repository_impl,
    attrs = {
        "core_sim": attr.label(doc = "The RTL simulator, which gives Kelvin benchmarks an N_hw."),
        "python": attr.string(doc = "A Python that has kbench. Where it is absent, PATH is used."),
        "tflm": attr.label(doc = "A kbench_tflm or a cc_library, for every benchmark."),
    },
    environ = [
        "DOTNET_ROOT",
        "HOME",
        "KBENCH_CACHE",
        "LD_LIBRARY_PATH",
        "PATH",
        "PYTHONPATH",
        "XDG_CACHE_HOME",
    ],
    local = True,
)
