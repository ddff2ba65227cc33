"""The `python` and `sh` examples in docs/ run, and every relative link leads somewhere."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/*.md"))


def examples(language):
    pattern = re.compile(f"```{language}\n(.*?)```", re.DOTALL)
    found = [(page, code) for page in PAGES for code in pattern.findall(page.read_text("utf-8"))]
    return [pytest.param(code, id=page.stem) for page, code in found]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    if "logits" in names:
        run = names["run"]
        expected = run.replica(run.spec.arm("supergat"), 0).predictions
        assert names["logits"].argmax(1).tolist() == expected.tolist()


@pytest.mark.parametrize("code", examples("sh"))
def test_command_examples(code, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in code.splitlines():
        result = command(*shlex.split(line)[1:])
        assert (result.status, result.err) == (0, ""), line


@pytest.mark.parametrize("page", [ROOT / "README.md", *PAGES], ids=lambda page: page.stem)
def test_links(page):
    prose = re.sub(r"(?s)(`+).*?\1", "", page.read_text("utf-8"))  # SMARTS looks like a link
    targets = re.findall(r"\]\((?!http)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
