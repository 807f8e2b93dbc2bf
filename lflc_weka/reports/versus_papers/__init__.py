"""Our figures beside the published ones, under headlines that each name their scope."""

from lflc_weka.experiments.published import PAPERS
from lflc_weka.reports.document import Section, counted
from lflc_weka.reports.versus_papers.cells import beside_published, match_headline
from lflc_weka.reports.versus_papers.pairs import pair_headlines, paired_tests, pairwise
from lflc_weka.reports.versus_papers.records import record_headline, records
from lflc_weka.reports.versus_papers.rerun import Rerun


def paper_sections(rerun: Rerun) -> list[Section]:
    outsiders = [contestant for contestant in rerun.finished if not contestant.is_in_paper]
    headlines = Section("Headlines", [*match_headline(rerun), *pair_headlines(rerun)])
    headlines.notes += [headline for outsider in outsiders for headline in record_headline(rerun, outsider)]
    headlines.notes += _conditions(rerun)
    sections = [beside_published(rerun), pairwise(rerun), paired_tests(rerun), records(rerun, outsiders)]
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
