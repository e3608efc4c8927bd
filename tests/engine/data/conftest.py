import pytest

from tests.reading import load


@pytest.fixture
def read(tmp_path):
    """Loads text or bytes as a file whose name gives no hint."""

    def read(content, **settings):
        (tmp_path / "table").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(tmp_path / "table", **settings)

    return read
