"""`lflc train`, `predict`, `transform` and `explain`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lflc_weka.cli import options
from lflc_weka.cli.progress import progress
from lflc_weka.errors import LflcError, file_error, suggestion

if TYPE_CHECKING:
    from lflc_weka.learners.base import MultiLabelLearner

trust = click.option(
    "--trust", is_flag=True, help="Load a model that holds a Weka or scikit-learn object. That can run code."
)


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", required=True, type=options.NEW_FILE, help="The model file to write.")
@options.algorithm
@options.learning
@options.reading
def train(path: Path, output: Path, **given: Any) -> None:
    """Fit a learner on all rows, and save the model."""
    options.warm_up_java(given)
    from lflc_weka.data.output import atomic_file, protect_others
    from lflc_weka.learners import model_file

    options.protect_inputs(output, path, given["xml"])
    protect_others(output, b"model.json")
    data, recipe = (
        options.training_data(path, given["xml"], given["labels"], given["identifiers"]),
        options.recipe(given),
    )
    # The file is opened first, so that a path that cannot be written does not cost the training.
    with atomic_file(output, binary=True) as stream, progress(f"{recipe.algorithm} on {data.name}"):
        learner = recipe.fit(data, given["seed"], given["jobs"] or -1)
        stream.write(model_file.dumps(learner))
    tuned = "".join(f"; tuned {name}={getattr(learner, name)}" for name in recipe.tune)
    size = f"{len(data.Y):,} rows, {len(data.schema.features):,} features, {data.Y.shape[1]:,} labels"
    click.echo(f"Saved {recipe.algorithm} to {output} ({size}{tuned})", err=True)


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", type=options.NEW_FILE, help="A .csv, .tsv or .arff file. By default CSV is printed.")
@click.option("--probabilities", is_flag=True, help="Give each label's probability instead of 0 or 1.")
@click.option("--top-k", type=click.IntRange(1), metavar="K", help="Give the K best labels and their probabilities.")
@click.option("--threshold", metavar="RULE", help="A number or top:K, instead of the model's own rule.")
@trust
@options.jobs
@options.reading
def predict(model: Path, path: Path, output: Path | None, probabilities: bool, top_k: int | None, **given: Any) -> None:
    """Predict the labels of new rows.

    Columns are matched to the training data by name, and label columns may be absent. Identifiers are carried
    through. --xml and --labels are needed only by a model that was fitted on bare arrays.
    """
    from lflc_weka.data.dataset import own_schema, stream_dataset
    from lflc_weka.data.output import atomic_file
    from lflc_weka.learners.catalog import load
    from lflc_weka.reports.predictions import write_predictions

    form = (output.suffix.lower()[1:] if output else "") or "csv"
    if output:
        options.protect_inputs(output, path, model, given["xml"])
    if output and form not in ("csv", "tsv", "txt", "arff"):
        raise file_error(output, None, "must end in .csv, .tsv or .arff")
    learner = load(model, given["trust"]).set_params(n_jobs=given["jobs"] or -1)
    if given["threshold"] is not None:
        _set_rule(learner, given["threshold"])
    schema = learner.schema_ or own_schema(path, given["xml"], given["labels"], given["identifiers"])
    if (width := len(schema.column_names)) != learner.n_features_in_:
        raise file_error(
            path,
            None,
            f"has {width} feature columns, but the model, fitted without names, needs {learner.n_features_in_}",
        )
    typed = [name.strip() for name in (given["labels"] or "").split(",")]
    if not learner.schema_ and typed != list(schema.labels) and set(typed) == set(schema.labels):
        message = f"has the labels in the order {', '.join(schema.labels)}, and --labels has another"
        raise file_error(path, None, f"{message}. A model fitted without names needs the columns as in training")
    labels = schema.labels if len(schema.labels) == len(learner.classes_) else _names(learner)[0]
    with atomic_file(output) if output else nullcontext(sys.stdout) as stream:
        parts = stream_dataset(path, schema, given["identifiers"])
        count = write_predictions(stream, form, learner, labels, parts, probabilities, top_k)
    if output:
        click.echo(f"Wrote {count:,} rows to {output}", err=True)


def _set_rule(learner: "MultiLabelLearner", text: str) -> None:
    from lflc_weka.evaluation.recipe import parse_value
    from lflc_weka.learners.parameters import check_parameters
    from lflc_weka.learners.thresholds import fixed_rule

    check_parameters({"threshold": (threshold := parse_value("threshold", text))})
    if threshold is not None and not fixed_rule(threshold):
        raise LflcError(f"{threshold} is learned from the training rows; give it to `lflc train`")
    learner.rule_ = None if threshold is None else fixed_rule(threshold)


def _names(learner: "MultiLabelLearner") -> tuple[list[str], list[str]]:
    if learner.schema_:
        return list(learner.schema_.labels), learner.schema_.column_names
    return [f"label_{i}" for i in learner.classes_], [f"x{i}" for i in range(learner.n_features_in_)]


@click.command()
@click.argument("path", metavar="DATA", type=options.FILE)
@click.option("-o", "--output", required=True, type=options.NEW_FOLDER, help="A new or empty folder.")
@options.test
@options.algorithm
@options.parameter
@options.seed
@options.jobs
@options.reading
def transform(path: Path, output: Path, test: Path | None, **given: Any) -> None:
    """Write each label's features as an ARFF file.

    The label is the last attribute. A test file is mapped by the training centres, into NAME.test.arff.
    """
    from lflc_weka.data.dataset import load_dataset
    from lflc_weka.learners.label_specific import PerLabelLearner
    from lflc_weka.reports.label_files import write_label_files

    learner = options.recipe(given).build(given["seed"], given["jobs"] or -1)
    if not isinstance(learner, PerLabelLearner):
        raise LflcError(
            f"{given['algorithm']} has no one set of features for each label; try lflc, lift or a LIFT variant"
        )
    data = options.training_data(path, given["xml"], given["labels"], given["identifiers"])
    with progress(f"Features of {data.name}"):
        write_label_files(output, learner, data, load_dataset(test, like=data) if test else None)
    click.echo(f"Wrote the files of {data.Y.shape[1]:,} labels to {output}", err=True)


@click.command()
@click.argument("model", type=options.FILE)
@click.option("--label", metavar="NAME", help="Show this label's weightiest centres, and the features that mark them.")
@click.option("--top", type=click.IntRange(1), default=8, help="How many centres to show.")
@click.option("-o", "--output", type=options.NEW_FOLDER, help="Write the trees and the correlation heat map here.")
@options.form("text", "dot")
@trust
def explain(model: Path, label: str | None, top: int, output: Path | None, form: str, trust: bool) -> None:
    """Show a model's label trees, or a label's centres."""
    import numpy as np

    from lflc_weka.data.output import protect_inputs, write_text
    from lflc_weka.learners.catalog import load
    from lflc_weka.reports import label_trees
    from lflc_weka.reports.drawing import save_figure
    from lflc_weka.reports.explanation import explain_label
    from lflc_weka.reports.terminal import print_table
    from lflc_weka.trees import label_correlations

    learner = load(model, trust)
    (labels, features), trees = _names(learner), getattr(learner.model_, "forests", np.empty(0))
    correlations = label_correlations(learner.cooccurrence_, learner.n_samples_)
    has_trees = (trees >= 0).any()
    texts = {"txt": label_trees.trees_text, "dot": label_trees.trees_dot} if has_trees else {}
    if label is not None:
        if label not in labels:
            raise LflcError(f"The model has no label {label!r}{suggestion(label, labels)}")
        for table in explain_label(learner, labels.index(label), labels, features, top):
            print_table(table)
            click.echo()
    elif has_trees:
        click.echo(texts["dot" if form == "dot" else "txt"](trees, labels, correlations), nl=False)
    else:
        click.echo("This model has no label trees. -o DIR writes the heat map of the label correlations.", err=True)
    if output:
        pictures = {"correlations": label_trees.heat_map(labels, correlations)}
        pictures |= {"trees": label_trees.trees_picture(trees, labels, correlations)} if has_trees else {}
        files = [f"trees.{suffix}" for suffix in texts] + [
            f"{stem}.{suffix}" for stem in pictures for suffix in ("png", "pdf")
        ]
        for file in map(output.joinpath, files):
            protect_inputs(file, [model])
            if file.suffix[1:] in texts:
                write_text(file, texts[file.suffix[1:]](trees, labels, correlations))
            else:
                save_figure(pictures[file.stem], file)
        click.echo(f"Wrote {', '.join(files)} to {output}", err=True)
