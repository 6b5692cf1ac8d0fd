"""HTTP: routes, limits, workers and metrics."""
