"""Which fields each table shows, under what headings, and how their numbers are written.

In a heading, text between asterisks is italic. A key that ends in `ci` is a pair of limits.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from betahat.present import apa
from betahat.present.apa import bounded, fixed, number

Format = Callable[[Any], str]


@dataclass(frozen=True)
class Layout:
    """A table's title and keys. A key is left out where no row has a value for it."""

    title: str
    keys: str
    headings: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, Format] = field(default_factory=dict)


def _words(value: str) -> str:
    return value.replace("_", " ")


def _terms(names: list[str]) -> str:
    return " + ".join(names) or "(Intercept only)"


def _factor(value: float) -> str:
    return number(value) if value < 1e5 else apa.scientific(value)


_share = partial(bounded, decimals=3)
_count = "{:,}".format

#: Each field's heading and format. Any other gets its own name, and five digits.
FIELDS: Mapping[str, tuple[str, Format]] = {
    "name": ("", lambda name: name.replace("Cooks", "Cook's")),
    "estimate": ("Estimate", number),
    "std_error": ("*SE*", number),
    "ci": ("CI", number),
    "statistic": ("*t*", fixed),
    "df": ("*df*", apa.degrees),
    "df_model": ("*df* model", apa.degrees),
    "df_numerator": ("*df* numerator", apa.degrees),
    "df_residual": ("*df* residual", apa.degrees),
    "p_value": ("*p*", apa.p_value),
    "p_adjusted": ("Adjusted *p*", apa.p_value),
    "n": ("*n*", _count),
    "n_total": ("Total *N*", _count),
    "n_to_recruit": ("To recruit", _count),
    "standardized": ("β", fixed),
    "semipartial_r_squared": ("*sr*²", bounded),
    "semipartial": ("*sr*", bounded),
    "odds_ratio": ("*OR*", number),
    "odds_ratio_ci": ("CI of *OR*", number),
    "r": ("*r*", bounded),
    "r_squared": ("*R*²", bounded),
    "r_squared_ci": ("CI", bounded),
    "adj_r_squared": ("Adj. *R*²", bounded),
    "delta_r_squared": ("Δ*R*²", bounded),
    "f_statistic": ("*F*", fixed),
    "chi_squared": ("χ²", fixed),
    "residual_se": ("Residual *SE*", number),
    "mcfadden": ("McFadden *R*²", bounded),
    "nagelkerke": ("Nagelkerke *R*²", bounded),
    "aic": ("AIC", fixed),
    "bic": ("BIC", fixed),
    "delta_aic": ("ΔAIC", fixed),
    "delta_bic": ("ΔBIC", fixed),
    "sum_sq": ("*SS*", number),
    "eta_squared": ("η²", bounded),
    "partial_eta_squared": ("Partial η²", bounded),
    "vif": ("VIF", fixed),
    "auc": ("AUC", bounded),
    "auc_ci": ("CI", bounded),
    "rmse": ("RMSE", number),
    "mae": ("MAE", number),
    "mean": ("*M*", number),
    "sd": ("*SD*", number),
    "median": ("*Mdn*", number),
    "cohens_d": ("*d*", fixed),
    "d_ci": ("CI of *d*", fixed),
    "hedges_g": ("*g*", fixed),
    "d": ("*d*", fixed),
    "f": ("*f*", fixed),
    "f2": ("*f*²", fixed),
    "alpha": ("α", "{:g}".format),
    "proportion": ("Share", "{:.1%}".format),
    "bf10": ("BF₁₀", _factor),
    "log_bf10": ("ln BF₁₀", fixed),
    "bf_unconstrained": ("BF, unconstrained", _factor),
    "bf_complement": ("BF, complement", _factor),
    "prior_probability": ("Prior", apa.p_value),
    "posterior_probability": ("Posterior", apa.p_value),
    "terms": ("Terms", _terms),
    **{key: (key.capitalize(), number) for key in ("min", "max", "bias", "scale", "cutoff")},
    **{key: (key.capitalize(), fixed) for key in ("skewness", "kurtosis")},
    **{key: (key.capitalize(), _words) for key in ("verdict", "evidence", "strength")},
    **{
        key: (_words(key).capitalize(), _share)
        for key in ("accuracy", "sensitivity", "specificity", "brier", "power")
    },
}

_TEST = "estimate std_error ci statistic df p_value"
_POSTERIOR = "term mean sd median ci"
_ACCURACY = "rmse mae r_squared log_loss brier auc accuracy"
_PREDICTION = Layout("Prediction error", f"name {_ACCURACY}")
_BOOTSTRAP = Layout("Bootstrap estimates", "term estimate bias std_error ci")

#: By a section's path; `block.*` is every section in a block. Neighbours that share one are joined.
LAYOUTS: Mapping[str, Layout] = {
    "": Layout(
        "Result",
        f"contrast {_TEST} cohens_d d_ci hedges_g d r eta_squared f f2 odds_ratio effect_size n "
        "n_total n_to_recruit alpha power bf10 log_bf10 evidence strength magnitude",
    ),
    "coefficients": Layout(
        "Coefficients",
        "term estimate mean sd median std_error ci standardized semipartial_r_squared statistic "
        "p_value odds_ratio odds_ratio_ci",
        {"estimate": "*b*"},
    ),
    "fit": Layout(
        "Model fit",
        "r_squared r_squared_ci adj_r_squared f_statistic chi_squared df_model df_residual p_value "
        "residual_se scale mcfadden nagelkerke aic bic",
    ),
    "terms": Layout(
        "Tests of the terms",
        "term sum_sq df statistic p_value partial_eta_squared vif",
        {"statistic": "*F*"},
    ),
    "classification": Layout(
        "Classification", "threshold accuracy sensitivity specificity brier auc auc_ci"
    ),
    "diagnostics.*": Layout(
        "Checks of the assumptions",
        "name test statistic p_value verdict advice",
        {"name": "Check", "statistic": "Statistic"},
    ),
    "bootstrap.coefficients": _BOOTSTRAP,
    "bootstrap.r_squared": _BOOTSTRAP,
    "bootstrap.pairs": _BOOTSTRAP,
    "steps": Layout(
        "Steps",
        "comparison action term delta_r_squared statistic df df_residual p_value delta_aic "
        "delta_bic aic bic",
        {"statistic": "*F*", "comparison": "Models"},
    ),
    "validation": _PREDICTION,
    "training": _PREDICTION,
    "folds": Layout("Prediction error by fold", f"repeat fold n {_ACCURACY}"),
    "rules.*": Layout("Rules for outliers", "name cutoff count rows", {"name": "Rule"}),
    "numeric": Layout(
        "Descriptive statistics", "column group. n missing mean sd median min max skewness kurtosis"
    ),
    "categorical": Layout("Frequencies", "column group. level count proportion missing"),
    "groups": Layout("Samples", "label n mean sd", {"label": "Sample"}),
    "pairs": Layout(
        "Correlations",
        "x y n estimate ci semipartial statistic df p_value p_adjusted",
        {"x": "Variable", "y": "With"},
        {"estimate": bounded, "ci": bounded},
    ),
    "means": Layout("Marginal means", "at. estimate std_error ci"),
    "contrasts": Layout("Contrasts", f"contrast at. {_TEST} p_adjusted odds_ratio"),
    "slopes": Layout("Simple slopes", f"term at. {_TEST}"),
    "tests": Layout(
        "Tests of the hypotheses",
        "hypothesis estimate std_error ci statistic df_numerator df p_value",
        {"statistic": "Statistic"},
    ),
    "posterior": Layout("Posterior", _POSTERIOR),
    "averaged_coefficients": Layout("Coefficients, averaged over models", _POSTERIOR),
    "models": Layout("Models", "terms r_squared prior_probability posterior_probability bf10"),
    "inclusion": Layout("Inclusion", "term prior_probability posterior_probability bf10 evidence"),
    "hypotheses": Layout(
        "Hypotheses",
        "hypothesis bf_unconstrained bf_complement evidence prior_probability "
        "posterior_probability",
    ),
    "sensitivity": Layout(
        "Sensitivity to the prior", "hypothesis prior_scale prior_width fraction bf10 log_bf10"
    ),
}
