"""`lflc explain`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from lflc_weka.cli import options
from lflc_weka.errors import LflcError, suggestion

if TYPE_CHECKING:
    from lflc_weka.learners.base import MultiLabelLearner


@click.command()
@click.argument("model", type=options.FILE)
@click.option("--label", metavar="NAME", help="Show this label's weightiest centres, and the features that mark them.")
@click.option("--top", type=click.IntRange(1), default=8, help="How many centres to show.")
@click.option("-o", "--output", type=options.NEW_FOLDER, help="Write the trees and the correlation heat map here.")
@options.form("text", "dot")
@options.trust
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


def _names(learner: "MultiLabelLearner") -> tuple[list[str], list[str]]:
    if learner.schema_:
        return list(learner.schema_.labels), learner.schema_.column_names
    return [f"label_{i}" for i in learner.classes_], [f"x{i}" for i in range(learner.n_features_in_)]
