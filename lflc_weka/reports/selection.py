"""The names of learners in a report, and finding the learners and data sets that a user names."""

from collections.abc import Iterable, Sequence
from textwrap import shorten

from lflc_weka.errors import LflcError, suggestion
from lflc_weka.experiments.results import Result, learner_names

# A longer name would crowd a table out.
LONGEST_NAME = 40


def shown_names(results: Sequence[Result]) -> dict[str, str]:
    """The name for each ``Result.learner``. Long ones, such as Weka's command lines, are cut and numbered."""
    names = learner_names(results)
    examples = {result.learner: result for result in results}
    too_long = [
        learner for learner, name in names.items() if len(name) > LONGEST_NAME and name != examples[learner].name
    ]
    for number, learner in enumerate(too_long, 1):
        result = examples[learner]
        method = result.name or (result.display_name or result.scheme).replace("meka.classifiers.multilabel.", "MEKA ")
        names[learner] = f"{shorten(method, LONGEST_NAME - 5, placeholder='') or method[-30:]} [{number}]"
    return names


def matching_learners(wanted: str, results: Sequence[Result]) -> list[str]:
    """The learner with this name or, failing that, all with this algorithm and these parameters."""
    names = shown_names(results)
    examples = {result.learner: result for result in results}
    exact = [learner for learner, name in names.items() if wanted in (learner, name)]
    alike = [learner for learner, name in names.items() if wanted.casefold() in (learner.casefold(), name.casefold())]
    variants = [learner for learner, result in examples.items() if _is_variant(result, wanted)]
    return exact or alike or variants


def _is_variant(result: Result, wanted: str) -> bool:
    words = wanted.casefold().split()
    settings = {word for word in words if "=" in word}
    method = " ".join(word for word in words if word not in settings)
    known_as = {name.casefold() for name in (result.scheme, result.display_name, result.name) if name}
    return method in known_as and settings <= set(result.options.casefold().split())


def find_learners(wanted: Iterable[str], results: Sequence[Result]) -> list[str]:
    found = []
    for name in wanted:
        matches = matching_learners(name, results)
        if not matches:
            raise _unknown("learner", name, shown_names(results).values())
        found += matches
    return list(dict.fromkeys(found))


def find_control(wanted: str, results: Sequence[Result], candidates: Sequence[str]) -> str:
    """The one of the candidates that is named."""
    matches = [learner for learner in find_learners([wanted], results) if learner in candidates]
    if len(matches) != 1:
        names = shown_names(results)
        choices = "; ".join(names[learner] for learner in candidates)
        raise LflcError(f"The control {wanted!r} does not name one learner of the report. Choose from: {choices}")
    return matches[0]


def find_datasets(wanted: Iterable[str], results: Sequence[Result]) -> list[str]:
    known = {result.dataset.casefold(): result.dataset for result in results}
    for name in wanted:
        if name.casefold() not in known:
            raise _unknown("data set", name, known.values())
    return list(dict.fromkeys(known[name.casefold()] for name in wanted))


def _unknown(kind: str, name: str, known: Iterable[str]) -> LflcError:
    choices = list(known)
    return LflcError(f"No {kind} is called {name!r}{suggestion(name, choices)}. Choose from: {'; '.join(choices)}")
