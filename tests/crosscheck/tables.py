"""Random data as users send it: with gaps, codes, stray spaces, dates and awkward names."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from betahat.core.design.syntax import backticked

AWKWARD = ["my var", "a`b", 'q"uote', "back\\slash", "new\nline", "größe", "if", "2nd", "a:b", "#$"]
LEVELS = [
    ["a", "b", "c", "d"],
    ["low", "Mid", "high", "very high"],
    [1, 2, 5, 10],
    ['say "hi"', "it's", "x\\y", "é\nß"],
    [False, True],
]
CODINGS = ["treatment", "effect", "helmert", "reverse_helmert", "successive", "polynomial"]


@dataclass
class Study:
    """Columns by their roles: x, z and v are numbers, t is a date, and g and h are factors."""

    random: object
    count: int
    data: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    names: dict = field(default_factory=dict)
    #: The labels of each factor's levels.
    labels: dict = field(default_factory=dict)

    def chance(self, probability):
        return self.random.random() < probability

    def spelt(self, role):
        return backticked(self.names[role])

    def request(self, **fields):
        excluded = self.random.sample(range(self.count), self.random.choice([0, 0, 0, 1, 4]))
        return {"data": self.data, "variables": self.variables, "exclude_rows": excluded, **fields}

    def add(self, role, values, **declared):
        spare = [name for name in AWKWARD if name not in self.data]
        name = self.names[role] = self.random.choice(spare) if self.chance(0.1) else role
        if self.chance(0.15):
            blank = self.random.choice([None, *declared.get("missing", ())])
            values = [blank if self.chance(0.05) else value for value in values]
        self.data[name] = values
        if declared:
            self.variables[name] = declared

    def add_numbers(self, role, values):
        if self.chance(0.05):
            self.add(role, [f" {value!r}" for value in values], missing=["NA", "-99"])
        else:
            self.add(role, values, **{"missing": [-99]} if self.chance(0.3) else {})

    def add_factor(self, role, codes):
        random, count = self.random, max(codes) + 1
        levels = random.choice([known for known in LEVELS if len(known) >= count])[:count]
        values, declared = [levels[code] for code in codes], {"type": "categorical"}
        if isinstance(levels[0], str):
            declared["missing"] = ["refused"]
            values = [f"{value} " if self.chance(0.03) else value for value in values]
            if self.chance(0.15):
                declared["ignore_case"] = True
                values = [value.title() if self.chance(0.2) else value for value in values]
        if self.chance(0.4):
            declared["levels"] = random.sample(levels, count)
            if self.chance(0.5):
                declared["labels"] = [f'{role} `{index}"' for index in range(count)]
        if self.chance(0.3):
            declared["reference"] = random.choice(levels)
        if self.chance(0.15):
            rows = [
                [random.randint(-3, 3) for _ in levels] for _ in range(random.randint(1, count - 1))
            ]
            rows = {f"c {i}": [count * w - sum(row) for w in row] for i, row in enumerate(rows)}
            declared["coding"] = {random.choice(["contrasts", "codes"]): rows}
        elif self.chance(0.6):
            declared["coding"] = random.choice(CODINGS)
        self.add(role, values, **declared)


def study_of(random, count, binary=False):
    """A table in which the outcome y depends weakly on x, z and g."""
    study, rows = Study(random, count), range(count)
    x = [random.gauss(0, 1) for _ in rows]
    z = [random.gauss(0.4 * value, 1) for value in x]
    sizes = random.randint(2, 4), random.randint(2, 3)
    g, h = ([random.randrange(size) for _ in rows] for size in sizes)
    if study.chance(0.15):  # an empty cell
        cell = random.randrange(sizes[0]), random.randrange(sizes[1])
        h = [(b + 1) % sizes[1] if (a, b) == cell else b for a, b in zip(g, h, strict=True)]
    if study.chance(0.1):  # a level with one row or two
        g = [min(code, sizes[0] - 2) for code in g]
        g[0] = g[random.choice([0, 1])] = sizes[0] - 1
    signal = [0.6 * x[i] - 0.3 * z[i] + 0.3 * g[i] - 0.4 for i in rows]
    unit, offset = random.choice([(1, 0), (1, 0), (15, 100), (1e-3, 0), (1e4, 0), (1, 2000)])
    study.add_numbers("x", [round(offset + unit * value, 9) for value in x])
    study.add_numbers("z", [round(2.7**value, random.choice([1, 6, 6])) + 0.1 for value in z])
    study.add_numbers("v", [random.randint(1, 5) for _ in rows])
    study.add_factor("g", g)
    study.add_factor("h", h)
    _add_dates(study)
    study.add("w", [0 if study.chance(0.03) else round(random.uniform(0.2, 5), 2) for _ in rows])
    clusters = random.choice([8, 15, count // 2])
    study.add("id", [f"c{random.randrange(clusters)}" for _ in rows])
    if binary:
        no, yes = random.choice([(0, 1), (False, True), ("no", "yes"), ("well", "ill")])
        study.add("y", [yes if study.chance(1 / (1 + 2.7**-s)) else no for s in signal])
        study.labels["y"] = random.choice([yes, yes, no])
    else:
        spread = [random.choice([1, 1, 1, 3]) for _ in rows]
        study.add_numbers(
            "y", [round(20 + signal[i] + random.gauss(0, spread[i]), 5) for i in rows]
        )
    return study


def _add_dates(study):
    days = [date(2020, 1, 1) + timedelta(study.random.randrange(900)) for _ in range(study.count)]
    spelling = study.random.choice(["%Y-%m-%d", "%Y-%m-%dT06:30+02:00", "%d/%m/%Y", "%b %d, %Y"])
    declared = {"date_format": spelling} if "/" in spelling and study.chance(0.5) else {}
    study.add("t", [day.strftime(spelling) for day in days], **declared)
