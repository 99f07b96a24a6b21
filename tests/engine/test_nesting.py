import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.engine import FileError, saves
from jostle.engine._files.nesting import json_depth
from jostle.engine.levels import read_tiled

TEXTS = st.text('"\\[]{}é\u5b5b')
VALUES = st.recursive(TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


def depth(value):
    if isinstance(value, str):
        return 0
    return 1 + max(map(depth, value.values() if isinstance(value, dict) else value), default=0)


@given(VALUES, st.booleans())
def test_depth_ignores_whatever_is_in_strings(value, escaped):
    assert json_depth(json.dumps(value, ensure_ascii=escaped)) == depth(value)


def test_depth_adds_up_over_a_long_text():
    assert json_depth("[" * 5 + "[]," * 600_000 + "[[") == 7


@pytest.mark.parametrize(
    ("read", "encoding"),
    [(read_tiled, "utf-8"), *((lambda p: saves.load(p, []), code) for code in ("utf-8", "utf-16"))],
)
def test_a_deep_file_never_reaches_the_parser(tmp_path, monkeypatch, read, encoding):
    monkeypatch.setattr(json, "loads", None)
    (path := tmp_path / "deep.json").write_text('{"a":' + "[" * 5000, encoding)
    with pytest.raises(FileError, match="nest"):
        read(path)
