from datetime import timedelta

import numpy as np
import pytest
from made_readings import HOUR, START, assert_sound, frame, wave

import airahead
from airahead.errors import InputError
from airahead.graph.graphs import Graph
from airahead.models.backbone import WEIGHTS_FILE
from airahead.models.pretrained import Start
from airahead.models.sizes import reference_layout


def test_the_shipped_weights_are_under_a_megabyte():
    assert WEIGHTS_FILE.stat().st_size < 1_000_000


@pytest.mark.parametrize(
    ("minutes", "variable", "horizon"),
    [
        (1, "co2", "2h"),
        (5, "iaq", "48h"),
        (60, "pm25", "7d"),
        (60, "radon", "1h"),
        (360, "o3", "3d"),
        (1440, "no2", "7d"),
    ],
)
def test_two_days_are_enough_at_any_step(minutes, variable, horizon):
    step, count = timedelta(minutes=minutes), 2 * 1440 // minutes
    values = wave(count, period=max(2, count // 2)) + 450 * (variable == "co2")
    data = frame(step, **{variable: values})
    table = airahead.forecast(data, "pretrained", targets=variable, step=step, horizon=horizon).table
    assert_sound(table)
    assert values.min() - 15 < table["q50"].min() <= table["q50"].max() < values.max() + 15


def test_a_week_teaches_it_a_daily_cycle_that_no_city_has():
    data = frame(pm25=wave(24 * 12, period=12))
    tested = airahead.backtest(data, "pretrained", test_from=START + 168 * HOUR, every="5h")
    assert tested.relative_mae < 0.5


def test_it_beats_persistence_with_honest_intervals(network):
    tested = airahead.backtest(network, "pretrained", test_from="2025-01-13", every="29h")
    assert tested.relative_mae < 0.85
    assert 0.72 < tested.coverage < 0.88


def test_a_forecast_scales_with_the_readings():
    low, high = (airahead.forecast(frame(pm25=wave(200) * factor), "pretrained").median for factor in (1, 20))
    np.testing.assert_allclose(high, 20 * low, rtol=1e-3)


def test_it_refuses_a_target_that_it_may_not_read():
    with pytest.raises(InputError, match="from its own past"):
        airahead.train(frame(pm25=wave(200), no2=wave(200)), "pretrained", targets="pm25", inputs="no2")


def test_auto_uses_the_weights_as_they_are_on_a_short_history():
    data = frame(pm25=wave(72))
    auto, pretrained = (airahead.forecast(data, name) for name in ("auto", "pretrained"))
    np.testing.assert_array_equal(auto.median, pretrained.median)
    assert any("as they are" in note for note in auto.notes)


def test_fine_tuning_starts_from_the_shipped_forecast():
    layout, random = reference_layout("auto"), np.random.default_rng(0)
    networks = Start().as_shipped(layout), Start().adaptable(layout)
    graph = Graph.of(shipped=networks[0].forecast, adaptable=networks[1].forecast)
    batch = {
        name: random.random((2, *shape), np.float32).round(0 if "mask" in name else 3)
        for name, shape in graph.inputs.items()
    }
    outputs = graph.with_weights(graph.starting_weights(random)).evaluate(batch)
    np.testing.assert_allclose(outputs["adaptable"], outputs["shipped"], rtol=1e-5)


def test_a_forecast_without_weather_is_that_of_a_model_calibrated_for_weather_too():
    readings = airahead.simulate_network(1, 10)
    model = airahead.train(readings, "pretrained", targets="pm25")
    assert model.reads_weather
    direct, in_two_steps = airahead.forecast(readings, "pretrained", targets="pm25"), airahead.forecast(readings, model)
    np.testing.assert_allclose(direct.quantiles, in_two_steps.quantiles, rtol=1e-6)
