from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from made_readings import HOUR, QUANTILES, START, assert_sound, frame, wave
from polars.testing import assert_frame_equal

import airahead
from airahead import InputError
from airahead.scores.measures import score

TEST_FROM = datetime(2025, 3, 2, tzinfo=UTC)
BEIJING = Path(__file__).resolve().parents[3] / "shared/data/beijing-multisite"


def with_another_future(readings, origin):
    """After the origin, every value is another, a third of the rows are gone, and so is one station."""
    later, row = pl.col("time") > origin, pl.int_range(pl.len())
    table = readings.table.with_columns(value=pl.when(later).then(pl.col("value") * 0.3 + row % 50).otherwise("value"))
    return replace(readings, table=table.filter(~later | (row % 3 > 0) & (pl.col("station") != "Harbour")))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("auto", {"settings": {"members": 1, "steps": 50}}),
        ("ridge", {}),
        ("ridge", {"step": "3h"}),
        ("seasonal+climatology+altamirano/tree[window=1d]", {}),
        ("bekkar/cnn", {"settings": {"steps": 50, "autocorrelation": 0.1, "neighbour_correlation": 0.3}}),
    ],
)
def test_nothing_after_an_origin_changes_its_forecast(network, model, options):
    def backtest(readings):
        arguments = {"targets": "pm25,o3", "horizon": "12h", "test_from": TEST_FROM, **options}
        return airahead.backtest(readings, model, **arguments).table.drop("observed")

    truth = backtest(network)
    step = truth["time"][0] - truth["origin"][0]
    for origin in truth["origin"].unique().sort()[[0, 6]]:
        changed = backtest(with_another_future(network, origin + step - HOUR))
        known = pl.col("origin") <= origin
        # Cases are evaluated in batches, whose size may show in the last digits.
        assert_frame_equal(changed.filter(known), truth.filter(known), rel_tol=1e-5)
        assert not changed.filter(~known).equals(truth.filter(~known))


def test_auto_beats_persistence_with_honest_intervals(network, trained):
    tested = airahead.backtest(network, trained, test_from="2025-03-02", every="5h")
    assert_sound(tested.table)
    assert tested.relative_mae < 0.9
    assert 0.68 < tested.coverage < 0.92


@pytest.mark.skipif(not BEIJING.is_dir(), reason="the real files in ../shared are absent")
def test_ridge_on_a_year_of_beijing():
    readings = airahead.read(BEIJING, timezone="Asia/Shanghai")
    readings = readings.before(readings.moment("2015-03-21", "the end"))
    tested = airahead.backtest(readings, "ridge", test_from="2014-03-21", targets="pm25,no2")
    assert_sound(tested.table)
    assert tested.relative_mae < 0.9
    assert 0.75 < tested.coverage < 0.85


def test_origins_start_at_the_step_before_the_test_and_end_with_the_last_whole_horizon():
    tested = airahead.backtest(frame(pm25=wave(200)), "persistence", test_from=START + 100 * HOUR, horizon="28h")
    assert tested.table["origin"].unique().sort().to_list() == [START + hour * HOUR for hour in (99, 123, 147, 171)]
    assert tested.relative_mae == pytest.approx(1)


def test_only_measured_values_are_scored_and_only_living_series_forecast():
    values = wave(200)
    values[102:130] = np.nan
    tested = airahead.backtest(
        frame(pm25=values), "persistence", test_from=START + 100 * HOUR, horizon="4h", every="14h"
    )
    by_origin = tested.table.group_by("origin", maintain_order=True).agg(pl.col("observed").count())
    assert by_origin.rows()[:3] == [(START + 99 * HOUR, 2), (START + 113 * HOUR, 0), (START + 141 * HOUR, 4)]
    assert tested.scores()["cases"].item() == by_origin["observed"].sum()


def test_scores_split_by_lead_and_station(network, trained):
    tested = airahead.backtest(network, trained, test_from="2025-03-02")
    scores = tested.scores("lead", "station")
    assert scores.height == 6 * 48 * 4
    cases = tested.table.filter(pl.col("time") - pl.col("origin") == 5 * HOUR, station="Harbour", variable="o3")
    expected = (cases["q50"] - cases["observed"]).abs().mean()
    assert scores.filter(lead=5, station="Harbour", variable="o3")["mae"].item() == pytest.approx(expected, rel=1e-5)


def test_each_measure_on_known_numbers():
    offsets = dict(zip(QUANTILES, [-6, -3, -1, 0, 1, 3, 6], strict=True))
    cases = pl.DataFrame(
        {"variable": "pm25", "observed": [10, 20, 30, None], "mean": [12, 20, 26, 99], "persistence": 20}
    )
    cases = cases.with_columns(**{name: pl.col("mean") + offset for name, offset in offsets.items()})
    expected = {
        **{"cases": 3, "mae": 2, "rmse": (20 / 3) ** 0.5, "r2": 0.9, "bias": -2 / 3, "ioa": 1 - 20 / 580},
        **{"mape": 100 * (0.2 + 4 / 30) / 3, "smape": 200 * (2 / 22 + 4 / 56) / 3, "quantile_loss": 13.1 / 21},
        **{"coverage50": 1 / 3, "coverage80": 2 / 3, "coverage90": 1, "persistence_mae": 20 / 3},
        **{"relative_mae": 0.3, "skill": 0.7},
    }
    assert score(cases, "variable").drop("variable").row(0, named=True) == pytest.approx(expected)


def test_a_model_trained_past_the_start_of_the_test_is_refused(network, trained):
    with pytest.raises(InputError, match="has seen the test period"):
        airahead.backtest(network, trained, test_from="2025-03-01T23:00")


def test_a_model_trained_until_the_start_of_the_test_is_taken_even_within_a_step():
    data, start = frame(pm25=wave(300)), "2024-01-08T10:30"
    model = airahead.train(data, "ridge", until=start)
    assert_frame_equal(*(airahead.backtest(data, given, test_from=start).table for given in (model, "ridge")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_from": "2030-01-01"}, "runs from 2024-01-01 00:00 to 2024-01-09 07:00"),
        ({"test_from": "soon"}, "not a time"),
        ({"test_from": "2024-01-09"}, "less than one horizon"),
        ({"test_from": "2024-01-05", "every": "90min"}, "multiple of 1h"),
    ],
)
def test_a_test_period_that_does_not_fit_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        airahead.backtest(frame(pm25=wave(200)), "persistence", **options)


def test_a_short_horizon_is_scored_at_every_time_of_day():
    tested = airahead.backtest(frame(pm25=wave(200)), "persistence", test_from="2024-01-05", horizon="2h")
    assert tested.table["time"].dt.hour().n_unique() == 24
