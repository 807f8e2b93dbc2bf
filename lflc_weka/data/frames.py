"""pandas and Polars data frames."""

from typing import Any


def is_frame(value: Any) -> bool:
    """Whether the value is a data frame. No library is imported to find out."""
    return hasattr(value, "columns") and hasattr(value, "dtypes")
