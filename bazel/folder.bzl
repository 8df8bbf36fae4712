"""Compiles and links the sources of a folder from `kbench build`, as its build.ninja does."""

# The compiler and its cache are this machine's, which a sandbox would hide or make read-only.
_ON_THIS_MACHINE = {"no-remote-exec": "1", "no-sandbox": "1"}

# The sources name their files from the folder, which need not be the top of the workspace.
_IN_FOLDER = 'out="$PWD/bazel-out" && cd "./$1" && shift && exec "${@/#bazel-out/"$out"}"'

def _run(ctx, mnemonic, words, inputs, output):
    # Bazel 6 ignores an action's `env` when it has the default environment too.
    exports = ["export %s='%s' && " % (key, value.replace("'", "'\\''")) for key, value in ctx.attr.environment.items()]
    ctx.actions.run_shell(
        command = "".join(exports) + _IN_FOLDER,
        arguments = [ctx.file.script.dirname] + ctx.attr.compiler + words + ["-o", output.path],
        inputs = inputs,
        outputs = [output],
        use_default_shell_env = True,
        execution_requirements = _ON_THIS_MACHINE,
        mnemonic = mnemonic,
    )

def _folder_image_impl(ctx):
    objects = []
    for source, flags in ctx.attr.units.items():
        objects.append(ctx.actions.declare_file("%s.objects/%s.o" % (ctx.label.name, source)))
        _run(ctx, "KbenchCompile", ctx.attr.flags + flags + ["-c", source], ctx.files.inputs + ctx.files.outside, objects[-1])
    elf = ctx.actions.declare_file(ctx.label.name + ".elf")
    words = ctx.attr.link_flags + ["-T", ctx.file.script.basename] + [each.path for each in objects]
    _run(ctx, "KbenchLink", words + ctx.attr.libraries, objects + [ctx.file.script] + ctx.files.outside, elf)
    return [DefaultInfo(files = depset([elf]))]

folder_image = rule(
    implementation = _folder_image_impl,
    attrs = {
        "compiler": attr.string_list(),
        "environment": attr.string_dict(),
        "flags": attr.string_list(),
        "inputs": attr.label_list(allow_files = True),
        "libraries": attr.string_list(),
        "link_flags": attr.string_list(),
        "outside": attr.label_list(allow_files = True, doc = "Links to what else the build reads."),
        "script": attr.label(allow_single_file = True),
        "units": attr.string_list_dict(doc = "Each file to compile, and its own flags."),
    },
)
