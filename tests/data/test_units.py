import polars as pl
import pytest

from airahead.data.units import UNITS, find_unit, likely_units
from airahead.data.variables import VARIABLES


@pytest.mark.parametrize(
    ("variable", "unit", "value", "expected"),
    [
        ("pm25", "\u00b5g/m³", 7, 7),
        ("pm25", "\u03bcg/m³", 7, 7),
        ("pm25", "UG/M3", 7, 7),
        ("pm25", "ug m-3", 7, 7),
        ("co", "mg/m³", 2.6, 2600),
        ("co", "Parts per million", 1, 1144.9),
        ("no", "ppb", 100, 122.65),
        ("no2", "ppb", 100, 188.04),
        ("nox", "ppb", 100, 188.04),
        ("o3", "ppm", 0.07, 137.33),
        ("so2", "ppb", 75, 196.39),
        ("co2", "%", 0.1, 1000),
        ("temperature", "°F", 68, 20),
        ("temperature", "℃", -4, -4),
        ("dew_point", "K", 289.89, 16.74),
        ("humidity", "fraction", 0.5, 50),
        ("pressure", "Pa", 101_325, 1013.25),
        ("pressure", "mmHg", 760, 1013.25),
        ("pressure", "in", 29.92, 1013.2),
        ("wind_speed", "km/h", 36, 10),
        ("wind_speed", "mph", 10, 4.4704),
        ("wind_speed", "kt", 10, 5.1444),
        ("rain", "in", 1, 25.4),
    ],
)
def test_conversion(variable, unit, value, expected):
    assert find_unit(unit, variable).convert(pl.Series([float(value)]))[0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("variable", "unit"), [("pm25", "ppb"), ("pm25", "AQI"), ("co", "g/m3"), ("rain", "mm/h")])
def test_a_unit_that_does_not_suit_is_unknown(variable, unit):
    assert find_unit(unit, variable) is None


def test_each_variables_own_unit_converts_nothing():
    for name, variable in VARIABLES.items():
        own = find_unit(variable.unit or "index", name)
        assert (own, own.scale, own.zero) == (UNITS[name][0], 1, 0)


@pytest.mark.parametrize(
    ("variable", "values", "expected"),
    [
        ("pm25", [0.01], ["ug/m3"]),
        ("co", [300, 900], ["ug/m3"]),
        ("co", [0, 0], ["ug/m3"]),
        ("co", [0.3, 0.9], ["mg/m3", "ppm", "ug/m3"]),
        ("o3", [0.03], ["ppm", "mg/m3", "ug/m3"]),
        ("pressure", [782], ["hPa"]),
        ("pressure", [98_667], ["Pa"]),
        ("pressure", [29.9], ["inHg"]),
        ("temperature", [289], ["K"]),
        ("temperature", [68, 83], ["F", "K", "C"]),
        ("humidity", [0.4, 0.9], ["fraction", "%"]),
        ("temperature", [20] * 24 + [280] * 20, ["C"]),
        ("temperature", [20] * 24 + [280] * 200, ["K", "C"]),
    ],
)
def test_units_that_the_size_of_values_suggests(variable, values, expected):
    assert [unit.name for unit in likely_units(variable, pl.Series(values, dtype=pl.Float64, strict=False))] == expected
