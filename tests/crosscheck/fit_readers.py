"""Readers of what the script of a fit prints, and of any bootstrap."""

from math import inf, log

import numpy as np

from tests.crosscheck.agreement import ITERATED, rows_of, scalar
from tests.crosscheck.readers import Readers, earlier, estimated, flat

reads = Readers()


@reads(r"summary\(fit\)$", "coefficients")
def summary(ledger, reply, value, call):
    ledger.rows("coefficients", estimated(reply), rows_of(value["coefficients"]))
    fit = reply["fit"]
    if "deviance" in fit:
        ledger.row("fit", fit, {"deviance": scalar(value["deviance"])})
        return
    ledger.number("residual_se", fit["residual_se"], scalar(value["sigma"]), 0)
    if fit["centered"] == (reply["coefficients"][0]["model_term"] is None):
        theirs = {"r_squared": value["r.squared"][0], "adj_r_squared": value["adj.r.squared"][0]}
        if f := value.get("fstatistic"):
            theirs |= {"f_statistic": f["value"], "df_model": f["numdf"], "df_residual": f["dendf"]}
        ledger.row("fit", fit, theirs)


@reads(r"lmtest::coeftest")
def coefficient_tests(ledger, reply, value, call):
    ledger.rows("coefficients", estimated(reply), rows_of(value))


@reads(r"(exp\()?(confint|lmtest::coefci|outer)")
def limits(ledger, reply, value, call):
    rows = zip(*value["columns"], strict=True) if "columns" in value else [flat(value)]
    rows = list(rows)
    ours = reply["coefficients"] if len(rows) == len(reply["coefficients"]) else estimated(reply)
    for index, (own, ends) in enumerate(zip(ours, rows, strict=True)):
        for name, end in zip(("ci_lower", "ci_upper"), ends, strict=True):
            if not own["std_error"] or ("exp" in call and abs(own[name] or 0) > 700):
                continue
            theirs = log(end) if "exp" in call and end else end
            scale = own["ci_upper"] - own["ci_lower"] if own[name] else 0
            if "rises" in reply and abs(own[name] - (theirs or inf)) > ITERATED * scale:
                ledger.agreed["are right by definition, where R's confint is wrong"] += 1
                continue
            ledger.number(f"coefficients[{index}] {name}", own[name], theirs, scale)


@reads(r"cbind\((odds_ratio|estimate|standardized) ")
def coefficient_column(ledger, reply, value, call):
    for index, (ours, theirs) in enumerate(zip(reply["coefficients"], rows_of(value), strict=True)):
        if "odds_ratio" in theirs and theirs["odds_ratio"] and ours["odds_ratio"]:
            ledger.number(
                "log odds_ratio",
                log(ours["odds_ratio"]),
                log(theirs["odds_ratio"]),
                ours["std_error"],
            )
        elif ours["model_term"] is not None or "standardized" not in theirs:
            ledger.row(f"coefficients[{index}]", ours, theirs)


@reads(r"anova\(fit\)|car::Anova|drop1")
def term_table(ledger, reply, value, call):
    named = zip(value["rows"], rows_of(value), strict=True)
    theirs = [row for name, row in named if name not in ("Residuals", "<none>") and row["df"]]
    ledger.rows("terms", [row for row in reply["terms"] if row["df"]], theirs)


@reads(r"rbind\(", "terms")
def term_tests(ledger, reply, value, call):
    tested = [row for row in reply["terms"] if row["p_value"] is not None]
    ledger.rows("terms", tested, rows_of(value))


@reads(r"lmtest::waldtest|test\(fit", "fit")
def overall(ledger, reply, value, call):
    fit, theirs = reply["fit"], rows_of(value)[1] if "columns" in value else value
    ours = {"statistic": fit.get("f_statistic", fit.get("chi_squared")), "p_value": fit["p_value"]}
    ledger.row("fit", ours | {"df": fit["df_model"]}, theirs | {"df": abs(theirs["df"])})


@reads(r"lmtest::\w+test|shapiro|tseries", "diagnostics")
def assumption(ledger, reply, value, call):
    names = {"reset": "linearity", "bptest": "homoscedasticity", "dwtest": "independence"}
    name = next((name for word, name in names.items() if word in call), "normality")
    theirs = {"statistic": scalar(value["statistic"]), "p_value": scalar(value["p.value"])}
    ledger.row(name, reply["diagnostics"][name], theirs)


@reads(r"anova\(fit, update")
def curvature(ledger, reply, value, call):
    theirs = rows_of(value)[1]
    theirs.setdefault("statistic", theirs.get("Deviance"))
    ledger.row("linearity", reply["diagnostics"]["linearity"], theirs)


@reads(r"c\(hosmer")
def calibration(ledger, reply, value, call):
    theirs = {"statistic": value["hosmer_lemeshow"], "df": value["df"]}
    ledger.row("calibration", reply["diagnostics"]["calibration"], theirs)


@reads(r"car::vif")
def inflation(ledger, reply, value, call):
    theirs = value["columns"][0] if "columns" in value else flat(value)
    ledger.rows("terms", reply["terms"], [{"vif": factor} for factor in theirs])


@reads(r"pROC::ci.auc")
def area(ledger, reply, value, call):
    theirs = dict(zip(("auc_ci_lower", "auc", "auc_ci_upper"), value, strict=True))
    ledger.row("classification", reply["classification"], theirs)


@reads(r"data.frame\(fitted")
def cases(ledger, reply, value, call):
    ours = reply["cases"]
    if "loss" not in reply:  # for which an aliased model's script loses the rows' names
        ledger.holds(
            "rows", ours["row"] == [int(row) - 1 for row in value["rows"]], "some", "others"
        )
    for name, column in zip(value["names"], value["columns"], strict=True):
        _column(ledger, f"cases {name}", ours[name], column)


@reads(r"dfbetas")
def deletions(ledger, reply, value, call):
    for row, column in zip(estimated(reply), value["columns"], strict=True):
        _column(ledger, "dfbetas", reply["cases"]["dfbetas"][row["term"]], column)


def _column(ledger, what, ours, theirs):
    """At leverage 1 betahat has null, where R has 0, NaN or rounding error."""
    scale = max((abs(value) for value in ours if value is not None), default=0) + 1e-6
    for own, other in zip(ours, theirs, strict=True):
        if own is not None:
            ledger.number(what, own, other, scale)


@reads(r"(vcov|covariance)\(fit")
def covariance(ledger, reply, value, call):
    kept = [i for i, row in enumerate(reply["coefficients"]) if row["estimate"] is not None]
    ours = np.array(reply["covariance"]["covariance"], dtype=float)[np.ix_(kept, kept)]
    for (i, j), theirs in np.ndenumerate(value["columns"]):
        if scale := (ours[i, i] * ours[j, j]) ** 0.5:
            ledger.number("covariance", ours[i, j], theirs, scale)


@reads(r"resampled$")
def resamples(ledger, reply, value, call):
    tail = (1 - reply["confidence_level"]) / 2
    for index, (entry, draws) in enumerate(
        zip(_entries(reply), value["t"]["columns"], strict=True)
    ):
        if entry["std_error"]:
            ends = np.nanquantile(np.array(draws, dtype=float), [tail, 1 - tail])
            limits = {("percentile", "lower"): ends[0], ("percentile", "upper"): ends[1]}
            ledger.resamples(f"bootstrap[{index}]", entry, draws, limits)


@reads(r"t\(sapply")
def accelerated(ledger, reply, value, call):
    (resampled,) = earlier(reply, resamples)
    for row in rows_of(value):
        index = int(row["index"]) - 1
        entry, draws = _entries(reply)[index], resampled["t"]["columns"][index]
        if np.isclose(np.array(draws, dtype=float), entry["estimate"], 1e-6, 1e-9).mean() > 0.02:
            ledger.agreed["are not compared: boot does not split ties with the estimate"] += 2
            continue
        limits = {("bca", end): row[f"bca_{end}"] for end in ("lower", "upper")}
        ledger.resamples(f"bootstrap[{index}]", entry, draws, limits)


def _entries(reply):
    run = reply["bootstrap"]
    if "pairs" in run:
        return run["pairs"]
    return estimated(run) + ([run["r_squared"]] if "r_squared" in run else [])
