"""A message names keywords in Python, and options in a command."""

import ast
import re

import pytest
from helpers import ROOT, refusal

from lflc_weka import LflcError, experiment, load_dataset
from lflc_weka.cli.main import main
from lflc_weka.data.table import Attribute, Table
from lflc_weka.errors import ARGUMENT, Audience, spelled
from lflc_weka.plugin.labels import find_labels

OPTIONS = {option for command in main.commands.values() for parameter in command.params for option in parameter.opts}
SPELLERS = ("spelled", "argument_error", "_Unread")  # An unread format's remedy is spelled when it is shown.


def texts_outside_the_commands():
    """Each text but docstrings, with its place and whether it is spelled for its reader."""
    for path in sorted((ROOT / "lflc_weka").rglob("*.py")):
        if path.parent.name == "cli":
            continue
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") in SPELLERS]
        inside = {node for call in calls for node in ast.walk(call)}
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield f"{path.name}:{node.lineno}", node.value, node in inside


def test_only_the_commands_write_out_options(monkeypatch):
    monkeypatch.setattr(Audience, "types_commands", True)
    for place, text, is_spelled in texts_outside_the_commands():
        assert not OPTIONS & set(re.findall(r"--[a-z][a-z-]*", text)), place
        for argument in ARGUMENT.finditer(text):
            assert is_spelled and spelled(argument[0]).split()[0] in OPTIONS, place


def test_each_reader_gets_their_own_spelling(tmp_path):
    path = tmp_path / "`folds`.csv"
    path.write_text("x,a\n1,0\n")
    assert "`folds`.xml beside it, or give --xml FILE, --labels N (" in refusal("info", path)
    with pytest.raises(LflcError, match=r'`folds`.xml beside it, or give xml="FILE", labels=N \('):
        load_dataset(path)
    with pytest.raises(LflcError, match=r"labels=N .* In Weka"):
        find_labels(Table(path, "", [Attribute("x"), Attribute("a")], []), "find", "", "")


def test_a_failed_trials_reason_is_spelled_too(toy, tmp_path):
    source = """
from sklearn.tree import DecisionTreeClassifier
from lflc_weka.errors import argument_error

class Failing(DecisionTreeClassifier):
    def fit(self, X, y):
        raise argument_error("Give `identifiers=NAME` or `trust=True`")
"""
    (tmp_path / "failing.py").write_text(source)
    learner = f"{tmp_path / 'failing.py'}:Failing"
    assert "Give --id NAME or --trust" in refusal(
        "experiment", toy, "-a", learner, "--repeats", 1, "-o", tmp_path / "e"
    )
    with pytest.raises(LflcError, match='Give identifiers="NAME" or trust=True'):
        experiment(toy, learner, output=tmp_path / "f", repeats=1)
