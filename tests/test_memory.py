"""The limit on memory, and the refusal of a job that passes it."""

import ast
import re
import sys

import pytest
from helpers import problem, run

from lflc_weka import LIFT, LflcError
from lflc_weka.numerics import memory


def test_the_remedy_that_a_refusal_names_is_accepted(monkeypatch):
    X, Y = problem(3000)
    monkeypatch.setenv("LFLC_MEMORY_GB", "0.001")
    with pytest.raises(LflcError, match="Use fewer rows") as hopeless:
        LIFT(ratio=1, base="native").fit(X, Y)
    needed = float(re.search(r"needs about ([\d.]+) GB", str(hopeless.value))[1])
    monkeypatch.setenv("LFLC_MEMORY_GB", str(0.55 * needed))
    with pytest.raises(LflcError, match=r"It would fit with max_centres=\d+") as refusal:
        LIFT(ratio=1, base="native").fit(X, Y)
    settings = {name: ast.literal_eval(text) for name, text in re.findall(r"(\w+)=(\d+)", str(refusal.value))}
    assert LIFT(ratio=1, base="native", **settings).fit(X, Y).score(X, Y) > 0.5


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "700", "memory.max": "900"}),
        ("5:cpu:/x\n4:memory:/a/b", {"memory/a/memory.limit_in_bytes": "700", "cpu/x/memory.max": "1"}),
        ("4:memory:/outside/the/container", {"memory/memory.limit_in_bytes": "700"}),
    ],
    ids=["version 2, nested", "version 1, nested", "version 1 in a container"],
)
def test_the_least_limit_of_the_control_groups_counts(tmp_path, monkeypatch, membership, files):
    for name, content in {**files, "own": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(memory, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "GROUP_ROOT", tmp_path)
    assert min(memory.group_limits()) == 700


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits")
def test_a_limit_on_the_address_space_counts():
    script = """if True:
        import resource
        from lflc_weka.numerics import memory
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        print(memory.budget() / 2**30)"""
    assert 0.5 < float(run(sys.executable, "-c", script).stdout) < 1
