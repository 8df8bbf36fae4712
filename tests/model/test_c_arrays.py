"""A model in C source is the same model, however it was written."""

import csv
import struct
from pathlib import Path

import numpy as np
import pytest

import kbench
from kbench.model.source import find_model
from kbench.model.writer import write_model
from kbench.sweeps.discovery import models_below
from support import dense_graph

MODEL, OTHER = (write_model([dense_graph(layers)]) for layers in (1, 2))


def listed(values, form="0x{:02x}", ending="\n"):
    words = [form.format(value) for value in values]
    return f",{ending}".join(", ".join(words[at : at + 12]) for at in range(0, len(words), 12))


def declared(name, data=MODEL):
    return f"const unsigned char {name}[] = {{\n{listed(data)}\n}};\n"


def words_of(code):
    padded = MODEL + bytes(-len(MODEL) % 8)
    return [word for (word,) in struct.iter_unpack(f"<{code}", padded)]


SIGNED = struct.unpack(f"{len(MODEL)}b", MODEL)
ESCAPED = "".join(f"\\{byte:03o}" for byte in MODEL)
REMARKED = listed(MODEL, "0X{:X}u", " // it's {1}, 2\n/* 3,\n4 */")
FORMS = {
    "xxd": declared("m_tflite") + f"unsigned int m_tflite_len = {len(MODEL)};\n",
    "xxd from a pipe": listed(MODEL) + "\n",
    "decimal": f"uint8_t m[{len(MODEL)}] PROGMEM = {{{listed(MODEL, '{}')},}};",
    "signed": f"const int8_t m[] = {{{listed(SIGNED, '{}')}}};",
    "casts": f"char m[] = {{{listed(MODEL, '(char) 0x{:x}')}}};",
    "octal": f"char m[] = {{{listed(MODEL, '0{:o}')}}};",
    "characters": declared("m").replace("0x54, 0x46, 0x4c, 0x33", r"'T', 'F', '\x4c', '3'"),
    "strings": f'const char m[] =\n"{ESCAPED[:20]}"\n  "{ESCAPED[20:]}";',
    "std::array": f"alignas(16) constexpr std::array<uint8_t, N> m{{{{{listed(MODEL)}}}}};",
    "a macro": "#define MODEL { \\\n" + listed(MODEL, ending=" \\\n") + " }\n",
    "among others": (
        '#include "m.h"\nextern "C" {\nconst char* labels[] = {"a}", "//b", "/*"};\n'
        "float mean[] = {1.5f, -2e3};\nnamespace n {\n"
        f'static const uint8_t m[] __attribute__((section(".m"), aligned(8))) = {{{REMARKED}}};'
        "\n}}\n"
    ),
    "an old one in a comment": f"/* {declared('m', OTHER)} */\n{declared('m')}",
    "an old one in #if 0": f"#if 0\n{declared('m', OTHER)}#else\n{declared('m')}#endif\n",
    "a copy for each compiler": f"#ifdef A\n{declared('m')}#else\n{declared('m')}#endif\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_models_bytes(form):
    for encoding, newline in (("ascii", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n")):
        Path("net.cc").write_text(FORMS[form], encoding, newline=newline)
        source = find_model("net.cc")
        assert (source.name, source.data) == ("net", MODEL)


@pytest.mark.parametrize("code", "HIQ")
def test_words_are_little_endian(code):
    text = f"static const word _K4[] = {{{listed(words_of(code), '{:#x}UL')}}};"
    assert find_model(text.encode()).data == MODEL + bytes(-len(MODEL) % 8)


def test_an_array_of_megabytes():
    data = MODEL + bytes(range(256)) * 2000
    assert find_model(declared("m", data).encode()).data == data


def test_one_of_several_models_is_chosen_by_name():
    Path("m.h").write_text(declared("small") + declared("large", OTHER) + declared("small", OTHER))
    with pytest.raises(kbench.InputError, match=r"small, large, small-2, as in m\.h:small"):
        find_model("m.h")
    assert (find_model("m.h:large").name, find_model("m.h:large").data) == ("large", OTHER)
    assert find_model("m.h:small").data == MODEL
    with pytest.raises(kbench.InputError, match="no model named tiny"):
        find_model("m.h:tiny")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("extern const unsigned char g_model[];", "no array that holds a TFLite model"),
        (declared("m")[:-200], "cut short"),
        (declared("m").replace(",\n", ",\n...\n", 1), r"'\.\.\. 0x..' on line 3"),
        (declared("m").replace(",\n", ", 256,\n", 1), "'256' on line 2, where a number of 8 bits"),
        (declared("m").replace(",\n", ",,\n", 1), "'' on line 2"),
    ],
)
def test_a_bad_array_is_refused_with_its_place(text, words):
    Path("m.cc").write_text(text)
    with pytest.raises(kbench.InputError, match=words):
        find_model("m.cc")


def test_a_folder_gives_each_model_once_and_no_other_source(tmp_path):
    third = write_model([dense_graph(3)])
    Path("a.tflite").write_bytes(MODEL)
    Path("a_copy.cc").write_text(declared("m"))
    Path("two.h").write_text(declared("x", OTHER) + declared("y", third))
    Path("main.c").write_text("char magic[] = {0, 0, 0, 0, 'T', 'F', 'L', '3'}; int main() {}")
    Path("picture.h").write_text(declared("picture", bytes(range(256))))
    assert [path.name for path in models_below(tmp_path)] == ["a.tflite", "two.h:x", "two.h:y"]


@pytest.mark.slow
def test_an_array_runs_parses_and_sweeps_as_its_file_does():
    Path("in").mkdir()
    Path("in/net.tflite").write_bytes(OTHER)
    Path("in/net.cc").write_text(declared("m"))
    result = kbench.run("in/net.cc", profile=True)
    assert (result.outputs, result.model.sha256) == ("match", find_model(MODEL).sha256)
    assert kbench.parse(result.log, "in/net.cc").ops[0].macs == 256
    Path("in/two.h").write_text(
        declared("old", OTHER) + declared("new", write_model([dense_graph(3)]))
    )
    swept = kbench.sweep("in", output="swept", input=np.zeros(16))
    assert not swept.failures
    with Path("swept/sweep.csv").open() as stream:
        assert sorted(row["model"] for row in csv.DictReader(stream)) == ["net", "net.cc", "new"]
