"""Finds, for each value that a script prints, the numbers of the reply that it should equal.

A printed value that no reader takes is a difference, so nothing that a script computes goes unseen.
"""

from scipy.special import chdtri

from tests.crosscheck import fit_readers, other_readers
from tests.crosscheck.agreement import ITERATED
from tests.crosscheck.readers import estimated
from tests.support import warning_codes

READERS = [*fit_readers.reads, *other_readers.reads]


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
    """sandwich and car work from the inverse of X'X, which loses digits."""
    most = 1e12 if fit.get("standard_errors") == "classical" else 1e6
    return any((row["vif"] or 0) > most for row in fit.get("terms", ()))


def _first_fit(reply):
    return next(iter(nested_fits(reply)), {})
