"""What plots add to the time of a request."""

from benchmarks.job import Job, Ours
from benchmarks.jobs.linear import simple


def with_plots(rows, predictors, **options):
    return Job(
        f"linear with plots, {rows:,} × {predictors}",
        simple(rows, predictors, include=["plots"]),
        [Ours("without plots", simple(rows, predictors))],
        **options,
    )


JOBS = [with_plots(300, 5), with_plots(100_000, 10), with_plots(1_000_000, 10, slow=True)]
