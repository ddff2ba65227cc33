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


LOADING_WEIGHTS = [found for found in examples("python") if "load_state_dict" in found.values[0]]
OTHER_PYTHON = [found for found in examples("python") if found not in LOADING_WEIGHTS]


@pytest.mark.parametrize("code", OTHER_PYTHON)
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code, {})


@pytest.mark.parametrize("number", [0, 1], ids=["nodes", "molecules"])
def test_the_examples_that_load_weights_predict_as_the_run_does(number, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(LOADING_WEIGHTS) == 2
    names = {}
    exec(LOADING_WEIGHTS[number].values[0], names)
    run = names["run"]
    expected = run.replica(run.spec.arm("supergat"), 0).predictions
    assert names["logits"].argmax(1).tolist() == expected.tolist()


@pytest.mark.parametrize("code", examples("sh"))
def test_command_examples(code, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in code.splitlines():
        result = command(*shlex.split(line)[1:])
        assert (result.status, result.err) == (0, ""), line


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *PAGES], ids=lambda page: page.stem)
def test_links(page):
    prose = re.sub(r"(?s)(`+).*?\1", "", page.read_text("utf-8"))  # SMARTS looks like a link
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
