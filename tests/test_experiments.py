"""Grids that resume, survive accidents, and run on a cluster."""

import errno
import json
import os
import subprocess
import sys

import pytest
from helpers import COMMAND, lflc, lflc_json, refusal, wait_until, write_toy

from lflc_weka.experiments.store import Store, read_experiment

GRID = ["-a", "lflc", "-a", "br", "-p", "ratio=0.1,0.3", "--repeats", "12"]
OWN_METHOD = """
from penalty import penalty
from sklearn.linear_model import Ridge

class Mine(Ridge):
    def fit(self, X, Y):
        return super().fit(X, Y, sample_weight=1 / penalty())
"""


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.glob("cells/*.json")}


def figures(folder):
    return [(r.dataset, r.learner, r.run, r.fold, json.dumps(r.measures)) for r in read_experiment(folder)]


@pytest.fixture
def unbroken(toy):
    lflc("experiment", toy, *GRID, "-o", toy.with_name("unbroken"))
    return toy.with_name("unbroken")


def test_a_result_is_what_evaluate_gives(toy, unbroken):
    evaluated = lflc_json("evaluate", toy, "-p", "ratio=0.3", "--repeats", 12)["measures"]["coverage"]["values"]
    assert [r.measures["coverage"] for r in read_experiment(unbroken) if r.options == "ratio=0.3"] == evaluated


def test_a_second_run_does_only_what_is_missing_or_changed(toy, unbroken):
    def again(*options):
        return lflc("experiment", toy, *GRID, *options, "-o", unbroken).stderr

    before = stored(unbroken)
    assert "12 trials ran, 36 were reused" in again("-a", "mlknn")
    assert before.items() <= stored(unbroken).items()
    damaged = unbroken / "cells" / next(iter(before))
    damaged.write_text(damaged.read_text().replace('"coverage": 0.', '"coverage": 1.'))
    assert "1 trials ran, 35 were reused" in again()
    assert "0 were reused" in again("--seed", 2)
    write_toy(toy, seed=1)
    with pytest.warns(UserWarning, match="no longer be shown"):
        assert "0 were reused" in again()


def test_a_failing_trial_is_reported_and_the_rest_go_on(toy):
    folder = toy.with_name("out")
    message = refusal("experiment", toy, "-a", "lp max_label_sets=2", "-a", "br", "--repeats", 2, "-o", folder)
    assert "lp max_label_sets=2 on toy failed on" in message and len(stored(folder)) == 2
    assert [bool(result.measures) for result in read_experiment(folder)] == [False, False, True, True]


def test_a_toml_file_is_the_same_grid(toy, unbroken):
    (config := toy.with_name("grid.toml")).write_text(
        'output = "out"\nrepeats = 12\ndata = ["toy.arff"]\n'
        'learners = [{algorithm = "lflc", parameters = {ratio = [0.1, 0.3]}}, "br"]\n'
    )
    lflc("experiment", config)
    assert figures(toy.with_name("out")) == figures(unbroken)
    config.write_text("repeat = 3")
    assert "did you mean 'repeats'" in refusal("experiment", config)


def test_a_parameter_that_reaches_no_learner_is_refused(toy):
    options = ["-a", "lift ratio=0.2", "-p", "ratio=0.3", "-o", toy.with_name("out")]
    assert "'ratio' reaches no learner" in refusal("experiment", toy, *options)


def test_options_apply_to_a_toml_files_data(toy):
    (config := toy.with_name("grid.toml")).write_text('output = "out"\ndata = ["toy.arff"]')
    lflc("experiment", config, "--test", write_toy(toy.with_name("test.arff"), 7))
    assert [result.test_size for result in read_experiment(toy.with_name("out"))] == [7]


@pytest.mark.parametrize("name", ["experiment.json", "results.csv", "report.tex"])
def test_a_folder_with_the_users_own_files_is_refused(toy, name):
    toy.with_name(name).write_text("{}")
    assert "would be overwritten" in refusal("experiment", toy, "-o", toy.parent)
    assert toy.with_name(name).read_text() == "{}"


def test_a_killed_run_resumes_to_the_same_results(toy, unbroken):
    folder = toy.with_name("killed")
    for finished in (0, 3, 15):
        with subprocess.Popen([*COMMAND, "experiment", toy, *GRID, "-o", folder], stderr=subprocess.DEVNULL) as process:
            wait_until(lambda: folder.exists() and len(stored(folder)) >= finished)  # noqa: B023
            process.kill()
    lflc("experiment", toy, *GRID, "-o", folder)
    assert figures(folder) == figures(unbroken) and not list(folder.rglob("*.partial"))


def test_a_second_run_on_a_busy_folder_is_turned_away(toy):
    with Store(toy.with_name("out")).locked():
        assert "in use by another run" in refusal("experiment", toy, "-o", toy.with_name("out"))


def test_a_full_disk_loses_no_finished_result(toy, unbroken, monkeypatch):
    before = stored(unbroken)
    results = (unbroken / "results.arff").read_bytes()
    # The list, then the scores and the result of two trials, and then only the scores of a third.
    writes = iter(range(6))

    def fsync(_):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left" in refusal("experiment", toy, *GRID, "-a", "mlknn", "-o", unbroken)
    assert before.items() <= stored(unbroken).items() and (unbroken / "results.arff").read_bytes() == results
    assert "10 trials ran, 38 were reused" in lflc("experiment", toy, *GRID, "-a", "mlknn", "-o", unbroken).stderr


def test_a_cluster_that_loses_a_worker_gives_the_same_results(toy, unbroken, tmp_path_factory):
    pytest.importorskip("distributed")
    elsewhere = tmp_path_factory.mktemp("cluster")
    folder = toy.with_name("cluster")
    contact = elsewhere / "scheduler.json"
    processes = []
    # The workers can import neither of these files.
    toy.with_name("penalty.py").write_text("def penalty():\n    return 3\n")
    toy.with_name("mine.py").write_text(OWN_METHOD)
    grid = [*GRID, "-a", f"{toy.with_name('mine.py')}:Mine tune:alpha=1,1000 threshold=f1"]
    lflc("experiment", toy, *grid, "-o", unbroken)

    def start(*command):
        processes.append(subprocess.Popen(list(map(str, command)), cwd=elsewhere, stderr=subprocess.DEVNULL))
        return processes[-1]

    def dask(role, *options):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        return start(sys.executable, "-m", "dask", role, *loopback, *options)

    try:
        dask("scheduler", "--port", 0, "--scheduler-file", contact)
        wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        workers = [dask("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        client = start(*COMMAND, "experiment", toy, *grid, "-o", folder, "--scheduler", address)
        wait_until(lambda: stored(folder))
        workers[0].kill()
        assert client.wait(120) == 0
    finally:
        for process in processes:
            process.kill()
    assert figures(folder) == figures(unbroken)
