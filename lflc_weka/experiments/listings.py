"""Which results an experiment's folder shows, as one run after another adds to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from lflc_weka.experiments.json_files import Json
from lflc_weka.experiments.results import Result

KNOWN_BEFORE_THE_TRIAL = (
    *("dataset", "scheme", "options", "name", "display_name", "parameters", "tune"),
    *("protocol", "seed", "source", "train_fraction", "hide_labels", "flip_labels"),
    *("run", "fold", "train_size", "test_size", "data_checksum", "split_checksum"),
)


@dataclass(frozen=True)
class Listing:
    """A line of the folder's list. ``result`` has no measures: those are in the file named by ``key``.

    ``learner_checksum`` changes with the learner's revision or source; results of format 1 have none. ``data_files``
    has the checksum of each file that the data was read from, by its path from the folder.
    """

    key: str
    result: Result
    learner_checksum: str = ""
    data_files: dict[str, str] = field(default_factory=dict)

    @property
    def place(self) -> tuple[Any, ...]:
        """A later result in the same place replaces this one."""
        result = self.result
        return result.dataset, result.learner, result.protocol, result.seed, result.source, result.run, result.fold

    def as_json(self) -> Json:
        described = {name: getattr(self.result, name) for name in KNOWN_BEFORE_THE_TRIAL}
        return {"key": self.key, **described, "learner_checksum": self.learner_checksum, "data_files": self.data_files}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        result = Result(**{name: content[name] for name in KNOWN_BEFORE_THE_TRIAL})
        return cls(content["key"], result, content["learner_checksum"], content["data_files"])


def current_listings(listings: Sequence[Listing]) -> list[Listing]:
    """Of listings from the oldest to the newest, those that no later one outdates, in the order of first appearance.

    A later listing outdates the one in its place, and all that have its data set's name but other data, or its
    learner's name but other code.
    """
    newest_data = {listing.result.dataset: listing for listing in listings}
    newest_learner = {listing.result.learner: listing for listing in listings}
    given_names = {listing.result.learner: listing.result.name for listing in listings if listing.result.name}
    current = []
    for listing in {listing.place: listing for listing in listings}.values():
        result = listing.result
        same_data = newest_data[result.dataset]
        same_learner = newest_learner[result.learner]
        if (
            result.data_checksum == same_data.result.data_checksum
            and listing.learner_checksum == same_learner.learner_checksum
        ):
            named = replace(result, name=given_names.get(result.learner, ""))
            current.append(replace(listing, result=named, data_files=same_data.data_files))
    return current
