"""The words by which files say yes, no and "not known", in lower case."""

TICKS = frozenset(["x", "\u00d7", "\u2713", "\u2714", "\u2714\ufe0f", "\u2705", "\u221a"])
POSITIVE = frozenset(["1", "+1", "1.0", "yes", "y", "true", "t", "checked", "是"]) | TICKS
NEGATIVE = frozenset(["0", "0.0", "no", "n", "false", "f", "unchecked", "否"])
MINUS_ONE = frozenset(["-1", "-1.0"])
TRUTH = dict.fromkeys(POSITIVE, 1.0) | dict.fromkeys(NEGATIVE | MINUS_ONE, 0.0)

MISSING_CATEGORY = frozenset(["", "?"])
"""Among categories and texts nothing else is missing: NA may be North America."""
MISSING = MISSING_CATEGORY | {"na", "n/a", "#n/a", "#null!", "#div/0!", "<na>", "nan", "nat", "null", "none", "\\n"}
"""Missing among numbers, dates and labels."""
