"""What text and R code add to a fit."""

from benchmarks.job import Job, Ours
from benchmarks.jobs.linear import simple


def with_write_up(rows, predictors, **options):
    return Job(
        f"linear with text and R code, {rows:,} × {predictors}",
        simple(rows, predictors, include=["text", "r_code"]),
        [Ours("without them", simple(rows, predictors))],
        **options,
    )


JOBS = [with_write_up(300, 5), with_write_up(100_000, 10), with_write_up(1_000_000, 10, slow=True)]
