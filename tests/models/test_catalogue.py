from collections import Counter
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from airahead import InputError
from airahead.api.listing import list_models
from airahead.graph.graphs import Graph
from airahead.models.catalogue import CATALOGUE, find_model
from airahead.models.layout import Statistics
from airahead.models.networks import Network
from airahead.models.preparation import Preparation, Prepared
from airahead.models.sizes import count_parameters, plain_layout

HOUR = timedelta(hours=1)
NETWORKS = [name for name, model in CATALOGUE.items() if getattr(model, "fitted_by", None) == "jax"]
ONE_SERIES = plain_layout(HOUR, 1, ("pm25",), ("pm25",))


def test_the_papers_models_are_all_there():
    families = Counter(name.split("/")[0] for name in CATALOGUE if "/" in name)
    assert families == {"wardana": 20, "bekkar": 7, "altamirano": 7, "aceves": 5, "ifcsap": 1}


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("wardana/cnn-lstm-spatial", 16_846),
        ("altamirano/lstm02", 54_273),
        ("altamirano/lstm05", 185_345),
        ("altamirano/dnn03", 8_705),
        ("altamirano/deep17", 169_795),
    ],
)
def test_published_parameter_counts(name, parameters):
    assert list_models(name)[0]["parameters"] == parameters


def test_conv02_has_its_published_size_with_fourteen_inputs():
    layout = plain_layout(HOUR, 1, ("iaq",), tuple("abcdefghijklmn"))
    assert count_parameters(find_model("altamirano/conv02"), layout) == 705


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(
    "layout",
    [
        plain_layout(24 * HOUR, 7, ("pm25",), ("pm25",)),
        plain_layout(HOUR / 12, 30, ("co2", "iaq"), ("co2", "wind_direction")),
        plain_layout(HOUR, 48, ("pm25", "o3"), ("pm25", "o3", "wind_speed", "wind_direction"), neighbours=2),
    ],
    ids=["daily", "room", "network"],
)
def test_every_network_fits_any_step_and_horizon_and_bears_gaps(name, layout):
    built, random = CATALOGUE[name].build(layout), np.random.default_rng(0)
    assert isinstance(built, Network)
    graph = Graph.of(forecast=built.forecast)
    # One case with half of its readings, and one with none.
    kept = {name: random.random((2, *shape)) < [[[0.5]], [[0]]] for name, shape in graph.inputs.items()}
    inputs = {name: kept.get(f"{name}_mask", mask).astype(np.float32) for name, mask in kept.items()}
    forecast = graph.evaluate(inputs, weights=graph.starting_weights(random))["forecast"]
    assert (forecast.shape[1], forecast.shape[-1]) == (layout.leads, len(layout.targets))
    assert np.isfinite(forecast).all()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("wardana/cnn-lstm[window=7]", "need 8 samples, and get 7"),
        ("aceves/cnn2d[window=24]", "kernel of 50 × 1 is larger than its input of 24 × 1"),
        ("aceves/cnn2d[across=4]", "kernel of 50 × 4 is larger than its input of 50 × 1"),
        ("bekkar/cnn[window=2]", "kernel of 3 is larger than its input of 2"),
        ("aceves/mlp[window=999d]", "23,976 steps"),
        ("aceves/mlp[activation=swish]", "no activation swish"),
        ("aceves/mlp[units=0]", "1 or more"),
        ("aceves/mlp[units=99999999]", "over 50,000,000"),
        ("aceves/mlp[fill=future]", "forward, linear, noise, mean"),
        ("aceves/mlp[depth=2]", "no such setting"),
        ("altamirano/tree[depth=40]", "depth 40"),
        ("auto[dropout=1]", "not below 1"),
        ("wardana/transformer", "wardana/rnn, wardana/lstm"),
    ],
)
def test_what_does_not_fit_is_refused_with_its_numbers(name, message):
    with pytest.raises(InputError, match=message):
        find_model(name).build(ONE_SERIES)


def prepared(layout, rows, **settings):
    values = np.array(rows, np.float32).reshape(1, len(rows), -1)
    window = Prepared(layout, Preparation(**{"window": str(len(rows))} | settings)).window
    inputs = {"window": np.nan_to_num(values), "window_mask": (~np.isnan(values)).astype(np.float32)}
    return Graph.of(x=window).evaluate(inputs)["x"][0].T.squeeze().tolist()


def with_statistics(**statistics):
    layout = plain_layout(HOUR, 1, tuple(statistics)[:1], tuple(statistics))
    return replace(layout, statistics={name: Statistics(*values) for name, values in statistics.items()})


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"fill": "forward"}, [0.1, 0.1, 0.5, 0.5]),
        ({"fill": "linear"}, [0.1, 0.3, 0.5, 0.5]),
        ({"fill": "noise"}, [0.1, 0.3, 0.5, 0.5]),
        ({"fill": "mean"}, [0.1, 0.4, 0.5, 0.4]),
        ({"scaling": "zscore"}, [-1.5, -1.5, 0.5, 0.5]),
        ({"sampling": 3}, [0.1, 0.1]),
    ],
)
def test_filling_scaling_and_sampling(settings, expected):
    layout = with_statistics(pm25=(50, 20, 10, 110, 1))
    assert prepared(layout, [20, np.nan, 60, np.nan], **settings) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("wind", "expected"),
    [
        ("azimuth", [0, 22.5 / 360, 0.25]),
        ("floored", [1, 22 / 360, 0.25]),
        ("components", [[0.5, 0.6913, 1], [1, 0.9619, 0.5]]),
    ],
)
def test_wind_encodings(wind, expected):
    layout = with_statistics(wind_direction=(180, 100, 0, 360, 1))
    np.testing.assert_allclose(prepared(layout, [0, 22.5, 90], wind=wind), expected, atol=1e-4)


def test_inputs_and_window_are_chosen_by_correlation():
    layout = with_statistics(pm25=(0, 1, 0, 1, 1), rain=(0, 1, 0, 1, 0.05), co=(0, 1, 0, 1, 0.6))
    layout = replace(layout, autocorrelation=(1, 0.9, 0.8, 0.6, 0.75))
    assert Prepared(layout, Preparation(input_correlation=0.5, autocorrelation=0.7)).window.shape == (3, 2)
