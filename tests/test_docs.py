"""Each page's examples run, top to bottom, in an empty folder."""

import re
from pathlib import Path

import esper
import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```python" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    text, namespace = page.read_text("utf-8"), {"__name__": "example"}
    if "jostle.systems.view" in text:
        pytest.importorskip("pygame")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        for block in BLOCK.finditer(text):
            language, title, code = block.groups()
            if title:
                Path(title).write_text(code, "utf-8")
            if language == "python":
                padding = "\n" * text.count("\n", 0, block.start(3))
                exec(compile(padding + code, str(page), "exec"), namespace)
    finally:
        esper.switch_world("default")
    for name in [name for name in namespace if name.startswith("test_")]:
        namespace[name]()


def test_ci_calls_the_readmes_test_command():
    readme, ci = (path.read_text("utf-8") for path in (PAGES[0], ROOT / ".ci" / "run"))
    (command,) = [line for line in readme.splitlines() if "bin/pytest" in line]
    assert f"\n{command} || exit 1\n" in ci


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
