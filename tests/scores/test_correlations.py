import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from airahead.scores.correlations import autocorrelation, correlation_matrix, cross_correlation

NAN = np.nan


def walks(gaps: float) -> np.ndarray:
    random = np.random.default_rng(0)
    values = (1000 + random.normal(size=(400, 4)).cumsum(axis=0)).astype(np.float32)
    values[random.random(values.shape) < gaps] = NAN
    return values


@pytest.mark.parametrize("gaps", [0, 0.4])
def test_agreement_with_pandas(gaps):
    values = walks(gaps)
    frame = pd.DataFrame(values, dtype=float)
    assert_allclose(correlation_matrix(values), frame.corr(), atol=1e-12)
    assert_allclose(autocorrelation(values[:, 0], 30), [frame[0].autocorr(lag) for lag in range(31)], atol=1e-10)
    expected = [frame[0].corr(frame[1].shift(-lag)) for lag in range(-9, 10)]
    assert_allclose(cross_correlation(values[:, 0], values[:, 1], 9), expected, atol=1e-10)


def test_a_series_that_comes_first_peaks_at_a_positive_lag():
    noise = np.random.default_rng(1).normal(size=100)
    assert cross_correlation(noise[3:], noise[:-3], 5).argmax() - 5 == 3


def test_gaps_are_not_closed_up():
    assert_allclose(autocorrelation([1, NAN, -1, NAN] * 5, 4), [1, NAN, -1, NAN, 1])


def test_too_few_pairs_or_no_variance_give_nan():
    columns = [[1, 2, 3, 5], [1, 3, 2, NAN], [0.1] * 4, [NAN, NAN, 1, 2], [NAN] * 4, [0.7, 0.7, 0.7, 9]]
    matrix = correlation_matrix(np.transpose(columns))
    assert_allclose(matrix[1], [0.5, 1, NAN, NAN, NAN, NAN])
    assert np.isnan(matrix[2:5]).all()
    assert np.isnan(correlation_matrix(np.transpose(columns), least=5)).all()
    assert np.isnan(autocorrelation([0.1] * 50, 3)).all()
    assert np.isnan(autocorrelation([], 2)).all()
    assert_allclose(autocorrelation([1, 2, 3, 4], 6), [1, 1, NAN, NAN, NAN, NAN, NAN])
