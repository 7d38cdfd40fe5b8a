import jax
import numpy as np
import pytest

from airahead.graph import layers
from airahead.graph.abreast import Abreast
from airahead.graph.graphs import Graph
from airahead.graph.tensors import apply, placeholder, weight
from airahead.training.compiled import Hashes, backend

NAN = np.nan


def both_ways(tensor, **inputs):
    """The output in NumPy, once JAX and the cases abreast have been found to agree."""
    graph = Graph.of(y=tensor)
    graph = graph.with_weights(graph.starting_weights(np.random.default_rng(0)))
    inputs = {name: np.array(values, np.float32) for name, values in inputs.items()}
    result = graph.evaluate(inputs)["y"]
    assert result.dtype == np.float32
    assert result.shape[1:] == tensor.shape
    np.testing.assert_allclose(jax.jit(lambda given: graph.evaluate(given, backend())["y"])(inputs), result, atol=1e-5)
    np.testing.assert_allclose(Abreast(graph).evaluate(inputs)["y"], result, atol=1e-5)
    return result


def test_the_worked_lstm_example_of_the_ifcsap_appendix():
    # Columns are the input, forget, candidate and output gates.
    kernel = weight([[0.95, 0.7, 0.45, 0.6], [0.8, 0.45, 0.25, 0.4]])
    recurrent, bias = weight([[0.8, 0.1, 0.15, 0.25]]), weight([0.65, 0.15, 0.2, 0.1])
    outputs = apply("lstm", placeholder("x", 2, 2), kernel, recurrent, bias, activation="tanh")
    x = np.array([[[1, 2], [0.5, 3]]], np.float32)
    assert both_ways(outputs, x=x).ravel() == pytest.approx([0.53631, 0.77197], abs=2e-5)

    error = outputs - [[0.5], [1.25]]
    graph = Graph.of(loss=error * error * 0.5)
    slopes = jax.grad(lambda weights: graph.evaluate({"x": x}, backend(), weights)["loss"].sum())(graph.weights)
    expected_slopes = (
        [[-0.00221, -0.00316, -0.02672, -0.02593], [-0.00666, -0.01893, -0.0922, -0.16260]],
        [[-0.00060, -0.00338, -0.01039, -0.02970]],
        [-0.00277, -0.00631, -0.03641, -0.05361],
    )
    expected_weights = (
        [[0.95022, 0.70031, 0.45267, 0.60259], [0.80067, 0.45189, 0.25922, 0.41626]],
        [[0.80006, 0.10034, 0.15104, 0.25297]],
        [0.65028, 0.15063, 0.20364, 0.10536],
    )
    for (at, start), slope, updated in zip(graph.weights.items(), expected_slopes, expected_weights, strict=True):
        np.testing.assert_allclose(slopes[at], slope, atol=3e-5)
        np.testing.assert_allclose(start - 0.1 * slopes[at], updated, atol=2e-5)


@pytest.mark.parametrize("cell", ["rnn", "lstm", "gru"])
def test_a_recurrent_layer_is_the_same_for_narrow_wide_and_single_step_inputs(cell):
    """Each of the three takes its own route."""
    random, gates = np.random.default_rng(0), {"rnn": 1, "lstm": 4, "gru": 3}[cell] * 8
    x, kernel, recurrent = random.random((3, 5, 1)), random.random((1, gates)), random.random((8, gates)) - 0.5
    bias = random.random((2, gates) if cell == "gru" else gates)

    def run(x, kernel):
        return both_ways(apply(cell, placeholder("x", *x.shape[1:]), kernel, recurrent, bias, activation="tanh"), x=x)

    narrow = run(x, kernel)
    np.testing.assert_allclose(run(x.repeat(40, 2), kernel.repeat(40, 0) / 40), narrow, atol=1e-5)
    np.testing.assert_allclose(run(x[:, :1], kernel), narrow[:, :1], atol=1e-5)


@pytest.mark.parametrize("size", [(2, 3), (9, 2), (12, 1)])
def test_a_convolution_is_a_sum_over_its_window(size):
    random = np.random.default_rng(0)
    x, kernel = random.random((2, 12, 4, 2)), random.random((*size, 2, 3)) - 0.5
    tensor = apply("conv", placeholder("x", 12, 4, 2), kernel, [1, 2, 3], stride=[1, 1], padding=[[0, 0], [0, 0]])
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis=(1, 2))
    expected = np.einsum("btwcij,ijcf->btwf", windows, kernel) + np.array([1, 2, 3])
    np.testing.assert_allclose(both_ways(tensor, x=x), expected, atol=1e-5)


def test_a_causal_convolution_sees_nothing_later():
    tensor = layers.conv(placeholder("x", 4, 1), 2, (3,), padding="causal")
    first, second = both_ways(tensor, x=[[[1], [2], [3], [4]], [[1], [2], [9], [9]]])
    assert (first == second).all(axis=1).tolist() == [True, True, False, False]


@pytest.mark.parametrize(("reduction", "expected"), [("max", [3, 5]), ("mean", [2, 3.5])])
def test_pooling(reduction, expected):
    tensor = layers.pool(placeholder("x", 5, 1), (2,), reduction)
    assert both_ways(tensor, x=[[[1], [3], [5], [2], [9]]]).ravel().tolist() == expected


@pytest.mark.parametrize(("linear", "expected"), [(False, [2, 2, 2, 2, 8, 8]), (True, [2, 2, 4, 6, 8, 8])])
def test_filling_gaps(linear, expected):
    values = np.array([[NAN, 2, NAN, NAN, 8, NAN], [NAN] * 6]).T[None]
    tensor = apply("fill", placeholder("x", 6, 2), placeholder("mask", 6, 2), linear=linear)
    filled = both_ways(tensor, x=np.nan_to_num(values), mask=~np.isnan(values))
    np.testing.assert_allclose(filled[0].T, [expected, [0] * 6], atol=1e-6)


def test_batch_normalisation_keeps_the_statistics_that_it_was_settled_on():
    x = np.random.default_rng(0).normal([5, -3], [2, 10], (200, 3, 2)).astype(np.float32)
    graph = Graph.of(y=layers.batch_normalise(placeholder("x", 3, 2))).with_statistics({"x": x})
    y = graph.evaluate({"x": x})["y"]
    np.testing.assert_allclose([y.mean(axis=(0, 1)), y.std(axis=(0, 1))], [[0, 0], [1, 1]], atol=1e-3)
    np.testing.assert_array_equal(graph.evaluate({"x": x[:1]})["y"], y[:1])


def test_dropout_and_noise_act_in_training_only():
    x = placeholder("x", 4000)
    graph, ones = Graph.of(dropped=layers.dropout(x, 0.25), noise=apply("noise", x * 2)), {"x": np.ones((1, 4000))}
    assert [set(output.ravel()) for output in graph.evaluate(ones).values()] == [{1}, {0}]
    dropped, noise = graph.evaluate(ones, backend(np.random.default_rng(0))).values()
    assert [(dropped == 0).mean(), dropped.mean(), noise.std()] == pytest.approx([0.25, 1, 2], abs=0.05)


def test_hashed_random_numbers_are_even_and_unrelated():
    first, other = Hashes(jax.numpy.int32(7)), Hashes(jax.numpy.int32(7 ^ 1 << 28))
    draws = np.array([random.random((200, 200)).ravel() for random in (first, first, other)])
    assert 0 < draws.min() < draws.max() < 1
    np.testing.assert_allclose(np.histogram(draws, 10, (0, 1), density=True)[0], 1, atol=0.03)
    np.testing.assert_allclose(np.corrcoef([*draws, np.roll(draws[0], 1)]), np.eye(4), atol=0.02)
    normal = np.asarray(first.standard_normal((40_000,)))
    assert [normal.mean(), normal.std(), (normal > 1.96).mean()] == pytest.approx([0, 1, 0.025], abs=0.01)


def test_a_shorter_input_is_the_end_of_the_longer():
    total = placeholder("x", 4, 1).sum(-2) + placeholder("x", 2, 1).sum(-2) * 100
    assert both_ways(total, x=[[[1], [2], [3], [4]]]).item() == 710


@pytest.mark.parametrize(("scheme", "spread"), [("lecun", 0.1), ("glorot", 0.0816), ("he", 0.1414), ("small", 0.0289)])
def test_starting_weights(scheme, spread):
    graph = Graph.of(y=layers.recurrent(placeholder("x", 2, 100), "lstm", 50))
    kernel, recurrent, bias = graph.starting_weights(np.random.default_rng(0), scheme).values()
    assert kernel.std() == pytest.approx(spread, rel=0.03)
    np.testing.assert_allclose(recurrent @ recurrent.T, np.eye(50), atol=1e-5)
    assert bias.sum() == 50


def test_shapes_that_do_not_fit_are_named():
    with pytest.raises(ValueError, match=r"\(3, 2\) and \(4, 2\)"):
        placeholder("a", 3, 2) + placeholder("b", 4, 2)
