from collections import Counter

import numpy as np

from betahat.core.basics.sampling import draw
from tests.support import call, dataset, refusal, warning_codes

BIRTHS = dataset("birthwt")


def test_rows_come_back_as_sent_and_the_seed_repeats_them():
    data = {"id": [1, 2.5, None, 4], "note": [" a", "NA", None, "A"], "flag": [True, None] * 2}
    assert call("sample", data=data, n=4)["data"] == data
    reply = call("sample", data=BIRTHS, n=20)
    assert reply["rows"] == sorted(set(reply["rows"]))
    assert reply["data"]["race"] == [BIRTHS["race"][row] for row in reply["rows"]]
    assert call("sample", data=BIRTHS, n=20, seed=reply["seed"]) == reply


def test_strata_get_their_shares_by_largest_remainder():
    # 96, 67 and 26 of 189 rows: shares of 15.2, 10.6 and 4.1.
    reply = call("sample", data=BIRTHS, n=30, strata="race", seed=1)
    assert Counter(reply["data"]["race"]) == {"white": 15, "other": 11, "black": 4}


def test_equal_strata_give_every_row_the_same_chance():
    generator, strata = np.random.default_rng(0), np.arange(12) % 3
    drawn = np.concatenate([draw(strata, 4, generator) for _ in range(3000)])
    assert np.abs(np.bincount(drawn) / 3000 - 1 / 3).max() < 0.03


def test_excluded_rows_and_missing_strata_are_never_drawn():
    request = {"data": {"g": ["a", None, "a", "b", "a"]}, "strata": "g", "exclude_rows": [0]}
    assert call("sample", **request, n=3)["rows"] == [2, 3, 4]
    assert "unused_level" in warning_codes(call("sample", **request, n=1))
    assert refusal("sample", **request, n=4).code == "too_few_rows"


def test_ragged_columns_are_refused():
    assert refusal("sample", data={"x": [1, 2], "y": [1]}, n=1).code == "ragged_data"
