import tarfile

import pytest

from support import RELEASED


@pytest.fixture
def unpack():
    """Unpacks one of the released archives in the working folder."""

    def into_working_folder(name):
        with tarfile.open(RELEASED / f"{name}.tar.xz") as archive:
            archive.extractall(filter="data")

    return into_working_folder
