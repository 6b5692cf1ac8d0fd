"""Using a fitted model. Each peer holds its model in memory, while betahat is sent it each time."""

from dataclasses import dataclass, replace
from functools import cached_property

from benchmarks.job import Job, Ours, Python, R, Request
from benchmarks.peers import effects as peers
from benchmarks.populations import formula, messy, plain

EMPTY_TRIP = Ours(
    "an empty trip through a worker", lambda post: Request("effect-sizes", {"d": 1}), 0.5
)


@dataclass(frozen=True)
class Question(Request):
    """A request with no data. `data` is only for R to fit its own model to."""

    @cached_property
    def encoded(self):
        return Request(self.path, self.spec).encoded


def fit(model, data, **spec):
    return Request("regression/linear", {"model": model, **spec}, data)


def fitted(post, request):
    spec = request.spec | {"include": ["fitted_model"]}
    return post(replace(request, spec=spec))["fitted_model"]


def predicted(rows, predictors, *more, goal, **options):
    def request(post):
        model = fitted(post, fit(formula(predictors), plain(1_000, predictors)))
        data = plain(max(rows, 2), predictors).head(rows).drop(columns="y")
        return Request("predict", {"fitted_model": model}, data)

    return Job(
        f"predict {rows:,} × {predictors}",
        request,
        [Python("statsmodels", peers.predict, goal), *more],
        lambda reply: [sum(reply["predictions"]["pi_upper"])],
        **options,
    )


def question(path, model, levels=10, **spec):
    def request(post):
        data = messy(2_000, levels=levels)
        stored = fitted(post, fit(model, data, variables={"site": {"type": "categorical"}}))
        return Question(path, {"fitted_model": stored, **spec}, data)

    return request


def tukey(levels, goal, **options):
    return Job(
        f"Tukey comparisons of {levels} levels",
        question("marginal-means", "y ~ site + arm + x0", levels, of=["site"], pairwise=True),
        [R("R emmeans", "effects.R", "tukey", goal)],
        lambda reply: [[row[k] for row in reply["contrasts"]] for k in ("std_error", "p_adjusted")],
        atol=1e-5,
        **options,
    )


def slopes(name, model, **spec):
    return Job(
        name,
        question("slopes", model, of=["x0"], **spec),
        [R("R emtrends", "effects.R", "slopes")],
        lambda reply: [row["std_error"] for row in reply["slopes"]],
    )


def hypotheses(count, levels):
    texts = [f"x0 = {i / count} & x1 = 0" if i % 2 else f"x0 - x1 = {i}" for i in range(count)]
    return Job(
        f"{count} hypotheses, {levels + 2} coefficients",
        question("hypotheses", "y ~ x0 + x1 + site", levels, hypotheses=texts),
        [R("R car::linearHypothesis", "effects.R", "hypotheses")],
        lambda reply: [row["p_value"] for row in reply["tests"]],
        atol=1e-12,
    )


JOBS = [
    predicted(1, 5, EMPTY_TRIP, goal=5),
    predicted(100_000, 10, goal=4),
    predicted(
        1_000_000,
        10,
        Ours("fitting them", lambda post: fit(formula(10), plain(1_000_000, 10)), 0.5),
        goal=4,
    ),
    tukey(10, 5),
    tukey(100, 5),
    tukey(300, 5, slow=True),
    slopes("3 simple slopes, with Johnson-Neyman bounds", "y ~ x0 * x1 + arm", by=["x1"]),
    slopes(
        "4,000 simple slopes",
        "y ~ x0 * x1 * arm + x0 * site",
        by=["x1", "arm", "site"],
        at={"x1": [8 + step / 25 for step in range(100)]},
    ),
    hypotheses(4, 10),
    hypotheses(200, 100),
]
