"""Our figures beside the published ones: cell by cell, pair by pair, and against the best of both papers.

A cell is one learner's mean in one measure on one data set.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import isnan
from typing import NamedTuple

from lflc_weka.evaluation.protocol import EvaluationProtocol
from lflc_weka.experiments.paper_data import PaperData
from lflc_weka.experiments.paper_runs import Contestant
from lflc_weka.experiments.published import (
    DECIMALS,
    PAPERS,
    VERDICTS,
    Published,
    best_published,
    published,
    published_tests,
)
from lflc_weka.reports.comparison import Comparison, Criterion, tally, total
from lflc_weka.reports.document import Section, Table, bold_if, counted, number

PAPERS_ALPHA = 0.05


class Cell(NamedTuple):
    dataset: str
    criterion: Criterion
    ours: float
    theirs: Published

    @property
    def verdict(self) -> str:
        return self.theirs.verdict(self.criterion.name, self.ours)


@dataclass(frozen=True)
class Rerun:
    """What was run of a paper. The comparison knows each contestant by its text."""

    paper: str
    comparison: Comparison
    criteria: Sequence[Criterion]
    contestants: Sequence[Contestant]
    datasets: Sequence[PaperData]
    missing: Sequence[str]
    protocol: EvaluationProtocol
    base: str | None

    @property
    def finished(self) -> list[Contestant]:
        return [contestant for contestant in self.contestants if str(contestant) in self.comparison.learners]

    @property
    def as_published(self) -> list[Contestant]:
        return [contestant for contestant in self.finished if contestant.is_as_published]

    def name(self, contestant: Contestant) -> str:
        return self.comparison.names[str(contestant)]

    def mean(self, dataset: str, contestant: Contestant, criterion: Criterion) -> float:
        return self.comparison.summary(dataset, str(contestant), criterion).mean

    def cells(self, contestant: Contestant, beside: Contestant | None = None) -> Iterator[Cell]:
        """Those that we and the paper both have. ``beside`` takes the published figures of another learner."""
        for dataset in self.comparison.datasets:
            for criterion in self.criteria:
                ours = self.mean(dataset, contestant, criterion)
                theirs = published(self.paper, dataset, (beside or contestant).algorithm, criterion.name)
                if theirs and not isnan(ours):
                    yield Cell(dataset, criterion, ours, theirs)

    def stand_in_scope(self, datasets: Sequence[str]) -> str:
        """``datasets`` has the data set of each cell that a headline counts."""
        stand_ins = [dataset.name for dataset in self.datasets if dataset.difference and dataset.name in datasets]
        if not stand_ins:
            return "None of these cells uses stand-in data."
        return f"{sum(map(datasets.count, stand_ins))} of these cells use stand-in data ({', '.join(stand_ins)})."


def paper_sections(rerun: Rerun) -> list[Section]:
    outsiders = [contestant for contestant in rerun.finished if not contestant.is_in_paper]
    headlines = Section("Headlines", [*_match_headline(rerun), *_pair_headlines(rerun)])
    headlines.notes += [headline for outsider in outsiders for headline in _record_headline(rerun, outsider)]
    headlines.notes += _conditions(rerun)
    sections = [_beside_published(rerun), _pairwise(rerun), _paired_tests(rerun), _records(rerun, outsiders)]
    return [headlines, *(section for section in sections if section.tables)]


def _conditions(rerun: Rerun) -> list[str]:
    base = f", base={rerun.base}" if rerun.base else ""
    notes = [f"Protocol: {rerun.protocol}, seed {rerun.protocol.seed}{base}. The papers' is 50/50 x 10."]
    if any(contestant.is_in_paper for contestant in rerun.contestants):
        notes.append("The paper's learners have scale=none, and its BR has hard=true.")
    if rerun.missing:
        notes.append(f"Missing data sets: {', '.join(rerun.missing)}. `lflc fetch` says where to get them.")
    for dataset in rerun.datasets:
        if dataset.name not in PAPERS[rerun.paper].datasets:
            notes.append(f"{dataset.name} is not in this paper.")
        if dataset.difference:
            notes.append(f"{dataset.name} is read from {dataset.path.name}, a stand-in: {dataset.difference}.")
        elif not dataset.path.name.casefold().startswith(f"{dataset.name}.".casefold()):
            notes.append(f"{dataset.name} is read from {dataset.path.name}.")
        if dataset.needs_cut:
            kept = counted(dataset.features, "feature")
            notes.append(f"{dataset.name} is cut to its most frequent {kept}, as in the 2014 paper.")
    return notes


def _listing(datasets: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(datasets))
    return f"{counted(len(distinct), 'data set')} ({', '.join(distinct)})"


# Cell by cell


def _match_headline(rerun: Rerun) -> Iterator[str]:
    cells = [cell for contestant in rerun.as_published for cell in rerun.cells(contestant)]
    if not cells:
        return
    verdicts = Counter(cell.verdict for cell in cells)
    datasets = [cell.dataset for cell in cells]
    yield (
        f"Of {len(cells)} cells of {PAPERS[rerun.paper].title}, for {counted(len(rerun.as_published), 'learner')} on "
        f"{_listing(datasets)}, ours match {verdicts['match']}, are better in {verdicts['better']} and worse in "
        f"{verdicts['worse']}. {rerun.stand_in_scope(datasets)}"
    )


def _beside_published(rerun: Rerun) -> Section:
    rule = (
        "Each cell has our mean, the published mean, and a verdict. They match within max(0.01, 2 published standard "
        "deviations), with 0.003 in place of 0.01 for Hamming loss. Ours stands alone where the paper has none, or our "
        "copy has lost it."
    )
    section = Section("Beside the published figures", [rule])
    in_paper = [contestant for contestant in rerun.finished if contestant.is_in_paper]
    if not in_paper:
        return section
    header = ["Learner", *(criterion.heading for criterion in rerun.criteria)]
    for dataset in rerun.comparison.datasets:
        rows = [
            [_row_name(rerun, contestant), *(_entry(rerun, dataset, contestant, each) for each in rerun.criteria)]
            for contestant in in_paper
        ]
        section.tables.append(Table(f"{dataset}: ours / published", header, rows, name=f"published-{dataset}"))

    verdicts = {_row_name(rerun, each): Counter(cell.verdict for cell in rerun.cells(each)) for each in in_paper}
    verdicts["All"] = total(verdicts[_row_name(rerun, contestant)] for contestant in rerun.as_published)
    *rows, in_all = [[name, *(str(counts[verdict]) for verdict in VERDICTS)] for name, counts in verdicts.items()]
    header = ["Learner", *map(str.capitalize, VERDICTS)]
    section.tables.append(Table("Cells by verdict", header, rows, footer=[in_all], name="verdicts"))
    if len(in_paper) > len(rerun.as_published):
        section.notes.append("A learner with parameters of your own is left out of the totals.")
    return section


def _row_name(rerun: Rerun, contestant: Contestant) -> str:
    name = rerun.name(contestant)
    return f"{name} (reconstruction)" if contestant.algorithm == "lf-lelc" else name


def _entry(rerun: Rerun, dataset: str, contestant: Contestant, criterion: Criterion) -> str:
    ours = rerun.mean(dataset, contestant, criterion)
    theirs = published(rerun.paper, dataset, contestant.algorithm, criterion.name)
    if isnan(ours):
        return "-"
    if theirs is None:
        return number(ours)
    verdict = theirs.verdict(criterion.name, ours)
    return bold_if(verdict == "worse", f"{number(ours)} / {number(theirs.mean)} {verdict}")


# Pair by pair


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
            duel.theirs[_printed_outcome(cell.criterion, cell.theirs.mean, other.theirs.mean)] += 1
            duel.ours[_printed_outcome(cell.criterion, cell.ours, other.ours)] += 1
            duel.datasets.append(cell.dataset)
    return duel


def _printed_outcome(criterion: Criterion, first: float, second: float) -> str:
    """By the decimals that the papers print, so that their ties and ours are alike."""
    return criterion.outcome(round(first, DECIMALS) - round(second, DECIMALS))


def _pair_headlines(rerun: Rerun) -> Iterator[str]:
    paper = PAPERS[rerun.paper]
    method = Contestant(paper.algorithms[0], is_in_paper=True)
    rival = Contestant(paper.nearest_rival, is_in_paper=True)
    duel = _duel(rerun, method, rival)
    if duel.datasets:
        crossed = [cell.verdict for cell in rerun.cells(rival, beside=method)]
        own = [cell.verdict for cell in rerun.cells(method)]
        yield (
            f"{rerun.name(method)} against {rerun.name(rival)}, in {len(duel.datasets)} cells on "
            f"{_listing(duel.datasets)}: the published wins/ties/losses are {tally(duel.theirs)}, and ours are "
            f"{tally(duel.ours)}. {rerun.stand_in_scope(duel.datasets)}"
        )
        yield (
            f"Of {rerun.name(method)}'s {len(own)} published cells, our {rerun.name(method)} matches "
            f"{own.count('match')} and our {rerun.name(rival)} matches {crossed.count('match')}. The nearer these two "
            "counts, the less a match says about the gain of one over the other."
        )


def _pairwise(rerun: Rerun) -> Section:
    rows = []
    for first, second in combinations(rerun.as_published, 2):
        duel = _duel(rerun, first, second)
        if duel.datasets:
            cells = str(len(duel.datasets))
            rows.append([rerun.name(first), rerun.name(second), cells, tally(duel.theirs), tally(duel.ours)])
    note = f"By the means to {DECIMALS} decimals, in the cells that we and the paper both have."
    header = ["Learner", "Against", "Cells", "Published", "Ours"]
    table = Table("Wins/ties/losses of each learner against each other", header, rows, 2, name="pairwise")
    return Section("Pairwise wins, ties and losses", [note], [table] if rows else [])


def _paired_tests(rerun: Rerun) -> Section:
    paper = PAPERS[rerun.paper]
    own_datasets = [dataset for dataset in rerun.comparison.datasets if dataset in paper.datasets]
    comparison = Comparison([result for result in rerun.comparison.results if result.dataset in own_datasets])
    note = (
        f"Data sets on which the first learner wins/ties/loses, by the plain paired t-test at {PAPERS_ALPHA}. "
        f"The paper counts its {len(paper.datasets)} data sets, and we count {_listing(own_datasets)}."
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
            section.tables.append(Table(f"Table {table_number}", header, rows, 3, name=f"table-{table_number}"))
    return section


# Against the best of both papers


def _records(rerun: Rerun, outsiders: Sequence[Contestant]) -> Section:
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
        section.tables.append(Table(f"{name}: ours / best published", header, rows, name=f"best-published-{name}"))
    return section


def _record_entry(rerun: Rerun, dataset: str, outsider: Contestant, criterion: Criterion) -> str:
    ours = rerun.mean(dataset, outsider, criterion)
    record = best_published(dataset, criterion.name)
    if isnan(ours):
        return "-"
    if record is None:
        return number(ours)
    mark = " *" if record.papers == ("lift-variants",) else ""
    is_behind = _printed_outcome(criterion, ours, record.mean) == "loss"
    return bold_if(is_behind, f"{number(ours)} / {number(record.mean)}{mark}")


def _record_headline(rerun: Rerun, outsider: Contestant) -> Iterator[str]:
    outcomes = Counter[str]()
    papers = Counter[tuple[str, ...]]()
    datasets = []
    for dataset in rerun.comparison.datasets:
        for criterion in rerun.criteria:
            ours = rerun.mean(dataset, outsider, criterion)
            record = best_published(dataset, criterion.name)
            if record and not isnan(ours):
                outcomes[_printed_outcome(criterion, ours, record.mean)] += 1
                papers[record.papers] += 1
                datasets.append(dataset)
    if not datasets:
        return
    alone = " and ".join(f"{papers[name,]} with {paper.title} alone" for name, paper in reversed(PAPERS.items()))
    yield (
        f"{rerun.name(outsider)} equals or beats the best published figure in {outcomes['win'] + outcomes['tie']} of "
        f"{len(datasets)} cells (wins/ties/losses {tally(outcomes)}), on {_listing(datasets)}. That means the best in "
        f"two papers only: {papers[tuple(PAPERS)]} cells are compared with both, {alone}. "
        f"{rerun.stand_in_scope(datasets)}"
    )
