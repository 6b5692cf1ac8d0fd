"""Seeded data, and the bytes that it is sent as."""

import io
import json

import numpy as np
import pandas as pd

LAYOUTS = ("columns", "records", "csv", "parquet")


def plain(rows, predictors, binary=False):
    """Correlated, positive predictors with six decimals, so that every diagnostic can run."""
    generator = np.random.default_rng(rows + predictors)
    X = generator.normal(size=(rows, predictors)) + 0.5 * generator.normal(size=(rows, 1))
    slopes = generator.normal(size=predictors) * (np.arange(predictors) % 2 == 0)
    signal = X @ slopes / np.linalg.norm(slopes)
    noise = generator.logistic(size=rows) if binary else generator.normal(size=rows)
    frame = pd.DataFrame((X + 10).round(6), columns=[f"x{i}" for i in range(predictors)])
    return frame.assign(y=(signal + noise > 0).astype(int) if binary else (signal + noise).round(6))


def formula(predictors):
    return "y ~ " + " + ".join(f"x{i}" for i in range(predictors))


def messy(rows, binary=False, levels=200):
    """Factors, weights, clusters, a near copy, a timestamp, and 10% of rows with a gap."""
    frame, generator = plain(rows, 6, binary), np.random.default_rng(rows)
    frame["site"] = np.array([f"site {i:03}" for i in range(levels)])[np.arange(rows) % levels]
    frame["arm"] = generator.choice(["control", "high", "low", "medium"], rows)
    frame["weight"] = generator.uniform(0.5, 2, rows).round(3)
    frame["copy"] = (frame.x0 + 1e-4 * generator.normal(size=rows)).round(9)
    frame["time"] = 1_700_000_000 + generator.integers(0, 10**7, rows)
    frame["gappy"] = frame.x5.mask(generator.random(rows) < 0.1)
    return frame


def written(frame, layout):
    """The frame in one of `LAYOUTS`. It keeps the bytes for the next call."""
    kept = vars(frame).setdefault("layouts", {})
    if layout not in kept:
        if layout in ("csv", "parquet"):
            getattr(frame, f"to_{layout}")(file := io.BytesIO(), index=False)
            kept[layout] = file.getvalue()
        else:
            cells = frame.astype(object).where(frame.notna(), None)
            values = cells.to_dict("list" if layout == "columns" else "records")
            kept[layout] = json.dumps(values, separators=(",", ":")).encode()
    return kept[layout]
