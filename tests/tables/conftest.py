import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """What Moses and fast_align made of a corpus of our own; see record.py. Read only."""
    folder = tmp_path_factory.mktemp("recorded")
    with tarfile.open(Path(__file__).with_name("recorded.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder
