"""Uploads, JSON layouts and column types, batches, the client and the command line."""

import sys

import numpy as np
import pandas as pd

from benchmarks.interfaces import through_client, through_command_line
from benchmarks.job import Job, Ours, Python, Request, Script
from benchmarks.jobs.linear import FIT_ONLY, PATH, summary
from benchmarks.peers import files as peers
from benchmarks.peers.linear import linear
from benchmarks.populations import formula, messy, plain


def fit(rows, predictors, layout):
    return lambda post: Request(
        PATH, {"model": formula(predictors)}, plain(rows, predictors), layout
    )


def sent_as(layout, rows, predictors, goal, **options):
    name = f"linear fit from {layout}, {rows:,} × {predictors}"
    against = [Python("pandas + statsmodels", linear, goal), FIT_ONLY]
    return Job(name, fit(rows, predictors, layout), against, summary, **options)


def typed(name, model, frame_of, peer=linear):
    return [
        Job(
            f"{name}, {rows:,} rows",
            lambda post, rows=rows: Request(PATH, {"model": model}, frame_of(rows)),
            [Python("pandas + statsmodels", peer)],
            summary,
            slow=rows > 100_000,
        )
        for rows in (100_000, 1_000_000)
    ]


def timestamped(rows):
    moments = np.datetime64("2020-01-01T00:00:00") + 37 * np.arange(rows)
    return plain(rows, 2).assign(time=pd.Series(moments.astype(str), dtype=object))


def by_group(post):
    spec = {"by": ["segment"], "analyses": [{"analysis": PATH, "model": formula(3)}]}
    return Request("batch", spec, plain(100_000, 3).assign(segment=np.arange(100_000) % 1000))


def script(spec, data):
    return [sys.executable, "-m", peers.__name__, spec, data]


JOBS = [
    sent_as("parquet", 1_000_000, 20, 4, memory=True),
    sent_as("csv", 1_000_000, 20, 2, memory=True),
    sent_as("parquet", 300, 5, 2),
    sent_as("csv", 300, 5, 2),
    sent_as("records", 300, 5, 10),
    sent_as("records", 100_000, 10, 2),
    sent_as("records", 1_000_000, 10, 2, memory=True, slow=True),
    *typed(
        "numbers as text", formula(5), lambda n: plain(n, 5).astype(str), peers.linear_from_text
    ),
    *typed("ISO times", "y ~ time + x0 + x1", timestamped, peers.linear_from_dates),
    *typed("text and nulls", "y ~ arm + gappy", lambda n: messy(n)[["y", "arm", "gappy"]]),
    Job(
        "1,000 per-group fits of 100 rows",
        by_group,
        [
            Python("statsmodels loop", peers.fit_by_group, 10),
            Python("statsmodels loop on arrays, fit only", peers.bare_fit_by_group, None),
        ],
        lambda reply: [item["result"]["fit"]["r_squared"] for item in reply["results"]],
    ),
    *(
        Job(
            f"CSV as JSON, {rows:,} × 10",
            lambda post, rows=rows: Request("datasets/read", {}, plain(rows, 9), "csv"),
            [Python("pandas", peers.read)],
        )
        for rows in (300, 100_000)
    ),
    *(
        Job(
            f"Python client with a pandas frame, {rows:,} × 10",
            fit(rows, 10, "columns"),
            [Ours("posting ready JSON", fit(rows, 10, "columns"))],
            through=through_client,
        )
        for rows in (300, 200_000)
    ),
    *(
        Job(
            f"betahat run on CSV, {rows:,} × 10",
            fit(rows, 10, "csv"),
            [Script("a statsmodels script", script)],
            summary,
            through=through_command_line,
            slow=rows > 300,
        )
        for rows in (300, 1_000_000)
    ),
]
