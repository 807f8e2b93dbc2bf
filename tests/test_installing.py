"""The package, installed outside the checkout."""

import os
import shutil
import sys
import zipfile

import pytest
from helpers import ROOT, run


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works(source, toy):
    copy, target, pip = toy.with_name("copy"), toy.with_name("site"), [sys.executable, "-m", "pip", "--quiet"]
    shutil.copytree(ROOT / "lflc_weka", copy / "lflc_weka", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", toy.parent, copy)
        requirement = next(toy.parent.glob("*.whl"))
    else:
        for command in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy"]):
            run("git", *command, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    run(*pip, "install", "--no-deps", "--target", target, requirement)
    shutil.rmtree(copy)

    def installed(*arguments):
        return run(sys.executable, *arguments, cwd=toy.parent, env={"PYTHONPATH": str(target)}).stdout

    def command(*arguments):
        return installed(target / "bin" / "lflc", *arguments)

    assert installed("-c", "import lflc_weka; print(lflc_weka.__file__)").startswith(f"{target}{os.sep}")
    assert "Hamming loss" in command("evaluate", toy)
    command("train", toy, "-o", "model")
    assert len(command("predict", "model", toy).splitlines()) == 61
    command("plugin", "build", "-o", "plugin.zip")
    assert "lflc-weka.jar" in zipfile.ZipFile(toy.with_name("plugin.zip")).namelist()
    data_files = {path.name for path in ROOT.glob("lflc_weka/*/*") if path.suffix in (".jar", ".csv", ".j2")}
    assert data_files <= {path.name for path in target.rglob("*")}
