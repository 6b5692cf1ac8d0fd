"""The plots that a reply can carry."""

from typing import Any

from pydantic import Field

from betahat_schemas.base import Block

VegaLite = dict[str, Any]


def _plot(description: str) -> Any:
    return Field(None, description=description, exclude_if=lambda spec: spec is None)


class Plots(Block):
    """Complete Vega-Lite specs, with their data inline. One that does not apply is absent."""

    scatter: VegaLite | None = _plot("Two variables, with the fitted line and its band.")
    forest: VegaLite | None = _plot("The main table's estimates, with their intervals.")
    roc: VegaLite | None = _plot("The ROC curve.")
    calibration: VegaLite | None = _plot("Observed rates against fitted probabilities, by decile.")
    observed_vs_fitted: VegaLite | None = _plot("The outcome against its fitted values.")
    residuals_vs_fitted: VegaLite | None = _plot("Residuals, with a lowess curve.")
    qq: VegaLite | None = _plot("Standardized residuals against the quantiles of a normal.")
    scale_location: VegaLite | None = _plot("The size of residuals against fitted values.")
    residual_histogram: VegaLite | None = _plot("The distribution of standardized residuals.")
    leverage: VegaLite | None = _plot("Residuals against leverage, with Cook's distance.")
    weights: VegaLite | None = _plot("How much each row counts in a robust fit.")
    added_variable: VegaLite | None = _plot("Each slope, with the other predictors taken out.")
    bootstrap: VegaLite | None = _plot("Each statistic's distribution over the resamples.")
    steps: VegaLite | None = _plot("How the fit changes from one model to the next.")
    folds: VegaLite | None = _plot("The prediction error in each fold of a cross-validation.")
    outliers: VegaLite | None = _plot("Cook's distance against leverage, with the flagged rows.")
    histogram: VegaLite | None = _plot("The distribution of each numeric column.")
    box_plot: VegaLite | None = _plot("Quartiles and outliers, by group.")
    bar_chart: VegaLite | None = _plot("The counts of each categorical column's levels.")
    heat_map: VegaLite | None = _plot("The correlation matrix.")
    scatter_matrix: VegaLite | None = _plot("Every pair of columns.")
    marginal_means: VegaLite | None = _plot("Marginal means, with their intervals.")
    interaction: VegaLite | None = _plot("Marginal means, with a line for each other level.")
    johnson_neyman: VegaLite | None = _plot("A slope across its moderator's range.")
    power_curves: VegaLite | None = _plot("Power against sample size.")
    prior_posterior: VegaLite | None = _plot("A parameter's prior and posterior densities.")
    sensitivity: VegaLite | None = _plot("The Bayes factor under other widths of the prior.")
    probabilities: VegaLite | None = _plot("The posterior probability of each term or hypothesis.")
