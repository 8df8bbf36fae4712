"""Gathers a TFLM library's archives, headers, include folders and defines."""

TflmInfo = provider("What compiles and links against a library.", fields = ["archives", "defines", "headers", "includes"])

_ARCHIVES = ["a", "lo"]
_HEADERS = ["h", "hh", "hpp", "inc"]

def _folder(label, path):
    """`path` is relative to the label's package or, after a slash, to its repository."""
    package = "" if path.startswith("/") else label.package
    parts = "/".join([label.workspace_root, package, path]).split("/")
    return "/".join([part for part in parts if part not in ["", "."]]) or "."

def _library(ctx, files, headers, includes, defines, deps):
    archives = [file for file in files if file.extension in _ARCHIVES]

    # A toolchain may make each archive twice, and position-independent code would count otherwise.
    plain = [file for file in archives if ".pic." not in file.basename]
    folders = [_folder(ctx.label, path) for path in includes]
    below = [dep[TflmInfo] for dep in deps if TflmInfo in dep]
    return TflmInfo(
        archives = depset(plain or archives, transitive = [each.archives for each in below], order = "topological"),
        defines = depset(defines, transitive = [each.defines for each in below]),
        headers = depset(headers, transitive = [each.headers for each in below]),
        includes = depset(
            folders + [ctx.bin_dir.path + "/" + folder for folder in folders],
            transitive = [each.includes for each in below],
            order = "preorder",
        ),
    )

# Bazel 9 has CcInfo only in rules_cc, so a library's attributes are read instead.
def _tflm_aspect_impl(target, ctx):
    if TflmInfo in target:
        return []
    attributes, files = ctx.rule.attr, ctx.rule.files
    sources = getattr(files, "srcs", [])
    headers = getattr(files, "hdrs", []) + getattr(files, "textual_hdrs", [])
    stripped = getattr(attributes, "strip_include_prefix", "")
    return [_library(
        ctx,
        files = target[DefaultInfo].files.to_list() + sources + getattr(files, "static_library", []),
        headers = headers + [file for file in sources if file.extension in _HEADERS],
        includes = ["/"] + getattr(attributes, "includes", []) + ([stripped] if stripped else []),
        defines = getattr(attributes, "defines", []),
        deps = getattr(attributes, "deps", []) + getattr(attributes, "implementation_deps", []),
    )]

tflm_aspect = aspect(implementation = _tflm_aspect_impl, attr_aspects = ["deps", "implementation_deps"])

_PLATFORMS = "//command_line_option:platforms"

def _for_platform_impl(settings, attr):
    return {_PLATFORMS: [attr.platform] if attr.platform else settings[_PLATFORMS]}

_for_platform = transition(implementation = _for_platform_impl, inputs = [_PLATFORMS], outputs = [_PLATFORMS])

def _kbench_tflm_impl(ctx):
    return [_library(ctx, ctx.files.archives, ctx.files.hdrs, ctx.attr.includes, ctx.attr.defines, ctx.attr.deps)]

kbench_tflm = rule(
    doc = "TFLM as a prebuilt archive with its headers, or as libraries built for a platform.",
    implementation = _kbench_tflm_impl,
    attrs = {
        "archives": attr.label_list(allow_files = [".a"]),
        "defines": attr.string_list(),
        "deps": attr.label_list(aspects = [tflm_aspect], cfg = _for_platform, doc = "cc_library targets."),
        "hdrs": attr.label_list(allow_files = True),
        "includes": attr.string_list(doc = "Folders, relative to this package."),
        "platform": attr.label(doc = "What `deps` are built for; by default, --platforms."),
        "_allowlist_function_transition": attr.label(
            default = "@bazel_tools//tools/allowlists/function_transition_allowlist",
        ),
    },
)
