"""Rows are matched by position, which pandas users may not expect."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

from lflc_weka.errors import LflcError


def check_row_order(parts: Mapping[str, Any]) -> None:
    """Refuse pandas objects whose indexes hold the same ids in different orders. The keys are the arguments' names."""
    indexes = {name: part.index for name, part in parts.items() if hasattr(part, "iloc")}
    for (name, index), (other_name, other) in combinations(indexes.items(), 2):
        if len(index) != len(other) or index.nlevels != other.nlevels or index.equals(other):
            continue
        if index.isin(other).all() and other.isin(index).all():
            raise LflcError(
                f"{name} and {other_name} have the same index in different orders, and rows are matched by position. "
                f"Give {other_name}.loc[{name}.index] to match them by index or, if the positions are right, "
                f"{other_name}.set_axis({name}.index)"
            )
