"""A quick, seeded slice of `make stress`."""

import pytest

from tests.stress import fuzzing


@pytest.mark.parametrize(
    ("part", "scale"),
    [
        (fuzzing.by_schema, 0.005),
        (fuzzing.by_variation, 0.01),
        (fuzzing.by_grammar, 0),
    ],
)
def test_a_slice_of_the_stress_run_passes(part, scale):
    findings = list(part(scale, seed=0))
    assert findings
    assert [claim for claim, holds in findings if not holds] == []
