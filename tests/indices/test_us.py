import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airahead.indices import US_AQI, WHO_GUIDELINES, Figure

PM25, PM10, NO2, CO = Figure("pm25", 24), Figure("pm10", 24), Figure("no2", 1), Figure("co", 8)
O3_8H, O3_1H, SO2_1H, SO2_24H = Figure("o3", 8, 7), Figure("o3", 1), Figure("so2", 1), Figure("so2", 24)
UNITS = {scale.figure: scale.unit for scale in US_AQI.scales}


@pytest.mark.parametrize("precision", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("in_table_units", "expected"),
    [
        ({O3_8H: 0.07853333}, 126),
        ({PM25: 35.9}, 102),
        ({CO: 8.4}, 90),
        ({O3_8H: 0.05, O3_1H: 0.162}, 147),
        ({O3_8H: 0.054, O3_1H: 0.1249}, 50),
        ({O3_8H: 0.25, O3_1H: 0.3}, 300),
        ({O3_8H: 0.25, O3_1H: 0.405}, 301),
        ({PM25: 9.0}, 50),
        ({PM25: 9.09}, 50),
        ({PM25: 9.1}, 51),
        ({PM25: 12.0}, 56),
        ({PM25: 28.4098}, 87),
        ({PM25: 225.5}, 301),
        ({PM25: 325.4}, 500),
        ({PM25: 400}, 649),
        ({PM25: 500}, 848),
        ({PM25: -0.5}, 0),
        ({PM10: 100}, 73),
        ({NO2: 100}, 100),
        ({SO2_1H: 400, SO2_24H: 100}, 200),
        ({SO2_1H: 400, SO2_24H: 305}, 201),
        ({O3_8H: 0.07853333, PM25: 35.9, CO: 8.4}, 126),
        ({PM25: np.nan, PM10: 100}, 73),
    ],
)
def test_known_values(in_table_units, expected, precision):
    figures = {figure: precision(value * UNITS[figure]) for figure, value in in_table_units.items()}
    assert US_AQI.value(figures) == expected


def test_gases_are_converted_at_25_degrees():
    assert [UNITS[figure] for figure in (O3_8H, NO2, SO2_1H, CO)] == pytest.approx(
        [1961.9, 1.8804, 2.6185, 1144.9], rel=5e-5
    )


def test_every_band_ends_on_its_category_and_the_next_begins_one_digit_later():
    for scale in US_AQI.scales:
        needed = {other.figure: 0 for other in US_AQI.scales}
        for band, category in zip(scale.bands, US_AQI.categories, strict=True):
            if band:
                ends = np.float32(np.array(band) * scale.unit)
                assert US_AQI.value(needed | {scale.figure: ends}).tolist() == [category.low, category.high]
        assert np.diff(np.ravel([band for band in scale.bands if band]))[1::2] == pytest.approx(10**-scale.decimals)


def test_nothing_measured_has_no_index():
    assert np.isnan(US_AQI.value({}))
    assert np.isnan(US_AQI.value({O3_1H: 400}))
    np.testing.assert_array_equal(US_AQI.value({PM25: [[12, np.nan]]}), [[56, np.nan]])


def test_categories():
    assert US_AQI.category([0, 50, 51, 150, 151, 300, 301, 848, np.nan]).tolist() == [0, 0, 1, 2, 3, 4, 5, 5, -1]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.sampled_from(list(UNITS)), st.lists(st.floats(-100, 100_000), min_size=2))
def test_more_pollution_never_lowers_the_index(figure, concentrations):
    assert (np.diff(US_AQI.value(dict.fromkeys(UNITS, 0) | {figure: sorted(concentrations)})) >= 0).all()


def test_who_levels():
    levels = {(figure.variable, figure.hours): level for figure, level in WHO_GUIDELINES.items()}
    assert levels == {
        ("pm25", 24): 15, ("pm10", 24): 45, ("no2", 24): 25, ("o3", 8): 100, ("so2", 24): 40, ("co", 24): 4000
    }  # fmt: skip
