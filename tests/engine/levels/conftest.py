from pathlib import Path

import pytest

from jostle.engine import FileError

HERE = Path(__file__).parent


@pytest.fixture
def samples():
    return HERE / "samples"


@pytest.fixture
def published():
    folder = HERE.parents[3] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's level files are not in ../shared/data")
    return folder


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def refusal():
    def refusal(reader, path):
        with pytest.raises(FileError) as caught:
            reader(path)
        assert caught.value.path == str(path)
        return caught.value

    return refusal
