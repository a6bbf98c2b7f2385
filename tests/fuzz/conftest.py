import contextlib
import gzip
from pathlib import Path

import pytest
from fuzz.readers import READERS, run, write_samples


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    with contextlib.chdir(folder):
        write_samples()
    return folder


@pytest.fixture
def read_with(samples, monkeypatch, capfd):
    """Give a reader some bytes; get its exit code, and its result or else its message."""
    monkeypatch.chdir(samples)

    def read(name, data):
        reader = READERS[name]
        sample = Path(reader.file).read_bytes()
        Path(reader.file).write_bytes(data(sample) if callable(data) else data)
        if reader.result:
            Path(reader.result).unlink(missing_ok=True)
        capfd.readouterr()
        try:
            code = run(reader.command)
        finally:
            Path(reader.file).write_bytes(sample)
        printed, said = capfd.readouterr()
        if code or not reader.result:
            return code, said if code else printed
        result = Path(reader.result).read_bytes()
        return code, gzip.decompress(result) if reader.result.endswith(".gz") else result

    return read
