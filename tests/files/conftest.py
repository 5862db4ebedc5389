import pytest

import pyfrontier as pf


@pytest.fixture
def save(tmp_path):
    def to_file(content, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return to_file


@pytest.fixture
def read(save):
    return lambda content, **options: pf.read(save(content), **options)
