"""Random requests. Each function takes a generator, and returns a path and a request."""

from itertools import combinations
from random import Random

from betahat.core.problems import RefusalError
from tests.crosscheck.tables import study_of
from tests.support import call

FORMS = {
    "x": ["{}"] * 5 + ["center({})", "scale({})", "poly({}, 2)", "ns({}, 3)", "winsorize({}, 1.5)"],
    "z": ["{}", "{}", "log({})", "sqrt({})", "log2({})", "poly({}, 2, raw = TRUE)", "I(1/{})"],
    "v": ["{}", "{}", "factor({})", "I({}^2)", "scale(log({}))"],
    "g": ["{}"],
    "h": ["{}"],
    "t": ["{}", "center({})"],
}
SIDES = ["two_sided", "two_sided", "greater", "less"]


def _terms(study, most=4, is_tidy=False):
    """Terms in R's order. Unless they are to be tidy, some lack their margins or are aliased."""
    random = study.random
    roles = random.sample("xxzzgghvt", random.randint(1, most))
    mains = [random.choice(FORMS[role]).format(study.spelt(role)) for role in dict.fromkeys(roles)]
    pairs = [pair for pair in combinations(mains, 2) if study.chance(0.3)][:2]
    products = [":".join(pair) for pair in pairs]
    if len(mains) == 3 and study.chance(0.1):
        products = [*map(":".join, combinations(mains, 2)), ":".join(mains)]
    elif pairs and not is_tidy and study.chance(0.25) and mains[-1] == pairs[-1][1]:
        mains.pop()
        mains = mains if study.chance(0.7) else []
    if not is_tidy and study.chance(0.08):
        x, z = study.spelt("x"), study.spelt("z")
        mains += [term for term in (x, z, f"I({x} - 2 * {z})") if term not in mains]
    return mains + products


def _formula(study, terms, is_binary):
    outcome = study.spelt("y")
    if not is_binary and study.chance(0.2):
        outcome = study.random.choice(["log({})", "sqrt({})", "scale({})"]).format(outcome)
    return f"{outcome} ~ {'0 + ' * study.chance(0.12)}{' + '.join(terms) or '1'}"


def _fit(random, family=None, large=False):
    """A study, and the options of a fit to it."""
    family = family or random.choice(["linear", "linear", "logistic"])
    is_binary = family == "logistic"
    count = random.choice([35, 80, 150, 300] if is_binary else [12, 25, 40, 80, 200])
    study = study_of(random, 5200 if large else count, is_binary)
    options = {"confidence_level": random.choice([0.95, 0.95, 0.9, 0.99])}
    if is_binary:
        options |= {"event": study.labels["y"], "threshold": random.choice([0.5, 0.5, 0.3])}
        options["estimator"] = "firth" if study.chance(0.15) else "ml"
        options["ci_method"] = "wald" if study.chance(0.3) else "profile"
    elif study.chance(0.3):
        options["weights"] = study.names["w"]
    if family == "linear":
        options["sum_of_squares"] = random.randint(1, 3)
    if family != "robust" and study.chance(0.35):
        cluster = {"cluster": study.names["id"]}
        options["standard_errors"] = random.choice(["hc0", "hc1", "hc2", "hc3", cluster, cluster])
    return study, family, options


def fit(random, family=None):
    study, family, options = _fit(random, family, large=random.random() < 0.01)
    model = _formula(study, [] if study.chance(0.02) else _terms(study), family == "logistic")
    include = [name for name in ("cases", "covariance") if study.chance(0.3)]
    return f"regression/{family}", study.request(model=model, include=include, **options)


def robust(random):
    path, request = fit(random, "robust")
    return path, {**request, "loss": random.choice(["huber", "bisquare"])}


def _resampling(study, methods):
    options = {"method": study.random.choice(methods), "replicates": 2000, "seed": 1}
    if options["method"] in ("case", "residual") and study.chance(0.25):
        options["strata"] = study.names["h"]
    elif options["method"] in ("case", "wild") and study.chance(0.25):
        options["cluster"] = study.names["id"]
    return options


def bootstrap(random):
    study, family, options = _fit(random)
    options.pop("standard_errors", None)
    methods = ["case", "parametric", *["case", "residual", "wild"] * (family == "linear")]
    options |= {"bootstrap": _resampling(study, methods), "confidence_level": 0.9}
    model = _formula(study, _terms(study, 2), family == "logistic")
    return f"regression/{family}", study.request(model=model, **options)


def compare(random):
    study, family, options = _fit(random)
    terms = _terms(study)
    first = _formula(study, [], family == "logistic")
    sizes = [random.randint(0, len(terms)) for _ in range(random.randint(2, 3))]
    sizes = sorted(sizes) if study.chance(0.7) else sizes
    models = [" + ".join([first.removesuffix(" + 1"), *terms[:size]]) for size in sizes]
    if study.chance(0.2):
        models.append(f"~ {study.spelt('z')}")
    return f"regression/{family}/compare", study.request(models=models, **options)


def stepwise(random):
    study, family, options = _fit(random)
    terms = _terms(study, 6, is_tidy=study.chance(0.8))
    options["direction"] = random.choice(["both", "backward", "forward"])
    options["criterion"] = random.choice(["aic", "bic", "p_value"])
    options["keep"] = [random.choice(terms)] if study.chance(0.2) else []
    model = _formula(study, terms, family == "logistic")
    return f"regression/{family}/stepwise", study.request(model=model, **options)


def validate(random):
    study, family, options = _fit(random)
    folds = random.choice([3, 10, {"column": study.names["id"]}, "loo" if study.count < 90 else 5])
    if isinstance(folds, int):
        options |= {"repeats": random.randint(1, 2), "seed": random.randrange(1000)}
    model = _formula(study, _terms(study, 3), family == "logistic")
    return f"regression/{family}/cross-validate", study.request(model=model, folds=folds, **options)


def outliers(random):
    study, family, options = _fit(random)
    options["min_votes"] = random.randint(1, 3)
    if study.chance(0.3):
        options["cutoffs"] = {"mahalanobis": 6, "leverage": 0.25}
    model = _formula(study, _terms(study), family == "logistic")
    return f"regression/{family}/outliers", study.request(model=model, **options)


def _stored(random):
    """A fit's reply with its `fitted_model`, and the part of a request that sends it back."""
    path, request = fit(random, random.choice(["linear", "linear", "logistic", "robust"]))
    reply = call(path, **{**request, "include": ["fitted_model"]})
    return reply, {"fitted_model": reply["fitted_model"]}


def _points(random, column):
    if column["levels"]:
        return random.sample(
            column["levels"], random.randint(min(2, len(column["levels"])), len(column["levels"]))
        )
    return [random.uniform(column["min"], column["max"]) for _ in range(random.randint(2, 3))]


def means(random):
    reply, request = _stored(random)
    inputs = random.sample(reply["inputs"], len(reply["inputs"]))
    names, size = [column["column"] for column in inputs], random.choice([1, 1, 2])
    at = {
        c["column"]: _points(random, c)
        for i, c in enumerate(inputs)
        if not i or random.random() < 0.3
    }
    request |= {"of": names[:size], "by": names[size : size + random.randint(0, 1)], "at": at}
    request |= {"pairwise": True, "adjust": random.choice([None, "holm", "bonferroni", "fdr"])}
    if names and size == 1 and random.random() < 0.5:
        request["contrasts"] = {
            n: [random.randint(1, 4) * (-1) ** i for i in range(len(at[names[0]]))] for n in "ab"
        }
    return "marginal-means", request


def slopes(random):
    reply, request = _stored(random)
    of = [column["column"] for column in reply["inputs"] if not column["levels"]]
    names = [column["column"] for column in reply["inputs"]]
    by = random.sample(names, min(len(names), random.choice([0, 1, 1, 2])))
    return "slopes", {**request, "of": of[: random.randint(1, 2)], "by": by}


def hypotheses(random, is_bayesian=False):
    reply, request = _stored(random)
    a, b = (random.choice(reply["coefficients"])["term"] for _ in "ab")
    stated = [f"{a} = 0", f"{a} > 0", f"{a} < 0 & {b} > 0", f"{a} = 0 & {b} < 0", f"{a} > {b} > 0"]
    if is_bayesian:
        request["fraction"] = random.choice([1, 2])
        stated = random.sample(stated, 2) if random.random() < 0.8 else [f"-0.5 < {a} < 1"]
        return "bayes/hypotheses", {**request, "hypotheses": stated}
    stated = [*stated[:2], f"2 * {a} - {b} < 0.5", f"{a} = 0.1 & {b} = 0"]
    return "hypotheses", {**request, "hypotheses": stated}


def informative(random):
    return hypotheses(random, is_bayesian=True)


def describe(random):
    study = study_of(random, random.choice([12, 40, 150]))
    columns, by = ([study.names[role] for role in roles] for roles in ("xzvtg", ["h", "v"]))
    return "describe", study.request(columns=columns, by=by[: random.randint(0, 2)])


def correlations(random):
    study = study_of(random, random.choice([8, 12, 30, 100]))
    columns = [study.names[role] for role in random.sample("xyzv", random.randint(2, 4))]
    options = {
        "method": random.choice(["pearson", "spearman", "kendall"]),
        "controls": random.choice([[], [], "others", [study.names["t"], study.names["g"]]]),
        "missing": random.choice(["pairwise", "listwise"]),
        "null_value": random.choice([0, 0, 0, 0.3]),
        "alternative": random.choice(SIDES),
        "adjust": random.choice(["holm", "bonferroni", "fdr", "none"]),
    }
    if study.count == 30 and study.chance(0.5):
        options |= {"bootstrap": _resampling(study, ["case"]), "confidence_level": 0.9}
    return "correlations", study.request(columns=columns, **options)


def _reported(random):
    return {"r": round(random.uniform(-0.9, 0.9), 2), "n": random.randint(6, 300)}


def correlation_summary(random):
    against = random.choice([{}, {"null_value": -0.2}, {"other": _reported(random)}])
    return "correlations/summary", {
        **_reported(random),
        **against,
        "alternative": random.choice(SIDES),
    }


def t_test(random):
    study = study_of(random, random.choice([10, 30, 100]))
    study.add_factor("arm", [row % 2 for row in range(study.count)])
    names, options = study.names, {"alternative": random.choice(SIDES)}
    designs = [
        {"null_value": 20},
        {"group": names["arm"]},
        {"paired_with": names["v"], "null_value": 17},
    ]
    request = study.request(outcome=names["y"], **random.choice(designs))
    if study.chance(0.2):
        groups = [{"mean": random.random(), "sd": random.uniform(1, 3), "n": n} for n in (9, 31)]
        request = {"groups": groups[: random.randint(1, 2)]}
    if study.chance(0.4):
        return "bayes/t-test", {**request, **options, "prior_scale": random.choice([0.5, 1])}
    return "t-test", {**request, **options, "equal_variances": study.chance(0.5)}


def power(random):
    path = random.choice(["t-test", "t-test", "correlation", "anova", "regression"])
    side = random.choice(SIDES) if path in ("t-test", "correlation") else None
    known = {"effect_size": random.uniform(0.1, 0.7) * (-1 if side == "less" else 1)}
    known |= {"n": random.randint(12, 200), "power": random.uniform(0.5, 0.99)}
    designs = [
        {"ratio": 1.5},
        {},
        {"design": "paired", "correlation": 0.3},
        {"design": "one_sample"},
    ]
    options = {
        "t-test": {**random.choice(designs), "alternative": side},
        "correlation": {"alternative": side},
        "anova": {"groups": random.randint(2, 6)},
        "regression": {"predictors": 5, "tested_predictors": random.randint(1, 5)},
    }[path]
    known = dict(random.sample(list(known.items()), 2))
    return f"power/{path}", {**known, **options, "alpha": random.choice([0.05, 0.01])}


def bayes(random):
    study = study_of(random, random.choice([20, 40, 100]))
    y, kind = study.names["y"], random.choice(["mean", "correlation", "regression", "regression"])
    if kind == "mean":
        prior = random.choice([{"mean": 19, "sd": 0.5}, {"lower": 20, "upper": 25}])
        return "bayes/mean", study.request(outcome=y, prior=prior, sigma=random.choice([None, 2]))
    if kind == "correlation":
        request = study.request(x=study.names["x"], y=y) if study.chance(0.6) else _reported(random)
        options = {"prior_width": random.choice([1, 0.4]), "alternative": random.choice(SIDES)}
        return "bayes/correlation", request | options
    terms = _terms(study, is_tidy=True)
    return "bayes/regression", study.request(
        model=f"{study.spelt('y')} ~ {' + '.join(terms)}",
        model_prior=random.choice(["uniform", "beta_binomial"]),
        keep=[random.choice(terms)] if study.chance(0.3) else [],
    )


#: Each kind of request, with its share of a run.
KINDS = {
    fit: 40,
    robust: 4,
    bootstrap: 3,
    compare: 6,
    stepwise: 6,
    validate: 6,
    outliers: 5,
    means: 5,
    slopes: 4,
    hypotheses: 2,
    informative: 2,
    describe: 2,
    correlations: 5,
    correlation_summary: 1,
    t_test: 3,
    power: 3,
    bayes: 3,
}


def answered(number, seed, kinds):
    """The request with this number, and its reply. One that is refused is drawn again."""
    random = Random(f"{seed} {number}")
    (kind,) = random.choices(kinds, [KINDS[kind] for kind in kinds])
    while True:
        try:
            path, request = kind(random)
            request["include"] = [*request.get("include", ()), "r_code", "text"]
            return path, request, call(path, **request)
        except RefusalError:
            continue
