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
from helpers import ESTIMATORS, ROOT, run

import lflc_weka

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(sh|python|toml)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "arff", tmp_path / "arff")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "example"}
    for language, code in blocks(page):
        if language == "sh":
            run("bash", "-eu", "-c", code)
        elif re.match(r"# \w+\.(toml|py)\n", code):
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
        else:
            exec(code, names)
    if Path("paper/report.tex").exists() and shutil.which("pdflatex"):
        run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex", cwd="paper", errors="replace")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_docstring_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    files = [path.relative_to(ROOT) for path in ROOT.glob("lflc_weka/**/*.py") if ">>> " in path.read_text("utf-8")]
    results = [doctest.testmod(importlib.import_module(".".join(path.with_suffix("").parts))) for path in files]
    assert results and all(result.attempted and not result.failed for result in results)


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))["pages"]()
    assert [path.name for path, text in pages.items() if path.read_text("utf-8") != text] == [], "run make_reference.py"


def test_every_public_name_has_a_docstring_and_every_learner_an_example():
    texts = {name: getattr(lflc_weka, name).__doc__ or "" for name in lflc_weka.__all__}
    assert [name for name, text in texts.items() if not text] == []
    assert [cls.__name__ for cls in ESTIMATORS.values() if ">>> " not in cls.__doc__] == []
