"""Readers of what the scripts of the other analyses print."""

import re

from tests.crosscheck.agreement import ITERATED, rows_of, scalar
from tests.crosscheck.readers import Readers, earlier, flat, without

reads = Readers()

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
    if ours[0]["adjust"] == "bonferroni" and any(row["estimate"] is None for row in ours):
        ledger.agreed["are not compared: emmeans counts unestimable contrasts"] += 3 * len(theirs)
        theirs = [without(row, "ci_lower", "ci_upper", "p_value") for row in theirs]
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
    if min(theirs.get("complexity", 1), theirs.get("fit", 1)) < 1e-5:
        ledger.agreed["are not compared: mvtnorm's absolute error swamps a ratio"] += 1
        theirs = without(theirs, "bf_unconstrained")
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
