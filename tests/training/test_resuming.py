from dataclasses import replace

import numpy as np
import pytest
from made_models import untrained
from made_readings import HOUR, START, frame, wave

import airahead
from airahead.errors import InputError
from airahead.graph.graphs import Graph
from airahead.models.catalogue import find_model
from airahead.training import resuming
from airahead.training.learning import copies

# The daily cycle turns over after 900 hours.
DATA = frame(pm25=np.r_[wave(900), 60 - wave(1800)[900:]])
CHANGE, TEST = START + 900 * HOUR, START + 1500 * HOUR
SETTINGS = {"members": 1, "steps": 300, "pretrained": False}


@pytest.fixture(scope="module")
def earlier():
    return airahead.train(DATA, until=CHANGE, horizon="6h", settings=SETTINGS)


def test_an_update_learns_the_new_readings_alone(earlier, tmp_path):
    earlier.save(path := tmp_path / "model")
    updated = airahead.train(DATA[900:], until=TEST, resume=path, settings=SETTINGS)
    assert (updated.trained_until, updated.layout) == (TEST, earlier.layout)
    before, after = (airahead.backtest(DATA, model, test_from=TEST, every="5h") for model in (earlier, updated))
    assert after.relative_mae < 0.9 * before.relative_mae


def test_an_update_starts_from_the_earlier_weights(earlier):
    updated = airahead.train(
        DATA[:900].vstack(frame(pm25=wave(1200))[900:]), resume=earlier, settings=SETTINGS | {"rate": 0}
    )
    for old, new in zip(earlier.graph.weights.values(), updated.graph.weights.values(), strict=True):
        np.testing.assert_allclose(new, old, atol=1e-6)


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        (910, {}, "10 complete steps of 1h come after"),
        (1500, {"horizon": "12h"}, "cannot change --horizon"),
        (1500, {"model": "ridge"}, "Leave out --model"),
        (1500, {"settings": {"width": 32}}, "Give the --set values"),
        (1500, {"settings": SETTINGS | {"holidays": "MX"}}, "cannot change --set holidays"),
    ],
)
def test_an_update_that_cannot_be_made_is_refused(earlier, rows, arguments, message):
    with pytest.raises(InputError, match=message):
        airahead.train(DATA[:rows], resume=earlier, **{"settings": SETTINGS} | arguments)


def test_an_update_never_takes_a_pollutants_future_for_its_forecast(earlier, monkeypatch):
    names = ("pm25", "pm10", "temperature")
    layout = replace(earlier.layout, inputs=names, weather=dict.fromkeys(names, (0.0, 1.0)))

    def fit_drafts(history, *_):
        cases, origins, stations = history.fitted.cases, history.fitted.origins, history.fitted.stations
        batch = cases.gather({"weather": (layout.leads, len(names))}, origins, stations)
        assert batch["hindsight_mask"].any(axis=(0, 1)).tolist() == [False, False, True]
        raise InterruptedError

    monkeypatch.setattr(resuming, "_has_learned", lambda *_: True)
    monkeypatch.setattr(resuming, "fit_drafts", fit_drafts)
    readings = DATA.with_columns(pm10=DATA["pm25"] * 2, temperature=DATA["pm25"] / 2)
    with pytest.raises(InterruptedError):
        airahead.train(readings, resume=replace(earlier, layout=layout), settings=SETTINGS)


def test_only_networks_go_on():
    with pytest.raises(InputError, match="not a network"):
        airahead.train(DATA, resume=airahead.train(DATA, "ridge", until=CHANGE))


def test_a_model_that_had_learned_nothing_is_fitted_afresh():
    young = airahead.train(DATA[:72], horizon="6h")
    updated = airahead.train(DATA[:300], resume=young)
    assert (updated.layout.days, updated.horizon) == (12.5, young.horizon)


def test_each_member_is_found_in_a_finished_model():
    model = untrained("auto+auto[dropout=0.2]+wardana/rnn")
    network = Graph.of(forecast=find_model("auto").build(model.layout).forecast)
    assert len(copies(network, model.graph)) == 2
    assert copies(Graph.of(), model.graph) == []
