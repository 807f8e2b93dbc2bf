"""Our figures beside a paper's."""

from collections import Counter, defaultdict

from lflc_weka.evaluation.measure_names import PAPER_MEASURES, heading
from lflc_weka.experiments.published import published, verdict
from lflc_weka.reports.comparison import Comparison
from lflc_weka.reports.document import Best, Section, Table, number

VERDICTS = ("match", "better", "worse")


def reproduction_section(paper: str, comparison: Comparison, notes: list[str]) -> Section:
    rule = (
        "Each cell has our mean, the published mean, and a verdict. They match within max(0.01, 2 published standard "
        "deviations), with 0.003 in place of 0.01 for Hamming loss. Ours stands alone where theirs is lost."
    )
    section, counts = Section("Beside the published figures", [rule, *notes]), defaultdict[str, Counter[str]](Counter)
    for dataset in comparison.datasets:
        rows = []
        for learner in (learner for learner in comparison.learners if comparison.finished(dataset, learner)):
            algorithm = comparison.examples[learner].scheme
            rows.append([name := algorithm + " (reconstruction)" * (algorithm == "lf-lelc")])
            for measure in PAPER_MEASURES:
                ours = comparison.summary(dataset, learner, measure)[0]
                text = number(ours)
                if theirs := published().get((paper, dataset, algorithm, measure)):
                    counts[name][outcome := verdict(measure, ours, *theirs)] += 1
                    text = (Best if outcome == "worse" else str)(f"{text} / {theirs[0]:.3f} {outcome}")
                rows[-1].append(text)
        section.tables.append(Table(f"{dataset}: ours / published", ["Learner", *map(heading, PAPER_MEASURES)], rows))
    totals = {**counts, "All": sum(counts.values(), Counter())}
    rows = [[name, *(str(count[outcome]) for outcome in VERDICTS)] for name, count in totals.items()]
    section.tables.append(Table("Cells by verdict", ["Learner", *map(str.capitalize, VERDICTS)], rows))
    return section
