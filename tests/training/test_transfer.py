import numpy as np
import pytest
from made_readings import HOUR, START, frame, wave

import airahead
from airahead.models.catalogue import find_model
from airahead.models.pretrained import Start
from airahead.training import descent, transfer

# PM2.5 follows another variable six hours late, which only this history can teach.
CAUSE = np.convolve(np.random.default_rng(0).standard_normal(2606), np.ones(3), "same")
DATA = frame(pm25=40 + 5 * CAUSE[:-6] + wave(2600) / 10, so2=20 + 3 * CAUSE[6:])
TASK = {"targets": "pm25", "horizon": "4h"}
TEST = {"test_from": START + 2400 * HOUR, "every": "3h"}


def test_auto_leaves_the_pretrained_forecast_for_what_a_short_history_clearly_teaches():
    recent, settings = DATA[1600:], {"members": 1, "steps": 600}
    pretrained = airahead.backtest(recent, "pretrained", **TASK, **TEST)
    auto = airahead.backtest(recent, settings=settings, **TASK, **TEST)
    assert auto.relative_mae < 0.8 * pretrained.relative_mae


def against_pretrained(monkeypatch, tuning):
    """The shipped network stands in for the own ones, so that only fine-tuning can make a difference."""

    def learned(network, schedule, history, *rest):
        if schedule.patience:
            return Start().as_shipped(history.layout).forecast
        return tuning(network, schedule, history, *rest)

    monkeypatch.setattr(transfer, "learned", learned)
    auto, pretrained = (airahead.backtest(DATA, name, **TASK, **TEST) for name in ("auto[rate=0.01]", "pretrained"))
    return auto.relative_mae / pretrained.relative_mae, " ".join(auto.notes)


def test_fine_tuning_learns(monkeypatch):
    change, notes = against_pretrained(monkeypatch, transfer.learned)
    assert change < 0.97
    assert "Fine-tuning lost" not in notes


def test_fine_tuning_that_loses_on_held_back_time_is_undone(monkeypatch):
    change, notes = against_pretrained(monkeypatch, lambda network, *_: network.forecast * 2)
    assert change == pytest.approx(1)
    assert "Fine-tuning lost" in notes


def test_auto_trains_for_longer_on_many_short_horizons_unless_it_is_told_how_long():
    assert [find_model("auto").schedule_for(count).steps for count in (5000, 90_000, 10**7)] == [2000, 4000, 8000]
    assert find_model("auto[steps=500]").schedule_for(10**7).steps == 500


def test_a_long_history_ends_with_held_back_time_learned_but_never_judged_on_it(monkeypatch):
    def learned_whole(network, schedule, history, *rest):
        assert len(history.whole.origins) >= len(history.fitted.origins) + len(history.held.origins)
        trial = Start().as_shipped(history.layout).forecast
        return trial, trial * factor

    monkeypatch.setattr(transfer, "_WHOLE_AFTER_DAYS", 30)
    monkeypatch.setattr(transfer, "learned_whole", learned_whole)
    models = []
    for factor in (1, 2):  # noqa: B007 (read above)
        models.append(airahead.train(DATA[1600:], **TASK))
    assert models[0].skill == models[1].skill
    plain, doubled = (airahead.forecast(DATA, model).table["q50"] for model in models)
    assert (doubled > 1.05 * plain).all()


def test_learning_from_held_back_time_goes_on_from_the_trained_weights(monkeypatch):
    monkeypatch.setattr(transfer, "_WHOLE_AFTER_DAYS", 30)
    test_auto_leaves_the_pretrained_forecast_for_what_a_short_history_clearly_teaches()


def test_learning_from_held_back_time_is_undone_if_it_diverges(monkeypatch):
    def descend(graph, layout, fitted, held, schedule, *_):
        weights = {at: start + (0 if schedule.patience else np.nan) for at, start in graph.weights.items()}
        return [descent.Trained(graph.with_weights(weights), 100)]

    monkeypatch.setattr(transfer, "_WHOLE_AFTER_DAYS", 30)
    monkeypatch.setattr(descent, "descend", descend)
    assert all(np.isfinite(array).all() for array in airahead.train(DATA[1600:], **TASK).graph.weights.values())
