"""Pair by pair: whether one learner beats another for us as it does in the paper."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from lflc_weka.experiments.paper_runs import Contestant
from lflc_weka.experiments.published import (
    DECIMALS,
    PAPERS,
    published_tests,
)
from lflc_weka.reports.comparison import Comparison, tally, total
from lflc_weka.reports.document import Section, TextTable
from lflc_weka.reports.versus_papers.rerun import Rerun, listing, printed_outcome

PAPERS_ALPHA = 0.05


class Duel(NamedTuple):
    """The first learner's outcomes against the second, in the cells that we and the paper have for both."""

    theirs: Counter[str]
    ours: Counter[str]
    datasets: list[str]


def _duel(rerun: Rerun, first: Contestant, second: Contestant) -> Duel:
    duel = Duel(Counter(), Counter(), [])
    opposite = {(cell.dataset, cell.criterion): cell for cell in rerun.cells(second)}
    for cell in rerun.cells(first):
        other = opposite.get((cell.dataset, cell.criterion))
        if other:
            duel.theirs[printed_outcome(cell.criterion, cell.theirs.mean, other.theirs.mean)] += 1
            duel.ours[printed_outcome(cell.criterion, cell.ours, other.ours)] += 1
            duel.datasets.append(cell.dataset)
    return duel


def pair_headlines(rerun: Rerun) -> Iterator[str]:
    paper = PAPERS[rerun.paper]
    method = Contestant(paper.algorithms[0], is_in_paper=True)
    rival = Contestant(paper.nearest_rival, is_in_paper=True)
    duel = _duel(rerun, method, rival)
    if duel.datasets:
        crossed = [cell.verdict for cell in rerun.cells(rival, beside=method)]
        own = [cell.verdict for cell in rerun.cells(method)]
        yield (
            f"{rerun.name(method)} against {rerun.name(rival)}, in {len(duel.datasets)} cells on "
            f"{listing(duel.datasets)}: the published wins/ties/losses are {tally(duel.theirs)}, and ours are "
            f"{tally(duel.ours)}. {rerun.stand_in_scope(duel.datasets)}"
        )
        yield (
            f"Of {rerun.name(method)}'s {len(own)} published cells, our {rerun.name(method)} matches "
            f"{own.count('match')} and our {rerun.name(rival)} matches {crossed.count('match')}. The nearer these two "
            "counts, the less a match says about the gain of one over the other."
        )


def pairwise(rerun: Rerun) -> Section:
    rows = []
    for first, second in combinations(rerun.as_published, 2):
        duel = _duel(rerun, first, second)
        if duel.datasets:
            cells = str(len(duel.datasets))
            rows.append([rerun.name(first), rerun.name(second), cells, tally(duel.theirs), tally(duel.ours)])
    note = f"By the means to {DECIMALS} decimals, in the cells that we and the paper both have."
    header = ["Learner", "Against", "Cells", "Published", "Ours"]
    table = TextTable("Wins/ties/losses of each learner against each other", header, rows, 2, name="pairwise")
    return Section("Pairwise wins, ties and losses", [note], [table] if rows else [])


def paired_tests(rerun: Rerun) -> Section:
    paper = PAPERS[rerun.paper]
    own_datasets = [dataset for dataset in rerun.comparison.datasets if dataset in paper.datasets]
    comparison = Comparison([result for result in rerun.comparison.results if result.dataset in own_datasets])
    note = (
        f"Data sets on which the first learner wins/ties/loses, by the plain paired t-test at {PAPERS_ALPHA}. "
        f"The paper counts its {len(paper.datasets)} data sets, and we count {listing(own_datasets)}."
    )
    section = Section("The paper's paired t-tests", [note])
    header = ["Learner", "Against", "Source", *(criterion.title for criterion in rerun.criteria), "Total"]
    for table_number, pairs in published_tests(rerun.paper).items():
        rows = []
        for (first, second), by_measure in pairs.items():
            theirs = [by_measure[criterion.name] for criterion in rerun.criteria]
            ours = [comparison.outcomes(first, second, each, PAPERS_ALPHA, corrected=False) for each in rerun.criteria]
            if any(ours):
                names = [rerun.comparison.names[first], rerun.comparison.names[second]]
                rows.append([*names, "published", *map(tally, theirs), tally(total(theirs))])
                rows.append([*names, "ours", *map(tally, ours), tally(total(ours))])
        if rows:
            section.tables.append(TextTable(f"Table {table_number}", header, rows, 3, name=f"table-{table_number}"))
    return section
