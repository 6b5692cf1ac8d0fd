"""Numbers as APA writes them."""

from math import nan

import pytest

from betahat.present import apa


@pytest.mark.parametrize(
    ("form", "value", "text"),
    [
        (apa.fixed, -0.001, "0.00"),
        (apa.fixed, nan, "—"),
        (apa.fixed, 1234.567, "1234.57"),
        (apa.number, -0.00312, "-0.0031"),
        (apa.number, 3.2e-9, "3.20 × 10⁻⁹"),
        (apa.number, 4.5e20, "4.50 × 10²⁰"),
        (apa.number, None, "—"),
        (apa.bounded, -0.456, "-.46"),
        (apa.bounded, 0.9984, ".998"),
        (apa.bounded, 1, "1.00"),
        (apa.bounded, -10.5, "-10.50"),
        (apa.p, 0.00099, "p < .001"),
        (apa.p, 0.0321, "p = .032"),
        (apa.p, 0.9997, "p > .999"),
        (apa.degrees, 28.0, "28"),
        (apa.degrees, 7.168, "7.17"),
        (apa.date, 18262.75, "2020-01-01"),
        (apa.date, 18262 - 4e-12, "2020-01-01"),
        (apa.date, -0.5, "1969-12-31"),
        (apa.level, 0.975, "97.5%"),
        (apa.percent, 0.914, "91%"),
        (apa.percent, 0.003, "0.3%"),
        (apa.percent, 0.9996, "99.96%"),
    ],
)
def test_a_number_is_rounded_without_hiding_it(form, value, text):
    assert form(value) == text


def test_limits_get_the_decimals_that_tell_them_apart():
    assert apa.together(-0.368, -0.438, -0.297) == ["-0.37", "-0.44", "-0.30"]
    assert apa.together(1.0004, 1.0001, 1.0007) == ["1.00040", "1.00010", "1.00070"]
    assert apa.together(0.5, 0.003, 0.997) == ["0.50", "0.0030", "1.00"]
    assert apa.together(1e-17, -0.5, 0.5) == ["0.00", "-0.50", "0.50"]
