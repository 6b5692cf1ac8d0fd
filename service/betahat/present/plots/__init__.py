"""Plots of results, as Vega-Lite specs."""

from betahat.present.plots import bayes, building, correlations, distributions, effects, fits, power

__all__ = ["bayes", "building", "correlations", "distributions", "effects", "fits", "power"]
