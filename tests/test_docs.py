"""The docs' examples: each page's sh, python and toml blocks run in order, in a folder with the sample data."""

import doctest
import importlib
import os
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, run

from lflc_weka.learners.parameters import PARAMETERS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "arff", tmp_path / "arff")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {"__name__": "example"}
    for language, code in blocks(page):
        if language == "sh":
            run("bash", "-eu", "-c", code)
        elif language == "toml":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
        else:
            exec(code, names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_docstring_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    files = [path.relative_to(ROOT) for path in ROOT.glob("lflc_weka/**/*.py") if ">>> " in path.read_text("utf-8")]
    results = [doctest.testmod(importlib.import_module(".".join(path.with_suffix("").parts))) for path in files]
    assert results and all(result.attempted and not result.failed for result in results)


def test_the_command_reference_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["reference"](), "run scripts/make_reference.py"


def test_every_parameter_is_documented():
    text = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("learners.md", "lflc-plus.md"))
    assert [name for name in PARAMETERS if not re.search(f"`{name}[`=]", text)] == []
