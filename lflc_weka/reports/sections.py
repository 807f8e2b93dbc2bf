"""The tables and figures that `lflc report` makes of a comparison."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import rankdata

from lflc_weka.data.writers import file_stems
from lflc_weka.evaluation.measure_names import MEASURES, heading, title
from lflc_weka.evaluation.measures import mean_and_std
from lflc_weka.evaluation.significance import friedman, ranks
from lflc_weka.reports import plots
from lflc_weka.reports.comparison import Comparison
from lflc_weka.reports.document import Best, Picture, Section, Table, number, with_spread

OUTCOMES = ("win", "tie", "loss")


def report_sections(
    comparison: Comparison, measures: Sequence[str], control: str | None, alpha: float
) -> list[Section]:
    measures = [name for name in measures if any(name in result.measures for result in comparison.results)]
    chosen = comparison.find_learner(control) if control else comparison.learners[0]
    sections = [
        _results(comparison, measures),
        _paired_tests(comparison, measures, chosen, alpha),
        _rank_tests(comparison, measures, chosen, alpha),
        Section("Sensitivity", pictures=list(_sensitivity(comparison, measures))),
        _times(comparison),
    ]
    return [section for section in sections if section.tables or section.pictures]


def _results(comparison: Comparison, measures: Sequence[str]) -> Section:
    section = Section(
        "Results", ["Mean ± standard deviation (rank) over the splits. Equal figures share a rank; the best are bold."]
    )
    if comparison.shared_options:
        section.notes.append(f"All learners have {comparison.shared_options}.")
    section.notes += [f"{name} is {learner}" for name, learner in comparison.key.items()]
    if len(sources := {result.source for result in comparison.results}) > 1:
        section.notes.append(
            f"These results follow different conventions ({', '.join(sorted(sources))}), which differ in ties, "
            "thresholds and splits. Paired tests are made only within one."
        )
    if unfinished := sum(not result.measures for result in comparison.results):
        section.notes.append(
            f"{unfinished} of {len(comparison.results)} runs failed or have not finished, and are left out."
        )
    for dataset in comparison.datasets:
        learners = [learner for learner in comparison.learners if comparison.finished(dataset, learner)]
        if not learners:
            continue
        summaries = np.array(
            [[comparison.summary(dataset, learner, name) for name in measures] for learner in learners]
        )
        signs = [1 if MEASURES[name].lower_is_better else -1 for name in measures]
        places = rankdata(summaries[..., 0].round(3) * signs, "min", axis=0, nan_policy="omit")
        # A measure that some learner lacks would tilt the average.
        complete = ~np.isnan(places).any(axis=0)
        averages = places[:, complete].mean(axis=1) if complete.any() else np.full(len(learners), np.nan)
        rows = [
            [
                comparison.names[learner],
                *map(_ranked, summary, place),
                _bold(number(average, 2), average == averages.min()),
            ]
            for learner, summary, place, average in zip(learners, summaries, places, averages)
        ]
        counts = sorted({len(comparison.finished(dataset, learner)) for learner in learners})
        caption = (
            f"{dataset} ({' to '.join(map(str, dict.fromkeys((counts[0], counts[-1]))))} split{'s' * (counts[-1] > 1)})"
        )
        section.tables.append(Table(caption, ["Learner", *map(heading, measures), "Average rank"], rows))
    return section


def _bold(text: str, is_best: bool) -> str:
    return Best(text) if is_best else text


def _ranked(summary: Sequence[float], place: float) -> str:
    return "-" if np.isnan(place) else _bold(f"{with_spread(summary[0], summary[1])} ({place:.0f})", place == 1)


def _p_text(p_value: float) -> str:
    return "-" if np.isnan(p_value) else "<0.0001" if p_value < 1e-4 else f"{p_value:.4f}"


def _paired_tests(comparison: Comparison, measures: Sequence[str], control: str, alpha: float) -> Section:
    name, details = comparison.names[control], []
    note = "The corrected test allows for the overlap of the training sets, and is the default of Weka's Experimenter."
    section = Section(
        "Paired tests", [f"Data sets on which {name} wins, ties and loses, at the level {alpha:g}.", note]
    )
    for corrected, test in ((False, "paired t-test"), (True, "corrected resampled t-test")):
        rows = []
        for rival in (learner for learner in comparison.learners if learner != control):
            found = [
                [comparison.paired(d, control, rival, m, corrected, alpha) for m in measures]
                for d in comparison.datasets
            ]
            counts = [Counter(paired.outcome for paired in column if paired) for column in zip(*found)]
            if any(counts):
                tallies = (
                    "/".join(str(count[o]) for o in OUTCOMES) if count else "-"
                    for count in (*counts, sum(counts, Counter()))
                )
                rows.append([comparison.names[rival], *tallies])
            for dataset, row in zip(comparison.datasets, found):
                if corrected and any(row):
                    details.append(
                        [
                            comparison.names[rival],
                            dataset,
                            *(f"{p.outcome} {_p_text(p.p_value)}" if p else "-" for p in row),
                        ]
                    )
        if rows:
            section.tables.append(
                Table(f"Win/tie/loss of {name}: {test}", ["Against", *map(title, measures), "Total"], rows)
            )
    if details:
        caption = f"Outcome for {name} and p-value: corrected resampled t-test"
        section.tables.append(Table(caption, ["Against", "Data set", *map(title, measures)], details, 2))
    return section


def _rank_tests(comparison: Comparison, measures: Sequence[str], control: str, alpha: float) -> Section:
    section, names = Section("Ranks over the data sets"), list(comparison.names.values())
    tests = {}
    for measure in measures:
        means = comparison.means(measure)
        means = means[~np.isnan(means).any(axis=1)]
        if min(means.shape) >= 2:
            tests[measure] = friedman(ranks(means, MEASURES[measure].lower_is_better), alpha)
    if not tests:
        return section
    section.notes.append(
        f"Friedman's test on the data sets that every learner finished, with Iman and Davenport's F. The critical "
        f"differences (CD) at the level {alpha:g} are Nemenyi's for all pairs and Bonferroni-Dunn's for one control."
    )
    header, place = ["Learner", *map(title, tests)], comparison.learners.index(control)
    average = [
        [_bold(number(rank, 2), rank == test.mean_ranks.min()) for rank in test.mean_ranks] for test in tests.values()
    ]
    holm = [[_bold(_p_text(p), p <= alpha) for p in test.holm(place)] for test in tests.values()]
    statistics = [
        [
            *(
                title(measure),
                str(t.datasets),
                number(t.chi_square, 2),
                _p_text(t.chi_square_p),
                number(t.f_statistic, 2),
            ),
            *(_p_text(t.f_p), number(t.nemenyi, 2), number(t.bonferroni_dunn, 2)),
        ]
        for measure, t in tests.items()
    ]
    section.tables += [
        Table("Average rank", header, [list(row) for row in zip(names, *average)]),
        Table(
            "Friedman test",
            ["Measure", "Data sets", "χ²", "p", "F", "p of F", "Nemenyi CD", "Bonferroni-Dunn CD"],
            statistics,
        ),
        Table(
            f"Holm's adjusted p-value against {names[place]}; significant ones are bold",
            header,
            [list(row) for i, row in enumerate(zip(names, *holm)) if i != place],
        ),
    ]
    for measure, test in tests.items():
        caption = f"{title(measure)}: average ranks. Nemenyi's test does not part the learners that a bar joins."
        section.pictures.append(
            Picture(f"cd-{measure}", caption, plots.critical_difference_diagram(names, test.mean_ranks, test.nemenyi))
        )
    return section


def _sensitivity(comparison: Comparison, measures: Sequence[str]) -> Iterator[Picture]:
    """A figure for each numeric parameter that alone distinguishes some learners."""
    sweeps: dict[tuple[str, str], dict[float, str]] = defaultdict(dict)
    for learner, name in comparison.names.items():
        text = learner if name in comparison.key else name
        for match in re.finditer(r" (\w+)=(\d+\.?\d*(?:e[-+]?\d+)?)(?!\S)", text):
            sweeps[text[: match.start()] + text[match.end() :], match[1]][float(match[2])] = learner
    sweeps = {key: points for key, points in sweeps.items() if len(points) > 1 and measures}
    for stem, ((rest, parameter), points) in zip(
        file_stems(f"sensitivity-{p}-{rest}" for rest, p in sweeps), sweeps.items()
    ):
        values = sorted(points)
        curves = {
            heading(measure): {
                dataset: (
                    np.array(values),
                    *np.array([comparison.summary(dataset, points[v], measure) for v in values]).T,
                )
                for dataset in comparison.datasets
            }
            for measure in measures
        }
        yield Picture(
            stem,
            f"{rest}: the effect of {parameter}, as mean ± standard deviation.",
            plots.sensitivity_plot(parameter, curves),
        )


def _times(comparison: Comparison) -> Section:
    def seconds(dataset: str, learner: str) -> str:
        runs = comparison.finished(dataset, learner)
        fit, predict = (
            mean_and_std(times)[0] for times in ([r.fit_seconds for r in runs], [r.predict_seconds for r in runs])
        )
        return "-" if np.isnan(fit) else f"{fit:.2f} + {predict:.2f}"

    rows = [
        [name, *(seconds(dataset, learner) for dataset in comparison.datasets)]
        for learner, name in comparison.names.items()
    ]
    return Section(
        "Run times",
        tables=[Table("Mean seconds for a split: training + prediction", ["Learner", *comparison.datasets], rows)],
    )
