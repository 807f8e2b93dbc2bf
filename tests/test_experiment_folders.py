"""What an experiment's folder keeps, shows and reuses as one run follows another."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import lflc, lflc_json, problem, refusal, shared, write_toy
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Ridge

from lflc_weka import LIFT, LearnerGrid, LflcError, experiment, load_dataset, read_experiment
from lflc_weka.evaluation import trainer
from lflc_weka.evaluation.answers import Answers
from lflc_weka.evaluation.measures import measure_answers
from lflc_weka.evaluation.registry import MEASURES
from lflc_weka.experiments.results import learner_names, remeasure
from lflc_weka.experiments.scores import packed_scores
from lflc_weka.learners.registry import LEARNERS

FIXTURES = Path(__file__).with_name("fixtures")
OWN_METHOD = """
from sklearn.linear_model import Ridge

class Mine(Ridge):
    pass

def strong():
    return Mine(alpha=100)

def missed(truth, scores, predicted):
    return (truth > predicted).sum()
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def own_file(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_METHOD)
    return tmp_path / "mine.py"


def table(folder):
    with open(folder / "results.csv", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def counts(results):
    return results.ran, results.reused, len(results)


def test_a_new_learner_adds_to_the_results_and_comes_last(toy, folder):
    experiment(toy, ["mlknn", "llsf"], folder, repeats=2)
    before = table(folder)
    lflc("experiment", toy, "-a", "sklearn.linear_model:Ridge", "--repeats", 2, "-o", folder)
    assert table(folder)[:4] == before
    assert [row["Name"] for row in table(folder)[::2]] == ["ML-kNN", "LLSF", "Ridge"]


def test_results_of_changed_data_are_never_shown_as_current(toy, folder):
    other = write_toy(toy.with_name("other.arff"), seed=2)
    experiment([toy, other], ["mlknn", "llsf"], folder, repeats=1)
    write_toy(toy, seed=1)
    with pytest.warns(UserWarning, match="results on toy are left out"):
        assert set(read_experiment(folder).to_frame()["dataset"]) == {"other"}
    with pytest.warns(UserWarning, match="Earlier results of llsf on toy will no longer be shown"):
        results = experiment(toy, "mlknn", folder, repeats=1)
    assert [(r.dataset, r.learner) for r in results] == [("toy", "mlknn"), ("other", "mlknn"), ("other", "llsf")]
    assert not any(result.data_changed for result in results)
    write_toy(toy)
    assert counts(experiment(toy, ["mlknn", "llsf"], folder, repeats=1)) == (0, 2, 4)


def test_a_name_or_a_default_reruns_nothing_but_a_revision_does(toy, folder, monkeypatch):
    experiment(toy, "mlknn", folder, repeats=2)
    named = experiment(toy, "mlknn name='k & N'", folder, repeats=1, n_jobs=2)
    assert counts(named) == (0, 1, 2)
    assert [result.name for result in named] == ["k & N"] * 2
    assert experiment(toy, "mlknn n_neighbours=10", folder, repeats=2).ran == 0
    monkeypatch.setattr(LEARNERS["mlknn"], "revision", 99)
    with pytest.warns(UserWarning, match="n_neighbours=10 on toy will no longer be shown"):
        assert experiment(toy, "mlknn", folder, repeats=2).ran == 2


def test_a_name_stays_when_the_values_to_tune_among_change(toy, folder):
    experiment(toy, "mlknn tune:n_neighbours=1,3 name=Ours", folder, repeats=1)
    results = experiment(toy, "mlknn tune:n_neighbours=3,5 name=Ours", folder, repeats=1)
    assert list(learner_names(results).values()) == ["Ours n_neighbours=tuned:1,3", "Ours n_neighbours=tuned:3,5"]


def test_an_edit_reruns_a_users_method_and_sets_aside_its_other_results(toy, folder, own_file):
    learners = [f"{own_file}:Mine alpha=1,2", f"{own_file}:strong", "mlknn"]
    first = experiment(toy, learners, folder, repeats=2)
    assert list(learner_names(first).values()) == ["Mine alpha=1", "Mine alpha=2", "strong", "ML-kNN"]
    assert experiment(toy, learners, folder, repeats=2).ran == 0
    own_file.write_text(OWN_METHOD.replace("pass", "edited = True"))
    with pytest.warns(UserWarning, match="Mine alpha=2 on toy will no longer be shown"):
        results = experiment(toy, [f"{own_file}:Mine alpha=1", f"{own_file}:strong"], folder, repeats=2)
    assert results.ran == 4
    assert list(learner_names(results).values()) == ["Mine", "strong", "ML-kNN"]


def test_protocols_stand_apart_in_one_folder(toy, folder):
    curve = ["--train-fraction", "0.3,0.6", "--train-fraction", 0.8, "--flip-labels", "0,0.2"]
    lflc("experiment", toy, "-a", "mlknn", *curve, "--repeats", 1, "-o", folder)
    results = experiment(toy, "mlknn", folder, folds=2)
    assert [result.train_size for result in results] == [18, 18, 36, 36, 48, 48, 30, 30]
    assert [row["Key_Dataset"] for row in table(folder)[:2]] == ["toy (30/70)", "toy (30/70, 20% flipped)"]
    assert results[0].split_checksum == results[1].split_checksum
    assert results[0].measures != results[1].measures


def test_objects_arrays_and_names_in_python():
    learners = {"Forest": RandomForestClassifier(3), "Tuned": LearnerGrid(Ridge(), tune={"alpha": [1e6, 0.1]})}
    results = experiment({"made up": problem()}, learners, folds=2, tune_measure="micro_f1", tune_folds=2)
    frame = results.to_frame("paper")
    assert frame.groupby(["dataset", "learner"]).size().to_dict() == {
        ("made up", "Forest"): 12,
        ("made up", "Tuned"): 12,
    }
    assert frame.query("learner == 'Tuned'")["tuned_alpha"].unique().tolist() == [0.1]
    assert results[0].learner == "sklearn.ensemble:RandomForestClassifier n_estimators=3"


def test_an_object_of_ours_is_the_learner_of_that_name(toy, folder):
    experiment(toy, "lift ratio=0.2", folder, repeats=1)
    assert counts(experiment(load_dataset(toy), LIFT(ratio=0.2), folder, repeats=1)) == (0, 1, 1)


def test_a_matlab_file_runs_as_it_is():
    results = experiment(shared("data/water-quality.mat"), "mlknn", folds=2)
    assert [result.train_size + result.test_size for result in results] == [1060, 1060]


def test_a_rival_runs_from_its_file_as_it_is(toy):
    (result,) = experiment(toy, [LearnerGrid(f"{shared('bench/rivals.py')}:LightGBM")], repeats=1, n_jobs=1)
    assert (result.learner, result.display_name) == ("rivals.py:LightGBM", "LightGBM")
    assert result.measures["macro_auc"] > 0.7


def test_a_failure_in_python_is_raised_after_the_rest_has_run(toy):
    with pytest.raises(LflcError, match="lp max_label_sets=2 on toy failed on 1 split") as caught:
        experiment(toy, ["lp max_label_sets=2", "mlknn"], repeats=1)
    assert caught.value.results.ran == 1
    with pytest.raises(LflcError, match="did you mean 'repeats'"):
        experiment(toy, repeat=1)


def test_tuning_and_starting_up_are_not_timed_as_training(toy, monkeypatch):
    """On this clock the first training takes 100 seconds, and each later one takes 1."""
    durations = []
    learn = LEARNERS["llsf"]._learn

    def timed_learn(self, training):
        durations.append(1 if durations else 100)
        return learn(self, training)

    monkeypatch.setattr(LEARNERS["llsf"], "_learn", timed_learn)
    monkeypatch.setattr(trainer, "perf_counter", lambda: sum(durations))
    results = experiment(toy, "llsf tune:alpha=0.011,0.012", repeats=2, tune_folds=4)
    assert [(result.fit_seconds, result.tune_seconds) for result in results] == [(1, 8), (1, 8)]


@pytest.mark.parametrize("learner", ["br", "llsf", "mlknn", "sklearn.ensemble:RandomForestClassifier n_estimators=10"])
@pytest.mark.parametrize("threshold", [0.3, "f1"])
def test_stored_scores_give_what_training_again_would(toy, own_file, learner, threshold):
    measures = f"paper,macro_f1,ndcg_at_2,{own_file}:missed"
    options = ["-a", learner, "--repeats", 1, "--threshold", threshold, "--measures", measures, "--per-label"]
    expected = lflc_json("evaluate", toy, *options)
    results = experiment(toy, learner, repeats=1)
    frame = results.to_frame(measures, threshold=threshold)
    assert frame["value"].tolist() == pytest.approx([figures["mean"] for figures in expected["measures"].values()])
    by_label = results.to_frame("macro_f1", threshold=threshold, per_label=True).set_index("label")["value"].to_dict()
    assert by_label == {label: figures["mean"] for label, figures in expected["per_label"]["macro_f1"].items()}


def test_scores_take_four_bytes_unless_that_would_lose_their_order():
    rng = np.random.default_rng(0)
    Y = rng.random((500, 40)) < 0.1

    def bytes_per_cell(scores):
        answers = Answers(Y, scores, scores, scores > 0.5)
        return len(packed_scores(answers, measure_answers(answers, MEASURES), np.arange(500), ["label"] * 40)) / Y.size

    assert bytes_per_cell(rng.random(Y.shape)) < 4.2
    assert bytes_per_cell(1e-60 * rng.random(Y.shape)) > 7


def test_no_flipped_bit_stops_an_experiment_or_changes_its_results(toy, folder):
    def figures():
        return {(result.learner, result.run): str(result.measures) for result in read_experiment(folder)}

    experiment(toy, ["llsf", "mlknn"], folder, repeats=1)
    expected = figures()
    rng = np.random.default_rng(0)
    key = json.loads((folder / "experiment.json").read_text())["results"][1]["key"]
    for path in (folder / "cells" / f"{key}.json", folder / "experiment.json", folder / "scores" / f"{key}.npz"):
        version = path.read_bytes().find(b'"version": ') + len('"version": ')
        for place, bit in [*((version, bit) for bit in range(8)), *zip(rng.integers(400, size=8), range(8))]:
            content = bytearray(path.read_bytes())
            content[place] ^= 1 << bit
            path.write_bytes(content)
            results = experiment(toy, "mlknn", folder, repeats=1)
            assert figures() == expected
            assert all("recall_at_1" in result.measures for result in remeasure(results, "recall_at_1"))


def test_a_folder_of_a_later_release_is_refused_by_name(toy, folder):
    folder.mkdir()
    (folder / "experiment.json").write_text('{"format": "lflc-weka experiment", "version": 3}')
    assert "version 3, which needs a newer" in refusal("experiment", toy, "-o", folder)


@pytest.mark.parametrize("name", ["experiment-1", "experiment-2"])
def test_a_stored_folder_opens_whole_and_takes_new_learners(name, folder):
    shutil.copytree(FIXTURES / name, folder)
    recorded = table(folder)
    earlier = list(read_experiment(folder))
    assert [result.measures["log_loss"] for result in earlier] == [float(row["Log_loss"]) for row in recorded]
    results = experiment(FIXTURES / "toy.arff", "sklearn.linear_model:Ridge", folder, repeats=2)
    assert results[:-2] == earlier
    assert all(old.items() <= new.items() for old, new in zip(recorded, table(folder)))
    assert len({(r.protocol, r.seed, r.data_checksum, r.split_checksum) for r in results}) == 2
    assert "Ridge" in lflc("report", folder).stdout


def test_the_scores_of_a_stored_folder_give_its_measures():
    for result in read_experiment(FIXTURES / "experiment-2"):
        answers, _ = result.scores.read()
        assert measure_answers(answers, MEASURES).overall == pytest.approx(result.measures, abs=1e-5, nan_ok=True)


def test_results_of_format_1_are_not_mixed_with_new_ones_of_the_same_learner(folder):
    shutil.copytree(FIXTURES / "experiment-1", folder)
    results = experiment(FIXTURES / "toy.arff", "br", folder, repeats=1)
    assert [(result.learner, result.run) for result in results[2:]] == [("br", 1), ("br release=0.1.0", 2)]
    with pytest.raises(LflcError, match="has no stored scores to compute ndcg_at_2"):
        results.to_frame("ndcg_at_2")
