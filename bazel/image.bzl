"""Builds and runs an image with the installed kbench, so that counts are those of `kbench run`."""

load(":installation.bzl", "KERNEL_SETS", "OPTIONS", "TARGETS", "TFLM")
load(":tflm.bzl", "TflmInfo", "tflm_aspect")

# kbench, its compiler, its simulators and its cache are this machine's, and a sandbox would hide
# some and make the rest read-only. The launcher's text names their versions for Bazel's caches.
_ON_THIS_MACHINE = {"no-remote-exec": "1", "no-sandbox": "1"}
_LAUNCHER = attr.label(default = Label("//:launcher"), allow_single_file = True)

def _flag(key):
    return "--" + key.replace("_", "-")

def _is_one_file(key):
    return OPTIONS[key]["contents"] == "file" and OPTIONS[key]["form"] != "paths"

# The options of a build that name files, each with the flag that takes one.
_FILE_FLAGS = {
    key: _flag(key) + ("-file" if option["contents"] == "sources" else "")
    for key, option in OPTIONS.items()
    if option["stage"] == "build" and option["contents"] in ("file", "sources")
}

# With none of these, a build reads only what its rule declares.
_MAY_READ_MORE = ["cflags", "source", "toolchain"]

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
    files = ctx.files.model + ctx.files.outside + (ctx.files._outside_links if ctx.files.outside else [])
    args.add_all(ctx.files.outside, format_each = "--outside=%s")
    for key, flag in _FILE_FLAGS.items():
        files = files + getattr(ctx.files, key + "_files")
        args.add_all(getattr(ctx.files, key + "_files"), format_each = flag + "=./%s")
    for label, positions in ctx.attr.member_files.items():
        files = files + label.files.to_list()
        for position in positions.split(","):
            args.add_all(label.files, format_each = "--member-file=" + position + "=./%s")
    library = [_add_tflm(ctx, args)] if ctx.attr.tflm else []
    if _BundledModelInfo in ctx.attr.model:
        args.add(ctx.attr.model[_BundledModelInfo].name)
    elif len(ctx.files.model) == 1:
        args.add("./" + ctx.files.model[0].path)
    else:
        fail("model %s has %d files; give one .tflite file or C array" % (ctx.attr.model.label, len(ctx.files.model)))
    ctx.actions.run(
        executable = ctx.file._launcher,
        arguments = [args],
        inputs = depset(files, transitive = library),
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
        "member_files": attr.label_keyed_string_dict(allow_files = True),
        "model": attr.label(allow_files = True, mandatory = True),
        "options": attr.string_list(),
        "outside": attr.label(allow_single_file = True),
        "tflm": attr.label(aspects = [tflm_aspect]),
        "_launcher": _LAUNCHER,
        "_outside_links": attr.label(default = Label("//:outside_links")),
    } | {
        key + "_files": (attr.label if _is_one_file(key) else attr.label_list)(allow_files = True)
        for key in _FILE_FLAGS
    },
)

def _flags(options):
    words = []
    for key, value in options.items():
        form = OPTIONS[key]["form"]
        if value == None or (form == "switch" and not value):
            continue
        if form == "switch":
            words.append(_flag(key))
        elif type(value) == "dict":
            words += ["%s=%s=%s" % (_flag(key), name, item) for name, item in value.items()]
        else:
            words += ["%s=%s" % (_flag(key), item) for item in (value if type(value) == "list" else [value])]
    return words

# buildifier: disable=function-docstring-args
# buildifier: disable=function-docstring-return
def test_flags(options, kernels):
    """The flags of `kbench run` for a test. `require_kernels = True` means the image's own."""
    required = options.get("require_kernels")
    if required and required in (True, kernels):
        return _flags(dict(options, require_kernels = None)) + ["--require-own-kernels"]
    stack, wanted = _stack(kernels or []), _stack(required or [])
    if len(stack) > 1 and wanted and all([member in stack for member in wanted]):
        members = ["--require-member=%d" % stack.index(member) for member in wanted]
        return _flags(dict(options, require_kernels = None)) + members
    if type(required) == "list":
        required = ",".join([str(member) for member in required])
    return _flags(dict(options, require_kernels = required or None))

def _stack(kernels):
    """The members of `kernels`. Each is a set's name, a folder's path, or a list of labels."""
    if type(kernels) == "Label":
        return [[kernels]]
    if type(kernels) == "string":
        words = [kernels] if _kernel_files(kernels) else [word.strip() for word in kernels.split(",")]
        return [_kernel_files(word) or word for word in words]
    if type(kernels) != "list":
        return [kernels]
    members, is_open = [], False
    for item in kernels:
        is_label = type(item) != "list" and item not in KERNEL_SETS
        if is_label and is_open:
            members[-1].append(item)
        else:
            members.append([item] if is_label else item)
        is_open = is_label
    return members

def _stack_arguments(stack):
    """The flags that name the members, and for each label the positions of those that have it."""
    positions = {}
    for position, member in enumerate(stack):
        for label in member if type(member) == "list" else []:
            positions.setdefault(label, []).append(str(position))
    flags = ["--kernels-member=" + ("" if type(member) == "list" else member) for member in stack]
    return flags, {label: ",".join(found) for label, found in positions.items()}

def _kernel_files(kernels):
    """The labels of the user's kernels; none for a set's name, or a folder of another package."""
    if type(kernels) != "string":
        return [kernels] if type(kernels) == "Label" else kernels
    if ":" in kernels or kernels.startswith(("//", "@")):
        return [kernels]
    folder = kernels.removeprefix("./").rstrip("/")  # from the top of the workspace
    package = native.package_name() + "/" if native.package_name() else ""
    is_plain = not [part for part in folder.split("/") if part in ("", ".", "..") or "*" in part]
    if kernels in KERNEL_SETS or not is_plain or not folder.startswith(package):
        return []
    return native.glob([folder.removeprefix(package) + "/*"], allow_empty = True)

# buildifier: disable=function-docstring-args
def image_targets(name, benchmark, model, target, common, profile = False, iterations = 3, repeat = None, tflm = None, prints_all = False, mimics_upstream = False, **options):
    """Gives `name`.elf and `name`.bin. The options are those of `kbench build`."""
    for key in options:
        if key not in OPTIONS:
            fail("unexpected keyword argument %s; choose from %s" % (key, ", ".join(OPTIONS)))
    is_bundled = type(target) == "string" and target in TARGETS
    if type(target) == "string" and not (is_bundled or ":" in target or "/" in target or "." in target):
        fail("there is no target %s; give a TOML file's label or one of %s" % (target, ", ".join(TARGETS)))
    given = {key: value for key, value in options.items() if value != None} | {"target": target}
    files = {key: given[key] for key in _FILE_FLAGS if key in given}
    if is_bundled:
        files.pop("target")
    has_own_kernels = "kernels" in given and given["kernels"] not in KERNEL_SETS
    stack, stack_flags, member_files = _stack(given.get("kernels", [])), [], {}
    if len(stack) > 1 and any([type(member) == "list" for member in stack]):
        stack_flags, member_files = _stack_arguments(stack)
        given.pop("kernels")
    elif len(stack) > 1 and type(given["kernels"]) == "list":
        given["kernels"] = ",".join(stack)
    files["kernels"] = stack[0] if len(stack) == 1 and type(stack[0]) != "string" else []
    files = {key: [value] if type(value) == "string" and not _is_one_file(key) else value for key, value in files.items() if value != []}
    defines = [
        "-DITERATIONS=%s" % (repeat or (1 if profile else iterations)),
        "-DPROFILE=%d" % (1 if profile else 0),
        "-DBENCHMARK_NAME=" + benchmark,
    ] + (["--prints-all"] if prints_all else []) + (["--mimics-upstream"] if mimics_upstream else [])
    _image(
        name = name,
        bin = name + ".bin",
        elf = name + ".elf",
        member_files = member_files,
        model = model,
        options = defines + stack_flags + _flags({key: value for key, value in given.items() if key not in files}),
        outside = Label("//:outside.txt") if has_own_kernels or not is_bundled or [key for key in _MAY_READ_MORE if key in given] else None,
        tflm = None if given.get("runtime") == "builtin" else tflm or TFLM,
        **({key + "_files": value for key, value in files.items()} | common)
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
    runfiles = ctx.runfiles([ctx.file._launcher, folder] + ctx.files.core_sim + ctx.files.expect_output)
    words += ctx.attr.options
    if ctx.file.expect_output:
        words.append("--expect-output=./" + ctx.file.expect_output.short_path)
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
        "expect_output": attr.label(allow_single_file = True),
        "image": attr.label(providers = [_ImageInfo]),
        "options": attr.string_list(),
        "runner": attr.string(),
        "_launcher": _LAUNCHER,
    },
    test = True,
)
