"""In joined files, a column that is empty so far takes its role from the first file that fills it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lflc_weka.data.assembly import Labels
from lflc_weka.data.names import NameIndex
from lflc_weka.data.roles import EMPTY, Roles, feature_of, inferred_role
from lflc_weka.data.table import UNSEEN, Attribute, Table
from lflc_weka.errors import excerpt


class Settled(NamedTuple):
    roles: Roles
    tables: list[Table]


def settle_empty_columns(roles: Roles, tables: Sequence[Table], labels: Labels) -> Settled:
    """The last of the tables is the new one, and ``labels`` are its own."""
    empty = [feature.name for feature in roles.features if feature.spelling == UNSEEN]
    empty += [name for name, reason in roles.left_out.items() if reason == EMPTY]
    settled = Settled(roles, list(tables))
    index = NameIndex(tables[-1])
    for name in empty:
        column = index.find(name)
        if column is not None and tables[-1].attributes[column].spelling != UNSEEN:
            settled = _settled(settled, name, column, labels)
    return settled


def _settled(before: Settled, name: str, column: int, labels: Labels) -> Settled:
    """``column`` is the place of ``name`` in the last table."""
    tables = before.tables
    last = tables[-1]
    role = inferred_role(last, column, labels.names, labels.Y)
    if role == EMPTY:
        return before
    if last.attributes[column].kind == "string":
        # Among texts, the earlier files' NA is a category, and their blanks may stand against ticks.
        tables = [_with_texts(table, name) for table in tables]
        feature = feature_of(_stacked_texts(tables, name), 0, role)
    else:
        feature = feature_of(last, column, role)
    features = [other for other in before.roles.features if other.name != name]
    left_out = {other: reason for other, reason in before.roles.left_out.items() if other != name}
    if feature is None:
        left_out[name] = role
    else:
        for table in tables:
            NameIndex(table).require(name, f"a feature of {last.path}")
        features.append(replace(feature, name=name))
    if not features:
        raise last.error(None, f"has no features; {excerpt(name)} is left out ({role})")
    place_of = NameIndex(tables[0]).exact
    features.sort(key=lambda found: place_of[found.name])
    return Settled(Roles(tuple(features), left_out), tables)


def _with_texts(table: Table, name: str) -> Table:
    """The table with a column as it was written, if that was read as missing numbers."""
    column = NameIndex(table).find(name)
    if column is None or column not in table.unseen_cells:
        return table
    texts, places = table.unseen_cells[column]
    (block,) = table.blocks
    values = block.values.copy()
    values[:, column] = len(block.strings) + places
    strings = [*block.strings, *(text or "" for text in texts)]
    attributes = list(table.attributes)
    attributes[column] = Attribute(attributes[column].name, "string")
    return replace(table, attributes=attributes, blocks=[replace(block, values=values, strings=strings)])


def _stacked_texts(tables: Sequence[Table], name: str) -> Table:
    """One string column of all the tables that have it."""
    blocks = []
    for table in tables:
        column = NameIndex(table).find(name)
        if column is not None:
            blocks += [replace(block, values=block.values[:, [column]]) for block in table.blocks]
    return Table(tables[-1].path, "", [Attribute(name, "string")], blocks)
