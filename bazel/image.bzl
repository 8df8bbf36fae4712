"""Builds and runs an image with the installed kbench, so that counts are those of `kbench run`."""

load(":installation.bzl", "TARGETS", "TFLM")
load(":tflm.bzl", "TflmInfo", "tflm_aspect")

# kbench, its compiler, its simulators and its cache are this machine's, and a sandbox would hide
# some and make the rest read-only. The launcher's text names their versions for Bazel's caches.
_ON_THIS_MACHINE = {"no-remote-exec": "1", "no-sandbox": "1"}
_LAUNCHER = attr.label(default = Label("//:launcher"), allow_single_file = True)

_BundledModelInfo = provider("A model that kbench generates.", fields = ["name"])
_ImageInfo = provider("A folder as `kbench build` leaves it.", fields = ["folder"])

bundled_model = rule(implementation = lambda ctx: [_BundledModelInfo(name = ctx.label.name)])

def _add_tflm(ctx, args):
    """Adds the library's arguments, and gives its files."""
    library = ctx.attr.tflm[TflmInfo]
    if not library.archives:
        fail("%s has no static library; give a cc_library or a kbench_tflm" % ctx.attr.tflm.label)
    listing = ctx.actions.declare_file(ctx.label.name + ".headers")
    ctx.actions.write(listing, json.encode([header.path for header in library.headers.to_list()]))
    args.add(listing, format = "--headers=%s")
    args.add_all(library.archives, format_each = "--tflm-lib=%s")
    args.add_all(library.includes, format_each = "--library-include=%s")
    args.add_all(library.defines, format_each = "--library-define=%s")
    return depset([listing], transitive = [library.archives, library.headers])

def _image_impl(ctx):
    folder = ctx.actions.declare_directory(ctx.label.name + ".build")
    args = ctx.actions.args().add_all(["bazel-action", "build"]).add_all(ctx.attr.options)
    args.add("--output=" + folder.path)
    args.add(ctx.outputs.elf, format = "--elf=%s")
    args.add(ctx.outputs.bin, format = "--bin=%s")
    args.add_all(ctx.files.target_file, format_each = "--target=./%s")
    args.add_all(ctx.files.input, format_each = "--input=%s")
    library = [_add_tflm(ctx, args)] if ctx.attr.tflm else []
    if _BundledModelInfo in ctx.attr.model:
        args.add(ctx.attr.model[_BundledModelInfo].name)
    elif len(ctx.files.model) == 1:
        args.add("./" + ctx.files.model[0].path)
    else:
        fail("model %s has %d files; give one .tflite file" % (ctx.attr.model.label, len(ctx.files.model)))
    ctx.actions.run(
        executable = ctx.file._launcher,
        arguments = [args],
        inputs = depset(ctx.files.model + ctx.files.target_file + ctx.files.input, transitive = library),
        outputs = [ctx.outputs.elf, ctx.outputs.bin, folder],
        execution_requirements = _ON_THIS_MACHINE,
        mnemonic = "KbenchBuild",
        progress_message = "Building the benchmark %{label}",
    )
    return [DefaultInfo(files = depset([ctx.outputs.elf, ctx.outputs.bin])), _ImageInfo(folder = folder)]

_image = rule(
    implementation = _image_impl,
    attrs = {
        "bin": attr.output(),
        "elf": attr.output(),
        "input": attr.label(allow_single_file = True),
        "model": attr.label(allow_files = True, mandatory = True),
        "options": attr.string_list(),
        "target_file": attr.label(allow_single_file = True),
        "tflm": attr.label(aspects = [tflm_aspect]),
        "_launcher": _LAUNCHER,
    },
)

# buildifier: disable=function-docstring-args
def image_targets(
        name,
        benchmark,
        model,
        target,
        common,
        profile = False,
        iterations = 3,
        warmup = None,
        runtime = None,
        kernels = None,
        arena = None,
        input = None,
        seed = None,
        weights_in = None,
        arena_in = None,
        max_events = None,
        tflm = None,
        toolchain = None,
        opt = None,
        cflags = None):
    """Gives `name`.elf and `name`.bin. The options are those of `kbench build`."""
    is_bundled = type(target) == "string" and target in TARGETS
    if type(target) == "string" and not (is_bundled or ":" in target or "/" in target or "." in target):
        fail("there is no target %s; give a TOML file's label or one of %s" % (target, ", ".join(TARGETS)))
    options = {
        "arena": arena,
        "arena-in": arena_in,
        "cflags": cflags,
        "kernels": kernels,
        "max-events": max_events,
        "opt": opt,
        "runtime": runtime,
        "seed": seed,
        "target": target if is_bundled else None,
        "toolchain": toolchain,
        "warmup": warmup,
        "weights-in": weights_in,
    }
    defines = [
        "-DITERATIONS=%s" % (1 if profile else iterations),  # a profile is of one inference
        "-DPROFILE=%d" % (1 if profile else 0),
        "-DBENCHMARK_NAME=" + benchmark,
    ]
    _image(
        name = name,
        bin = name + ".bin",
        elf = name + ".elf",
        input = input,
        model = model,
        options = defines + ["--%s=%s" % (key, value) for key, value in options.items() if value != None],
        target_file = None if is_bundled else target,
        tflm = None if runtime == "builtin" else tflm or TFLM,
        **common
    )

def _flash_archive_impl(ctx):
    folder = ctx.attr.image[_ImageInfo].folder
    paths = [file.path for file in [ctx.outputs.tar, folder] + ctx.files.host_images]
    ctx.actions.run(
        executable = ctx.file._launcher,
        arguments = ["bazel-action", "archive", "--"] + paths,
        inputs = [folder] + ctx.files.host_images,
        outputs = [ctx.outputs.tar],
        execution_requirements = _ON_THIS_MACHINE,
        mnemonic = "KbenchArchive",
    )

flash_archive = rule(
    implementation = _flash_archive_impl,
    attrs = {
        "host_images": attr.label_list(allow_files = True),
        "image": attr.label(providers = [_ImageInfo]),
        "tar": attr.output(),
        "_launcher": _LAUNCHER,
    },
)

def _quoted(word):
    return "'" + word.replace("'", "'\\''") + "'"

def _image_test_impl(ctx):
    folder = ctx.attr.image[_ImageInfo].folder
    words = ["./" + ctx.file._launcher.short_path, "bazel-action", "test", "./" + folder.short_path]
    runfiles = ctx.runfiles([ctx.file._launcher, folder] + ctx.files.core_sim)
    if ctx.attr.runner:
        words.append("--runner=" + ctx.attr.runner)
    if ctx.attr.core_sim:
        words.append("--core-sim=" + ctx.executable.core_sim.short_path)
        runfiles = runfiles.merge(ctx.attr.core_sim[DefaultInfo].default_runfiles)
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(script, "#!/bin/sh\nexec %s\n" % " ".join([_quoted(word) for word in words]), True)
    return [DefaultInfo(executable = script, runfiles = runfiles), testing.ExecutionInfo(_ON_THIS_MACHINE)]

image_test = rule(
    implementation = _image_test_impl,
    attrs = {
        "core_sim": attr.label(allow_files = True, executable = True, cfg = "target"),
        "image": attr.label(providers = [_ImageInfo]),
        "runner": attr.string(),
        "_launcher": _LAUNCHER,
    },
    test = True,
)
