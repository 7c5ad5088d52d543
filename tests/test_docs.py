"""The docs' examples run as they are written."""

import re
from pathlib import Path

import pytest
from tables import ROOT, write_mixed

from evofront.spec.reader import read_experiment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(block, id=page.name)
        for page in PAGES
        for block in pattern.findall(page.read_text())
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_print_a_result(code, capsys):
    exec(code, {})
    assert re.search(r"0\.\d\d", capsys.readouterr().out)


@pytest.mark.parametrize("text", blocks("yaml"))
def test_experiment_examples_are_valid(text):
    for name in re.findall(r"path: ([\w.]+)", text):
        write_mixed(name)
    Path("e.yaml").write_text(text)
    assert read_experiment("e.yaml").search_count


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
