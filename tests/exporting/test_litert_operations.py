"""Every operation and random graphs, in LiteRT and in its microcontroller edition, beside NumPy."""

from dataclasses import replace

import numpy as np
import pytest
from exporting.test_c_operations import random_graph
from exporting.test_onnx import EXPRESSIONS
from litert_files import first_case, in_litert, in_micro, kinds_of_number

from airahead.exporting.litert import refusal
from airahead.exporting.litert.assembling import Integers, in_floats
from airahead.exporting.quantising.cutting import cut
from airahead.exporting.quantising.equalising import equalised
from airahead.exporting.rewriting import rebuilt
from airahead.exporting.simplifying import simplified
from airahead.exporting.source import Source
from airahead.graph.graphs import Graph
from airahead.graph.tensors import apply
from airahead.models.exported.litert import Interpreted
from airahead.models.exported.litert_steps import Grid


def expression(name):
    random, graph = np.random.default_rng(1), Graph.of(mean=EXPRESSIONS[name])
    starts = graph.starting_weights(random)
    return graph.with_weights({at: start * 0.5 + 0.1 * random.random(start.shape) for at, start in starts.items()})


def source_of(graph, count):
    """Its cases run from nothing measured to everything."""
    graph, random = simplified(graph), np.random.default_rng(0)
    cases = {name: random.standard_normal((count, *shape), np.float32) for name, shape in graph.inputs.items()}
    if "m" in cases:
        cases["m"] = (random.random(cases["m"].shape) < np.linspace(0, 1, count)[:, None, None]).astype(np.float32)
    return Source(graph, None, "graph", b"-", cases)


def between_layers(graph):
    """With a layer on either side, which puts all of it into the integer trunk."""

    def rule(position, tensor):
        if tensor.operation != "input":
            return tensor
        return apply("dense", tensor, np.eye(tensor.shape[-1]), np.zeros(tensor.shape[-1]))

    last = list(rebuilt(graph, rule).values())[-1].reshape(-1)
    kernel = np.random.default_rng(0).normal(size=(*last.shape, 8)) / np.sqrt(last.shape)
    return Graph.of(mean=apply("dense", last, kernel, np.zeros(8)))


FLOAT_ONLY = ("arithmetic", "cumsum", "fill False", "fill True", "forest")
GRAPHS = {name: expression(name) for name in EXPRESSIONS}
GRAPHS |= {f"random {seed}": random_graph(np.random.default_rng(seed)) for seed in range(30)}


@pytest.mark.parametrize("name", GRAPHS)
def test_floats_keep_each_meaning(name):
    source = source_of(GRAPHS[name], 9)
    content, expected = in_floats(source, "float32"), source.graph.evaluate(source.cases)
    for output, got in Interpreted(content).evaluate(source.cases).items():
        np.testing.assert_allclose(got, expected[output], rtol=2e-4, atol=2e-4)
    for output, got in zip(expected, in_micro(content, first_case(source.cases, source.graph.inputs)), strict=True):
        np.testing.assert_allclose(got, expected[output][:1], rtol=2e-4, atol=2e-4)


def test_integers_are_refused_only_what_litert_lacks():
    reasons = {name: refusal(simplified(between_layers(GRAPHS[name])), "int8") for name in EXPRESSIONS}
    assert {name for name, reason in reasons.items() if reason} == set(FLOAT_ONLY)
    assert "uses cumsum" in reasons["cumsum"]


# Rounding moves a floor by a whole step.
@pytest.mark.parametrize("name", [name for name in EXPRESSIONS if name not in (*FLOAT_ONLY, "floor")])
def test_integers_keep_each_meaning(name):
    source = source_of(between_layers(GRAPHS[name]), 40)
    expected = source.graph.evaluate(source.cases)["mean"]
    for integers in Integers.choices(source, source.cases, source.cases, has_float_ends=True)[::3]:
        content, case = integers.with_float_steps, first_case(source.cases, source.graph.inputs)
        got = Interpreted(content).evaluate(source.cases)["mean"]
        assert (got - expected).std() < 0.1 * expected.std()
        assert np.abs(in_micro(content, case)[0] - in_litert(content, case)[0]).max() < 0.2 * expected.std()
        assert not kinds_of_number(replace(integers, has_float_ends=False).trunk_alone) & {"float32", "float16"}


@pytest.mark.parametrize("name", [name for name in GRAPHS if name not in FLOAT_ONLY])
def test_cutting_and_equalising_change_no_value(name):
    source = source_of(between_layers(GRAPHS[name]), 9)
    parts = cut(source.graph)
    parts = equalised(parts, parts.before.evaluate(source.cases))
    got = parts.after.evaluate(source.cases | parts.trunk.evaluate(parts.before.evaluate(source.cases)))["mean"]
    np.testing.assert_allclose(got, source.graph.evaluate(source.cases)["mean"], rtol=1e-3, atol=1e-3)


def test_repeated_outputs_have_a_quarter_of_the_rounding_error():
    source = source_of(between_layers(GRAPHS["tanh"]), 200)
    exact = Integers.choices(source, source.cases, source.cases, has_float_ends=False)[-1]
    once = cut(source.graph)
    once = equalised(once, once.before.evaluate(source.cases))
    errors = []
    for parts in (once, exact.parts):
        made, grid = parts.trunk.evaluate(parts.before.evaluate(source.cases))["output_0"], exact.grids["output_0"]
        got = parts.after.evaluate({"output_0": grid.real(grid.rounded(made))})["mean"]
        errors.append((got - source.graph.evaluate(source.cases)["mean"]).std())
    assert errors[1] / errors[0] == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize("bits", [8, 16])
def test_a_grid_holds_zero_and_saturates(bits):
    grid, top = Grid.covering(-3, 10, bits), 2 ** (bits - 1)
    assert grid.real(grid.rounded(np.zeros(1))) == 0
    assert grid.rounded(np.array([-np.inf, -1e30, 1e30, np.inf], np.float32)).tolist() == [-top, -top, top - 1, top - 1]
