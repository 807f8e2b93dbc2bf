"""Load a data set from files or a frame."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from lflc_weka.data.assembly import dataset_of, kept, matched_dataset, scored_dataset, with_identifiers
from lflc_weka.data.choices import NO_CHOICES, Choices, LabelChoice, parse_labels, with_commas_restored
from lflc_weka.data.dataset import Dataset, join
from lflc_weka.data.formats import open_table
from lflc_weka.data.joining import joined_dataset
from lflc_weka.data.label_columns import label_columns, read_label_names
from lflc_weka.data.names import folded, listed
from lflc_weka.data.schema import Schema
from lflc_weka.data.table import Table
from lflc_weka.errors import LflcError, excerpt, spelled
lazy from lflc_weka.data.frame_reader import frame_table

FilePath = str | PathLike[str]


def load_dataset(
    path: FilePath | Sequence[FilePath] | Any,
    xml: FilePath | None = None,
    labels: LabelChoice = None,
    *,
    identifiers: Sequence[str] = (),
    text: Sequence[str] = (),
    nominal: Sequence[str] = (),
    encoding: str | None = None,
    like: Dataset | Schema | None = None,
    test: FilePath | Any = None,
) -> Dataset:
    """Read a data set: ARFF, CSV, MATLAB, LIBSVM, npz, Parquet, xlsx, JSON Lines, or a data frame.

    Parameters
    ----------
    path : path, list of paths, or a pandas or Polars frame
        Several files are joined: the first that fills a column decides its kind, and the categories, tags and LIBSVM
        indices are those of them all. Two are taken for training and test rows.
    xml : path, optional
        MULAN's label file. By default NAME.xml beside the data, and failing that ``-C`` in the relation.
    labels : int, str or list of str, optional
        The first N columns, the last -N, the labels' names, or the name of one column of tags.
    identifiers : list of str
        Columns to carry along that are not features.
    text, nominal : list of str
        Columns to read as free text or as categories, whatever their cells look like.
    encoding : str, optional
        The encoding of a text file. By default UTF-8.
    like : Dataset or Schema, optional
        The training data. This file's columns are matched to it by name, and its labels may be absent.
    test : path or frame, optional
        Test rows, which follow the others. They are read as a trained model would: a new category is missing.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> data = load_dataset("arff/digits.arff")
    >>> data.X.shape, data.Y.shape
    ((1797, 64), (1797, 7))
    >>> import pandas
    >>> frame = pandas.DataFrame({"amount": [5, 80], "tags": ["login", "billing;login"]})
    >>> load_dataset(frame, labels="tags").label_names
    ['login', 'billing']
    """
    schema = like.schema if isinstance(like, Dataset) else like
    choices = Choices(
        Path(xml) if xml else None, labels, as_names(identifiers), as_names(text), as_names(nominal), schema
    )
    sources = list(path) if isinstance(path, list | tuple) else [path]
    if not sources:
        raise LflcError("There is no file to load")
    if schema is not None and test is not None:
        raise LflcError("Give like or test, not both")
    if schema is not None:
        check_choices(choices, schema)
        return join([matched_dataset(_open(source, choices, encoding), schema, choices) for source in sources])
    table = _open(sources[0], choices, encoding)
    columns = label_columns(table, choices.xml, labels)
    table = kept(table)
    data = dataset_of(table, columns, choices)
    if labels is not None:
        _warn_of_labels_left_out(table, data.schema, choices.xml)
    if len(sources) > 1:
        data = joined_dataset(table, data, sources[1:], partial(_open, encoding=encoding), choices)
    if test is None:
        return data
    test_rows = load_scored(test, data.schema, encoding, choices)
    return replace(join([data, test_rows]), given_train=len(data.lines))


def load_scored(
    source: FilePath | Any, like: Dataset | Schema, encoding: str | None = None, choices: Choices = NO_CHOICES
) -> Dataset:
    """Load rows to be scored, which must have the same label columns as the training data.

    Tags that training lacked become further labels, after the others, so that they count as missed.
    """
    schema = like.schema if isinstance(like, Dataset) else like
    check_choices(choices, schema)
    learned = [feature.name for feature in schema.features if feature.name in choices.identifiers]
    if learned:
        raise LflcError(f"The model has learned from {listed(learned)}, so that cannot be left out as an identifier")
    table = _open(source, replace(choices, like=schema), encoding)
    # The training data's own identifiers may be absent here.
    carried = set(map(folded, schema.identifiers))
    further = [name for name in choices.identifiers if folded(name) not in carried]
    return scored_dataset(table, with_identifiers(schema, table, further), choices.labels)


def check_choices(choices: Choices, schema: Schema) -> None:
    """The training data has settled the columns' roles. A choice may repeat them, but cannot change them."""
    kinds = {folded(feature.name): feature.kind for feature in schema.features}
    for kind, names in (("text", choices.text), ("nominal", choices.nominal)):
        others = [name for name in names if kinds.get(folded(name)) != kind]
        if others:
            raise LflcError(f"The training data decides each column's kind, and there {listed(others)} is not {kind}")
    chosen = parse_labels(choices.labels)
    if chosen is None and choices.xml is not None:
        chosen = read_label_names(choices.xml)
    if isinstance(chosen, int):
        agrees = abs(chosen) == len(schema.label_columns)
    else:
        names = schema.label_columns if chosen is None else with_commas_restored(chosen, schema.label_columns)
        agrees = set(map(folded, names)) == set(map(folded, schema.label_columns))
    if not agrees:
        raise LflcError(f"The training data decides the labels, and there they are {listed(schema.label_columns)}")


def as_names(names: Sequence[str]) -> tuple[str, ...]:
    """One name may be given without a list around it."""
    return (names,) if isinstance(names, str) else tuple(names)


def _open(source: FilePath | Any, choices: Choices, encoding: str | None) -> Table:
    if isinstance(source, str | PathLike):
        return open_table(Path(source), choices, encoding)
    if encoding is not None:
        raise LflcError("A data frame has no encoding to name")
    return frame_table(source, choices)


def _warn_of_labels_left_out(table: Table, schema: Schema, xml: Path | None) -> None:
    # The labels were given because the file's own declaration may be wrong, so its errors do not count.
    with suppress(LflcError):
        declared = set(table.names(label_columns(table, xml, None, required=False)))
        left_out = [feature.name for feature in schema.features if feature.name in declared]
        if left_out:
            message = f"{table.path} declares more labels, which now count as features: {excerpt(', '.join(left_out))}"
            remedy = spelled("Name each with `identifiers=NAME` to leave it out")
            warnings.warn(f"{message}. {remedy}", stacklevel=3)
