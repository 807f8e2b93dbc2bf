"""Cell by cell: whether each of our means matches the published one."""

from collections import Counter
from collections.abc import Iterator
from math import isnan

from lflc_weka.experiments.paper_runs import Contestant
from lflc_weka.experiments.published import (
    PAPERS,
    VERDICTS,
    published,
)
from lflc_weka.reports.comparison import Criterion, total
from lflc_weka.reports.document import Section, TextTable, bold_if, counted, number
from lflc_weka.reports.versus_papers.rerun import Rerun, listing


def match_headline(rerun: Rerun) -> Iterator[str]:
    cells = [cell for contestant in rerun.as_published for cell in rerun.cells(contestant)]
    if not cells:
        return
    verdicts = Counter(cell.verdict for cell in cells)
    datasets = [cell.dataset for cell in cells]
    yield (
        f"Of {len(cells)} cells of {PAPERS[rerun.paper].title}, for {counted(len(rerun.as_published), 'learner')} on "
        f"{listing(datasets)}, ours match {verdicts['match']}, are better in {verdicts['better']} and worse in "
        f"{verdicts['worse']}. {rerun.stand_in_scope(datasets)}"
    )


def beside_published(rerun: Rerun) -> Section:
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
        section.tables.append(TextTable(f"{dataset}: ours / published", header, rows, name=f"published-{dataset}"))

    verdicts = {_row_name(rerun, each): Counter(cell.verdict for cell in rerun.cells(each)) for each in in_paper}
    if not any(verdicts.values()):
        return section
    verdicts["All"] = total(verdicts[_row_name(rerun, contestant)] for contestant in rerun.as_published)
    *rows, in_all = [[name, *(str(counts[verdict]) for verdict in VERDICTS)] for name, counts in verdicts.items()]
    header = ["Learner", *map(str.capitalize, VERDICTS)]
    section.tables.append(TextTable("Cells by verdict", header, rows, footer=[in_all], name="verdicts"))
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
