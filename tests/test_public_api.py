import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
UPDATE = "run `python docs/reference.py`"


@pytest.fixture(scope="module")
def reference():
    pytest.importorskip("pygame", reason="the view is part of the API")
    return runpy.run_path(str(ROOT / "docs" / "reference.py"))


def test_no_public_name_has_gone_or_changed(reference):
    recorded = set(reference["RECORD"].read_text("utf-8").splitlines())
    today = set(map(str, reference["public_names"]()))
    assert [name for name in recorded if not reference["still_works"](name, today)] == []
    assert today - recorded == set(), UPDATE


def test_only_new_optional_keywords_count_as_no_change(reference):
    changes = "f(a, *, b=1)", "f(a, b=1)", "f(a, *, b)", "f(b)", "g(a)"
    works = [reference["still_works"]("f(a)", {today}) for today in changes]
    assert works == [True, False, False, False, False]


def test_the_reference_is_up_to_date(reference):
    assert (ROOT / "docs" / "api.md").read_text("utf-8") == reference["page"](), UPDATE


def test_every_public_function_and_class_has_a_docstring(reference):
    names = reference["public_names"]()
    assert [str(n) for n in names if not n.doc and (n.signature or "." not in n.name)] == []
