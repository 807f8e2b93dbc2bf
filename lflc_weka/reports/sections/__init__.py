"""The sections of a report, one module a topic."""

from lflc_weka.reports.sections.labels import per_label
from lflc_weka.reports.sections.means import by_dataset, by_measure
from lflc_weka.reports.sections.paired_tests import bayesian_tests, paired_tests
from lflc_weka.reports.sections.rank_tests import rank_tests
from lflc_weka.reports.sections.sensitivity import sensitivity
from lflc_weka.reports.sections.times import run_times
from lflc_weka.reports.sections.tuning import tuned_values

# Each makes a section of one protocol's Analysis. One that comes out empty is left out.
SECTIONS = (
    by_measure,
    by_dataset,
    paired_tests,
    rank_tests,
    bayesian_tests,
    sensitivity,
    tuned_values,
    per_label,
    run_times,
)
