from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from airahead.data.durations import HOUR
from airahead.data.panel import Panel
from airahead.data.timeline import Timeline
from airahead.evaluation import associations
from airahead.evaluation.autoregression import partial_autocorrelation
from airahead.evaluation.distributions import completeness_history, distributions, history
from airahead.evaluation.wind import EASTERLY, NORTHERLY, mean_over_stations, rose, with_components

NAN = np.nan


def panel(timezone=None, **columns) -> Panel:
    """Hourly from Saturday 1 March 2025. Each column is `[time]` or `[time, station]`."""
    values = np.stack([np.float32(column).reshape(len(column), -1) for column in columns.values()], axis=2)
    timeline = Timeline(datetime(2025, 3, 1, tzinfo=UTC), HOUR, timezone)
    return Panel(values, timeline, tuple("ABC"[: values.shape[1]]), tuple(columns))


@pytest.mark.parametrize(("by", "first"), [("month", 0), ("weekday", 1), ("hour", 0)])
def test_distributions_agree_with_pandas_across_a_clock_change(by, first):
    random = np.random.default_rng(0)
    values = np.float32(random.lognormal(3, 1, (1500, 2)))
    values[random.random(values.shape) < 0.2] = NAN
    clock = pd.date_range("2025-03-01", periods=1500, freq="h", tz="UTC").tz_convert("Europe/Berlin").repeat(2)
    expected = (
        pd.Series(values.ravel(), dtype=float)
        .groupby(getattr(clock, by.replace("weekday", "day_of_week")))
        .describe([0.05, 0.25, 0.5, 0.75, 0.95])
    )
    found = distributions(panel("Europe/Berlin", pm25=values), by)
    assert found[by].to_list() == list(expected.index + first)
    assert_allclose(found.drop("variable", by).to_numpy(), expected)


def test_history_and_completeness_follow_local_days():
    pm25 = np.ones((40, 2))
    pm25[16:, 0], pm25[16:28, 1] = 3, NAN
    made = panel("Asia/Shanghai", pm25=pm25, no2=[[1, NAN]] * 40, wind_direction=[[350, NAN]] * 40)
    days = history(made, "1d")
    assert days.select("variable", "count").rows() == [("pm25", 32), ("pm25", 36), ("no2", 16), ("no2", 24)]
    starts, shares = completeness_history(made, "1d")
    assert starts.to_list() == [datetime(2025, 3, 1), datetime(2025, 3, 2)]
    assert shares.tolist() == [[1, 1], [1, 0.5]]


def test_a_variable_without_values_has_only_a_count():
    assert distributions(panel(pm25=[NAN] * 3)).select("count", "mean").rows() == [(0, None)]


def test_a_rose_wraps_at_north_and_sets_calms_apart():
    direction, speed = np.float32([[355, 5, 360, 91, 180, NAN, NAN, 91], [1, 1, NAN, 3, 0.2, 0, 4, 1]])
    found = rose(direction, speed, np.float32([10, 20, 30, 50, 9, 9, 9, NAN]), [20])
    assert (found.count, found.calm) == (6, pytest.approx(2 / 6))
    assert_allclose(found.shares[[0, 4]] * 6, [[1, 2], [0, 1]])
    assert_allclose(found.means[[0, 4, 8]], [20, 50, NAN])
    assert found.shares.sum() + found.calm == pytest.approx(1)


@pytest.mark.parametrize(("unit", "sectors"), [(45, 8), (10, 12), (22.5, 16)])
def test_rounded_directions_favour_no_sector(unit, sectors):
    direction = np.arange(0, 360, unit, dtype=np.float32)
    assert_allclose(rose(direction, np.float32([3]), direction, []).shares, np.full((sectors, 1), 1 / sectors))


def test_wind_direction_is_never_a_plain_number():
    made = panel(wind_speed=[[2, 2], [2, 0]], wind_direction=[[350, 10], [90, 90]])
    assert mean_over_stations(made).values[:, 0, 1].tolist() == [0, 90]
    split = with_components(made)
    assert split.variables == ("wind_speed", EASTERLY, NORTHERLY)
    assert split.values[1, :, 1:].tolist() == [[1, 0], [0, 0]]
    with pytest.raises(ValueError, match="angle"):
        associations.between_variables(made)


def test_the_partial_autocorrelation_of_a_known_process_survives_gaps():
    random = np.random.default_rng(0)
    values = random.normal(size=6000)
    for at in range(2, len(values)):
        values[at] += 1.47 * values[at - 1] - 0.5 * values[at - 2]
    whole = partial_autocorrelation(values, 6)
    values[random.random(len(values)) < 0.15] = NAN
    broken = partial_autocorrelation(values, 6)
    assert_allclose(whole, [1, 0.98, -0.5, 0, 0, 0, 0], atol=0.04)
    assert_allclose(broken, [1, 0.98, -0.5, 0, 0, 0, NAN], atol=0.04)
    assert np.isnan(partial_autocorrelation([5] * 99, 3)).all()


def test_associations_are_by_station():
    noise = np.random.default_rng(0).normal(size=52)
    made = panel(a=np.outer(noise[2:], [1, -1, NAN]), b=np.outer(noise[:-2], [1, 1, 1]))
    assert_allclose(associations.lagged(made, "a", "b", 3)[:, 3 + 2], [1, -1, NAN])
    assert_allclose(associations.between_stations(made, "a")[0], [1, -1, NAN])
    assert_allclose(associations.between_variables(made)[:, 0, 0], [1, 1, NAN])
    assert_allclose(associations.typical(np.array([[1, NAN], [NAN, NAN], [0, NAN]])), [0.5, NAN])
