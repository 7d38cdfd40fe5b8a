import numpy as np
import pytest
from statsmodels.tsa import adfvalues, stattools

from airahead.evaluation.stationarity import dickey_fuller, p_value


def series(memory: float, length: int) -> np.ndarray:
    values = np.random.default_rng(length).normal(size=length)
    for at in range(3, length):
        values[at] += memory * values[at - 1] + 0.4 * (values[at - 2] - values[at - 3])
    return 1000 + values


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("memory", "length"), [(0.5, 31), (0.5, 60), (0.9, 500), (1, 700)])
def test_without_gaps_it_is_statsmodels_test(memory, length):
    statistic, p_value, lags, steps, critical, *_ = stattools.adfuller(series(memory, length))
    expected = {"statistic": statistic, "p_value": p_value, "critical": critical["5%"], "lags": lags, "steps": steps}
    assert vars(dickey_fuller(series(memory, length))) == pytest.approx(expected)


def test_a_jump_across_a_gap_is_not_a_change():
    calm = series(0.5, 400)
    found = dickey_fuller(np.concatenate([calm, [np.nan], calm]))
    assert found.steps == 2 * (400 - 1 - found.lags)


@pytest.mark.parametrize(("memory", "rejected"), [(0.8, True), (1, False)])
def test_many_gaps_leave_the_verdict(memory, rejected):
    values = series(memory, 2000)
    values[np.random.default_rng(1).random(2000) < 0.15] = np.nan
    assert (dickey_fuller(values).p_value < 0.05) == rejected


@pytest.mark.parametrize(
    "values", [[], [1, 3, 2], [0.1] * 99, np.arange(99) / 10, [1, 2] * 50, [1, np.nan, 2, np.nan] * 50, [0] * 99 + [1]]
)
def test_series_that_cannot_be_tested(values):
    assert dickey_fuller(values) is None


def test_p_values_are_those_of_statsmodels():
    for statistic in np.linspace(-20, 4, 241):
        assert p_value(statistic) == pytest.approx(adfvalues.mackinnonp(statistic))
