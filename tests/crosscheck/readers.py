"""Finds, for each value that a script prints, the numbers of the reply that it should equal.

A printed value that no reader takes is a difference, so nothing that a script computes goes unseen.
"""

import re
from math import inf, log

import numpy as np
from scipy.special import chdtri

from tests.crosscheck.agreement import ITERATED, rows_of, scalar
from tests.support import warning_codes

READERS = []


def reads(pattern, *needs):
    """Registers a reader of the calls that match, in replies that have the fields `needs`."""

    def register(reader):
        READERS.append((re.compile(pattern), set(needs), reader))
        return reader

    return register


def compare(ledger, reply, printed):
    if {"estimator", "loss"} & {*reply, *_first_fit(reply)}:
        ledger.tolerance = ITERATED
    reply = {**reply, **reply.get("final", {}), "seen": []}
    if any(map(_is_ill_conditioned, (reply, *nested_fits(reply)))):
        ledger.tolerance = ITERATED
    if printed and printed[-1]["call"].startswith("deviance_rises"):
        *printed, check = printed
        reply["rises"] = check["value"]
        for rise in check["value"]:
            ledger.number("deviance at a limit", chdtri(1, 1 - reply["confidence_level"]), rise)
    for item in printed:
        call = item["call"]
        reader = next((r for p, needs, r in READERS if p.match(call) and needs <= {*reply}), None)
        if reader is None:
            ledger.holds("an unread result", False, "has no reader", call[:60])
        else:
            reader(ledger, reply, item["value"], call)
            reply["seen"].append((reader, item["value"]))
    if not printed and "undefined" not in warning_codes(reply):
        ledger.differences.append("The script prints nothing.")


def script_of(reply):
    """The reply's script, and a check of its profile limits, which R's confint can miss."""
    fit = reply.get("final", reply)
    if (fit.get("estimator"), fit.get("ci_method")) != ("ml", "profile"):
        return reply["r_code"]
    limits = ", ".join(repr(row[end]) for row in estimated(fit) for end in ("ci_lower", "ci_upper"))
    return f"{reply['r_code']}deviance_rises(fit, c({limits}))"


def nested_fits(reply):
    fits = [reply.get(name) for name in ("final", "with_outliers", "without_outliers")]
    return [fit for fit in (*fits, *reply.get("models", ())) if fit and "r_code" in fit]


def _is_ill_conditioned(fit):
    """sandwich and car work from the inverse of X'X, and so lose digits to collinearity."""
    most = 1e12 if fit.get("standard_errors") == "classical" else 1e6
    return any((row["vif"] or 0) > most for row in fit.get("terms", ()))


def _first_fit(reply):
    return next(iter(nested_fits(reply)), {})


def earlier(reply, reader):
    """The values that this reader has had from the script so far."""
    return [value for other, value in reply["seen"] if other is reader]


def estimated(fit):
    return [row for row in fit["coefficients"] if row["estimate"] is not None]


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


def flat(value):
    return list(value.values()) if isinstance(value, dict) else value


# Fits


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
        ledger.holds("rows", ours["row"] == [int(row) - 1 for row in value["rows"]], "some", "others")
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
        limits = {("bca", end): row[f"bca_{end}"] for end in ("lower", "upper")}
        ledger.resamples(
            f"bootstrap[{index}]", _entries(reply)[index], resampled["t"]["columns"][index], limits
        )


def _entries(reply):
    run = reply["bootstrap"]
    if "pairs" in run:
        return run["pairs"]
    return estimated(run) + ([run["r_squared"]] if "r_squared" in run else [])


# Model building


@reads(r"cbind\(a", "models")
def criteria(ledger, reply, value, call):
    ledger.rows("models", [{**m, **m["fit"]} for m in reply["models"]], rows_of(value))


@reads(r"anova\(fit\d", "steps")
def step(ledger, reply, value, call):
    ours, theirs = reply["steps"][int(re.search(r"\d+", call)[0]) - 1], rows_of(value)[1]
    theirs.setdefault("statistic", abs(theirs.get("Deviance", 0)))
    ledger.row("step", ours, theirs)


@reads(r"rbind\(step")
def steps(ledger, reply, value, call):
    ours = [{**s, "df": abs(s["df"])} for s in reply["steps"] if s["p_value"] is not None]
    ledger.rows("steps", ours, rows_of(value))


@reads(r"list\(selected")
def selected(ledger, reply, value, call):
    ledger.number("terms selected", len(reply["selected"]), len(value["selected"]))
    ours = reply["fit"].get("ss_residual", reply["fit"].get("deviance"))
    ledger.number("deviance", ours, scalar(value["deviance"]), 0)


@reads(r"rbind\(validation")
def validation(ledger, reply, value, call):
    ledger.rows("accuracy", [reply["validation"], reply["training"]], rows_of(value))


@reads(r"cbind\(cutoff")
def rules(ledger, reply, value, call):
    ledger.rows("rules", [reply["rules"][name] for name in value["rows"]], rows_of(value))


@reads(r"list\(flagged_rows")
def flagged(ledger, reply, value, call):
    ours, theirs = reply["flagged_rows"], value["flagged_rows"]
    ledger.holds("flagged_rows", ours == theirs, ours, theirs)


@reads(r"list\(with(out)?_outliers")
def refit(ledger, reply, value, call):
    ((name, estimates),) = value.items()
    ledger.rows(name, reply[name]["coefficients"], [{"estimate": b} for b in flat(estimates)])


# Stored models


@reads(r"summary\((update\()?means")
def means(ledger, reply, value, call):
    ledger.rows("means", reply["means"], _estimable(value))


@reads(r"summary\((pairs|emmeans::contrast)")
def contrasts(ledger, reply, value, call):
    is_pair = "pairs" in call[:14]
    ours = [row for row in reply["contrasts"] if (" - " in row["contrast"]) == is_pair]
    ours = [{**row, "p_value": row["p_adjusted"]} for row in ours]
    theirs = _estimable(value)
    if ours[0]["adjust"] in ("holm", "fdr"):  # emmeans gives these Bonferroni's intervals
        theirs = [without(row, "ci_lower", "ci_upper") for row in theirs]
    ledger.rows("contrasts", ours, theirs, ITERATED if ours[0]["adjust"] == "tukey" else None)


@reads(r"slopes\(.*modifyList")
def bounds(ledger, reply, value, call):
    for row in rows_of(value):
        ledger.number(
            "johnson_neyman p_value", 1 - reply["confidence_level"], row["p_value"], None, ITERATED
        )


@reads(r"slopes\(")
def slopes(ledger, reply, value, call):
    term = reply["of"][len(earlier(reply, slopes))]
    ours = [row for row in reply["slopes"] if row["term"] == term]
    ledger.rows("slopes", ours, _estimable(value), ITERATED)


def _estimable(table):
    return [without(row, "df") for row in rows_of(table)]


@reads(r"list\(hypothesis")
def hypothesis(ledger, reply, value, call):
    rows = reply.get("tests") or reply["hypotheses"]
    ours = next(row for row in rows if [row["hypothesis"]] == value["hypothesis"])
    theirs = _estimable(value["test"])[0] if "columns" in value["test"] else value["test"]
    ledger.row("hypothesis", ours, theirs, None if "tests" in reply else ITERATED)


# Basics, power and Bayes


@reads(r"lapply\(d.*describe")
def numeric(ledger, reply, value, call):
    ledger.rows("numeric", reply["numeric"], [row for t in value.values() for row in rows_of(t)])


@reads(r"lapply\(d.*table")
def categorical(ledger, reply, value, call):
    ours = [[level["count"] for level in entry["levels"]] for entry in reply["categorical"]]
    theirs = [list(row) for t in value.values() for row in zip(*t["columns"], strict=True)]
    ledger.holds("counts", ours == theirs, ours, theirs)


@reads(r"data.frame\(n,", "pairs")
def pairs(ledger, reply, value, call):
    ledger.rows("pairs", reply["pairs"], rows_of(value))


@reads(r"t.test")
def t_test(ledger, reply, value, call):
    theirs = {
        "statistic": "statistic",
        "df": "parameter",
        "p_value": "p.value",
        "std_error": "stderr",
    }
    theirs = {name: scalar(value[key]) for name, key in theirs.items()}
    ledger.row(
        "t", reply, theirs | dict(zip(("ci_lower", "ci_upper"), value["conf.int"], strict=True))
    )


@reads(r"c\(power ")
def power(ledger, reply, value, call):
    ledger.number("power", reply["power"], value["power"])
    if fewer := value.get("power_with_one_fewer"):
        ledger.holds("n", fewer < reply["request"]["power"], reply["n"], f"reaches {fewer} before")


@reads(r"BayesFactor::")
def bayes_factor(ledger, reply, value, call):
    ledger.number("log_bf10", reply["log_bf10"], value["log_bf10"], 1, ITERATED)


@reads(r"c\(mean ", "posterior")
def posterior(ledger, reply, value, call):
    for name, theirs in value.items():
        ledger.number(name, reply["posterior"][name], theirs, reply["posterior"]["sd"], ITERATED)


@reads(r"head\(cbind\(models")
def weighed(ledger, reply, value, call):
    ledger.rows("models", reply["models"], rows_of(value), ITERATED)


@reads(r"crossprod\(models")
def inclusion(ledger, reply, value, call):
    ledger.rows("inclusion", reply["inclusion"], rows_of(value), ITERATED)


@reads(r"c\(")
def figures(ledger, reply, value, call):
    """Numbers that a script works out by hand go by the reply's names."""
    blocks = [reply.get(name, {}) for name in ("fit", "classification")]
    ours = {**reply, **blocks[0], **blocks[1], **reply.get("diagnostics", {}).get("influence", {})}
    for name, theirs in value.items():
        ledger.number(name, ours[name], theirs)
