"""The columns that a model was trained on."""

from dataclasses import dataclass

from lflc_weka.data.table import Attribute
from lflc_weka.state import TEXT, optional, record, stored, tuple_of


@stored(
    "schema",
    features=tuple_of(record(Attribute)),
    labels=tuple_of(TEXT),
    identifiers=tuple_of(TEXT),
    tag_column=optional(record(Attribute)),
)
@dataclass(frozen=True)
class Schema:
    """The columns of a data set, by name and kind.

    Parameters
    ----------
    features : tuple of Attribute
    labels : tuple of str
    identifiers : tuple of str
        The columns that are carried along, and not learned from.
    tag_column : Attribute, optional
        The column that lists each row's labels, if they have no columns of their own.

    Examples
    --------
    >>> soil = Attribute("soil", "nominal", ("clay", "loam", "sand"))
    >>> schema = Schema((Attribute("height"), soil, Attribute("remark", "text")), ("edible",))
    >>> schema.column_names, schema.nominal, schema.text_names
    (['height', 'soil=clay', 'soil=loam', 'soil=sand'], [[1, 2, 3]], ['remark'])
    """

    features: tuple[Attribute, ...]
    labels: tuple[str, ...]
    identifiers: tuple[str, ...] = ()
    tag_column: Attribute | None = None

    @property
    def text_names(self) -> list[str]:
        """The features that are free text. They have no column in X."""
        return [feature.name for feature in self.features if feature.kind == "text"]

    @property
    def column_names(self) -> list[str]:
        """A name for each column of X. A nominal feature with more than two values has a column for each."""
        names = []
        for feature in self.features:
            if feature.width == 1:
                names.append(feature.name)
            else:
                names.extend(f"{feature.name}={value}" for value in feature.values)
        return names

    @property
    def spans(self) -> list[range]:
        """The columns of X that each feature fills."""
        spans = []
        start = 0
        for feature in self.features:
            spans.append(range(start, start + feature.width))
            start += feature.width
        return spans

    @property
    def nominal(self) -> list[list[int]]:
        """The columns of X that each nominal feature fills."""
        return [list(span) for feature, span in zip(self.features, self.spans) if feature.kind == "nominal"]

    @property
    def label_columns(self) -> tuple[str, ...]:
        """The columns of a file that hold the labels."""
        return self.labels if self.tag_column is None else (self.tag_column.name,)


def numbered_labels(count: int) -> tuple[str, ...]:
    """The names of labels that came without any."""
    return tuple(f"label_{label}" for label in range(count))
