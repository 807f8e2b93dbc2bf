"""Clus's hierarchical attribute, as a label column for each node. A label implies its ancestors."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import sparse

from lflc_weka.data.names import check_names
from lflc_weka.data.table import Attribute, Block, Table
from lflc_weka.errors import excerpt
from lflc_weka.numerics.matrices import join_columns

ROOT = "root"


def expand_hierarchy(table: Table, column: int, declared: str) -> Table:
    """Replace a string column, whose cells are nodes between @ signs, by the nodes that ``declared`` lists."""
    expander = _Expander(table, column, _parents(entry.strip() for entry in declared.split(",")))
    nodes = tuple(expander.parents)
    attributes = [*(table.attributes[other] for other in expander.other_columns), *map(Attribute, nodes)]
    check_names(table.path, [attribute.name for attribute in attributes], [None] * len(attributes))
    return replace(table, attributes=attributes, blocks=map(expander.expand, table.blocks), labels=nodes)


def _parents(entries: Iterable[str]) -> dict[str, list[str]]:
    """Each node's parents. A tree lists paths, as 1/2/3; a graph lists edges, some of which start at the root."""
    paths = [entry.split("/") for entry in entries if entry]
    parents: dict[str, list[str]] = {}
    if all(len(path) == 2 for path in paths) and any(path[0] == ROOT for path in paths):
        for parent, child in paths:
            parents.setdefault(child, [])
            if parent != ROOT:
                parents.setdefault(parent, [])
                parents[child].append(parent)
        return parents
    for path in paths:
        for depth in range(1, len(path) + 1):
            parents.setdefault("/".join(path[:depth]), ["/".join(path[: depth - 1])] if depth > 1 else [])
    return parents


class _Expander:
    def __init__(self, table: Table, column: int, parents: dict[str, list[str]]) -> None:
        self.table = table
        self.column = column
        self.other_columns = [other for other in range(len(table.attributes)) if other != column]
        self.parents = parents
        self.label_of = {node: label for label, node in enumerate(parents)}

    def expand(self, block: Block) -> Block:
        coded = block.coded(self.column, self.table.attributes[self.column])
        distinct = np.zeros((len(coded.texts), len(self.parents)), np.float32)
        for place, text in enumerate(coded.texts):
            if text is None:
                distinct[place] = np.nan
                continue
            nodes = [node for node in text.split("@") if node not in ("", ROOT)]
            undeclared = [node for node in nodes if node not in self.parents]
            if undeclared:
                line = block.lines[(coded.places == place).argmax()]
                raise self.table.error(line, f"{excerpt(undeclared[0])} is not in the declared hierarchy")
            distinct[place, self._with_ancestors(nodes)] = 1
        others = block.values[:, self.other_columns]
        labels = sparse.csr_matrix(distinct) if sparse.issparse(others) else distinct
        return replace(block, values=join_columns([others, labels[coded.places]]))

    def _with_ancestors(self, nodes: list[str]) -> list[int]:
        found = set(nodes)
        waiting = list(found)
        while waiting:
            new = set(self.parents[waiting.pop()]) - found
            found |= new
            waiting.extend(new)
        return [self.label_of[node] for node in found]
