"""The options that several commands share, and what they stand for."""

import os
from collections.abc import Callable
from math import isnan
from pathlib import Path
from typing import Any

import click

from lflc_weka.evaluation.conventions import CONVENTIONS
lazy from lflc_weka.bridge import jvm
lazy from lflc_weka.data import label_columns
lazy from lflc_weka.data import output as files
lazy from lflc_weka.evaluation.assignments import parse_grid, parse_values
lazy from lflc_weka.evaluation.recipe import Recipe
lazy from lflc_weka.experiments.grid import DEFAULT_LEARNER, LearnerGrid, SharedChoices, single_recipe
lazy from lflc_weka.experiments.plan import java_classpath

type Command = Callable[..., Any]
Options = dict[str, Any]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


class Share(click.FloatRange):
    """A number between 0 and 1."""

    def __init__(self, may_be_zero: bool = False) -> None:
        super().__init__(0, 1, min_open=not may_be_zero, max_open=True)

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> Any:
        number = super().convert(value, parameter, context)
        if isnan(number):
            self.fail("NaN is not between 0 and 1.", parameter, context)
        return number


class Shares(click.ParamType):
    """Shares between commas."""

    name = "shares"

    def __init__(self, may_be_zero: bool = False) -> None:
        self.share = Share(may_be_zero)

    def convert(self, value: Any, parameter: click.Parameter | None, context: click.Context | None) -> list[float]:
        return [self.share.convert(text, parameter, context) for text in value.split(",")]


def _all_shares(context: click.Context, parameter: click.Parameter, lists: tuple[list[float], ...]) -> Any:
    return [share for shares in lists for share in shares] or None


def _shares_option(name: str, help: str, may_be_zero: bool = False) -> Callable[[Command], Command]:
    """Takes several values, between commas or by being repeated."""
    return click.option(name, type=Shares(may_be_zero), metavar="F", multiple=True, callback=_all_shares, help=help)


def _not_zero(context: click.Context, parameter: click.Parameter, count: int | None) -> int | None:
    if count == 0:
        raise click.BadParameter("0 is no number of threads; -1 is every core.")
    return count


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def form(*choices: str) -> Callable[[Command], Command]:
    return click.option("--format", "form", type=click.Choice(choices), default=choices[0], help="What to print.")


def learners(help: str) -> Callable[[Command], Command]:
    return click.option("-a", "--algorithm", "algorithms", metavar="NAME", multiple=True, help=help)


def repeats(help: str) -> Callable[[Command], Command]:
    return click.option("--repeats", type=click.IntRange(1), help=help)


algorithm = learners("The learner: one of `lflc algorithms`, MODULE:CLASS or FILE.py:CLASS. By default lflc.")
parameter = click.option(
    "-p", "--parameter", "parameters", metavar="NAME=VALUE", multiple=True, help="A learner's parameter."
)
base = click.option(
    "--base",
    metavar="BASE",
    help="smo (the default), native, a Weka classifier's command line, or a scikit-learn one as MODULE:CLASS.",
)
threshold = click.option(
    "--threshold", metavar="RULE", help="A probability, top:K, f1, precision:P, pcut1 or per-label."
)
seed = click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=1, help="Fixes the splits and the learner.")
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(-1, 4096), callback=_not_zero, help="Threads. By default every core."
)
learning = together(
    parameter,
    base,
    threshold,
    click.option("--tune", metavar="NAME=V1,V2", multiple=True, help="Choose a parameter by inner cross-validation."),
    click.option("--tune-measure", metavar="NAME", help="What tuning optimises. By default average_precision."),
    click.option("--tune-folds", type=click.IntRange(2), help="The inner folds of tuning. By default 3."),
    seed,
    jobs,
)
test = click.option("--test", type=FILE, help="A test file, matched to DATA by column name.")
join = click.option("--join", type=FILE, help="A file whose rows are added to DATA's, such as its test part.")
convention = click.option(
    "--convention", type=click.Choice(CONVENTIONS), help="Whose rules the measures follow. By default paper."
)
splitting = together(
    test,
    join,
    click.option("--folds", type=click.IntRange(2), help="Cross-validate with this many folds."),
    repeats("Repetitions. By default 10, or 1 with --folds."),
    _shares_option("--train-fraction", "The share of rows to train on. By default 0.5."),
    click.option(
        "--split",
        type=click.Choice(["random", "stratified", "mulan", "weka", "given"]),
        help="How rows are drawn; by default at random. mulan and weka give those tools' splits, and given the file's.",
    ),
    click.option("--group-by", metavar="NAME", help="Keep the rows that agree in this column on one side of a split."),
    click.option("--order-by", metavar="NAME", help="Train on the rows that are earlier in this column."),
    _shares_option("--hide-labels", "Hide this share of the training labels.", may_be_zero=True),
    _shares_option("--flip-labels", "Flip this share of the training labels.", may_be_zero=True),
    convention,
)
measures = click.option(
    "--measures", metavar="NAMES", help="paper (the default six), all, or names and FILE.py:FUNCTION between commas."
)
trust = click.option(
    "--trust", is_flag=True, help="Load a model that holds a Weka or scikit-learn object. That can run code."
)
meka_home = click.option("--meka-home", type=FOLDER, help="An unpacked MEKA release, or a folder of its jars.")
hosts = together(meka_home, click.option("--classpath", metavar="JARS", help="A Java class path with MEKA or MULAN."))
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")


def parameter_grid(options: Options) -> dict[str, list[Any]]:
    """The values of -p, --base and --threshold."""
    grid = parse_grid(options["parameters"])
    for name in ("base", "threshold"):
        if options.get(name) is not None:
            grid.setdefault(name, []).extend(parse_values(name, options[name]))
    return grid


def recipe(options: Options) -> Recipe:
    """The one learner that the options name."""
    algorithms = options["algorithms"] or [DEFAULT_LEARNER]
    if len(algorithms) > 1:
        raise click.UsageError("This command takes one learner. `lflc experiment` compares several.")
    tune = parse_grid(options.get("tune", ()))
    shared = SharedChoices(parameter_grid(options), tune, options.get("tune_measure"), options.get("tune_folds"))
    return single_recipe(LearnerGrid.parse(algorithms[0]), shared)


def recipe_starting_java(options: Options) -> Recipe:
    """``recipe``, for a command that trains it. If that needs the JVM, it starts meanwhile on another core."""
    # The default learner is known to need it even before the slow imports that any other takes to tell.
    if not any(options[name] for name in ("algorithms", "base", "parameters", "tune")):
        jvm.start_early()
    chosen = recipe(options)
    if chosen.uses_java:
        jvm.start_early()
    return chosen


def classpath(options: Options) -> str | None:
    """What --meka-home and --classpath name or, without either, MEKA_HOME."""
    home = options["meka_home"] or (None if options["classpath"] else os.environ.get("MEKA_HOME"))
    return java_classpath(home, options["classpath"])


def protect_data(output: Path, data_path: Path, *others: Path | None) -> None:
    files.protect_inputs(output, [data_path, label_columns.xml_beside(data_path), *others])
