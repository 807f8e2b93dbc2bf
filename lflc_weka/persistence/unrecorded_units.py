"""Models from files in which a column's ``spelling`` does not end with its unit."""

from dataclasses import replace

from lflc_weka.data.table import UNSEEN, Attribute
from lflc_weka.data.units import UNRECORDED
from lflc_weka.persistence.contents import Contents


def without_known_units(contents: Contents) -> Contents:
    """Its columns may have held percentages or durations, so neither can be a surprise in new data."""
    schema = contents.model.schema
    if schema is None:
        return contents
    schema = replace(schema, features=tuple(map(_without_known_unit, schema.features)))
    return contents._replace(model=replace(contents.model, schema=schema))


def _without_known_unit(feature: Attribute) -> Attribute:
    if feature.kind != "numeric" or feature.spelling == UNSEEN:
        return feature
    return replace(feature, spelling=feature.spelling + UNRECORDED)
