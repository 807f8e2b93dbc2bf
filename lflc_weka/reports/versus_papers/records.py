"""A learner from outside the papers, against the best figure of any method in either."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isnan

from lflc_weka.experiments.paper_runs import Contestant
from lflc_weka.experiments.published import (
    PAPERS,
    best_published,
)
from lflc_weka.reports.comparison import Criterion, tally
from lflc_weka.reports.document import Section, TextTable, bold_if, number
from lflc_weka.reports.versus_papers.rerun import Rerun, listing, printed_outcome


def records(rerun: Rerun, outsiders: Sequence[Contestant]) -> Section:
    note = (
        "Each cell has our mean and the best of any method in the two papers, and is bold where ours is behind. "
        "A * marks a cell for which only the 2014 paper has figures."
    )
    section = Section("Against the best published figures", [note])
    header = ["Data set", *(criterion.heading for criterion in rerun.criteria)]
    for outsider in outsiders:
        rows = [
            [dataset, *(_record_entry(rerun, dataset, outsider, criterion) for criterion in rerun.criteria)]
            for dataset in rerun.comparison.datasets
        ]
        name = rerun.name(outsider)
        section.tables.append(TextTable(f"{name}: ours / best published", header, rows, name=f"best-published-{name}"))
    return section


def _record_entry(rerun: Rerun, dataset: str, outsider: Contestant, criterion: Criterion) -> str:
    ours = rerun.mean(dataset, outsider, criterion)
    record = best_published(dataset, criterion.name)
    if isnan(ours):
        return "-"
    if record is None:
        return number(ours)
    mark = " *" if record.papers == ("lift-variants",) else ""
    is_behind = printed_outcome(criterion, ours, record.mean) == "loss"
    return bold_if(is_behind, f"{number(ours)} / {number(record.mean)}{mark}")


def record_headline(rerun: Rerun, outsider: Contestant) -> Iterator[str]:
    outcomes = Counter[str]()
    papers = Counter[tuple[str, ...]]()
    datasets = []
    for dataset in rerun.comparison.datasets:
        for criterion in rerun.criteria:
            ours = rerun.mean(dataset, outsider, criterion)
            record = best_published(dataset, criterion.name)
            if record and not isnan(ours):
                outcomes[printed_outcome(criterion, ours, record.mean)] += 1
                papers[record.papers] += 1
                datasets.append(dataset)
    if not datasets:
        return
    alone = " and ".join(f"{papers[name,]} with {paper.title} alone" for name, paper in reversed(PAPERS.items()))
    yield (
        f"{rerun.name(outsider)} equals or beats the best published figure in {outcomes['win'] + outcomes['tie']} of "
        f"{len(datasets)} cells (wins/ties/losses {tally(outcomes)}), on {listing(datasets)}. That means the best in "
        f"two papers only: {papers[tuple(PAPERS)]} cells are compared with both, {alone}. "
        f"{rerun.stand_in_scope(datasets)}"
    )
