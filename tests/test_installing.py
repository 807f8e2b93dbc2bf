"""The package, installed outside the checkout."""

import os
import shutil
import sys
import zipfile

import pytest
from helpers import ROOT, run

PIP = [sys.executable, "-m", "pip", "--quiet"]


def copy_of_the_project(folder):
    shutil.copytree(ROOT / "lflc_weka", folder / "lflc_weka", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def files_of_the_package(folder):
    paths = folder.glob("lflc_weka/**/*.*")
    return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}


def as_wheel(project):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", project / "wheels", project)
    return next(project.glob("wheels/*.whl"))


def as_git_url(project):
    run("git", "init", cwd=project)
    run("git", "add", ".", cwd=project)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy", cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("requirement_of", [as_wheel, as_git_url])
def test_an_installed_copy_works(requirement_of, toy):
    project = copy_of_the_project(toy.with_name("copy"))
    target = toy.with_name("site")
    run(*PIP, "install", "--no-deps", "--target", target, requirement_of(project))
    shutil.rmtree(project)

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
    assert files_of_the_package(ROOT) == files_of_the_package(target)
