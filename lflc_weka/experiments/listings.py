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
_OWN_FIELDS = ("key", "algorithm_checksum", "learner_checksum", "data_files")


@dataclass(frozen=True)
class Listing:
    """A line of the folder's list. ``result`` has no measures: those are in the file named by ``key``.

    ``algorithm_checksum`` changes with the algorithm's revision or source, and ``learner_checksum`` also with that of
    a parameter, such as a feature map. Results of format 1 have neither. ``data_files`` has the checksum of each file
    that the data was read from, by its path from the folder.
    """

    key: str
    result: Result
    algorithm_checksum: str = ""
    learner_checksum: str = ""
    data_files: dict[str, str] = field(default_factory=dict)

    @property
    def place(self) -> tuple[Any, ...]:
        """A later result in the same place replaces this one."""
        result = self.result
        return result.dataset, result.learner, result.protocol, result.seed, result.source, result.run, result.fold

    @property
    def is_of_format_1(self) -> bool:
        return not self.learner_checksum

    def as_json(self) -> Json:
        own = {name: getattr(self, name) for name in _OWN_FIELDS}
        return own | {name: getattr(self.result, name) for name in KNOWN_BEFORE_THE_TRIAL}

    @classmethod
    def from_json(cls, content: Json) -> Self:
        result = Result(**{name: content[name] for name in KNOWN_BEFORE_THE_TRIAL})
        return cls(result=result, **{name: content[name] for name in _OWN_FIELDS if name in content})


def current_listings(listings: Sequence[Listing]) -> list[Listing]:
    """Of listings from the oldest to the newest, those that no later one outdates, in the order of first appearance.

    A later listing outdates the one in its place, and all that have its data set's name but other data, or the name
    of its algorithm or learner but other code.
    """
    newest_on_dataset = {listing.result.dataset: listing for listing in listings}
    newest_algorithms = {listing.result.scheme: listing.algorithm_checksum for listing in listings}
    newest_learners = {listing.result.learner: listing.learner_checksum for listing in listings}
    given_names = {listing.result.learner: listing.result.name for listing in listings if listing.result.name}
    by_place = {listing.place: listing for listing in listings}

    current = []
    for listing in by_place.values():
        result = listing.result
        newest = newest_on_dataset[result.dataset]
        has_current_code = listing.is_of_format_1 or (
            listing.algorithm_checksum == newest_algorithms[result.scheme]
            and listing.learner_checksum == newest_learners[result.learner]
        )
        if has_current_code and result.data_checksum == newest.result.data_checksum:
            named = replace(result, name=given_names.get(result.learner, ""))
            current.append(replace(listing, result=named, data_files=newest.data_files))
    return current
