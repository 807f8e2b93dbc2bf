"""``experiment``: the command of that name, from Python."""

import atexit
import shutil
import tempfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from lflc_weka.errors import LflcError
from lflc_weka.evaluation.trial import Progress
from lflc_weka.experiments.plan import Plan
from lflc_weka.experiments.results import Results
from lflc_weka.experiments.runner import failure_lines


class TrialsFailed(LflcError):
    """Some trials failed. The others ran, and ``results`` has them."""

    def __init__(self, results: Results) -> None:
        kept = f"The other results are kept in {results.folder}"
        super().__init__("\n".join([*failure_lines(results.failures), kept]))
        self.results = results


def experiment(
    data: Any,
    learners: Any = None,
    output: str | PathLike[str] | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    tune: Mapping[str, Any] | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Results:
    """Run learners on the same splits of data sets, and keep each result in a folder.

    A result that the folder already has is not computed again, and new ones are added to it.

    Parameters
    ----------
    data : path, Dataset, (X, Y) or data frame; or a list of these, or a dict of them by name
        A path may also be an experiment's TOML file.
    learners : str, estimator or LearnerGrid; or a list of these, or a dict of them by name
        A text is what ``-a`` takes, such as ``"lift ratio=0.1,0.2"``. By default LFLC.
    output : path, optional
        The folder. By default a temporary one, which is removed when Python exits.
    parameters, tune : dict, optional
        As for ``LearnerGrid``. Each goes to all learners that have the parameter and do not set it themselves.
    n_jobs : int, optional
        Threads for each trial. By default every core, or one on a cluster.
    scheduler : str, optional
        The address of a Dask scheduler to run the trials on.
    progress : function, optional
        Called with the trials done, the trials in all, and a text for the last one.
    **settings
        The command's other options, under the same names: ``folds``, ``repeats``, ``train_fraction``, ``split``,
        ``seed``, ``group_by``, ``order_by``, ``hide_labels``, ``flip_labels``, ``test``, ``join``, ``convention``,
        ``tune_measure``, ``tune_folds``, ``meka_home``, ``classpath``; and the arguments of ``load_dataset``.

    Returns
    -------
    Results
        All that the folder holds. ``to_frame`` gives a tidy data frame, and ``report`` the tables and tests.

    Raises
    ------
    LflcError
        If a trial fails, once all the others have run. The error's ``results`` has those.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> results = experiment("arff/digits.arff", ["mlknn", DecisionTreeClassifier()], folds=2)
    >>> results.to_frame("ranking_loss").groupby("learner")["value"].mean().idxmin()
    'ML-kNN'
    """
    plan = Plan.of(data, learners, parameters or {}, tune or {}, {**settings, "output": output})
    folder = plan.settings.get("output") or _temporary_folder()
    results = plan.run(Path(folder), n_jobs, scheduler, progress)
    if results.failures:
        raise TrialsFailed(results)
    return results


def _temporary_folder() -> str:
    folder = tempfile.mkdtemp(prefix="lflc-experiment-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
