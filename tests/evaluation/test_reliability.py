from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from indices.made_forecasts import made_backtest

from airahead.evaluation.reliability import daily_reliability

STATIONS = [str(number) for number in range(100)]


def test_a_calibrated_forecast_is_found_reliable():
    found = daily_reliability(made_backtest({"pm25": 15, "o3": 100}, days=60, stations=STATIONS))
    assert found.guidelines["variable"].to_list() == ["pm25", "o3"]
    for row in found.guidelines.iter_rows(named=True):
        # Half of the variance is foreseen, so the stated chances are uniform and the Brier score is 1/6.
        expected = {"base_rate": 0.5, "brier": 1 / 6, "persistence_brier": 0.5, "base_rate_brier": 0.25}
        assert row == pytest.approx(row | expected | {"cases": 6000, "coverage80": 0.8}, abs=0.03)
    assert found.guideline_bins["low"].to_list() == pytest.approx(np.arange(10) / 10)
    for bins in found.guideline_bins, found.category_bins.filter(pl.col("cases") > 500):
        assert bins["observed"].to_list() == pytest.approx(bins["stated"].to_list(), abs=0.05)
    assert found.aqi["right"].item() > found.aqi["persistence_right"].item()


def test_an_overconfident_forecast_is_found_out():
    found = daily_reliability(made_backtest({"pm25": 15}, stations=STATIONS, stated_spread=0.1))
    assert found.guidelines["coverage80"].item() == pytest.approx(0.2, abs=0.04)
    assert found.aqi["coverage80"].item() < 0.3
    surest = found.guideline_bins.row(-1, named=True)
    assert surest["stated"] > surest["observed"] + 0.1


def test_the_two_baselines():
    backtest = made_backtest({"pm25": 15}, days=3)
    backtest.measured.values[:] = np.tile([40] * 23 + [5], 4)[:, None, None]
    found = daily_reliability(backtest)
    assert found.guidelines.select("base_rate", "persistence_brier", "repeat_brier").row(0) == (1, 1, 0)
    assert found.aqi.select("persistence_right", "repeat_right").row(0) == (0, 1)


def test_only_days_that_were_measured_in_full_count():
    backtest = made_backtest({"pm25": 15, "pm10": 40}, days=5)
    backtest.measured.values[24:31, 0, 0] = np.nan
    found = daily_reliability(backtest)
    assert found.guidelines["cases"].to_list() == [9, 10]
    assert found.aqi["cases"].item() == 9


def test_very_many_origins_are_thinned(monkeypatch):
    monkeypatch.setattr("airahead.evaluation.reliability._VALUES", 1000)
    found = daily_reliability(made_backtest({"pm25": 15}, days=100))
    assert (found.origins, found.aqi["cases"].item()) == (20, 40)


@pytest.mark.parametrize(("variable", "leads"), [("co2", 24), ("pm25", 1)])
def test_nothing_to_check_gives_empty_tables(variable, leads):
    backtest = made_backtest({variable: 400}, days=3)
    found = daily_reliability(
        replace(backtest, mean=backtest.mean[:, :, :leads], quantiles=backtest.quantiles[:, :, :leads])
    )
    assert all(table.is_empty() for table in (found.guidelines, found.guideline_bins, found.aqi, found.category_bins))
