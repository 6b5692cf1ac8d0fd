"""Columns by their distinct values."""

import numpy as np
import pytest

from betahat.tables.source import as_cells


@pytest.mark.parametrize("rare", [0.0, 0.5, -7.0, 99.0, np.nan])
@pytest.mark.parametrize("common", [[0, 1, 2], [0, 1, np.nan]])
def test_a_value_in_one_row_of_many_keeps_its_own_cell(common, rare):
    values = np.random.default_rng(0).choice(np.array(common, float), 20_000)
    values[12_345] = rare
    cells = as_cells(values)
    assert len(cells.values) == len(np.unique(values))
    np.testing.assert_array_equal(np.array(cells.values, float)[cells.codes], values)
