"""Linear and robust regression with statsmodels."""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, special, stats
from statsmodels.stats.diagnostic import het_breuschpagan, linear_reset
from statsmodels.stats.stattools import durbin_watson, jarque_bera


def _least_squares(spec, frame):
    errors, weights = spec.get("standard_errors"), spec.get("weights")
    if weights:
        model = smf.wls(formula_of(spec), frame, weights=frame[weights])
    else:
        model = smf.ols(formula_of(spec), frame)
    if isinstance(errors, dict):
        groups = frame.loc[model.data.row_labels, errors["cluster"]].factorize()[0]
        return model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
    return model.fit(cov_type=errors.upper(), use_t=True) if errors else model.fit()


def formula_of(spec):
    return spec["model"].replace("^", "**").replace("log(", "np.log(")


def table_of(fit):
    return {"b": fit.params, "se": fit.bse, "p": fit.pvalues, "ci": fit.conf_int().to_numpy()}


def inflation(covariance):
    errors = np.sqrt(np.diag(covariance))[1:]
    return np.diag(np.linalg.inv(covariance[1:, 1:] / errors / errors[:, None]))


def linear_fit_only(spec, frame):
    fit = _least_squares(spec, frame)
    return {**table_of(fit), "answer": [fit.rsquared, fit.bse.sum()]}


def _r_squared_interval(fit):
    """Lee's approximation, which no Python package has."""
    k, df = fit.df_model, fit.df_resid

    def below(rho2, chance):
        ratio = rho2 / (1 - rho2)
        cross = ratio * np.sqrt((1 + ratio) * (k + df) * df)
        second = (k + df) * ratio * (2 + ratio) + k
        scale = (second - cross) / ((k + df) * ratio + k)
        nu = (second - 2 * cross) / scale**2
        f = fit.rsquared / (1 - fit.rsquared) * df / (nu * scale)
        return np.nan_to_num(special.ncfdtr(nu, df, cross / scale**2, f)) - chance

    top = (1 + fit.rsquared) / 2
    return [
        optimize.brentq(below, 0, top, (c,), 1e-9) if below(0, c) > 0 > below(top, c) else 0
        for c in (0.95, 0.05)
    ]


def linear(spec, frame):
    """The same reply as betahat's, reusing the fit's own inverse wherever it can."""
    fit = _least_squares(spec, frame)
    model, residuals, df = fit.model, np.asarray(fit.wresid), fit.df_resid
    leverage = np.einsum("ij,ji->i", model.wexog, model.pinv_wexog)
    standardized = residuals / np.sqrt(fit.scale * (1 - leverage))
    cooks = standardized**2 * leverage / (1 - leverage) / len(fit.params)
    b, covariance = fit.params.to_numpy(), fit.cov_params().to_numpy()
    spans = fit.model.data.model_spec.term_name_slices.values()
    widths = np.array([span.stop - span.start for span in spans])
    walds = np.array([b[s] @ np.linalg.solve(covariance[s, s], b[s]) for s in spans])
    sums, t2 = walds * fit.scale, b**2 / np.diag(covariance)
    spreads = model.exog.std(axis=0) / model.endog.std()
    table, durbin = table_of(fit), durbin_watson(residuals)
    reply = {
        **table,
        "standardized": [b * spreads, *(table["ci"].T * spreads)],
        "partial": [t2 / (t2 + df), t2 * (1 - fit.rsquared) / df],
        "correlations": np.corrcoef(model.exog[:, 1:].T, model.endog)[-1],
        "inputs": [model.exog.min(axis=0), model.exog.max(axis=0), model.exog.mean(axis=0)],
        "fit": [fit.rsquared, fit.rsquared_adj, fit.fvalue, fit.f_pvalue, fit.aic, fit.bic],
        "r_squared_interval": _r_squared_interval(fit),
        "quartiles": np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1]),
        "press": np.square(residuals / (1 - leverage)).sum(),
        "terms": [sums, stats.f.sf(walds / widths, widths, df), sums / (sums + fit.ssr)],
        "vif": inflation(np.asarray(fit.normalized_cov_params)),
        "linearity": linear_reset(fit, power=3, use_f=True).pvalue,
        "homoscedasticity": het_breuschpagan(residuals, model.exog)[:2],
        "normality": stats.shapiro(residuals) if len(residuals) <= 5000 else jarque_bera(residuals),
        "independence": [durbin, 2 * stats.norm.sf(abs(durbin - 2) * len(residuals) ** 0.5 / 2)],
        "influence": np.flatnonzero((cooks > 1) | (np.abs(standardized) > 3.3))[:100],
        "answer": [fit.rsquared, fit.bse.sum()],
    }
    if "cases" in spec.get("include", ()):
        studentized = standardized * np.sqrt((df - 1) / (df - standardized**2))
        scales = np.sqrt(np.diag(fit.normalized_cov_params))[:, None]
        dfbetas = model.pinv_wexog / scales * (studentized / np.sqrt(1 - leverage))
        dffits = studentized * np.sqrt(leverage / (1 - leverage))
        measures = [standardized, studentized, leverage, cooks, dffits, dfbetas]
        reply["cases"] = [model.endog, fit.fittedvalues, residuals, *measures]
    return reply


def linear_by_the_book(spec, frame):
    """As the statsmodels manual has it: its own ANOVA and influence measures."""
    fit = _least_squares(spec, frame)
    influence, residuals = fit.get_influence(), fit.resid
    return {
        **table_of(fit),
        "fit": [fit.rsquared, fit.rsquared_adj, fit.fvalue, fit.f_pvalue, fit.aic, fit.bic],
        "terms": sm.stats.anova_lm(fit, typ=2),
        "vif": inflation(np.asarray(fit.normalized_cov_params)),
        "linearity": linear_reset(fit, power=3, use_f=True).pvalue,
        "homoscedasticity": het_breuschpagan(residuals, fit.model.exog)[:2],
        "normality": stats.shapiro(residuals),
        "independence": durbin_watson(residuals),
        "influence": [influence.hat_matrix_diag.max(), influence.cooks_distance[0].max()],
        "answer": [fit.rsquared, fit.bse.sum()],
    }


def robust(spec, frame):
    fit = smf.rlm(formula_of(spec), frame).fit()
    return {**table_of(fit), "answer": fit.params}
