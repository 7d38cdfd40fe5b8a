from dataclasses import replace
from itertools import count, islice

import numpy as np
import pytest
from made_models import small_network

import airahead
from airahead.graph import layers
from airahead.graph.backends import NUMPY
from airahead.graph.graphs import Graph
from airahead.graph.tensors import constant
from airahead.models import series
from airahead.models.catalogue import find_model
from airahead.models.networks import Network, squared_loss
from airahead.models.options import ModelOptions
from airahead.training import feeding
from airahead.training.history import History


def fed(name, monkeypatch):
    monkeypatch.setattr(feeding, "forecast_weather", lambda layout, batch, *_, **__: batch)
    model = find_model(name)
    history = History.of(small_network(), model, ModelOptions(("pm25", "o3")), None)
    network, schedule = model.build(history.layout), replace(model.schedule, batch=5, withhold=False)
    graph = Graph.of(forecast=network.forecast, loss=network.loss)
    part = history.fitted.sample(schedule.batch, np.random.default_rng(0))
    return graph, feeding.Feed(graph, history.layout, schedule), part


@pytest.mark.parametrize("name", ["auto", "wardana/cnn-lstm-spatial"])
def test_the_learner_on_its_features_has_the_whole_graphs_loss(name, monkeypatch):
    graph, feed, part = fed(name, monkeypatch)
    random = np.random.default_rng(0)
    weights = {at: start + random.normal(0, 0.03, start.shape) for at, start in graph.starting_weights(random).items()}
    batches, raw = next(feed.rounds(part, 3, random)), part.cases.gather(graph.inputs, part.origins, part.stations)
    for rank, leads in enumerate(batches.leads):
        backend, features = replace(NUMPY, leads=leads), {name: array[rank] for name, array in batches.inputs.items()}
        loss = feed.learner.evaluate(features, backend, weights)["loss"].mean()
        assert loss == pytest.approx(graph.evaluate(raw, backend, weights)["loss"].mean(), rel=1e-4)


def test_a_round_of_large_batches_is_short(monkeypatch):
    _, feed, part = fed("auto", monkeypatch)
    monkeypatch.setattr(feeding, "_ROUND_CELLS", 100_000)
    batches = next(feed.rounds(part, feed.most_batches, np.random.default_rng(0)))
    assert 80_000 < sum(array.size for array in batches.inputs.values()) <= 100_000


def masks(layout):
    """More of the window's mask than of its values, and the weather's mask alone."""
    parts = series.window(layout, 8).mask, series.window(layout, 2).values / 1000, series.weather(layout).mask
    return sum((layers.dense(part.reshape(1, -1), 1) for part in parts), constant([[20]]))


def blind(layout):
    return constant([[20]])


def weightless(layout):
    last = series.window(layout, 1).only(layout.targets).values
    return Network(last, squared_loss(layout, last))


@pytest.mark.parametrize("architecture", [masks, blind, weightless])
def test_an_architecture_may_do_without_values_inputs_or_weights(architecture):
    model = airahead.train(small_network(), architecture, targets="pm25", horizon="1h", settings={"steps": 50})
    assert airahead.forecast(small_network(), model).table["q50"].is_finite().sum() == 3


def test_after_the_first_rounds_each_is_used_again_a_few_rounds_later(monkeypatch):
    _, feed, _ = fed("auto", monkeypatch)
    assert list(islice(feed.reused(count()), 22)) == [*range(8), 4, 5, 6, 7, 8, 9, 10, 11, 8, 9, 10, 11, 12, 13]
    _, feed, _ = fed("wardana/cnn-lstm-spatial", monkeypatch)
    assert list(islice(feed.reused(count()), 22)) == list(range(22))
