"""The options that several commands share, and what they stand for."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from lflc_weka.evaluation.conventions import CONVENTIONS

if TYPE_CHECKING:
    from lflc_weka.data.dataset import Dataset
    from lflc_weka.evaluation.recipe import Recipe
    from lflc_weka.evaluation.splits import Protocol

Command = TypeVar("Command", bound=Callable[..., Any])
Options = dict[str, Any]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


class Share(click.FloatRange):
    def __init__(self) -> None:
        super().__init__(0, 1, min_open=True, max_open=True)

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> Any:
        number = super().convert(value, parameter, context)
        return number if number == number else self.fail("NaN is not between 0 and 1.", parameter, context)


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def form(*choices: str) -> Callable[[Command], Command]:
    return click.option("--format", "form", type=click.Choice(choices), default=choices[0], help="What to print.")


reading = together(
    click.option("--xml", type=FILE, help="MULAN's label file. By default NAME.xml beside the data."),
    click.option("--labels", metavar="N|NAMES", help="The first N columns, the last -N, or names between commas."),
    click.option(
        "--id", "identifiers", metavar="NAME", multiple=True, help="A column to carry along, not to learn from."
    ),
)
algorithm = click.option(
    "-a", "--algorithm", default="lflc", metavar="NAME", help="The learner; see `lflc algorithms`."
)
parameter = click.option(
    "-p", "--parameter", "parameters", metavar="NAME=VALUE", multiple=True, help="A learner's parameter."
)
base = click.option("--base", metavar="BASE", help="smo (the default), native, or a Weka classifier's command line.")
threshold = click.option("--threshold", metavar="RULE", help="A number, top:K, pcut1 or per-label.")
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, help="Fixes the splits and the learner.")
jobs = click.option("-j", "--jobs", type=click.IntRange(-1, 4096), help="Threads. By default every core.")
learning = together(
    parameter,
    base,
    threshold,
    click.option("--tune", metavar="NAME=V1,V2", multiple=True, help="Choose a parameter by inner cross-validation."),
    click.option("--tune-measure", default="average_precision", metavar="NAME", help="What tuning optimises."),
    seed,
    jobs,
)
test = click.option("--test", type=FILE, help="A test file, matched to DATA by column name.")
repeats = click.option("--repeats", type=click.IntRange(1), help="Repetitions. By default 10, or 1 with --folds.")
splitting = together(
    test,
    click.option("--folds", type=click.IntRange(2), help="Cross-validate with this many folds."),
    repeats,
    click.option("--train-fraction", type=Share(), help="The share of rows to train on. By default 0.5."),
    click.option(
        "--split",
        type=click.Choice(["random", "stratified", "mulan", "weka"]),
        default="random",
        help="How rows are drawn; mulan and weka give those tools' own splits.",
    ),
    click.option(
        "--convention", type=click.Choice(CONVENTIONS), help="Whose rules the measures follow. By default paper."
    ),
)
measures = click.option("--measures", metavar="NAMES", help="paper (the default six), all, or names between commas.")
trust = click.option(
    "--trust", is_flag=True, help="Load a model that holds a Weka or scikit-learn object. That can run code."
)
meka_home = click.option("--meka-home", type=FOLDER, help="An unpacked MEKA release, or a folder of its jars.")
hosts = together(meka_home, click.option("--classpath", metavar="JARS", help="A Java class path with MEKA or MULAN."))


def warm_up_java(options: Options) -> None:
    """Start the JVM on another core while Python imports its libraries."""
    chosen = [options.get("base") or "", *options.get("parameters", ())]
    if options.get("algorithm") not in ("mlknn", "llsf", "lflc-plus") and not any(
        text.endswith("native") for text in chosen
    ):
        from lflc_weka.bridge import jvm

        jvm.start_early()


def grids(options: Options) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
    """The parameters to set, and those to tune."""
    from lflc_weka.evaluation.recipe import parse_grid

    named = [f"{name}={options[name]}" for name in ("base", "threshold") if options.get(name) is not None]
    return parse_grid([*options["parameters"], *named]), parse_grid(options.get("tune", ()))


def recipe(options: Options) -> "Recipe":
    from lflc_weka.evaluation.recipe import single_recipe

    name = options["algorithm"] if "." in options["algorithm"] else options["algorithm"].lower()
    return single_recipe(name, *grids(options), options.get("tune_measure", "average_precision"))


def training_data(path: Path, xml: Path | None, labels: Any, identifiers: Sequence[str], like: Any = None) -> "Dataset":
    from lflc_weka.data.dataset import load_dataset

    data = load_dataset(path, xml, labels, identifiers=identifiers, like=like)
    data.require_complete()
    return data


def with_protocol(data: "Dataset", test_path: Path | None, options: Options) -> tuple["Dataset", "Protocol"]:
    """A test file's rows go after the training rows, and the protocol then marks where."""
    from lflc_weka.data.dataset import join
    from lflc_weka.evaluation.splits import Protocol

    given = len(data.Y) if test_path else None
    protocol = Protocol(
        options["folds"], options["repeats"], options["train_fraction"], options["split"], options["seed"], given
    )
    return join([data, training_data(test_path, None, None, (), data)]) if test_path else data, protocol


def classpath(options: Options) -> str | None:
    from lflc_weka.bridge.hosts import meka_classpath

    home = options["meka_home"] or (None if options["classpath"] else os.environ.get("MEKA_HOME"))
    return os.pathsep.join(filter(None, [home and meka_classpath(home), options["classpath"]])) or None


def protect_inputs(output: Path, data_path: Path, *others: Path | None) -> None:
    from lflc_weka.data import label_columns
    from lflc_weka.data import output as files

    files.protect_inputs(output, [data_path, label_columns.xml_beside(data_path), *others])
