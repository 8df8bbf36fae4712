"""Results and TOML files read the same however they were saved."""

from pathlib import Path

import pytest

from kbench.base.storage import decode_text, read_toml


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["", 'name = "Größe_😀"', "# 起動しました。一\r\n" * 50])
def test_text_beyond_ascii_is_kept(text, encoding, mark):
    assert decode_text((mark + text).encode(encoding)) == text


def test_an_invalid_byte_spoils_only_itself():
    Path("a.toml").write_bytes(b"# 5 \xb5s\n" + 'name = "Größe"'.encode())
    assert read_toml(Path("a.toml"), "target") == {"name": "Größe"}
