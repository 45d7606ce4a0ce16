import pytest
from files.reading import ABC, read_path


@pytest.fixture
def read(tmp_path):
    """Write a file and read it. Other keywords are format settings."""

    def write_and_read(content, columns=ABC, name="data.csv", **options):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_path(path, tmp_path, columns, **options)

    return write_and_read
